"""Compiling code that was written for CuPy."""

import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from .. import _core
from .._core import Device, Module

# They say what nvcc is to make, or for which GPU, and we choose both. CUDA's headers need C++17 or later.
_FOR_NVCC_ALONE = re.compile(
    r"-O\d|--?(arch|gpu-architecture|gencode|generate-code|Xcompiler|compiler-options|cubin|ptx)\b.*"
    r"|--?std[= ]c\+\+(03|11|14)"
)

# What cupy/complex.cuh lacks. A file that the code includes from a folder of its own may want that too.
_NEEDS_THRUST = re.compile(
    r"thrust|\b(a?(sin|cos|tan)h|a(sin|cos)|a?tan|log10|proj)\s*\(|^(-I|--include)", re.M
)


@functools.cache
def text_of(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def compiled(
    code: str, options: Iterable[str], device: Device, name: str, headers: Mapping[str, str] | None = None
) -> Module:
    """CuPy's own headers are there for the code to include."""
    cupys = {f"cupy/{each}.cuh": text_of(f"cupy/{each}.cuh") for each in ("atomics", "carray", "complex")}
    cupys["cupy/math_constants.h"] = "#include <math_constants.h>\n"
    kept = [each for each in map(str.strip, options) if each and not _FOR_NVCC_ALONE.fullmatch(each)]
    if any(map(_NEEDS_THRUST.search, [code, *kept, *(headers or {}).values()])):
        cupys["cupy/complex.cuh"] = text_of("cupy/thrust_complex.cuh")
    return _core.compile(code + "\n", kept, cupys | dict(headers or {}), name=f"{name}.cu", device=device)
