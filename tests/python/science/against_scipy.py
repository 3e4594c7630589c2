"""Runs one call on SciPy's module and on ours, and compares all that comes back."""

import importlib
import warnings

import numpy as np
import pytest
import scipy.sparse

import cutwater as cw
from cutwater.scipy import sparse


def noise(*shape, dtype="float64", seed=0):
    """Normal numbers, or for integers those from 0 to 19."""
    generator = np.random.default_rng([seed, *shape])
    if np.dtype(dtype).kind in "iu":
        return generator.integers(0, 20, shape).astype(dtype)
    real, imaginary = generator.normal(size=(2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def uploaded(value):
    if type(value) in (tuple, list):
        return type(value)(map(uploaded, value))
    if scipy.sparse.issparse(value):
        return getattr(sparse, type(value).__name__)(value)
    return cw.asarray(value) if isinstance(value, np.ndarray) else value


def agree(got, expected, tolerance=None):
    """Structure, shapes and types are equal, and the values to within rounding of the largest."""
    if isinstance(expected, dict):
        assert got.keys() == expected.keys()
        got, expected = [got[key] for key in expected], list(expected.values())
    if isinstance(expected, tuple | list) or getattr(expected, "dtype", None) == np.dtype(object):
        for pair in zip(got, expected, strict=True):
            agree(*pair, tolerance)
    elif scipy.sparse.issparse(expected):
        assert isinstance(got, sparse.sparray) == isinstance(expected, scipy.sparse.sparray)
        assert got.format == expected.format or expected.format not in ("csr", "csc", "coo")
        agree(got.get().toarray(), expected.toarray(), tolerance)
    elif expected is None or isinstance(expected, slice | str):
        assert got == expected
    else:
        values, wanted = np.asarray(got.get() if isinstance(got, cw.Array) else got), np.asarray(expected)
        assert (values.shape, values.dtype) == (wanted.shape, wanted.dtype)
        if wanted.dtype.kind in "fc":
            tolerance = tolerance or 2000 * np.finfo(wanted.dtype).eps
            scale = abs(wanted[np.isfinite(wanted)]).max(initial=0)
            np.testing.assert_allclose(values, wanted, 0, tolerance * scale)
        else:
            np.testing.assert_array_equal(values, wanted)


class Call:
    """A function's name and its arguments. Ours gets the arrays on the device."""

    def __init__(self, name, /, *args, **kwargs):
        self.name, self.args, self.kwargs = name, args, kwargs

    def __str__(self):
        return self.name

    def on_scipy(self, module):
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            return getattr(importlib.import_module(f"scipy.{module}"), self.name)(*self.args, **self.kwargs)

    def on_ours(self, module):
        function = getattr(importlib.import_module(f"cutwater.scipy.{module}"), self.name)
        return function(*uploaded(self.args), **{key: uploaded(each) for key, each in self.kwargs.items()})

    def check(self, module, tolerance=None):
        agree(self.on_ours(module), self.on_scipy(module), tolerance)

    def check_refusal(self, module):
        """Ours raises an error of the built-in kind that SciPy's has."""
        with pytest.raises((ValueError, TypeError, RuntimeError, IndexError)) as theirs:
            self.on_scipy(module)
        kind = next(each for each in theirs.type.__mro__ if each.__module__ == "builtins")
        with pytest.raises(kind) as ours:
            self.on_ours(module)
        assert isinstance(ours.value, cw.Error)


def each_of(calls):
    return pytest.mark.parametrize("call", calls, ids=str)


def untested(module, *tables):
    """The public names of our module that no table calls."""
    return set(module.__all__) - {str(call) for table in tables for call in table}
