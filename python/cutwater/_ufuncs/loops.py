"""Which types an element-wise function computes in. NumPy calls such a choice a loop."""

import functools
from typing import TypeAlias

import numpy as np

from .. import _core, errors
from .._base.types import FLOAT32, DType

# An array's or a NumPy scalar's type, or the class of a Python number, which takes the type beside it.
Given: TypeAlias = DType | type
# NumPy's function whose loops these are, or a list such as ("ff->f", "dd->d").
Loops: TypeAlias = np.ufunc | tuple[str, ...]


def listed(loops: Loops) -> list[str]:
    every = loops.types if isinstance(loops, np.ufunc) else loops
    return [each for each in every if not set(each) & set("gGmMO")]


def _first_that_fits(
    loops: tuple[str, ...], given: tuple[Given, ...], wanted: tuple[DType | None, ...], casting: str
) -> tuple[DType, ...]:
    numbers = [each() for each in given if isinstance(each, type)]
    typed = [each for each in given if not isinstance(each, type)]
    types = [np.result_type(*typed, *numbers) if isinstance(each, type) else each for each in given]
    for rule in ("safe", casting) if any(each is not None for each in wanted) else ("safe",):
        for loop in (tuple(map(np.dtype, text.replace("->", ""))) for text in loops):
            if all(want is None or want == each for want, each in zip(wanted, loop, strict=True)) and all(
                np.can_cast(*pair, rule)  # type: ignore[arg-type]
                for pair in zip(types, loop, strict=False)
            ):
                return loop
    raise TypeError


def _is_bfloat16(item: Given | None) -> bool:
    return isinstance(item, np.dtype) and item.kind == "V"


def _resolve(
    loops: Loops, given: tuple[Given, ...], wanted: tuple[DType | None, ...], casting: str
) -> tuple[DType, ...]:
    if any(map(_is_bfloat16, given + wanted)):  # NumPy has no loop for it, so that of float32 stands in.
        plain = tuple(FLOAT32 if _is_bfloat16(each) else each for each in given)
        loop = _resolve(
            loops, plain, tuple(FLOAT32 if _is_bfloat16(each) else each for each in wanted), casting
        )
        fixed = [each for each in wanted if each is not None]
        common = _core.result_type(*(fixed or [each() if isinstance(each, type) else each for each in given]))
        return tuple(common if each == FLOAT32 and common.kind == "V" else each for each in loop)
    if not isinstance(loops, np.ufunc):
        return _first_that_fits(loops, given, wanted, casting)
    results = (None,) * loops.nout
    return loops.resolve_dtypes(given + results, signature=wanted, casting=casting)  # type: ignore[arg-type]


@functools.cache
def choose(
    name: str, loops: Loops, given: tuple[Given, ...], wanted: tuple[DType | None, ...], casting: str
) -> tuple[DType, ...]:
    """The types of the operands and then the results. `wanted` has None for each that is not fixed."""
    try:
        return _resolve(loops, given, wanted, casting)
    except TypeError:
        names = ", ".join(each.__name__ if isinstance(each, type) else str(each) for each in given)
        fixed = ", ".join(dict.fromkeys(str(each) for each in wanted if each is not None))
        asked = f" as {fixed} under the rule {casting!r}" if fixed else ""
        raise errors.TypeError(
            f"{name} cannot take {names}{asked}. Convert with astype to a type in `{name}.types`."
        ) from None
