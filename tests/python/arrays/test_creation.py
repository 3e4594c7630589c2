import numpy as np
import pytest

import cutwater as cw

from expect import DTYPES, numbered, refused, same

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("dtype", DTYPES)
def test_zeros_and_ones_come_in_each_type(dtype):
    same(cw.zeros((2, 3), dtype=dtype), np.zeros((2, 3), dtype))
    same(cw.ones(6, dtype=dtype), np.ones(6, dtype))


@pytest.mark.parametrize("value", [True, -3, 2.5, -0.0, float("nan"), np.int8(-3), np.float32(0.1)])
def test_full_takes_the_type_of_its_value(value):
    same(cw.full((2, 2), value), np.full((2, 2), value))


@pytest.mark.parametrize("shape", [(), 0, (2, 0), [2, 3], np.int64(3), np.array([2, 3])])
def test_a_shape_may_be_given_in_any_usual_way(shape):
    same(cw.zeros(shape), np.zeros(shape))


def test_like_functions_follow_their_model_wherever_it_is():
    host, _ = numbered((2, 3), "int16")
    model = cw.asarray(host, device="cpu:1").T
    made = [cw.empty_like(model), cw.zeros_like(model), cw.ones_like(model, float), cw.full_like(model, 7)]
    assert {(array.shape, str(array.device)) for array in made} == {((3, 2), "cpu:1")}
    same(made[1], np.zeros_like(host.T))
    same(made[2], np.ones_like(host.T, float))
    same(made[3], np.full_like(host.T, 7))


@pytest.mark.parametrize(
    "arguments",
    [
        (5,),
        (0,),
        (-3,),
        (2, 9),
        (2, 9, 3),
        (9, 2, -2),
        (2, 9, -1),
        (0.5, 3),
        (0, 1, 0.125),
        (2**62, 2**62 + 3),
    ],
)
def test_arange_steps_as_numpys_does(arguments):
    same(cw.arange(*arguments), np.arange(*arguments))


def test_arange_takes_another_type():
    same(cw.arange(250, 256, dtype=cw.uint8), np.arange(250, 256, dtype=np.uint8))
    same(cw.arange(6, dtype=cw.float32), np.arange(6, dtype=np.float32))


@pytest.mark.parametrize("count", [0, 1, 2, 50])
@pytest.mark.parametrize("endpoint", [True, False])
def test_linspace_spaces_as_numpys_does(count, endpoint):
    got = cw.linspace(0.1, 0.7, count, endpoint=endpoint).numpy()
    expected = np.linspace(0.1, 0.7, count, endpoint=endpoint)
    np.testing.assert_allclose(got, expected, rtol=1e-15, strict=True)
    assert not endpoint or got[-1:].tolist() == expected[-1:].tolist()


@pytest.mark.parametrize(
    ("make", "builtin"),
    [
        (lambda: cw.zeros(-1), ValueError),
        (lambda: cw.zeros((2**40, 2**40)), ValueError),
        (lambda: cw.zeros(2**70), ValueError),
        (lambda: cw.zeros((1,) * 65), ValueError),
        (lambda: cw.zeros(2.0), TypeError),
        (lambda: cw.zeros((2, "3")), TypeError),
        (lambda: cw.full(2, 300, dtype=cw.uint8), OverflowError),
        (lambda: cw.full(2, 2**70), OverflowError),
        (lambda: cw.full(2, "1"), TypeError),
        (lambda: cw.arange(0, 5, 0), ValueError),
        (lambda: cw.arange(float("inf")), ValueError),
        (lambda: cw.arange(float("nan")), ValueError),
        (lambda: cw.linspace(0, 1, -1), ValueError),
        (lambda: cw.zeros_like("text"), TypeError),
        (lambda: cw.arange(3, dtype=bool), TypeError),
        (lambda: cw.zeros(2, device="cpu:1", stream=cw.Stream("cpu:0")), ValueError),
    ],
)
def test_a_bad_request_is_refused(make, builtin):
    with refused(builtin):
        make()


def test_running_out_of_memory_leaves_the_device_usable(device):
    with refused(MemoryError, str(device)):
        cw.empty(2**50, cw.uint8).eval()
    same(cw.ones(3), np.ones(3))


def test_ndarray_makes_an_unset_array():
    x = cw.ndarray((2, 3), cw.int16)
    assert isinstance(x, cw.ndarray)
    assert isinstance(cw.zeros(1), cw.ndarray)
    x[...] = 7
    same(x, np.full((2, 3), 7, np.int16))
    assert (cw.ndarray(4).shape, cw.ndarray(4).dtype) == ((4,), cw.float64)
    assert cw.ndarray(shape=(2, 3), dtype=np.float32, order="F").strides == (4, 8)
    with refused(ValueError, "negative"):
        cw.ndarray(-1)
    with refused(TypeError, "MemoryPointer", "asarray"):
        cw.ndarray(3, cw.uint8, bytearray(3))
