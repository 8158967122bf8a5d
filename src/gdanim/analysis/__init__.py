"""What the picture needs to know of a problem: its caption, its predictions and its plane."""
