"""NumPy's assertions, for arrays on any device or on the host."""

from collections.abc import Sequence

import numpy as np

from . import _namespace as xp
from ._base.modules import lacking
from ._base.types import ArrayLike, Varied

# fmt: off
__all__ = [
    "assert_allclose", "assert_array_almost_equal", "assert_array_almost_equal_nulp", "assert_array_equal",
    "assert_array_less", "assert_array_list_equal", "assert_array_max_ulp",
]
# fmt: on
__getattr__ = lacking(__name__)


def assert_allclose(actual: ArrayLike, desired: ArrayLike, *args: Varied, **kwargs: Varied) -> None:
    """Raises AssertionError unless the two are equal within `rtol` and `atol`."""
    np.testing.assert_allclose(xp.asnumpy(actual), xp.asnumpy(desired), *args, **kwargs)


def assert_array_almost_equal(actual: ArrayLike, desired: ArrayLike, *args: Varied, **kwargs: Varied) -> None:
    """Raises AssertionError unless the two are equal to `decimal` places."""
    np.testing.assert_array_almost_equal(xp.asnumpy(actual), xp.asnumpy(desired), *args, **kwargs)


def assert_array_almost_equal_nulp(x: ArrayLike, y: ArrayLike, nulp: int = 1) -> None:
    """Raises AssertionError unless the two are within `nulp` steps of the greater."""
    np.testing.assert_array_almost_equal_nulp(xp.asnumpy(x), xp.asnumpy(y), nulp)


def assert_array_max_ulp(a: ArrayLike, b: ArrayLike, *args: Varied, **kwargs: Varied) -> None:
    """Raises AssertionError unless at most `maxulp` numbers lie between the two."""
    np.testing.assert_array_max_ulp(xp.asnumpy(a), xp.asnumpy(b), *args, **kwargs)


def assert_array_equal(
    actual: Varied, desired: Varied, *args: Varied, strides_check: bool = False, **kwargs: Varied
) -> None:
    """Raises AssertionError unless the two are equal, and with `strides_check`, their strides too."""
    np.testing.assert_array_equal(xp.asnumpy(actual), xp.asnumpy(desired), *args, **kwargs)
    if strides_check:
        np.testing.assert_equal(actual.strides, desired.strides, "The strides differ.")


def assert_array_list_equal(
    xlist: Sequence[ArrayLike], ylist: Sequence[ArrayLike], *args: Varied, **kwargs: Varied
) -> None:
    """Raises AssertionError unless the two have as many arrays, and each pair is equal."""
    np.testing.assert_equal(len(xlist), len(ylist), "The lengths differ.")
    for actual, desired in zip(xlist, ylist, strict=True):
        assert_array_equal(actual, desired, *args, **kwargs)


def assert_array_less(x: ArrayLike, y: ArrayLike, *args: Varied, **kwargs: Varied) -> None:
    """Raises AssertionError unless each element of the first is less than the second's."""
    np.testing.assert_array_less(xp.asnumpy(x), xp.asnumpy(y), *args, **kwargs)
