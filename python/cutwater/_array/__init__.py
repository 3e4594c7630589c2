"""What NumPy and CuPy give an array, beyond the operators that the extension has."""
