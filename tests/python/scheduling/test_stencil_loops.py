"""Several steps of a stencil run in one pass, with the bits of the steps run one by one."""

import random

import numpy as np
import pytest

import cutwater as cw

from expect import same, seeds

STEPS = 36


def laplacian(xp, a):
    return xp.roll(a, 1, 0) + xp.roll(a, -1, 0) + xp.roll(a, 1, 1) + xp.roll(a, -1, 1) - 4 * a


def inner_sum(a):
    return a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2]


def two_periodic_fields(xp, t, u, v, c):
    reaction = u * v * v
    return u + 0.1 * (laplacian(xp, u) - reaction), v + 0.05 * (laplacian(xp, v) + reaction)


def wave_with_a_speed_that_varies(xp, t, u, before, c):
    return 2 * u - before + 0.1 * c * laplacian(xp, u), u


def walls_and_a_number_for_each_step(xp, t, u, v, c):
    return u + (0.2 - 0.001 * t) * (inner_sum(xp.pad(u, 1)) - 4 * u) + c[:1] * 0.01, v


def edges_repeated(xp, t, u, v, c):
    return 0.25 * inner_sum(xp.pad(u, 1, mode="edge")), v


def upwind(xp, t, u, v, c):
    return u - 0.3 * (u - xp.roll(u, 1, 1)) + 0.1 * xp.roll(u * c, (-1, 1), (0, 1)), v


def rows_held(xp, t, u, v, c):
    inner = 0.25 * (u[2:] + u[:-2] + xp.roll(u[1:-1], 1, 1) + xp.roll(u[1:-1], -1, 1))
    return xp.concatenate([u[:1], inner, u[-1:]]), v


def in_place(xp, t, u, v, c):
    u[1:-1, 1:-1] = 0.25 * inner_sum(u) + 0.01 * c[2:, 1:-1] - 0.01 * c[:-2, 1:-1]
    return u, v


def two_arrays_in_turn(xp, t, u, v, c):
    v[1:-1, 1:-1] = 0.25 * inner_sum(u)
    u[1:-1, 1:-1] = 0.25 * inner_sum(v)
    return u, v


def along_one_axis(xp, t, u, v, c):
    a, b = u.reshape(-1), v.reshape(-1)
    b[1:-1] = 0.3 * (a[:-2] + a[1:-1] + a[2:])
    a[1:-1] = 0.3 * (b[:-2] + b[1:-1] + b[2:])
    return u, v


def cells_of_one_byte(xp, t, u, v, c):
    around = sum(xp.roll(u, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
    return ((around == 3) | ((u == 1) & (around == 2))).astype("uint8"), v


def arrays(shape, dtype):
    rng = np.random.default_rng(shape)
    return [(rng.random(shape) * (2 if dtype == "uint8" else 1)).astype(dtype) for _ in range(3)]


def run(xp, step, given, steps=STEPS):
    u, v, c = (xp.array(each) for each in given)
    for t in range(steps):
        u, v = step(xp, t, u, v, c)
    return u, v


def passes_of(function):
    """Its results, and the launches that took several steps."""
    with cw.profile() as profile:
        results = function()
        cw.synchronize()
    return results, sum(row.calls for row in profile.rows if "cutwater_halo" in row.name)


@pytest.mark.parametrize(
    ("step", "shape", "dtype"),
    [
        (two_periodic_fields, (131, 150), "float32"),
        (wave_with_a_speed_that_varies, (140, 129), "float64"),
        (walls_and_a_number_for_each_step, (128, 131), "float32"),
        (edges_repeated, (133, 127), "float32"),
        (upwind, (20, 900), "float16"),
        (rows_held, (135, 130), "float32"),
        (in_place, (135, 130), "float32"),
        (two_arrays_in_turn, (135, 130), "float64"),
        (along_one_axis, (135, 130), "float32"),
        (cells_of_one_byte, (129, 131), "uint8"),
    ],
)
def test_steps_share_a_pass_and_keep_their_bits(device, step, shape, dtype):
    given = arrays(shape, dtype)
    results, passes = passes_of(lambda: run(cw, step, given))
    for got, wanted in zip(results, run(np, step, given), strict=True):
        same(got, wanted)
    assert passes >= 2


def test_a_stack_of_fields_that_each_move_their_own_way(device):
    moves = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)]

    def program(xp):
        f = xp.array(np.random.default_rng(0).random((9, 130, 128), "float32"))
        for _ in range(12):
            moved = [xp.roll(f[k], move, (0, 1)) for k, move in enumerate(moves)]
            mean = sum(moved) * 0.11
            f = xp.stack([part + 0.8 * (mean - part) for part in moved])
        return f

    result, passes = passes_of(lambda: program(cw))
    same(result, program(np))
    assert passes >= 2


