"""All that drawing may see: plain data, and functions for what is too large to hold."""
