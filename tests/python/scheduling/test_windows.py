"""Stencils over shifted, rolled and padded views are one kernel, and agree with NumPy."""

import itertools

import numpy as np
import pytest

import cutwater as cw

from expect import counts, same, seeds

pytestmark = pytest.mark.usefixtures("device")

SIZES = ["uint8", "int16", "float32", "float64"]


def noise(shape, dtype, seed=0):
    return np.random.default_rng(seed).integers(0, 4, shape).astype(dtype)


def check(function, *inputs, launches=1):
    arrays = [cw.asarray(x) for x in inputs]
    with counts(launches=launches):
        got = function(cw, *arrays).eval()
    same(got, function(np, *inputs))


def filtered(x, weights):
    rows, columns = (length - side + 1 for length, side in zip(x.shape, weights.shape, strict=True))
    taps = itertools.product(*map(range, weights.shape))
    return sum(weights[i, j] * x[i : i + rows, j : j + columns] for i, j in taps)


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("columns", [160, 163])
def test_slices_side_by_side(dtype, columns):
    check(lambda xp, x: filtered(x, noise((3, 3), dtype) + 1), noise((130, columns), dtype))


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("shape", [(23, 64, 64), (23, 64, 62), (23, 61, 67), (4, 11, 4400)])
def test_slices_and_rolls_on_three_axes(shape, dtype):
    def sliced(xp, u):
        starts = [(0, 1, 1), (2, 1, 1), (1, 0, 1), (1, 2, 1), (1, 1, 0), (1, 1, 2), (0, 0, 1), (2, 2, 2)]
        views = [u[tuple(slice(start, start - 2 or None) for start in each)] for each in starts]
        return sum(weight * view for weight, view in enumerate([*views, views[0][..., ::-1]], 1))

    def rolled(xp, u):
        return sum((2 + plane) * xp.roll(u[plane : plane - 3 or None], 9, 2) for plane in range(4))

    check(sliced, noise(shape, dtype))
    check(rolled, noise(shape, dtype))


@pytest.mark.parametrize("dtype", SIZES)
def test_the_interior_of_another_array_from_uneven_taps(dtype):
    def step(xp, a, b):
        b[1:-1, 3:-3] = a[1:-1, :-6] + 2 * a[1:-1, 2:-4] + 3 * a[1:-1, 3:-3] + a[1:-1, 5:-1] + a[2:, 3:-3]
        return b

    check(step, noise((130, 160), dtype), noise((130, 160), dtype, 1))


@pytest.mark.parametrize("dtype", SIZES)
@pytest.mark.parametrize("columns", [128, 130])
def test_rolls_in_all_directions(dtype, columns):
    def around(xp, x):
        moves = [(i, j) for i in (-1, 0, 1) for j in (-2, -1, 0, 1)]
        return sum(xp.roll(x + 1, move, (0, 1)) * (k % 3 + 1) for k, move in enumerate(moves))

    check(around, noise((140, columns), dtype))


@pytest.mark.parametrize("on_device", [False, True])
@pytest.mark.parametrize("padded", [False, True])
def test_a_filter_of_seven_by_seven_is_one_kernel(padded, on_device):
    weights = noise((7, 7), "float32") + 1

    def blur(xp, x, w):
        return filtered(xp.pad(x, 3) if padded else x, w if on_device else weights)

    check(blur, noise((140, 144), "float32"), weights)


def test_a_stencil_of_an_array_that_is_padded_along_three_axes():
    def laplacian(xp, u):
        padded = xp.pad(u * 2, 1, constant_values=5)
        inner = [slice(1, -1)] * 3
        sides = [(*inner[:axis], side, *inner[axis + 1 :]) for axis in range(3) for side in np.s_[:-2, 2:]]
        return sum(padded[side] for side in sides) - 6 * u

    check(laplacian, noise((20, 25, 36), "float32"))


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_views_of_a_padded_array_in_any_direction(mode):
    x = noise((9, 11), "int32") + np.arange(11, dtype="int32")
    check(lambda xp, x: xp.pad(x, ((2, 3), (4, 1)), mode)[::-1, 1::3] + 1, x)
    check(lambda xp, x: xp.roll(xp.pad(x, 2, mode), 3, 1).T[::-2] + 1, x)
    check(lambda xp, x: xp.pad(xp.roll(x + 1, (2, -3), (0, 1)), ((1, 0), (0, 2))), x)


def test_a_stencil_inside_a_reduction():
    check(lambda xp, x: (x * (xp.roll(x, 1, 1) + xp.roll(x, -1, 1))).sum(), noise((130, 128), "float64"))
    check(lambda xp, x: (x[:, 2:] - x[:, 1:-1] * x[:, :-2]).max(1), noise((130, 131), "int16"))


def test_fields_between_fixed_walls_are_advanced_by_one_kernel():
    def step(xp, h, q):
        flux = q * q / (h + 1)

        def advance(field, flow):
            change = xp.roll(flow[1:-1], -1, 1) - xp.roll(flow[1:-1], 1, 1) + flow[2:] - flow[:-2]
            return xp.concat([field[:1], field[1:-1] - 0.5 * change, field[-1:]])

        return advance(h, q), advance(q, flux)

    hosts = noise((130, 128), "float32"), noise((130, 128), "float32", 1)
    fields = [cw.asarray(host) for host in hosts]
    with counts(launches=1):
        results = step(cw, *fields)
        cw.synchronize()
    for result, expected in zip(results, step(np, *hosts), strict=True):
        same(result, expected)


def random_stencil(rng):
    """Taps of an array that may be padded and rolled, summed into a map, a slice or a reduction."""
    shape = [(20_000,), (130, 128), (70, 250), (12, 40, 48)][rng.integers(4)]
    dtypes = rng.choice(["int8", "uint16", "int32", "float32", "float64"], 2)
    reach = rng.integers(0, 4, (len(shape), 2))
    mode = rng.choice(["slices", "rolls", "constant", "edge", "wrap"])
    taps = [[rng.integers(0, sum(sides) + 1) for sides in reach] for _ in range(rng.integers(2, 9))]
    ending, start, is_computed = rng.integers(4), rng.integers(0, 3), rng.random() < 0.5

    def program(xp, x, y):
        x = x + 1 if is_computed else x
        source = xp.pad(x, reach.tolist(), mode) if mode not in ("slices", "rolls") else x
        size = np.array(source.shape) - (reach.sum(1) if mode != "rolls" else 0)

        def tap(at):
            if mode == "rolls":
                return xp.roll(x, tuple(int(k) for k in at - reach[:, 0]), tuple(range(len(shape))))
            return source[tuple(slice(k, k + n) for k, n in zip(at, size, strict=True))]

        total = sum(tap(np.array(at)).astype(y.dtype) * (k % 3 + 1) for k, at in enumerate(taps))
        if ending == 0:
            y[tuple(slice(start, start + n) for n in size)] = total
        return [y, total, total.max(-1), total - total.min(-1, keepdims=True)][ending]

    return program, noise(shape, dtypes[0]), noise(np.add(shape, 2), dtypes[1])


@pytest.mark.parametrize("seed", seeds(12))
def test_a_random_stencil_agrees_with_numpy(seed):
    program, *inputs = random_stencil(np.random.default_rng(seed))
    same(program(cw, *map(cw.asarray, inputs)), program(np, *inputs))
