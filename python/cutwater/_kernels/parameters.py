"""The parameters of an ElementwiseKernel or a ReductionKernel, such as "T x, raw float32 table".

A call binds each to an array or a number, and each one-letter type to a dtype. The declarations that a kernel
needs for them are made here, as headers for its template.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import _core, errors
from .._base.arguments import expect_array
from .._base.types import DType, Varied, is_complex
from .._core import Array, Device
from .._ufuncs.ufunc import operand_of

_CPP_NAMES = {
    "bool": "bool",
    "int8": "signed char",
    "int16": "short",
    "int32": "int",
    "int64": "long long",
    "uint8": "unsigned char",
    "uint16": "unsigned short",
    "uint32": "unsigned int",
    "uint64": "unsigned long long",
    "float16": "float16",
    "float32": "float",
    "float64": "double",
    "complex64": "complex<float>",
    "complex128": "complex<double>",
}


class Parameter(NamedTuple):
    name: str
    type: str | DType  # A letter stands for whichever type the arguments have.
    is_raw: bool
    is_written: bool


def cpp_name(dtype: DType) -> str:
    if dtype.name not in _CPP_NAMES:
        raise errors.TypeError(f"A kernel in CuPy's style cannot take {dtype}. Convert it with astype.")
    return _CPP_NAMES[dtype.name]


def is_plain(dtype: DType) -> bool:
    """Whether C++ has the type built in."""
    return dtype.kind in "biuf" and dtype != np.float16


def as_struct(shape: Sequence[int]) -> object:
    """The argument for a `CShape`."""
    return _core.unchecked(np.array(shape, np.int64).tobytes())


def parse(text: str, is_written: bool) -> tuple[Parameter, ...]:
    parameters = []
    for declaration in text.split(",") if text.strip() else ():
        found = re.fullmatch(r"\s*(raw\s+)?(_non_const\s+)?(\w+)\s+([A-Za-z_]\w*)\s*", declaration)
        if not found:
            raise errors.ValueError(
                f"Cannot read the parameter {declaration!r}. Write it as 'T x' or 'raw float32 y'."
            )
        raw, non_const, type_name, name = found.groups()
        if name == "i":
            raise errors.ValueError(
                "A parameter cannot be named 'i', which is the element's number. Rename it."
            )
        dtype = type_name if len(type_name) == 1 else _core.dtype(type_name)
        parameters.append(Parameter(name, dtype, bool(raw), is_written or bool(non_const)))
    return tuple(parameters)


class Bound:
    """One call's arguments. Each of `values` is an Array, a NumPy scalar, or None for an output to come."""

    def __init__(
        self, name: str, inputs: Sequence[Parameter], outputs: Sequence[Parameter], args: Sequence[Varied]
    ) -> None:
        self.parameters = [*inputs, *outputs]
        if len(args) not in (len(inputs), len(self.parameters)):
            raise errors.TypeError(
                f"Wrong number of arguments for {name!r}. It must be either {len(inputs)} or"
                f" {len(self.parameters)} (with outputs), but given {len(args)}."
            )
        given: list[Varied] = [operand_of(name, each) for each in args[: len(inputs)]]
        given += [expect_array(f"{name}: an output", each) for each in args[len(inputs) :]]
        self.device = (
            next((each.device for each in given if isinstance(each, Array)), None) or Device.current()
        )
        self.letters: dict[str, DType] = {}
        pairs = list(zip(self.parameters, given, strict=False))
        for parameter, value in sorted(
            pairs, key=lambda pair: (not isinstance(pair[1], Array), not pair[0].is_written)
        ):
            dtype = parameter.type
            if isinstance(dtype, str):
                dtype = self.letters.setdefault(dtype, _core.result_type(value))
            if isinstance(value, Array) and value.dtype != dtype:
                raise errors.TypeError(
                    f"{name}: Type is mismatched. `{parameter.name}` wants {dtype}, got an array of"
                    f" {value.dtype}. Convert it with astype."
                )
        if unknown := [
            each for each in outputs if isinstance(each.type, str) and each.type not in self.letters
        ]:
            raise errors.TypeError(
                f"{name}: no input gives the type of `{unknown[0].name}`. Pass the outputs too."
            )
        self.types = [
            self.letters[each.type] if isinstance(each.type, str) else each.type for each in self.parameters
        ]
        self.values = [
            self._typed(name, value, dtype) for value, dtype in zip(given, self.types, strict=False)
        ]
        self.values += [None] * (len(self.parameters) - len(given))

    def _typed(self, name: str, value: Varied, dtype: DType) -> Varied:
        if isinstance(value, Array):
            return value
        if np.iscomplexobj(value) and not is_complex(dtype):
            raise errors.TypeError(f"{name}: a complex number cannot be a {dtype}. Take its `real`.")
        if dtype.kind in "iu" and not np.iinfo(dtype).min <= value <= np.iinfo(dtype).max:
            raise errors.OverflowError(f"{name}: {value} does not fit {dtype}. Declare a wider type.")
        return dtype.type(value) if is_plain(dtype) else _core.full((), value, dtype, self.device, None)

    def typedefs(self) -> str:
        return "".join(
            f"typedef {cpp_name(dtype)} {letter};\n" for letter, dtype in sorted(self.letters.items())
        )

    def includes(self, code: str) -> str:
        """The headers that are slow to compile, or have names that a preamble may define, only on demand."""
        headers = ["carray"]
        headers += ["complex"] if "complex" in code or any(map(is_complex, self.types)) else []
        headers += (
            ["atomics"]
            if "atomic" in code and not re.search(r"\w\s+atomic\w+\s*\([^()]*\)\s*\{", code)
            else []
        )
        return "".join(f"#include <cupy/{each}.cuh>\n" for each in headers)

    def for_launch(
        self, views: Sequence[Varied], input_element: str, output_element: str
    ) -> tuple[dict[str, str], list[object]]:
        """The headers that declare the values, which are now `views`, and the launch's arguments.

        The two patterns give the current element of a view, whose name takes the place of their braces.
        """
        headers = dict.fromkeys(("parameters", "whole_operands", "inputs", "outputs"), "")
        arguments: list[object] = []
        for (name, _, is_raw, is_written), dtype, value in zip(
            self.parameters, self.types, views, strict=True
        ):
            element = f"{'' if is_written else 'const '}{cpp_name(dtype)}"
            if not isinstance(value, Array):
                headers["parameters"] += f"{element} {name},\n"
                arguments.append(value)
                continue
            view = value if value.ndim else value.reshape(1)
            headers["parameters"] += f"cutwater::View<{element}, {view.ndim}> _view_{name},\n"
            arguments.append(view if is_plain(dtype) else _core.unchecked(view))
            if is_raw:
                is_dense = str(value.is_contiguous).lower()
                headers["whole_operands"] += (
                    f"const CArray<{element}, {value.ndim}> {name}(_view_{name}, {is_dense});\n"
                )
            else:
                place, pattern = ("outputs", output_element) if is_written else ("inputs", input_element)
                current = pattern.format(f"_view_{name}")
                headers[place] += f"[[maybe_unused]] {element}{'&' * is_written} {name} = {current};\n"
        return headers, arguments
