"""Pages, plots, marks and text. Nothing here knows about descent."""
