"""Commands, progress and exit statuses: the only part that prints."""
