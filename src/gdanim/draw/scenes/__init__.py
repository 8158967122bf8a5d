"""A whole picture for each kind of command: heading, readout and panels."""
