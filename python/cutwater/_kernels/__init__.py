"""CuPy's kinds of kernel, over checked launches and element functions."""

import importlib

# Unpickling a kernel imports its module before all others, and the package's namespace imports that in turn.
importlib.import_module("cutwater._loading")
