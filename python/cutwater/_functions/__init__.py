"""NumPy's functions, by topic. Each is a convention over the extension's, or is composed of others."""
