"""The linalg extension. NumPy judges what is unique, and factors must multiply back to their matrix."""

import pickle
import threading

import numpy as np
import pytest

import cutwater as cw
from cutwater import linalg

from expect import COMPLEX, counts, refused, same
from matrices import adjoint, close, definite, invertible, orthonormal, random

each_shape = pytest.mark.parametrize(
    "shape", [(9, 5), (5, 9), (5, 5), (3, 9, 5), (3, 5, 9), (2, 41, 35), (2, 35, 41)], ids=str
)


@pytest.fixture(params=["float32", "float64", *COMPLEX])
def dtype(request, device):
    if device.kind == "cpu" and request.param in ("float32", "complex128"):
        pytest.skip("the other two types take every path to LAPACK, and each type costs many compiles")
    return request.param


@pytest.fixture(params=[((), 9), ((2, 3), 5), ((2,), 260)], ids=str)
def size(request, device):
    """A stack and a side. A GPU has routines for one matrix and for many small ones, and loops over large."""
    if device.kind == "cpu" and request.param[1] != 5:
        pytest.skip("LAPACK takes every size alike")
    return request.param


@pytest.fixture(params=[(), (2, 3)], ids=str)
def stack(request, device):
    if device.kind == "cpu" and not request.param:
        pytest.skip("LAPACK takes one matrix as it does a stack")
    return request.param


def test_systems_are_solved_and_inverted(device, dtype, size):
    x = invertible(*size, dtype)
    y = random((*x.shape[:-1], 3), dtype)
    a = cw.asarray(x)
    close(linalg.solve(a, cw.asarray(y)), np.linalg.solve(x, y))
    close(linalg.inv(a), np.linalg.inv(x))
    same(a, x)


@pytest.mark.parametrize(
    ("stack", "right"), [((), (5,)), ((3,), (5,)), ((1,), (2, 3, 5, 2)), ((3,), (2, 1, 5, 2))], ids=str
)
def test_solve_broadcasts_and_takes_a_vector(device, stack, right):
    x, y = invertible(stack, 5), random(right)
    close(linalg.solve(cw.asarray(x), cw.asarray(y)), np.linalg.solve(x, y))


def test_determinants_follow_numpy(device, dtype, size):
    x = invertible(*size, dtype)
    close(linalg.det(cw.asarray(x)), np.linalg.det(x))
    for got, expected in zip(linalg.slogdet(cw.asarray(2 * x)), np.linalg.slogdet(2 * x), strict=True):
        close(got, expected)


def test_cholesky_reads_one_triangle(device, dtype, size):
    x = definite(*size, dtype)
    close(linalg.cholesky(cw.asarray(np.tril(x))), np.linalg.cholesky(x))


def test_upper_triangles_can_be_asked_for(device):
    x = definite((), 9, "complex64")
    a = cw.asarray(np.where(np.tri(9, k=-1), np.nan, x))
    close(linalg.cholesky(a, upper=True), np.linalg.cholesky(x, upper=True))
    values, vectors = (part.numpy() for part in linalg.eigh(a, "U"))
    close(vectors * values @ adjoint(vectors), x)


@each_shape
@pytest.mark.parametrize("mode", ["reduced", "complete"])
def test_qr_factors_multiply_back(device, dtype, shape, mode):
    x = random(shape, dtype)
    q, r = (part.numpy() for part in linalg.qr(cw.asarray(x), mode=mode))
    assert (q.shape, r.shape) == tuple(part.shape for part in np.linalg.qr(x, mode))
    orthonormal(q)
    same(r, np.triu(r))
    close(q @ r, x)


def test_hermitian_eigenvectors_multiply_back(device, dtype, size):
    x = definite(*size, dtype)
    a = cw.asarray(np.tril(x))
    values, vectors = (part.numpy() for part in linalg.eigh(a))
    close(values, np.linalg.eigvalsh(x))
    close(linalg.eigvalsh(a), values)
    orthonormal(vectors)
    close(vectors * values[..., None, :] @ adjoint(vectors), x)


@pytest.mark.parametrize("shape", [(9, 9), (3, 5, 5)], ids=str)
def test_general_eigenvectors_are_complex_and_scaled_by_their_values(device, dtype, shape):
    x = random(shape, dtype)
    values, vectors = (part.numpy() for part in linalg.eig(cw.asarray(x)))
    close(vectors * values[..., None, :], x @ vectors)
    close(np.linalg.norm(vectors, axis=-2), np.ones(shape[:-1], x.real.dtype))
    expected = np.linalg.eigvals(x).astype(values.dtype)
    for got in (values, linalg.eigvals(cw.asarray(x)).numpy()):
        close(np.sort(got.real), np.sort(expected.real))
        close(np.sort(got.imag), np.sort(expected.imag))


