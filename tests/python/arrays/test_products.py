"""Matrix products, with NumPy as the judge. Elements are small whole numbers, so every sum is exact."""

import itertools
import threading

import numpy as np
import pytest

import cutwater as cw

from expect import COMPLEX, FLOATS, counts, refused, same
from processes import not_under_sanitizer


def operand(shape, dtype="float32", seed=0):
    """A host array and its upload."""
    rng = np.random.default_rng([seed, *shape])
    host = rng.integers(-2, 3, shape)
    if dtype in COMPLEX:
        host = host + 1j * rng.integers(-2, 3, shape)
    host = np.asarray(rng.random(shape) < 0.1 if dtype == "bool" else host).astype(dtype)
    return host, cw.asarray(host)


def equal(array, expected):
    """As `same`, but a sum that is zero may have either sign."""
    got = array.numpy()
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    assert np.array_equal(got, expected)


def product(x, y):
    """NumPy has no matmul of bfloat16."""
    return (x.astype("float32") @ y.astype("float32")).astype(x.dtype) if x.itemsize == 2 else x @ y


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", *FLOATS, *COMPLEX])
def test_matrices_of_each_type_multiply(device, dtype):
    (x, a), (y, b) = operand((70, 37), dtype), operand((37, 66), dtype)
    with counts(launches=1):
        result = (a @ b).eval()
    equal(result, product(x, y))


@pytest.mark.parametrize("dtype", ["int64", "float32"])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((11,), (11,)),
        ((11,), (11, 13)),
        ((13, 11), (11,)),
        ((11,), (2, 11, 13)),
        ((2, 13, 11), (11,)),
        ((13, 11), (5, 11, 1)),
        ((5, 1, 11), (11, 13)),
        ((13, 1), (1, 11)),
        ((3, 30, 11), (3, 11, 40)),
        ((3, 30, 11), (11, 40)),
        ((30, 11), (3, 11, 40)),
        ((2, 1, 9, 11), (3, 11, 10)),
        ((10, 1, 9, 11), (12, 11, 10)),
        ((20, 300), (300,)),
        ((3, 1500), (1500, 4)),
        ((2, 1, 30, 600), (2, 600, 40)),
        ((0, 4), (4, 3)),
        ((2, 0), (0, 3)),
        ((0, 2, 4), (4, 3)),
    ],
    ids=str,
)
def test_vectors_and_stacks_follow_numpy(device, dtype, left, right):
    (x, a), (y, b) = operand(left, dtype), operand(right, dtype, 1)
    equal(a @ b, x @ y)


VIEWS = {
    "transposed": lambda x: x[:, :24, :24].mT,
    "sliced": lambda x: x[:, 1:25, 3:27],
    "stepped": lambda x: x[:, ::2, ::2],
    "flipped": lambda x: x[::-1, 23::-1, :24],
    "backwards": lambda x: x[::-1, :24, :24],
    "one": lambda x: x[1, :24, 1:25],
}


@pytest.mark.parametrize("left", VIEWS)
def test_views_multiply_as_their_copies_do(device, left):
    (x, a), (y, b) = operand((3, 48, 48)), operand((3, 48, 48), seed=1)
    for right in VIEWS.values():
        equal(VIEWS[left](a) @ right(b), VIEWS[left](x) @ right(y))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_transposed_sliced_and_repeated_operands_are_not_copied(device, dtype):
    x, a = operand((3, 48, 48), dtype)
    with counts(launches=2):
        turned = a[:, :24, 1:41].mT @ a[0, 3:27, 5:]
        repeated = cw.broadcast_to(a[0], (3, 48, 48)) @ cw.broadcast_to(a[1].T, (3, 48, 48))
        cw.synchronize()
    equal(turned, x[:, :24, 1:41].mT @ x[0, 3:27, 5:])
    equal(repeated, np.stack([x[0] @ x[1].T] * 3))


@pytest.mark.parametrize("dtype", [*FLOATS, *COMPLEX])
def test_products_large_enough_for_the_hosts_blas_take_any_view(device, dtype):
    (x, a), (y, b) = operand((3, 150, 150), dtype), operand((3, 150, 150), dtype, seed=1)
    views = [
        lambda z: z[:, 1:111, 3:113].mT,
        lambda z: z[::-1, :110, 109::-1],
        lambda z: z[1, 2:112, :110],
        lambda z: z[:2, None, :110, :110],
    ]
    for left, right in itertools.product(views, views):
        equal(left(a) @ right(b), product(left(x), right(y)))


def test_rows_that_repeat_or_overlap_multiply(device):
    x, a = operand((60,))
    y, b = operand((30, 20))
    equal(cw.broadcast_to(a[:30], (31, 30)) @ b, np.broadcast_to(x[:30], (31, 30)) @ y)
    equal(cw.as_strided(a, (31, 30), (1, 1)) @ b, np.lib.stride_tricks.sliding_window_view(x, 30) @ y)


def test_operands_promote_and_may_be_deferred(device):
    (x, a), (y, b) = operand((30, 11), "int8"), operand((11, 40))
    equal(a @ (b + 1), x @ (y + 1))


@pytest.mark.parametrize("columns", [1, 40])
@not_under_sanitizer  # Its race checker objects to a kernel of cuBLAS's.
def test_half_types_are_summed_in_float32(device, columns):
    """A float16 sum of ones stops at 2048."""
    result = cw.ones((30, 4096), cw.float16) @ cw.ones((4096, columns), cw.float16)
    same(result, np.full((30, columns), 4096, np.float16))


