"""How SciPy reads the lengths, axes and norm of a transform."""

from __future__ import annotations

from ... import errors
from ..._base.arguments import axes_of, integers, one_of
from ..._base.types import Axes
from ..._core import Array

_OPPOSITE = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}


def lengths_and_axes(name: str, x: Array, s: Axes, axes: Axes) -> tuple[list[int] | None, tuple[int, ...]]:
    lengths = None if s is None else integers(f"{name}: a length", s)
    if lengths is not None and len(lengths) > x.ndim:
        raise errors.ValueError(f"{name}: there are {len(lengths)} lengths for {x.ndim} axes. Give fewer.")
    chosen = axes_of(name, range(-len(lengths), 0) if axes is None and lengths is not None else axes, x.ndim)
    if lengths is None:
        return None, chosen
    if len(lengths) != len(chosen):
        raise errors.ValueError(
            f"{name}: there are {len(lengths)} lengths for {len(chosen)} axes. Give one for each."
        )
    return [
        x.shape[axis] if length == -1 else length for length, axis in zip(lengths, chosen, strict=True)
    ], chosen


def opposite_of(norm: str | None) -> str:
    one_of("`norm`", norm, _OPPOSITE)
    return _OPPOSITE[norm]
