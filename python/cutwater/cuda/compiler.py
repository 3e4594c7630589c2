"""CuPy's name for the error of code that does not compile."""

from ..errors import CompileError

CompileException = CompileError
