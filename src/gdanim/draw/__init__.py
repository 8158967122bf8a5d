"""A Recording to a Scene. Scenes arrange panels, and panels draw with the kit."""