@pytest.mark.parametrize("step", [two_periodic_fields, two_arrays_in_turn])
def test_values_that_are_kept_between_steps_are_stored(device, step):
    given = arrays((131, 130), "float32")

    def program(xp):
        u, v, c = (xp.array(each) for each in given)
        kept = []
        for t in range(STEPS):
            u, v = step(xp, t, u, v, c)
            if t in (13, 14, 27):
                kept.append(u if step is two_periodic_fields else u.copy())
        return [u, v, *kept]

    for got, wanted in zip(program(cw), program(np), strict=True):
        same(got, wanted)


def test_a_view_whose_sides_are_its_own_rows_keeps_them_current(device):
    def program(xp):
        flat = xp.array(np.random.default_rng(0).random(2 + 130 * 130, "float32"))
        left, middle, right = (flat[start : start + 130 * 130].reshape(130, 130) for start in range(3))
        for _ in range(STEPS * 2):
            middle[...] = 0.5 * (left + right)
        return flat

    same(program(cw), program(np))


def test_a_new_count_of_steps_compiles_nothing(device):
    given = arrays((131, 130), "float32")
    same(run(cw, two_periodic_fields, given)[0], run(np, two_periodic_fields, given)[0])
    before = cw.stats().compiles
    for steps in range(STEPS - 9, STEPS, 2):
        same(run(cw, two_periodic_fields, given, steps)[0], run(np, two_periodic_fields, given, steps)[0])
    assert cw.stats().compiles == before


def random_loop(seed):
    """A loop of a few lines over three arrays, each of which adds up neighbours in one of several ways."""
    rng = random.Random(seed)
    shape = rng.choice([(134, 137), (140, 132), (70, 270), (18000,)])
    way = rng.choice(["roll", "pad", "edge", "wrap", "in place", "mixed"])

    def tap():
        kind = rng.choice(["roll", "pad", "edge"]) if way == "mixed" else way
        return rng.randrange(3), kind, [rng.choice([-2, -1, -1, 0, 0, 1, 1, 2]) for _ in shape]

    lines = [(rng.randrange(2), [tap() for _ in range(rng.randint(2, 4))]) for _ in range(rng.randint(1, 2))]
    swaps, steps = rng.random() < 0.4, rng.randint(50, 70)
    kept_at = rng.sample(range(steps), rng.choice([0, 0, 2]))
    given = arrays(shape, rng.choice(["float32", "float64"]))

    def moved(xp, a, kind, move):
        if kind == "roll":
            return xp.roll(a, move, tuple(range(a.ndim)))
        around = a if kind == "in place" else xp.pad(a, 2, mode="constant" if kind == "pad" else kind)
        return around[tuple(slice(2 + d, n - 2 + d) for d, n in zip(move, around.shape, strict=True))]

    def program(xp):
        state, kept = [xp.array(each) for each in given], []
        for t in range(steps):
            for target, taps in lines:
                value = sum(moved(xp, state[k], kind, move) for k, kind, move in taps) * (
                    1 / len(taps) - t / 1000
                )
                if way == "in place":
                    state[target][(slice(2, -2),) * len(shape)] = value
                else:
                    state[target] = value
            if swaps:
                state[:2] = state[1::-1]
            if t in kept_at:
                kept.append(state[0].copy() if way == "in place" else state[0])
        return state + kept

    return program


@pytest.mark.parametrize("seed", seeds(8))
def test_a_random_loop_agrees_with_numpy(device, seed):
    program = random_loop(seed)
    for got, wanted in zip(program(cw), program(np), strict=True):
        same(got, wanted)
