"""Layouts that reach each kernel template, each way of loading a word, and the edges of tiles and rows."""

import math
import os

import numpy as np
import pytest

import cutwater as cw

ROUNDS = int(os.environ.get("CUTWATER_TEST_ROUNDS", "1"))
SIZES = ("uint8", "int16", "int32", "int64")


def numbers(rng, shape, dtype):
    """Small whole numbers, so that floating sums are exact in any order."""
    return rng.integers(0, 100, shape).astype(dtype)


def check(function, *inputs, launches=1, rtol=0):
    arrays = [cw.asarray(x) for x in inputs]
    before = cw.stats().launches
    got = cw.asarray(function(cw, *arrays), order="C").eval()
    assert launches is None or cw.stats().launches - before == launches
    np.testing.assert_allclose(got.numpy(), function(np, *inputs), rtol=rtol, strict=True)


def random_shape(rng, rank, elements):
    return tuple(max(2, round(elements**share)) for share in rng.dirichlet([2.0] * rank))


def random_slices(rng, shape, margin):
    """Slices that take `shape` out of an array with `margin` more on each axis, some of them backwards."""
    starts = rng.integers(0, margin + 1, len(shape))
    forwards = tuple(slice(start, start + n) for start, n in zip(starts, shape, strict=True))
    return forwards, tuple(slice(None, None, -1 if rng.random() < 0.2 else 1) for _ in shape)


@pytest.mark.parametrize("dtype", SIZES)
def test_any_permutation_is_one_launch(device, dtype):
    rng = np.random.default_rng(1)
    for _ in range(12 * ROUNDS):
        rank = int(rng.integers(2, 9))
        axes = tuple(map(int, rng.permutation(rank)))
        x = numbers(rng, random_shape(rng, rank, 60_000), dtype)
        check(lambda xp, x, axes=axes: xp.permute_dims(x, axes).copy(), x)


@pytest.mark.parametrize("dtype", SIZES)
def test_permuted_slices_change_only_their_target(device, dtype):
    rng = np.random.default_rng(2)
    for _ in range(8 * ROUNDS):
        rank = int(rng.integers(1, 5))
        shape, axes = random_shape(rng, rank, 30_000), tuple(map(int, rng.permutation(rank)))
        permuted = [shape[axis] for axis in axes]
        margins = rng.integers(0, 4, 2)
        source, target = (
            numbers(rng, np.add(s, m), dtype) for s, m in zip((shape, permuted), margins, strict=True)
        )
        read, read_way = random_slices(rng, shape, margins[0])
        written, written_way = random_slices(rng, permuted, margins[1])
        resident = cw.asarray(target)
        resident[written][written_way] = cw.permute_dims(cw.asarray(source)[read][read_way], axes)
        target[written][written_way] = source[read][read_way].transpose(axes)
        np.testing.assert_array_equal(resident.numpy(), target)


