import numpy as np
import pytest

import cutwater as cw

from expect import DTYPES, FLOATS, counts, numbered, refused, same

pytestmark = pytest.mark.usefixtures("device")

EXACT = ["min", "max", "argmin", "argmax", "any", "all"]
ROUNDED = ["sum", "prod", "mean", "var", "std"]
TOLERANCE = {"float16": 1e-3, "bfloat16": 8e-3, "float32": 1e-6, "float64": 1e-14}


def noise(shape, dtype, high=4):
    host = np.random.default_rng(0).integers(0, high, shape).astype(dtype)
    return host, cw.asarray(host)


def agrees(name, host, array, **options):
    """Checks against NumPy's type, and its value in double precision."""
    got = getattr(cw, name)(array, **options).numpy()
    function = getattr(np, name)
    if name in EXACT or got.dtype.name not in FLOATS:
        return same(got, function(host, **options))
    assert got.dtype.name == (host.dtype.name if host.dtype.name in FLOATS else "float64")
    expected = function(host.astype(np.float64), **options)
    return np.testing.assert_allclose(
        got.astype(np.float64), expected, rtol=TOLERANCE[got.dtype.name], strict=True
    )


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_reduction_of_each_type_agrees_with_numpy(dtype):
    host, array = noise((40, 7), dtype)
    for name in [*EXACT, *ROUNDED]:
        agrees(name, host, array, axis=1)


@pytest.mark.parametrize("axis", [None, (), 0, 1, -1, (0, 1), (2, 0), (1, 2)])
@pytest.mark.parametrize("layout", ["x", "x.T[::-1, 1:, ::2]"])
def test_any_axes_of_any_layout_are_summed(axis, layout):
    host, array = (eval(layout, {"x": x}) for x in noise((6, 35, 40), "int32", 1000))
    agrees("sum", host, array, axis=axis)
    agrees("sum", host, array, axis=axis, keepdims=True)


@pytest.mark.parametrize("shape", [(1, 300_001), (3, 70_000), (70_000, 3), (513, 1025)])
@pytest.mark.parametrize("axis", [0, 1])
def test_long_short_and_odd_axes_are_reduced(shape, axis):
    host, array = noise(shape, "float32", 1000)
    agrees("mean", host, array, axis=axis)
    agrees("argmax", host, array, axis=axis)


def test_the_first_nan_wins():
    host, _ = noise((3, 5000), "float32")
    host[0, [77, 4000]] = np.nan
    host[1] = -np.inf
    for name in ("min", "max", "argmin", "argmax", "any", "all"):
        agrees(name, host, cw.asarray(host), axis=1)


def test_an_arg_reduction_counts_in_row_major_order():
    host, array = noise((50, 60), "int16", 50)
    agrees("argmax", host.T[::-1], array.T[::-1])


def test_the_methods_take_the_options():
    host, array = numbered((4, 60), "int8")
    same(array.sum(1, dtype=cw.int8), host.sum(1, dtype=np.int8))
    same(array.max(), host.max())
    np.testing.assert_allclose(array.std(axis=0, correction=1).numpy(), host.std(axis=0, ddof=1), rtol=1e-14)


def test_an_empty_axis_gives_the_identity_or_an_error():
    host, array = numbered((0, 3), "float32")
    for name in ("sum", "prod", "any", "all"):
        same(getattr(cw, name)(array, axis=0), getattr(np, name)(host, axis=0))
    assert np.isnan(array.mean(axis=0).numpy()).all()
    assert array.max(axis=1).numpy().shape == (0,)
    for name in ("min", "max", "argmin", "argmax"):
        with refused(ValueError, name):
            getattr(cw, name)(array, axis=0)


@pytest.mark.parametrize(
    ("axis", "builtin"), [(2, IndexError), (-3, IndexError), ((0, 0), ValueError), ((1, -1), ValueError)]
)
def test_a_bad_axis_is_refused(axis, builtin):
    with refused(builtin, "sum"):
        cw.sum(numbered((2, 3))[1], axis=axis)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_types_accumulate_in_float(dtype):
    ones = cw.asarray(np.ones(70_000, dtype))
    assert (ones[:4096].sum().item(), ones.mean().item()) == (4096, 1)


def test_a_long_sum_is_accurate_and_repeats_its_bits():
    host = np.random.default_rng(0).random(3_000_000, np.float32)
    array = cw.asarray(host)
    (total,) = {array.sum().item() for _ in range(3)}
    assert total == pytest.approx(host.sum(dtype=np.float64), rel=2e-7)


def test_variance_survives_a_large_mean():
    host = (np.random.default_rng(0).random(100_000) + 1e4).astype(np.float32)
    assert cw.asarray(host).var().item() == pytest.approx(host.var(dtype=np.float64), rel=1e-4)


def test_a_few_elements_spread_over_more_than_2_to_the_31():
    array = cw.empty(2**31 + 64, cw.uint8)
    spread = array[:: 2**29 + 1]
    spread[...] = cw.asarray([1, 2, 3, 4, 5], cw.uint8)
    assert (spread.sum().item(), spread[::-1].argmax().item(), (spread + 1).tolist()) == (
        15,
        0,
        [2, 3, 4, 5, 6],
    )
    assert array[2**31 + 4].item() == 5


@pytest.mark.huge
def test_one_element_broadcast_beyond_2_to_the_32(device):
    if device.kind == "cpu":
        pytest.skip("four billion additions take too long under the checks")
    assert cw.broadcast_to(cw.asarray(1, cw.uint8), 2**32 + 5).sum().item() == 2**32 + 5


def test_softmax_is_one_launch():
    def softmax(xp, x):
        e = xp.exp(x - xp.max(x, axis=1, keepdims=True))
        return e / xp.sum(e, axis=1, keepdims=True)

    host, array = noise((600, 1024), "float32", 10)
    with counts(launches=1):
        got = softmax(cw, array).numpy()
    np.testing.assert_allclose(got, softmax(np, host.astype(np.float64)), rtol=1e-6)
