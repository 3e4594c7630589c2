"""What a child process finds under the name `cupyx`."""

import sys

import cutwater.cupy
import cutwater.cupyx

cutwater.cupy.install()
sys.modules[__name__] = cutwater.cupyx
