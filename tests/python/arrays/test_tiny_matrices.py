"""Long stacks of matrices of up to 8 x 8, which have kernels of their own."""

import numpy as np
import pytest

import cutwater as cw
from cutwater import linalg

from expect import counts, refused, same
from matrices import adjoint, close, definite, invertible, orthonormal, random

pytestmark = pytest.mark.usefixtures("device")

STACK = (2, 35)

each_kernel = pytest.mark.parametrize(
    ("side", "dtype"),
    [(1, "float64"), (2, "complex64"), (3, "float32"), (4, "float64"), (5, "complex128"), (8, "float32")],
)


def awkward(rows, columns, dtype):
    """Random matrices, and some of low rank, with repeated values or with values far apart."""
    x = random((*STACK, rows, columns), dtype)
    x[0, 0], x[0, 1], x[0, 2] = 0, 1, -np.eye(rows, columns)
    x[0, 3, 0] = x[0, 4, :, 0] = 0
    x[0, 5:15] = x[0, 5:15, :, :1] * x[0, 5:15, :1]
    x[0, 15:25] *= np.logspace(0, -30, columns)
    x[0, 25:] *= np.logspace(-12, 0, rows)[:, None]
    return x


@each_kernel
def test_systems_are_solved_and_inverted(side, dtype):
    x = np.random.default_rng(0).permuted(np.tile(np.arange(side), (*STACK, 1)), axis=-1)
    x = np.take_along_axis(invertible(STACK, side, dtype), x[..., None], -2)  # Each has its own pivots.
    y = random((*STACK, side, 3), dtype)
    a = cw.asarray(x)
    close(linalg.solve(a, cw.asarray(y)), np.linalg.solve(x, y))
    close(linalg.inv(a), np.linalg.inv(x))
    close(linalg.det(a), np.linalg.det(x))
    for got, expected in zip(linalg.slogdet(2 * a), np.linalg.slogdet(2 * x), strict=True):
        close(got, expected)
    same(a, x)


@each_kernel
def test_cholesky_reads_one_triangle(side, dtype):
    x = definite(STACK, side, dtype)
    close(linalg.cholesky(cw.asarray(np.where(np.tri(side), x, np.nan))), np.linalg.cholesky(x))
    close(linalg.cholesky(cw.asarray(np.triu(x)), upper=True), np.linalg.cholesky(x, upper=True))


@each_kernel
def test_eigenvectors_multiply_back(side, dtype):
    x = awkward(side, side, dtype)
    x[:, ::2] = x[:, ::2] @ adjoint(x[:, ::2])
    x += adjoint(x)
    values, vectors = (part.numpy() for part in linalg.eigh(cw.asarray(np.tril(x))))
    close(values, np.linalg.eigvalsh(x))
    orthonormal(vectors)
    close(vectors * values[..., None, :] @ adjoint(vectors), x)


@pytest.mark.parametrize(
    ("rows", "columns", "dtype"),
    [
        (1, 1, "complex64"),
        (4, 1, "float64"),
        (2, 2, "float32"),
        (3, 3, "float64"),
        (3, 5, "complex64"),
        (6, 4, "complex128"),
        (8, 8, "float32"),
    ],
)
@pytest.mark.parametrize("full", [False, True])
def test_singular_vectors_multiply_back(rows, columns, dtype, full):
    x = awkward(rows, columns, dtype)
    u, s, vh = (part.numpy() for part in linalg.svd(cw.asarray(x), full_matrices=full))
    expected = np.linalg.svd(x, full)
    assert (u.shape, vh.shape) == (expected.U.shape, expected.Vh.shape)
    assert (np.diff(s) <= 0).all()
    close(s, expected.S)
    orthonormal(u)
    orthonormal(adjoint(vh))
    close(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], x)


def test_huge_and_tiny_matrices_keep_their_spectra_and_inverses():
    x = definite(STACK, 4) * np.logspace(-300, 300, STACK[-1])[:, None, None]
    a, expected = cw.asarray(x), np.linalg.eigvalsh(x)
    np.testing.assert_allclose(linalg.eigvalsh(a).numpy(), expected, 1e-12)
    np.testing.assert_allclose(linalg.svdvals(a).numpy(), expected[..., ::-1], 1e-12)
    np.testing.assert_allclose(linalg.inv(a).numpy(), np.linalg.inv(x), 1e-9)


def test_the_rank_ignores_rounding():
    x = random((*STACK, 4, 2)) @ random((*STACK, 2, 4))
    same(linalg.matrix_rank(cw.asarray(x)), np.full(STACK, 2))


def test_operands_may_have_any_layout_and_type():
    x, y = invertible((70,), 4), random((4, 40))
    a, b = cw.asarray(x), cw.asarray(y)
    with counts(launches=1):
        inverse = linalg.inv(a.mT[::-2, ::-1])
    close(inverse, np.linalg.inv(x.mT[::-2, ::-1]))
    for columns in (np.s_[:, 0], np.s_[:, :0:-2], np.s_[:]):
        close(linalg.solve(a, b[columns]), np.linalg.solve(x, y[columns]))
    whole = (10 * x).astype(np.int32)
    close(
        linalg.solve(cw.asarray(whole), b[:, 0].astype(cw.float32)),
        np.linalg.solve(whole, np.float32(y[:, 0])),
    )


def test_an_error_names_the_first_matrix_that_fails():
    x = definite(STACK, 4)
    x[1, 30, 2] = x[1, 30, :, 2] = x[1, 33] = 0
    a = cw.asarray(x)
    with refused(linalg.LinAlgError, "inv: the matrix at (1, 30) is singular"):
        linalg.inv(a)
    with refused(linalg.LinAlgError, "solve: the matrix at (1, 30) is singular"):
        linalg.solve(a, cw.ones(4))
    with refused(linalg.LinAlgError, "at (1, 30) is not positive definite"):
        linalg.cholesky(a)
    close(linalg.det(a), np.linalg.det(x))
    assert [part[1, 30].item() for part in linalg.slogdet(a)] == [0, -np.inf]


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_what_is_not_finite_spoils_its_own_matrix_alone(value):
    x = definite(STACK, 4)
    x[1, 7] = 0
    x[1, 7, 3, 1] = value
    a = cw.asarray(x)
    for result in (linalg.det(a), linalg.inv(a)):
        is_nan = np.isnan(result.numpy()).reshape(*STACK, -1)
        same(is_nan, np.broadcast_to(~np.isfinite(x).all((-2, -1))[..., None], is_nan.shape))
    for function in (linalg.eigh, linalg.svd):
        with refused(linalg.LinAlgError, "at (1, 7) holds a NaN or an infinity"):
            function(a)


@pytest.mark.parametrize("name", ["inv", "det", "cholesky", "eigh"])
def test_none_can_be_captured(name):
    a = cw.asarray(definite(STACK, 4))
    with cw.capture(), refused(cw.CaptureError, name, "before or after"):
        getattr(linalg, name)(a)
