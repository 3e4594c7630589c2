"""Kernels that are written in Python, with CUDA's threads, shared memory and atomics."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from types import SimpleNamespace

from .. import _core, errors
from .._base.arguments import one_of
from .._base.modules import lacking
from .._base.types import INT64, DTypeLike, StreamLike, Varied
from .._core import Array, Device, Kernel
from .._kernels.expressions import BOOL, INT32, UINT32, Number, View, as_type, checked_type, type_of
from .._kernels.parameters import cpp_name
from .._kernels.sources import compiled, text_of
from .._kernels.translation import Intrinsic, Unit, counted, translate

# fmt: off
__all__ = [
    "PythonKernel", "atomic_add", "atomic_and", "atomic_cas", "atomic_dec", "atomic_exch", "atomic_inc",
    "atomic_max", "atomic_min", "atomic_or", "atomic_sub", "atomic_xor", "blockDim", "blockIdx", "grid",
    "gridDim", "gridsize", "laneid", "range", "rawkernel", "shared_memory", "shfl_down_sync", "shfl_sync",
    "shfl_up_sync", "shfl_xor_sync", "syncthreads", "syncwarp", "threadIdx", "warpsize",
]
# fmt: on
__getattr__ = lacking(__name__)


class PythonKernel:
    """Call it as `kernel(grid, block, arguments)` or `kernel[grid, block](*arguments)`.

    It compiles for each set of argument types. Another kernel may call it as a function.
    """

    def __init__(self, function: Varied, is_for_device: bool) -> None:
        functools.update_wrapper(self, function)
        self.python_function, self._is_for_device = function, is_for_device
        self._kernels: dict[object, Kernel] = {}

    def __call__(
        self,
        grid: Varied,
        block: Varied,
        args: Sequence[Varied],
        shared_mem: int = 0,
        stream: StreamLike | None = None,
    ) -> None:
        name = self.python_function.__name__
        if self._is_for_device:
            raise errors.TypeError(f"{name} has `device=True`, so only a kernel can call it.")
        device = next((each.device for each in args if isinstance(each, Array)), None) or Device.current()
        types = [
            (each.dtype, each.ndim) if isinstance(each, Array) else (type_of(each), None) for each in args
        ]
        if (key := (device, *types)) not in self._kernels:
            code = text_of("jit.cuh") + translate(self.python_function, types)
            self._kernels[key] = compiled(code, (), device, name).kernel("_kernel")
        given = (each.reshape(1) if isinstance(each, Array) and not each.ndim else each for each in args)
        self._kernels[key](*given, grid=grid, block=block, shared=shared_mem, stream=stream)

    def __getitem__(self, geometry: tuple[Varied, Varied]) -> Callable[..., None]:
        return lambda *args, **options: self(*geometry, args, **options)


def rawkernel(*, mode: str = "cuda", device: bool = False) -> Callable[[Callable[..., object]], PythonKernel]:
    """A decorator that makes a function a kernel, or with `device`, a function for kernels to call."""
    one_of("rawkernel: `mode`", mode, ("cuda",))
    return lambda function: PythonKernel(function, device)


def _coordinates(name: str) -> SimpleNamespace:
    return SimpleNamespace(**{axis: Number(f"{name}.{axis}", UINT32) for axis in "xyz"})


def _for_axes(pattern: str) -> Intrinsic:
    def write(unit: Unit, ndim: int) -> Varied:
        one_of("The number of a grid's axes", ndim, (1, 2, 3))
        numbers = tuple(Number(pattern.replace("?", axis), UINT32) for axis in "xyz"[:ndim])
        return numbers[0] if ndim == 1 else numbers

    return Intrinsic(write)


def _shared_memory(unit: Unit, dtype: DTypeLike, size: int | None, alignment: int | None = None) -> View:
    element = checked_type(_core.dtype(dtype))
    if size is None:
        length = Number(f"(_dynamic_shared_bytes() / {element.itemsize})", INT64)
        return View(f"reinterpret_cast<{cpp_name(element)}*>(_dynamic_shared)", element, (length,), ("1",))
    if isinstance(size, Number):
        raise errors.TypeError(
            "shared_memory wants a constant size. Give None, and `shared_mem` at the launch."
        )
    name = unit.new_name()
    unit.shared.append(f"__shared__ __align__({alignment or 16}) {cpp_name(element)} {name}[{size}];\n")
    return View(name, element, (Number(str(size), INT64),), ("1",))


def _atomic(name: str) -> Intrinsic:
    def write(unit: Unit, array: Varied, index: Varied, *values: Varied) -> Number:
        if not isinstance(array, View) or not isinstance(element := array[index], Number):
            raise errors.TypeError("An atomic operation takes an array, and the index of one element.")
        operands = ", ".join(as_type(each, array.dtype) for each in values)
        return Number(f"atomic{name}(&{element.code}, {operands})", array.dtype)

    return Intrinsic(write)


def _shuffle(name: str) -> Intrinsic:
    def write(unit: Unit, mask: Varied, var: Varied, lane: Varied, *, width: Varied = 32) -> Number:
        dtype = type_of(var)
        operands = map(as_type, (mask, var, lane, width), (UINT32, dtype, INT32, INT32))
        return Number(f"__{name}_sync({', '.join(operands)})", dtype)

    return Intrinsic(write)


threadIdx, blockIdx, blockDim, gridDim = map(_coordinates, ("threadIdx", "blockIdx", "blockDim", "gridDim"))
warpsize = 32
range = counted
grid = _for_axes("(blockIdx.? * blockDim.? + threadIdx.?)")
gridsize = _for_axes("(gridDim.? * blockDim.?)")
laneid = Intrinsic(lambda unit: Number("_lane()", UINT32))
shared_memory = Intrinsic(_shared_memory)
syncthreads = Intrinsic(lambda unit: Number("__syncthreads()", BOOL))
syncwarp = Intrinsic(lambda unit, mask=0xFFFFFFFF: Number(f"__syncwarp({as_type(mask, UINT32)})", BOOL))
atomic_add, atomic_sub, atomic_min, atomic_max = map(_atomic, ("Add", "Sub", "Min", "Max"))
atomic_exch, atomic_cas, atomic_inc, atomic_dec = map(_atomic, ("Exch", "CAS", "Inc", "Dec"))
atomic_and, atomic_or, atomic_xor = map(_atomic, ("And", "Or", "Xor"))
shfl_sync, shfl_up_sync = map(_shuffle, ("shfl", "shfl_up"))
shfl_down_sync, shfl_xor_sync = map(_shuffle, ("shfl_down", "shfl_xor"))
