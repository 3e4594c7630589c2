"""What the tests expect of arrays, with NumPy as the judge."""

import gc
import math
import os
from contextlib import contextmanager

import ml_dtypes
import numpy as np
import pytest

import cutwater as cw

from extended import extended, rounded

SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "bfloat16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
DTYPES = ["bool", *INTEGERS, *FLOATS]


def seeds(count):
    """For a test of random cases. CUTWATER_TEST_SEEDS=FIRST:END runs others."""
    return range(*map(int, os.environ.get("CUTWATER_TEST_SEEDS", f"0:{count}").split(":")))


def numbered(shape, dtype="int32"):
    """A host array and its upload, whose elements differ as far as the type allows."""
    host = np.arange(1, math.prod(shape) + 1).reshape(shape).astype(dtype)
    return host, cw.asarray(host)


def any_bits(shape, dtype):
    """Every kind of value, with many repeats, and in a floating type both zeros and both signs of NaN."""
    rng, dtype = np.random.default_rng(3), np.dtype(dtype)
    pool = np.frombuffer(rng.bytes(2000 * dtype.itemsize), dtype).copy()
    if dtype.name in FLOATS:
        pool[:300] = np.resize([0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan], 300)
    elif dtype.name == "bool":
        pool = pool.view(np.uint8) > 99
    else:
        pool[:100] = np.resize(np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype), 100)
    return rng.choice(pool, shape)


def same(array, expected):
    """Shape, type and values are equal, the signs of zeros included. Any NaN equals any other."""
    expected = np.asarray(expected)
    got = array.numpy() if isinstance(array, cw.Array) else array
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.name in FLOATS:
        got, expected = got.astype(np.float64), expected.astype(np.float64)
        zeros = expected == 0
        np.testing.assert_array_equal(np.signbit(got[zeros]), np.signbit(expected[zeros]), "a zero's sign")
    np.testing.assert_array_equal(got, expected)


def ulps(got, exact, scale):
    """How far each of `got` is from the wider `exact`, in its type's steps at `scale`.

    Infinity is one step beyond the greatest number, and a wrong NaN is infinitely far.
    """
    limits = ml_dtypes.finfo(got.dtype)
    beyond = extended(np.full(1, 2.0)) ** limits.maxexp
    with np.errstate(all="ignore"):
        nearest = exact.astype(np.float64).astype(got.dtype).astype(np.float64)
        wide = got.astype(np.float64)
        exponent = np.floor(np.log2(np.maximum(np.abs(rounded(scale)), float(limits.smallest_normal))))
        finite = np.where(np.isinf(wide), np.sign(wide) * beyond, extended(wide))
        distance = rounded(np.abs(finite - exact) / np.exp2(exponent - limits.nmant))
    agree = (wide == nearest) | (np.isnan(wide) & np.isnan(nearest))
    return np.where(agree, 0, np.where(np.isnan(distance), np.inf, distance))


def free_garbage():
    """Earlier tests' tracebacks hold arrays in cycles. Python could free those in the middle of a count."""
    gc.collect()


@contextmanager
def counts(**expected):
    """The block adds exactly this much to the named fields of `cw.stats()`."""
    if "bytes_in_use" in expected:
        free_garbage()
    before = cw.stats()
    yield
    after = cw.stats()
    assert {name: getattr(after, name) - getattr(before, name) for name in expected} == expected


@contextmanager
def refused(builtin, *phrases):
    """The block raises one of our errors, which is also a `builtin` and says each phrase."""
    with pytest.raises(builtin) as caught:
        yield caught
    assert isinstance(caught.value, cw.Error)
    assert [phrase for phrase in phrases if phrase not in str(caught.value)] == [], str(caught.value)
