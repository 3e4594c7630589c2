"""`ElementwiseKernel`. Code that is a pure function of its elements fuses. Any other is a launch."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from .. import _core, errors
from .._array.pointers import on
from .._base.arguments import integer
from .._base.types import StreamLike, Varied
from .._core import Array, ElementFunction, Kernel
from .._functions.inspection import may_share_memory
from .._functions.views import broadcast_shapes
from .parameters import Bound, as_struct, cpp_name, is_plain, parse
from .sources import compiled, text_of

# What may depend on an element's place, have an effect, or need CuPy's headers.
_IMPURE = re.compile(
    r"\b(i|_ind|printf|asm|static|extern|assert|clock\w*|(thread|block|grid)(Idx|Dim)|atomic\w*|float16|complex"
    r"|__(shared__|sync\w*|shfl\w*|ballot\w*|any\w*|all\w*|trap))\b|#|^\s*__(device|constant)__[^(]*[;=]",
    re.MULTILINE,
)
_MOST_FUSED_OPERANDS = 16
_MOST_BLOCKS = 1 << 30


def checked_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise errors.ValueError(f"Invalid kernel name: {name!r}. Use a C++ identifier.")
    return name


def is_pure(*pieces: str) -> bool:
    return not any(map(_IMPURE.search, pieces))


class ElementwiseKernel:
    """CUDA C++ for one element, with parameters such as "T x, raw float32 table". Operands broadcast.

    A one-letter type is that of its arguments. The code sees a `raw` array whole, and its element's number
    as `i`. Call it with the inputs, and the outputs unless it is to make them. With only raw arrays it needs
    `size`.
    """

    def __init__(
        self,
        in_params: str,
        out_params: str,
        operation: str,
        name: str = "kernel",
        reduce_dims: bool = True,
        preamble: str = "",
        no_return: bool = False,
        return_tuple: bool = False,
        *,
        options: Sequence[str] = (),
        loop_prep: str = "",
        after_loop: str = "",
    ) -> None:
        self.in_params, self.out_params = parse(in_params, False), parse(out_params, True)
        self.nin, self.nout = len(self.in_params), len(self.out_params)
        self.nargs = self.nin + self.nout
        self.operation, self.preamble, self.options = operation, preamble, tuple(options)
        self.name = self.__name__ = checked_name(name)
        self.reduce_dims, self.no_return, self.return_tuple = reduce_dims, no_return, return_tuple
        self._pieces = {
            "preamble": preamble,
            "operation": operation,
            "loop_prep": loop_prep,
            "after_loop": after_loop,
        }
        self._can_fuse = (
            is_pure(operation, preamble)
            and not (options or loop_prep or after_loop or "return" in operation)
            and not any(each.is_raw for each in self.in_params + self.out_params)
            and not any(each.is_written for each in self.in_params)
            and 0 < self.nin <= _MOST_FUSED_OPERANDS - self.nout
        )
        self._functions: dict[object, ElementFunction] = {}
        self._kernels: dict[object, Kernel] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_functions": {}, "_kernels": {}}

    def __call__(
        self, *args: Varied, size: int | None = None, block_size: int = 128, stream: StreamLike | None = None
    ) -> Varied:
        if block_size <= 0:
            raise errors.ValueError("`block_size` must be greater than zero.")
        bound = Bound(self.name, self.in_params, self.out_params, args)
        shape = self._shape_of(bound, args, size)
        with on(stream):
            if self._can_fuse and all(map(is_plain, bound.types)):
                results = self._fused(bound, shape)
            else:
                results = self._launched(bound, shape, block_size)
        if self.no_return:
            return None
        return results[0] if self.nout == 1 and not self.return_tuple else tuple(results)

    def _shape_of(self, bound: Bound, args: Sequence[Varied], size: int | None) -> tuple[int, ...]:
        arrays = [
            (each, value)
            for each, value in zip(bound.parameters, args, strict=False)
            if isinstance(value, Array)
        ]
        shapes = [value.shape for each, value in arrays if not each.is_raw]
        if size is not None and shapes:
            raise errors.ValueError(
                f"Specified 'size' cannot be used: {self.name} takes it from its arrays that are not raw."
            )
        if size is None and not shapes and (arrays or not args):
            raise errors.ValueError(
                f"Loop size is undecided. Give {self.name} a `size`, or an array that is not raw."
            )
        shape = broadcast_shapes(*shapes) if size is None else (integer("`size`", size),)
        if min(shape, default=0) < 0:
            raise errors.ValueError(f"{self.name}: `size` cannot be negative, got {size}.")
        for each, value in zip(self.out_params, bound.values[self.nin :], strict=True):
            if value is not None and not each.is_raw and value.shape != shape:
                raise errors.ValueError(
                    f"Out shape is mismatched: `{each.name}` of {self.name} has {value.shape}, not {shape}."
                )
            if value is None and each.is_raw and size is None:
                raise errors.ValueError(
                    f"Output array size is undecided. Pass {self.name} its `{each.name}`, which is raw."
                )
        return shape

    def _fused(self, bound: Bound, shape: tuple[int, ...]) -> list[Array]:
        """Each output is a function of the inputs, and of those outputs that the code may read."""
        given = bound.values[self.nin :]
        is_read = [
            value is not None
            and (
                len(re.findall(rf"\b{each.name}\b", self.operation)) != 1
                or not re.match(rf"[^(){{}}?]*\b{each.name}\s*=[^=]", self.operation)
            )
            for each, value in zip(self.out_params, given, strict=True)
        ]
        operands = [
            *bound.values[: self.nin],
            *(value for value, read in zip(given, is_read, strict=True) if read),
        ]
        results = []
        with bound.device if not any(isinstance(each, Array) for each in operands) else on(None):
            for number in range(self.nout):
                key = (*bound.types, *is_read, number)
                if key not in self._functions:
                    self._functions[key] = _core.elementwise(self._function_text(bound, is_read, number))
                result = self._functions[key](*operands)
                is_whole = result.shape == shape
                results.append(result if is_whole else _core.copy(_core.broadcast_to(result, shape)))
        for value, result in zip(given, results, strict=True):
            if value is not None:
                value[...] = result
        return [result if value is None else value for value, result in zip(given, results, strict=True)]

    def _function_text(self, bound: Bound, is_read: list[bool], result: int) -> str:
        declared = [
            f"{cpp_name(dtype)} {each.name}"
            for each, dtype in zip(bound.parameters, bound.types, strict=True)
        ]
        outputs = list(zip(declared[self.nin :], is_read, strict=True))
        parameters = [f"const {each}" for each in declared[: self.nin]] + [
            each for each, read in outputs if read
        ]
        unset = "".join(f"{each} = 0; " for each, read in outputs if not read)
        return (
            f"{bound.typedefs()}{self.preamble}\n"
            f"{cpp_name(bound.types[self.nin + result])} _element({', '.join(parameters)}) {{\n"
            f"{unset}do {{\n{self.operation}\n;}} while (false);\n"
            f"return {self.out_params[result].name};\n}}"
        )

    def _launched(self, bound: Bound, shape: tuple[int, ...], block_size: int) -> list[Array]:
        values = [
            _core.empty(shape, dtype, bound.device, None) if value is None else value
            for value, dtype in zip(bound.values, bound.types, strict=True)
        ]
        results = values[self.nin :]
        if (count := math.prod(shape)) == 0:
            return results
        stepped = [
            isinstance(value, Array) and not each.is_raw
            for each, value in zip(bound.parameters, values, strict=True)
        ]
        for number, value in enumerate(values[: self.nin]):
            if (
                stepped[number]
                and not self.in_params[number].is_written
                and any(_shifted(value, each) for each in bound.values[self.nin :])
            ):
                values[number] = _core.copy(value)
        views = [
            _core.broadcast_to(value, shape) if steps else value
            for value, steps in zip(values, stepped, strict=True)
        ]
        is_even = (
            view.is_contiguous or not any(view.strides)
            for view, steps in zip(views, stepped, strict=True)
            if steps
        )
        if not shape or (self.reduce_dims and all(is_even)):
            shape, views = (
                (count,),
                [view.reshape(-1) if steps else view for view, steps in zip(views, stepped, strict=True)],
            )
        headers, arguments = bound.for_launch(views, "_ind.of({})", "_ind.of({})")
        key = (bound.device, len(shape), *bound.types, *headers.values())
        if key not in self._kernels:
            types = bound.includes(" ".join(self._pieces.values())) + bound.typedefs()
            types += f"#define _RANK {len(shape)}\n"
            pieces = {name: text + "\n" for name, text in self._pieces.items()} | headers | {"types": types}
            module = compiled(text_of("elementwise.cuh"), self.options, bound.device, self.name, pieces)
            self._kernels[key] = module.kernel("_elementwise")
        self._kernels[key](
            *arguments, as_struct(shape), grid=min(-(-count // block_size), _MOST_BLOCKS), block=block_size
        )
        return results


def _shifted(source: Array, target: Array | None) -> bool:
    """Whether a write to one element of the target may change another of the source."""
    if target is None or not may_share_memory(source, target):
        return False
    return len({(each._address(), each.shape, each.strides) for each in (source, target)}) == 2
