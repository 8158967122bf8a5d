"""One file per panel. Each builds its marks once and returns a `seek(time)` that moves them."""
