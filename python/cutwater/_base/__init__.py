"""What every function shares: types, arguments and layouts."""

import importlib

# Arrays get their methods from there, whichever sub-package a program imports first.
importlib.import_module("cutwater._loading")
