"""CuPy's kinds of kernel, over checked launches and element functions."""