@each_shape
@pytest.mark.parametrize("full", [False, True])
def test_singular_vectors_multiply_back(device, dtype, shape, full):
    x = random(shape, dtype)
    u, s, vh = (part.numpy() for part in linalg.svd(cw.asarray(x), full_matrices=full))
    expected = np.linalg.svd(x, full)
    assert (u.shape, vh.shape) == (expected.U.shape, expected.Vh.shape)
    close(s, expected.S)
    close(linalg.svdvals(cw.asarray(x)), expected.S)
    orthonormal(u)
    orthonormal(adjoint(vh))
    close(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], x)


@pytest.mark.parametrize("shape", [(9, 5), (3, 9, 5)], ids=str)
@pytest.mark.parametrize("value", [0.0, 1.0])
def test_singular_vectors_are_orthonormal_where_the_rank_is_low(device, shape, value):
    u, s, vh = (part.numpy() for part in linalg.svd(cw.full(shape, value)))
    close(s, np.linalg.svdvals(np.full(shape, value)))
    orthonormal(u)
    orthonormal(vh)


def test_huge_and_tiny_matrices_keep_their_spectra(device):
    x = definite((3,), 5) * np.array([1e300, 1, 1e-300])[:, None, None]
    expected = np.linalg.eigvalsh(x)
    np.testing.assert_allclose(linalg.eigvalsh(cw.asarray(x)).numpy(), expected, 1e-4)
    np.testing.assert_allclose(linalg.svdvals(cw.asarray(x)).numpy(), expected[:, ::-1], 1e-4)


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (3, 1, 1), (3, 1, 4)], ids=str)
def test_a_side_may_have_length_one(device, shape):
    x = np.abs(random(shape))
    close(linalg.pinv(cw.asarray(x)), np.linalg.pinv(x))
    close(cw.matmul(*linalg.qr(cw.asarray(x))), x)
    if shape[-2:] == (1, 1):
        for name in ("inv", "cholesky", "eigvalsh"):
            close(getattr(linalg, name)(cw.asarray(x)), getattr(np.linalg, name)(x))
        close(linalg.eig(cw.asarray(x)).eigenvalues, x[..., 0] + 0j)


def test_a_long_stack_is_worked_through_to_its_end(device):
    # A GPU's libraries take it in batches, but only where the matrices are too large for our own kernels.
    x = definite((16_400,), 9 if device.kind == "cuda" else 2)
    for name in ("inv", "cholesky", "eigvalsh", "svdvals"):
        close(getattr(linalg, name)(cw.asarray(x)), getattr(np.linalg, name)(x))


def test_rank_and_pseudo_inverse_ignore_small_singular_values(device):
    x = random((3, 9, 2)) @ random((3, 2, 5))
    a, rtol = cw.asarray(x), np.array([1e-9, 0.99, 1e-9])
    same(linalg.matrix_rank(a), np.array([2, 2, 2]))
    same(linalg.matrix_rank(a, rtol=cw.asarray(rtol)), np.array([2, 1, 2]))
    close(linalg.pinv(a), np.linalg.pinv(x, rtol=None))
    close(linalg.pinv(a, rtol=0.99), np.linalg.pinv(x, rtol=0.99))


@pytest.mark.parametrize(("shape", "right"), [((9, 5), (9,)), ((9, 5), (9, 2)), ((5, 9), (5, 2))], ids=str)
def test_lstsq_follows_numpy(device, shape, right):
    x, y = random(shape), random(right)
    solution, residuals, rank, values = linalg.lstsq(cw.asarray(x), cw.asarray(y))
    expected = np.linalg.lstsq(x, y)
    close(solution, expected[0])
    close(residuals, expected[1])
    assert rank == expected[2]
    close(values, expected[3])


@pytest.mark.parametrize("n", [-3, -1, 0, 1, 2, 13])
def test_matrix_power_follows_numpy(device, n):
    x = invertible((2, 3), 5)
    close(linalg.matrix_power(cw.asarray(x), n), np.linalg.matrix_power(x, n))


def test_integers_become_float64_and_halves_stay_halves(device):
    x = np.array([[1, 1], [1, 0]])
    same(linalg.matrix_power(cw.asarray(x), 80), np.linalg.matrix_power(x, 80))
    close(linalg.inv(cw.asarray(x)), np.linalg.inv(x))
    np.testing.assert_array_equal(
        linalg.inv(cw.asarray(x, cw.float16)).numpy(), np.linalg.inv(x).astype(np.float16), strict=True
    )
    same(linalg.norm(cw.full(4, 300, cw.float16)), np.float16(600))


@pytest.mark.parametrize("order", [2, 0, -1.5, np.inf])
def test_vector_norms_follow_numpy(device, order):
    x = random((3, 5, 9))
    options = {"axis": (1, 2), "keepdims": True, "ord": order}
    close(linalg.vector_norm(cw.asarray(x), **options), np.linalg.vector_norm(x, **options))


@pytest.mark.parametrize("order", ["fro", "nuc", 1, -2, -np.inf])
def test_matrix_norms_follow_numpy(device, order):
    x = random((3, 5, 9))
    close(linalg.matrix_norm(cw.asarray(x), ord=order), np.linalg.matrix_norm(x, ord=order))


