"""The pipeline, and the Python interface to it."""
