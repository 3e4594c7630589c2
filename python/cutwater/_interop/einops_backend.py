"""Teaches einops about arrays."""

from .. import _core
from .._base.types import kind
from .._core import Array

# einops looks among its base class's subclasses, which that class does not keep alive.
_backends: list[type] = []


def register() -> None:
    from einops._backends import AbstractBackend

    class Backend(AbstractBackend):
        framework_name = "cutwater"

        def is_appropriate_type(self, tensor: object) -> bool:
            return isinstance(tensor, Array)

        def is_float_type(self, x: Array) -> bool:
            return kind(x) == "f"

        def to_numpy(self, x: Array) -> object:
            return x.numpy()

        def stack_on_zeroth_dimension(self, tensors: list[Array]) -> Array:
            return _core.stack(tensors, 0)

        def add_axis(self, x: Array, new_position: int) -> Array:
            return _core.expand_dims(x, new_position)

        def tile(self, x: Array, repeats: tuple[int, ...]) -> Array:
            return _core.tile(x, repeats)

        def concat(self, tensors: list[Array], axis: int) -> Array:
            return _core.concat(tensors, axis)

        def einsum(self, pattern: str, *x: Array) -> Array:
            return _core.einsum(pattern, x)

    _backends.append(Backend)
