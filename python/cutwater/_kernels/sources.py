"""Compiling code that was written for CuPy."""

import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from .. import _core
from .._core import Device, Module

# They say what nvcc is to make, or for which GPU, and we choose both.
_FOR_NVCC_ALONE = re.compile(
    r"-O\d|--?(arch|gpu-architecture|gencode|generate-code|Xcompiler|compiler-options|cubin|ptx)\b.*"
)


@functools.cache
def text_of(name: str) -> str:
    return (Path(__file__).parent / name).read_text()


def compiled(
    code: str, options: Iterable[str], device: Device, name: str, headers: Mapping[str, str] | None = None
) -> Module:
    """CuPy's own headers are there for the code to include."""
    cupys = {f"cupy/{each}.cuh": text_of(f"cupy/{each}.cuh") for each in ("atomics", "carray", "complex")}
    kept = [each for each in options if not _FOR_NVCC_ALONE.fullmatch(each)]
    return _core.compile(code + "\n", kept, cupys | dict(headers or {}), name=f"{name}.cu", device=device)
