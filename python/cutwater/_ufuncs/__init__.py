"""Element-wise functions, as objects with NumPy's options and methods."""
