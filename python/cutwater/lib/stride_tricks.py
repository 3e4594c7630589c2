"""Views with any strides."""

from .. import _namespace as xp
from .. import errors
from .._base.arguments import integers
from .._base.types import ArrayLike, Shape
from .._core import Array
from .._namespace import broadcast_arrays, broadcast_to, sliding_window_view

__all__ = ["as_strided", "broadcast_arrays", "broadcast_to", "sliding_window_view"]


def as_strided(
    x: ArrayLike,
    shape: Shape | None = None,
    strides: Shape | None = None,
    subok: bool = False,
    writeable: bool = True,
) -> Array:
    """Any view of the array's storage, with `strides` in bytes. Reaching outside it is an IndexError."""
    array = xp.asarray(x)
    steps = array.strides if strides is None else integers("as_strided: a stride", strides)
    if any(step % array.itemsize for step in steps):
        raise errors.ValueError(
            f"as_strided: the strides {steps} count bytes, so they must be multiples of {array.itemsize}."
        )
    return xp.as_strided(
        array, array.shape if shape is None else shape, [step // array.itemsize for step in steps]
    )
