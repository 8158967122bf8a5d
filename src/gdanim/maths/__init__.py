"""Models, surfaces, training and ridge. NumPy only: nothing here reads a file or draws."""
