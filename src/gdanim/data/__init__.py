"""A file, a table or a built-in set to a Dataset."""
