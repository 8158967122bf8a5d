"""Runs to a Scene: layout, theme, panels and the fast canvas."""
