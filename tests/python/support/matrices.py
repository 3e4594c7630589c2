"""Matrices for the tests of linear algebra, and what those expect of results."""

import numpy as np

import cutwater as cw

from expect import COMPLEX


def random(shape, dtype="float64"):
    rng = np.random.default_rng(shape)
    imaginary = 1j * rng.standard_normal(shape) if dtype in COMPLEX else 0
    return (rng.standard_normal(shape) + imaginary).astype(dtype)


def adjoint(x):
    return x.conj().mT


def invertible(stack, n, dtype="float64"):
    """Well conditioned, and in need of pivoting."""
    x = random((*stack, n, n), dtype) / (4 * n**0.5) + np.eye(n, dtype=dtype)
    return np.roll(x, 1, axis=-2)


def definite(stack, n, dtype="float64"):
    x = invertible(stack, n, dtype)
    return x @ adjoint(x)


def close(array, expected):
    got = array.numpy() if isinstance(array, cw.Array) else array
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    tolerance = 2000 * np.finfo(got.dtype).eps
    np.testing.assert_allclose(got, expected, tolerance, tolerance * np.abs(expected).max(initial=0))


def orthonormal(columns):
    gram = adjoint(columns) @ columns
    close(gram, np.broadcast_to(np.eye(gram.shape[-1], dtype=gram.dtype), gram.shape))