F16, F32, F64, U8 = "float16", "float32", "float64", "uint8"
MAPS = {
    "shifted": (lambda xp, x: x[1:-2] + x[3:], [((5003,), F16)]),
    "reversed": (lambda xp, x: x[::-1] + x, [((4096,), U8)]),
    "reversed and shifted": (lambda xp, x: x[:, ::-1] + x, [((9, 1001), F16)]),
    "strided": (lambda xp, x: x[::3] * x[1::3], [((6000,), F32)]),
    "mixed sizes": (lambda xp, x, y: x[1:] * y[:-1], [((3001,), U8), ((3001,), F64)]),
    "rows and columns": (lambda xp, x, w, b: x * w + b, [((70, 136), F16), ((136,), F16), ((70, 1), F16)]),
    "three channels": (lambda xp, x, mean: x - mean, [((1500, 3), F32), ((3,), F32)]),
    "stencil": (lambda xp, u: u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:], [((40, 300), F32)]),
    "stencil of long rows": (lambda xp, u: u[:-2, 1:] + u[2:, :-1], [((9, 2200), F32)]),
    "four channels": (lambda xp, x: x.T + 1, [((9001, 4), U8)]),
    "rows off the sectors": (lambda xp, x, y: x.T + y, [((1001, 150), F16), ((150, 1001), F16)]),
    "one input transposed": (lambda xp, x, y: x.T * y + y[0], [((131, 150), F32), ((150, 131), F32)]),
    "two inputs transposed": (lambda xp, x, y: x.T + y.T[::-1], [((130, 200), U8), ((130, 200), F32)]),
    "every other, transposed": (lambda xp, x: x[:, ::2].T + 1, [((130, 300), F16)]),
    "planes": (lambda xp, x, m: xp.permute_dims(x - m, (0, 3, 1, 2)), [((2, 50, 70, 3), U8), ((3,), F32)]),
    "pixels": (lambda xp, x, m: xp.permute_dims(x, (0, 2, 3, 1)) * m, [((2, 3, 51, 71), F16), ((3,), F16)]),
    "pixels, mirrored": (lambda xp, x: x[:, ::-1].T + 1, [((3, 9001), U8)]),
    "joined columns": (lambda xp, a, b: xp.concat([a, b], axis=1), [((9, 1001), F16), ((9, 999), F16)]),
    "joined rows": (lambda xp, a, b: xp.concat([a + 1, b, a * b], axis=0) * 2, [((7, 130), F32)] * 2),
    "stacked channels": (lambda xp, a, b: xp.stack([a, b, a + b], axis=-1), [((40, 50), U8)] * 2),
    "halves swapped": (lambda xp, x: xp.concat([-x[:, 32:], x[:, :32]], axis=1) * x, [((100, 64), F16)]),
}


@pytest.mark.parametrize("name", MAPS)
def test_expression_is_one_launch(device, name):
    function, specs = MAPS[name]
    rng = np.random.default_rng(3)
    check(function, *(numbers(rng, shape, dtype) for shape, dtype in specs))


REDUCED = [
    ((150_001,), None),
    ((3, 70_001), 1),
    ((300, 257), 1),
    ((1000, 24), 1),
    ((3000, 3), 1),
    ((2100, 260), 0),
    ((40_000, 4), 0),
    ((20_001, 3), 0),
    ((3, 5001), 0),
    ((7, 90, 131), 1),
    ((9, 11, 130), (0, 2)),
    ((300, 11, 2), (0, 2)),
]


@pytest.mark.parametrize(("shape", "axis"), REDUCED, ids=str)
def test_reduction_is_one_launch(device, shape, axis):
    rng = np.random.default_rng(4)
    x = numbers(rng, shape, F32)
    check(lambda xp, x: xp.sum(x[..., ::-1] - 50, axis=axis) * 2, x)
    check(lambda xp, x: xp.var(x, axis=axis) + xp.max(x, axis=axis), x.astype(F64), rtol=1e-11)
    if not isinstance(axis, tuple):
        check(lambda xp, x: xp.argmax(x, axis=axis), x.astype(U8))


def softmax(xp, x):
    e = xp.exp(x - xp.max(x, axis=1, keepdims=True))
    return e / xp.sum(e, axis=1, keepdims=True)


def layer_norm(xp, x, weight):
    return (x - xp.mean(x, axis=1, keepdims=True)) / xp.std(x, axis=1, keepdims=True) * weight


@pytest.mark.parametrize("shape", [(500, 3), (70, 100), (9, 1027), (3, 9000)], ids=str)
def test_row_reduction_broadcast_back_is_one_launch(device, shape):
    rng = np.random.default_rng(5)
    check(softmax, rng.random(shape, np.float32), rtol=1e-5)
    check(lambda xp, x, w: layer_norm(xp, x, w) + 10, rng.random(shape), rng.random(shape[1]), rtol=1e-12)