def test_float32_keeps_all_its_digits(device):
    x = np.random.default_rng(0).random((128, 128), np.float32)
    same(cw.asarray(x) @ cw.asarray(np.eye(128, dtype=np.float32)), x)


def test_a_nan_reaches_only_its_own_row(device):
    x, y = np.ones((30, 11), np.float32), np.ones((11, 40), np.float32)
    x[7, 10] = np.nan
    same(cw.asarray(x) @ cw.asarray(y), np.repeat(x.sum(axis=1, keepdims=True), 40, axis=1))


def test_a_product_may_overwrite_its_operands(device):
    x, a = operand((40, 40))
    alias = a
    a @= a
    a[...] = a.T @ a
    assert a is alias
    equal(a, (x @ x).T @ (x @ x))

    (y, m), (z, v) = operand((300, 300)), operand((300,))
    assert cw.matmul(m, v, out=v) is v
    equal(v, y @ z)


def test_a_product_has_the_value_of_its_line(device):
    (x, a), (y, b) = operand((20, 300)), operand((300,))
    results = [a @ b, a @ a.T]
    a[...] = 0
    equal(results[0], x @ y)
    equal(results[1], x @ x.T)


def test_a_replay_multiplies_the_new_contents(device):
    _, a = operand((40, 40))
    with cw.capture() as graph:
        result = a @ a @ a.T
    for seed in (1, 2):
        x, fresh = operand((40, 40), seed=seed)
        a[...] = fresh
        graph.replay()
        equal(result, x @ x @ x.T)


def test_threads_multiply_on_streams_of_their_own(device):
    x, a = operand((40, 40))
    square = a @ a
    results = []

    def work():
        with device, cw.Stream():
            results.extend(square @ a for _ in range(10))

    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(results) == 30
    for result in results:
        equal(result, x @ x @ x)


@pytest.mark.parametrize("axes", [0, 1, ([0, 2], [1, 0]), (-1, 0), ((), ())], ids=str)
def test_tensordot_follows_numpy(device, axes):
    (x, a), (y, b) = operand((3, 5, 4)), operand((4, 3, 6))
    equal(cw.tensordot(a, b, axes=axes), np.tensordot(x, y, axes))


@pytest.mark.filterwarnings("ignore:numpy.dot received arrays:DeprecationWarning")
@pytest.mark.parametrize(
    ("left", "right"), [((), (3,)), ((4,), (4,)), ((2, 3, 4), (4,)), ((3, 4), (2, 4, 5))]
)
def test_dot_follows_numpy(device, left, right):
    (x, a), (y, b) = operand(left), operand(right)
    equal(cw.dot(a, b), np.dot(x, y))
    equal(a.dot(b), np.dot(x, y))
    equal(cw.dot(2, b), 2 * y)


def test_vecdot_conjugates_broadcasts_and_fuses(device):
    (x, a), (y, b) = operand((5, 7, 2), "complex64"), operand((7, 1), "complex64")
    with counts(launches=1):
        result = cw.vecdot(a, b * 2, axis=-2).eval()
    equal(result, np.vecdot(x, y * 2, axis=-2))
    z, c = operand((300,), "int8")
    equal(cw.vecdot(c, c), np.vecdot(z, z))


def test_outer_trace_and_cross_follow_numpy(device):
    (x, a), (y, b) = operand((4, 3, 5), "int64"), operand((3, 1), "int64")
    equal(cw.outer(a, b), np.outer(x, y))
    equal(cw.linalg.outer(a[0, 0], b[:, 0]), np.outer(x[0, 0], y))
    equal(a.trace(1), x.trace(1))
    equal(cw.linalg.trace(a, offset=-1), np.linalg.trace(x, offset=-1))
    equal(cw.linalg.diagonal(a, offset=1), np.linalg.diagonal(x, offset=1))
    equal(cw.linalg.cross(a, b, axis=-2), np.linalg.cross(x, y, axis=-2))


def test_operands_that_do_not_fit_are_refused(device):
    a, integers = cw.ones((2, 3)), cw.ones((3, 3), cw.int32)
    with refused(ValueError, "(2, 3)", "3 columns", "2 rows"):
        a @ a
    with refused(ValueError, "matmul"):
        cw.ones((2, 3, 3)) @ cw.ones((4, 3, 3))
    with refused(ValueError, "`*`"):
        a @ cw.ones(())
    with refused(ValueError, "`*`"):
        2 @ a
    with refused(ValueError, "(2, 1)", "(2, 3)"):
        a @= cw.ones((3, 1))
    with refused(TypeError, "float64", "int32"):
        integers @= cw.ones((3, 3))
    with refused(ValueError, "tensordot", "same lengths"):
        cw.tensordot(a, a, 1)
    with refused(ValueError, "3 axes"):
        cw.tensordot(a, a, 3)
    with refused(TypeError, "pair"):
        cw.tensordot(a, a, (0, 1, 2))
    with refused(ValueError, "vecdot", "same length"):
        cw.vecdot(a, cw.ones(1))
    with refused(ValueError, "length 3"):
        cw.linalg.cross(a, a, axis=-2)
    with refused(ValueError, "vectors"):
        cw.linalg.outer(a, a)
    with refused(ValueError, "cpu:1"):
        a @ cw.ones(3, device="cpu:1")