def test_norm_takes_numpys_forms_and_fuses(device):
    x = random((3, 5, 9), "complex64")
    a = cw.asarray(x)
    with counts(launches=1):
        length = linalg.norm(a - 1).eval()
    close(length, np.linalg.norm(x - 1))
    close(linalg.norm(a, axis=-1), np.linalg.norm(x, axis=-1))
    close(linalg.norm(a, 1, (2, 0), True), np.linalg.norm(x, 1, (2, 0), True))


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        *[(name, shape) for name in ("inv", "det", "cholesky", "eigh") for shape in [(2, 0, 0), (0, 3, 3)]],
        *[(name, shape) for name in ("qr", "svd", "pinv", "norm") for shape in [(3, 0), (0, 3), (0, 3, 2)]],
    ],
    ids=str,
)
def test_empty_matrices_and_stacks_follow_numpy(device, name, shape):
    got, expected = getattr(linalg, name)(cw.ones(shape)), getattr(np.linalg, name)(np.ones(shape))
    for pair in zip(got, expected, strict=True) if isinstance(got, tuple) else [(got, expected)]:
        same(*pair)


def test_results_are_named_tuples_of_dense_arrays(device):
    a = cw.asarray(definite((), 9))
    for name in ("eigh", "eig", "qr", "slogdet", "svd"):
        result = getattr(linalg, name)(a)
        assert result._fields == getattr(np.linalg, name)(np.eye(2))._fields
        assert all(part.is_contiguous for part in result)
        assert pickle.loads(pickle.dumps(type(result))) is type(result)
    assert linalg.qr(a, "r").shape == (9, 9)
    assert linalg.svd(a, compute_uv=False).shape == (9,)


def test_a_singular_matrix_is_an_error_that_names_it(device, stack):
    x = definite(stack, 5)
    last = tuple(length - 1 for length in stack)
    x[(*last, 2)] = x[(*last, ..., 2)] = 0
    a, place = cw.asarray(x), f"at {last} " if stack else ""
    with refused(linalg.LinAlgError, f"inv: the matrix {place}is singular"):
        linalg.inv(a)
    with refused(ValueError, "singular", "lstsq"):
        linalg.solve(a, cw.ones(5))
    with refused(linalg.LinAlgError, f"{place}is not positive definite"):
        linalg.cholesky(a)
    close(linalg.det(a), np.linalg.det(x))
    assert [part[last].item() for part in linalg.slogdet(a)] == [0, -np.inf]


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_no_iteration_starts_on_what_is_not_finite(device, stack, value):
    x = definite(stack, 5)
    x[..., 3, 1] = value
    for function in (linalg.eigh, linalg.eig, linalg.svd, linalg.pinv, linalg.matrix_rank):
        with refused(linalg.LinAlgError, "NaN or an infinity"):
            function(cw.asarray(x))


def test_a_nan_spreads_through_its_own_matrix_alone(device, stack):
    x = definite(stack, 5)
    last = tuple(length - 1 for length in stack)
    x[(*last, 3, 1)] = np.nan
    a = cw.asarray(x)
    for result in (linalg.det(a), linalg.inv(a), linalg.qr(a).R):
        has_nan = np.isnan(result.numpy()).reshape(*stack, -1).any(axis=-1)
        same(np.asarray(has_nan), np.isnan(x).any(axis=(-2, -1)))


def test_arguments_that_do_not_fit_are_refused(device):
    a = cw.ones((2, 3))
    with refused(linalg.LinAlgError, "inv", "square", "(2, 3)"):
        linalg.inv(a)
    with refused(linalg.LinAlgError, "svd", "two axes"):
        linalg.svd(a[0])
    with refused(ValueError, "(2,) or (..., 2, K)", "(3,)"):
        linalg.solve(a[:, :2], a[0])
    with refused(linalg.LinAlgError, "as many rows"):
        linalg.lstsq(a, a[0])
    with refused(ValueError, "'full'", "'complete'"):
        linalg.qr(a, "full")
    with refused(ValueError, "no norm of order 3"):
        linalg.norm(a, 3)
    with refused(ValueError, "a vector has no"):
        linalg.norm(a[0], "fro")
    with refused(ValueError, "one axis or two"):
        linalg.norm(a[None], 1)


def test_a_factorization_cannot_be_captured(device):
    a = cw.asarray(definite((), 9))
    with cw.capture(), refused(cw.CaptureError, "inv", "before or after"):
        linalg.inv(a)


def test_threads_factorize_on_streams_of_their_own(device):
    x = definite((), 9)
    a, results = cw.asarray(x), []

    def work():
        with device, cw.Stream():
            results.extend((linalg.inv(a), linalg.svdvals(a)) for _ in range(5))

    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(results) == 15
    for inverse, values in results:
        close(inverse, np.linalg.inv(x))
        close(values, np.linalg.svdvals(x))
