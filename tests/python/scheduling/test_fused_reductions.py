"""Reductions over all pairs store no pairs, and reductions that follow each other share passes."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts, same

pytestmark = pytest.mark.usefixtures("device")


def normal(*shape, dtype="float32"):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_forces_between_all_pairs_store_no_pairs(dimensions):
    def forces(xp, points, mass):
        apart = points[None] - points[:, None]
        distance = xp.linalg.norm(apart, axis=2) + 0.1
        return (apart * (mass / distance**2)[..., None]).sum(1)

    hosts = normal(600, dimensions), normal(600)
    arrays, pool = [cw.asarray(host) for host in hosts], cw.memory_pool()
    pool.trim()
    before = pool.reserved
    with counts(launches=2):
        got = forces(cw, *arrays).numpy()
    assert pool.reserved - before <= 2 << 20
    np.testing.assert_allclose(got, forces(np, *hosts), atol=2e-4)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "argmax", "mean", "var", "any"])
def test_each_reduction_of_a_few_coordinates_agrees_with_numpy(name):
    a, b = (np.round(normal(size, 2, 2) * 3) for size in (300, 290))
    pairs = cw.asarray(a)[:, None] * cw.asarray(b)
    axis = 2 if name == "argmax" else (2, 3)
    np.testing.assert_array_equal(getattr(pairs, name)(axis).numpy(), getattr(a[:, None] * b, name)(axis))


def log_sum_exp(xp, x, axis):
    top = x.max(axis, keepdims=True)
    return top + xp.log(xp.exp(x - top).sum(axis, keepdims=True))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("shape", "axis"), [((8, 50_000), 1), ((3000, 8), 0), ((40, 50), 0)])
def test_log_sum_exp_is_one_pass(shape, axis, dtype):
    host = normal(*shape, dtype=dtype) * 30
    lines = np.moveaxis(host, axis, 1)
    lines[0], lines[1, :-1], lines[2, 5], lines[3, -2], lines[4] = -np.inf, -np.inf, np.inf, np.nan, 7
    lines[5].sort()
    x = cw.asarray(host)
    with counts(launches=1):
        got = log_sum_exp(cw, x, axis).numpy()
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(got, log_sum_exp(np, host, axis), rtol=8 * np.finfo(dtype).eps)


def test_a_maximum_along_the_other_axis_is_not_taken_for_the_sums_own():
    host = np.round(normal(30, 30))
    x = cw.asarray(host)
    got = cw.exp(x - x.max(0)[:, None]).sum(0).numpy()
    np.testing.assert_allclose(got, np.exp(host - host.max(0)[:, None]).sum(0), rtol=1e-6)


def test_small_products_agree_with_numpy_in_any_layout():
    a, b = np.round(normal(70, 33) * 4), np.round(normal(33, 90) * 4)
    for left in (cw.asarray(a), cw.asarray(a.T.copy()).T):
        for right in (cw.asarray(b), cw.asarray(b.T.copy()).T):
            same(cw.maximum(left @ right, 1), np.maximum(a @ b, 1))


def tall(device, columns, dtype):
    """Whole numbers, whose sums are exact in any order, in rows enough for a sum across them to be fused."""
    rows = (512 if columns < 1000 else 128) * device.multiprocessors + 37
    return np.random.default_rng(columns).integers(-2, 3, (rows, columns)).astype(dtype)


@pytest.mark.parametrize(
    ("columns", "dtype"),
    [(128, "float32"), (37, "float32"), (20, "float64"), (1001, "float32"), (3000, "float64")],
)
def test_a_product_with_a_vector_and_one_with_the_transpose_read_a_tall_matrix_once(device, columns, dtype):
    def gradient(xp, x, w, y):
        return x.T @ (xp.sign(x @ w) - y)

    x = tall(device, columns, dtype)
    inputs = (x, x[0].copy(), x[:, 1].copy())
    arrays = [cw.asarray(each) for each in inputs]
    with counts(launches=1):
        same(gradient(cw, *arrays), gradient(np, *inputs))


@pytest.mark.parametrize("columns", [2, 50, 600])
def test_sums_down_columns_and_results_along_rows_are_both_kept(device, columns):
    def both(xp, x):
        top = xp.max(x, axis=1, keepdims=True)
        total = xp.sum(x - top, axis=0)
        return total, top, xp.sum(x * total % 5, axis=1), xp.sum(x * x, axis=0) + total

    x = tall(device, columns + 1, "float32")
    for got, wanted in zip(both(cw, cw.asarray(x)[:, 1:]), both(np, x[:, 1:]), strict=True):
        same(got, wanted)


@pytest.mark.parametrize("dimensions", [8, 13, 40])
def test_distances_to_a_few_centres_take_one_launch(dimensions):
    points, centres = (np.round(normal(rows, dimensions) * 4) for rows in (700, 9))
    p, c = cw.asarray(points), cw.asarray(centres)
    with counts(launches=1):
        same(cw.sum((p[:, None] - c) ** 2, axis=2), np.sum((points[:, None] - centres) ** 2, axis=2))


@pytest.mark.parametrize("length", [9, 17, 31])
def test_short_odd_rows_enough_to_fill_the_device_are_reduced_right(device, length):
    host = np.round(normal(2048 * device.multiprocessors + 5, length) * 9)
    x = cw.asarray(host)
    for name in ("sum", "argmax"):
        same(getattr(x, name)(axis=1), getattr(host, name)(axis=1))
