"""Frames, figures and numbers to files, safely."""
