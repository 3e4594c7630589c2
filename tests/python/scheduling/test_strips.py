"""Work that is large enough for the CPU device to plan in its own way. A GPU must give the same answers."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts, same, seeds

ELEMENTS = 300_000


def numbers(rng, shape, dtype):
    """Small whole numbers, so that floating sums are exact in any order."""
    return rng.integers(0, 100, shape).astype(dtype)


def random_shape(rng, rank):
    shape = [max(2, round(ELEMENTS**share)) for share in rng.dirichlet([1.0] * rank)]
    longest = np.argmax(shape)
    shape[longest] = -(-ELEMENTS * shape[longest] // np.prod(shape))
    return tuple(map(int, shape))


@pytest.fixture(params=[True, False], ids=["checked", "unchecked"])
def check(request):
    before = cw.settings().check
    cw.configure(check=request.param)
    yield
    cw.configure(check=before)


def test_only_large_work_on_the_cpu_device_takes_strips(device):
    def kernel_for(rows):
        x = cw.asarray(np.zeros((rows, 512), np.float32))
        with cw.profile() as profile:
            x.T.copy().eval()
        return str(profile)

    assert "cutwater_tile" in kernel_for(500)
    assert ("cutwater_strips" if device.kind == "cpu" else "cutwater_tile") in kernel_for(512)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "complex128"])
def test_any_view_is_copied_to_its_target_and_nowhere_else(device, check, dtype):
    for seed in seeds(6):
        rng = np.random.default_rng([seed, np.dtype(dtype).itemsize])
        shape = random_shape(rng, 1 + seed % 4)
        axes = tuple(map(int, rng.permutation(len(shape))))
        steps = [1] * (len(shape) - 1) + [int(rng.choice([1, -1, 2, 3, 4, -3]))]
        source = numbers(rng, np.abs(steps) * shape, dtype)
        target = numbers(rng, [shape[axis] + 1 for axis in axes], dtype)
        read, written = tuple(slice(None, None, step) for step in steps), (slice(1, None),) * len(shape)
        got = cw.asarray(target)
        got[written] = cw.permute_dims(cw.asarray(source)[read], axes)
        target[written] = source[read].transpose(axes)
        same(got, target)


EXPRESSIONS = {
    "stencil": lambda xp, x: x[:-2, 1:-1] + x[2:, 1:-1] - x[1:-1, :-2] * x[1:-1, 2:],
    "broadcast": lambda xp, x: x * x[0] + x[:, :1],
    "both_orders": lambda xp, x: x[:, :600] - x[:, 3:603].T,
    "short_rows": lambda xp, x: x.reshape(-1, 3)[:, ::-1] + x[0, :3],
    "concatenation": lambda xp, x: xp.concat([x[:, :333], -x, x[:, 5:6]], axis=1),
    "pad": lambda xp, x: xp.pad(x, 3) + 1,
    "gather": lambda xp, x: x.ravel()[(x * 97).astype(xp.int32)] + x,
    "sum_of_rows": lambda xp, x: xp.sum(x, axis=1),
    "sum_of_columns": lambda xp, x: xp.sum(x, axis=0),
    "first_greatest_of_rows": lambda xp, x: xp.argmax(x, axis=1),
}


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_an_expression_agrees_with_numpy(device, check, name):
    x = numbers(np.random.default_rng(1), (600, 1101), "float32")
    same(EXPRESSIONS[name](cw, cw.asarray(x)), EXPRESSIONS[name](np, x))


ROW_REDUCTIONS = {
    "sum": lambda xp, x: xp.sum(x, axis=1),
    "first_greatest": lambda xp, x: xp.argmax(x, axis=1),
    "first_least_of_reversed": lambda xp, x: xp.argmin(x[:, ::-1], axis=1),
    "every_other": lambda xp, x: xp.argmax(x[:, ::2], axis=1),
    "neighbours": lambda xp, x: xp.sum(x[:, 1:] * x[:, :-1] > x[:, :1], axis=1),
    "rolled": lambda xp, x: xp.sum(xp.roll(x, 8, axis=1) > x, axis=1),
    "padded": lambda xp, x: xp.argmax(xp.pad(x, 5), axis=1),
    "gathered_rows": lambda xp, x: xp.sum(x[xp.argmin(x[:, :9], axis=1)], axis=1),
    "gathered_elements": lambda xp, x: xp.sum(x[0][x.astype(xp.int32)], axis=1),
}


@pytest.mark.parametrize("name", ROW_REDUCTIONS)
@pytest.mark.parametrize(("length", "dtype"), [(4096, "float32"), (4133, "float32"), (4500, "uint8")])
def test_rows_of_several_batches_agree_with_numpy(device, name, length, dtype):
    rng = np.random.default_rng(3)
    x = numbers(rng, (301, length), dtype) + 1
    x[np.arange(301), rng.integers(0, length, 301)] = 127
    x[np.arange(301), rng.integers(0, length, 301)] = 0
    same(ROW_REDUCTIONS[name](cw, cw.asarray(x)), ROW_REDUCTIONS[name](np, x))


def test_several_outputs_share_a_launch(device, check):
    host = numbers(np.random.default_rng(2), ELEMENTS + 1, "int32")
    x = cw.asarray(host)
    with counts(launches=1):
        doubled, odd = x * 2, x % 2 == 1
        cw.synchronize()
    same(doubled, host * 2)
    same(odd, host % 2 == 1)
