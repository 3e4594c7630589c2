"""`ReductionKernel`. A sum of a pure function fuses. Any other is one or two launches."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

from .. import _core, errors
from .._array.pointers import on
from .._base.arguments import axes_of
from .._base.types import Axes, DType, StreamLike, Varied
from .._core import Array, Kernel
from .._functions.views import broadcast_shapes
from .elementwise import ElementwiseKernel, checked_name, is_pure
from .parameters import Bound, as_struct, cpp_name, is_plain, parse
from .sources import compiled, text_of

_THREADS = 256
_MOST_BYTES = 128  # Of the type to reduce in. A block's totals then take 32 KiB of shared memory.
_BUSY_THREADS = 1 << 18  # About what fills a large GPU.
_LEAST_TURNS = 16  # Of a thread along its piece, before a row is cut further.


def _lanes_for(terms: int) -> int:
    """A power of two that leaves no thread without a term."""
    return min(1 << max(terms.bit_length() - 1, 0), _THREADS)


class ReductionKernel:
    """A reduction in CUDA C++, with parameters as for `ElementwiseKernel`.

    `map_expr` gives a term for each element, and `reduce_expr` combines the terms `a` and `b`, in any order,
    from `identity` on, unless that is None. `post_map_expr` assigns the outputs from the total `a`. Call it
    with the inputs, and `axis`, `keepdims` and `out`.
    """

    def __init__(
        self,
        in_params: str,
        out_params: str,
        map_expr: str,
        reduce_expr: str,
        post_map_expr: str,
        identity: object,
        name: str = "reduce_kernel",
        reduce_type: str | None = None,
        reduce_dims: bool = True,
        preamble: str = "",
        options: Sequence[str] = (),
    ) -> None:
        self.in_params, self.out_params = parse(in_params, False), parse(out_params, True)
        self.nin, self.nout = len(self.in_params), len(self.out_params)
        self.name = self.__name__ = checked_name(name)
        self.identity, self.reduce_type, self.options = identity, reduce_type, tuple(options)
        self._pieces = {
            "preamble": preamble,
            "map_expr": map_expr,
            "reduce_expr": reduce_expr,
            "post_map_expr": post_map_expr,
            "identity": "" if identity is None else str(identity),
        }
        self._kernels: dict[object, Kernel] = {}
        self._row_kernel: ElementwiseKernel | None = None
        self._halves: tuple[ElementwiseKernel, ElementwiseKernel] | None = None
        is_sum = reduce_expr.replace(" ", "") == "a+b" and re.fullmatch(
            r"0(\.0*f?)?", self._pieces["identity"]
        )
        is_alone = not re.search(r"\b_\w", map_expr + " " + post_map_expr) and is_pure(
            map_expr, post_map_expr, preamble
        )
        names = {each.name for each in self.in_params}
        reads_inputs_late = names & set(re.findall(r"\w+", post_map_expr)) - {"a"}
        if (
            is_sum
            and is_alone
            and self.nout == 1
            and not (reduce_type or options or reads_inputs_late or "raw " in in_params + out_params)
        ):
            output = self.out_params[0]
            self._halves = (
                ElementwiseKernel(
                    in_params, f"{output.type} _term", f"_term = ({map_expr}\n)", name, preamble=preamble
                ),
                ElementwiseKernel(f"{output.type} a", out_params, post_map_expr, name, preamble=preamble),
            )

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_kernels": {}}

    def __call__(
        self,
        *args: Varied,
        axis: Axes = None,
        keepdims: bool = False,
        out: Array | None = None,
        stream: StreamLike | None = None,
    ) -> Varied:
        if out is not None and len(args) != self.nin:
            raise errors.ValueError(f"{self.name}: `out` was given both by position and by name.")
        bound = Bound(self.name, self.in_params, self.out_params, args if out is None else (*args, out))
        inputs, outputs = bound.values[: self.nin], bound.values[self.nin :]
        shape = broadcast_shapes(
            *(value.shape for each, value in zip(self.in_params, inputs, strict=True) if not each.is_raw)
        )
        axes = axes_of(self.name, axis, len(shape))
        if self.identity is None and 0 in [shape[each] for each in axes]:
            raise errors.ValueError(f"{self.name}: a zero-size array cannot be reduced without an identity.")
        wanted = tuple(
            1 if each in axes else length for each, length in enumerate(shape) if keepdims or each not in axes
        )
        if any(each is not None and each.shape != wanted for each in outputs):
            raise errors.ValueError(
                f"{self.name}: Out shape is mismatched. The result has the shape {wanted}."
            )
        with on(stream):
            has_one_letter = set(bound.letters) <= {self.out_params[0].type} and outputs[0] is None
            if self._halves and has_one_letter and all(map(is_plain, bound.types)):
                terms = self._halves[0](*inputs)
                return self._halves[1](_core.sum(terms, axes, bool(keepdims), terms.dtype))
            types = bound.types[self.nin :]
            results = [
                _core.empty(wanted, dtype, bound.device, None) if each is None else each
                for each, dtype in zip(outputs, types, strict=True)
            ]
            if math.prod(wanted):
                self._launch(bound, shape, axes, results)
        return results[0] if self.nout == 1 else tuple(results)

    def _of_rows(self, rows: Array, dtype: DType) -> Array:
        """Reduces each row as if it were the whole input, which the code also sees with `_raw_` in front."""
        if (self.nin, self.nout) != (1, 1):
            raise errors.TypeError(
                f"{self.name} must have one input and one output, to reduce a neighbourhood."
            )
        (source,), (target,) = self.in_params, self.out_params
        if self._row_kernel is None:
            total = self.reduce_type or (
                target.type if isinstance(target.type, str) else cpp_name(target.type)
            )
            text = text_of("row_reduction.cuh").replace("_INPUT", source.name).replace("_TOTAL", total)
            text = text.replace("_HAS_IDENTITY", str(int(self.identity is not None)))
            for name, piece in self._pieces.items():
                text = text.replace(f'#include "{name}"', piece)
            parameters = f"raw {source.type} _rows, int64 _length", f"{target.type} {target.name}"
            self._row_kernel = ElementwiseKernel(
                *parameters, text, self.name, preamble=self._pieces["preamble"], options=self.options
            )
        is_tied = not isinstance(source.type, str) or source.type == target.type
        rows = (
            rows.astype(dtype if source.type == target.type and isinstance(source.type, str) else source.type)
            if is_tied
            else rows
        )
        results = _core.empty(
            rows.shape[:-1], dtype if isinstance(target.type, str) else target.type, rows.device, None
        )
        return self._row_kernel(rows, rows.shape[-1], results)  # type: ignore[no-any-return]

    def _launch(
        self, bound: Bound, shape: tuple[int, ...], axes: tuple[int, ...], results: list[Array]
    ) -> None:
        order = [*(each for each in range(len(shape)) if each not in axes), *sorted(axes)]
        views = [
            _core.permute_dims(_core.broadcast_to(value, shape), order)
            if isinstance(value, Array) and not each.is_raw
            else value
            for each, value in zip(self.in_params, bound.values, strict=False)
        ]
        rows, length = results[0].size, math.prod(shape[each] for each in axes)
        # Threads that are neighbours read neighbouring elements: along a row, or else across many rows.
        is_across = len(shape) - 1 not in axes and rows >= _THREADS
        lanes = 1 if is_across else _lanes_for(length)
        pieces = max(min(_BUSY_THREADS // (rows * lanes), length // (lanes * _LEAST_TURNS)), 1)
        lengths = tuple(shape[each] for each in order) or (1,)
        headers, arguments = bound.for_launch([*views, *results], "_in_ind.of({})", "{}[_i]")
        kernel = self._kernel_for(bound, len(lengths), headers)
        partial = _core.empty(rows * pieces * _MOST_BYTES if pieces > 1 else 0, np.uint8, bound.device, None)
        passes = [(rows * pieces, lanes, False), (rows, min(lanes, _lanes_for(pieces)), True)]
        for groups, lanes, combines in passes[: 1 + (pieces > 1)]:
            kernel(
                *arguments,
                as_struct(lengths),
                rows,
                lanes,
                pieces,
                partial,
                combines,
                threads=groups * lanes,
                block=_THREADS,
            )

    def _kernel_for(self, bound: Bound, rank: int, headers: dict[str, str]) -> Kernel:
        key = (bound.device, rank, *bound.types, *headers.values())
        if key not in self._kernels:
            total = self.reduce_type or cpp_name(
                np.dtype("f4") if bound.types[self.nin] == np.float16 else bound.types[self.nin]
            )
            constants = {"_RANK": rank, "_THREADS": _THREADS, "_MOST_BYTES": _MOST_BYTES}
            constants["_HAS_IDENTITY"] = int(self.identity is not None)
            types = bound.includes(" ".join([total, *self._pieces.values()])) + bound.typedefs()
            types += "".join(f"#define {name} {value}\n" for name, value in constants.items())
            pieces = {name: text + "\n" for name, text in self._pieces.items()} | headers
            pieces |= {"types": types, "reduce_type": f"typedef {total} _type_reduce;\n"}
            self._kernels[key] = compiled(
                text_of("reduction.cuh"), self.options, bound.device, self.name, pieces
            ).kernel("_reduction")
        return self._kernels[key]