def test_rows_too_long_for_registers_and_columns_are_right(device):
    rng = np.random.default_rng(6)
    rows = 300 if device.kind == "cuda" else 2 * os.cpu_count()
    check(softmax, rng.random((rows, 17_001)), launches=None, rtol=1e-12)
    check(softmax, rng.random((1, 40_001)), launches=None, rtol=1e-12)
    check(lambda xp, x: softmax(xp, x.T), rng.random((300, 200)), launches=None, rtol=1e-12)
    check(lambda xp, x: x - xp.mean(x, axis=0), numbers(rng, (16384, 8), F32), launches=2)


@pytest.mark.parametrize("rows", [20, 301, 1000, 1500, 4096, 8192])
def test_column_reduction_broadcast_back_is_one_launch(device, rows):
    has_clusters = device.kind == "cuda" and device.architecture >= 90
    if (rows > 1000 and not has_clusters) or (device.kind == "cpu" and device.multiprocessors > 4):
        pytest.skip("it needs a GPU's clusters, or has enough work for the CPU device's own plans")

    def softmax_down(xp, x):
        e = xp.exp(x - x.max(0))
        return e / e.sum(0)

    def in_two_passes(xp, x, gain):
        shifted = x - x.max(0)
        return shifted / xp.sum(xp.abs(shifted), axis=0) * gain

    def in_place(xp, x):
        x = x.copy() if xp is np else x
        x[:, 1:-2] -= x[:, 1:-2].min(0)
        return x

    rng = np.random.default_rng(6)
    x = rng.random((rows, device.multiprocessors * (32_000 // rows + 32) // 4 * 4), np.float32)
    check(softmax_down, x, rtol=1e-4)
    check(in_two_passes, x, x[0].copy(), launches=2, rtol=1e-4)
    check(in_place, x)
    check(lambda xp, x: x + x.mean(0), x, rtol=1e-4)
    check(lambda xp, x: x / x.std(0), x, rtol=1e-4)
    check(lambda xp, x: x - x.max(1, keepdims=True), np.stack([x, -x])[..., : x.shape[1] // 8 * 4 + 4].copy())
    both_fit = rows <= (4096 if has_clusters else 512)
    check(lambda xp, x, y: x * y - (x + y).max(0), x, x[::-1].copy(), launches=1 if both_fit else 2)
    check(lambda xp, x: x + x.argmin(0).astype("float32"), x, launches=None)


@pytest.mark.parametrize("length", [3, 16, 21])
def test_short_reduction_inside_another_is_one_launch(device, length):
    def nearest(xp, points, centres):
        d = points[:, None, :] - centres[None, :, :]
        return xp.argmin(xp.sum(d * d, axis=2), axis=1)

    rng = np.random.default_rng(7)
    check(nearest, numbers(rng, (700, length), F32), numbers(rng, (9, length), F32))


@pytest.mark.huge
@pytest.mark.parametrize("dtype", [cw.float16, cw.bfloat16], ids=str)
def test_half_arithmetic_equals_rounded_float_arithmetic(device, dtype):
    """On a GPU, for every pair of values."""
    bits = np.arange(1 << 16, dtype=np.uint16)
    host_type = cw.zeros(1, dtype).numpy().dtype
    x = cw.asarray(bits.view(host_type))
    y = x[:, None] if device.kind == "cuda" else x[:: 31 << 10, None]
    for operation in (cw.add, cw.subtract, cw.multiply, cw.divide):
        got = operation(x, y)
        wide = cw.astype(operation(cw.astype(x, cw.float32), cw.astype(y, cw.float32)), dtype)
        same = (got == wide) & (cw.signbit(got) == cw.signbit(wide))
        assert cw.all(same | (cw.isnan(got) & cw.isnan(wide))).item(), operation


def test_long_sum_is_as_accurate_as_a_pairwise_one(device):
    x = np.random.default_rng(8).random(1 << (25 if device.kind == "cuda" else 19), np.float32)
    for got in (cw.sum(cw.asarray(x)), cw.sum(cw.sum(cw.asarray(x.reshape(-1, 4)), axis=0).eval())):
        assert math.isclose(float(got), x.sum(dtype=np.float64), rel_tol=2e-7)
