"""What a child process finds under CuPy's name."""

import sys

import cutwater.cupy

cutwater.cupy.install()
sys.modules[__name__] = cutwater
