"""NumPy's own functions, called on our arrays."""

import numpy as np
import pytest

import cutwater as cw

from expect import numbered, refused, same

OURS = {
    "a ufunc": lambda x: np.sqrt(x),
    "a renamed ufunc": lambda x: np.absolute(x),
    "a ufunc with a type": lambda x: np.add(x, 1, dtype=np.float64),
    "a scalar on the left": lambda x: np.float32(2) * x,
    "a comparison with a scalar on the left": lambda x: np.float32(2) < x,
    "a ufunc's reduction": lambda x: np.add.reduce(x),
    "options by position": lambda x: np.sum(x, 0, None, None, False),
    "a renamed option": lambda x: np.var(x[:, :2], axis=1, ddof=1),
    "a renamed function": lambda x: np.concatenate([x, x], 1),
    "optional operands": lambda x: np.where(x > 2, x, 0),
    "a transpose": lambda x: np.transpose(x[None], (2, 0, 1)),
    "a new shape": lambda x: np.full_like(x, 3, np.int32, shape=(2,)),
    "bounds of another type": lambda x: np.clip(x.astype("int32"), 1.5, 4.5),
    "like": lambda x: np.array([1, 2], ndmin=2, like=x),
}

NUMPYS = {
    "a function": lambda x: np.polyval(x[0], 2),
    "a ufunc": lambda x: np.spacing(x),
    "a ufunc's method": lambda x: np.subtract.outer(x[0], x[1]),
    "an option": lambda x: np.sum(x, initial=5),
    "a mode": lambda x: np.pad(x, 1, "mean"),
    "an option of a ufunc": lambda x: np.add(x, x, order="F"),
    "a host array among ours": lambda x: np.concatenate([x, np.ones((1, 3), np.float32)]),
}


@pytest.mark.parametrize("call", OURS.values(), ids=OURS)
def test_a_call_goes_to_our_function_of_that_name(device, call):
    host, array = numbered((2, 3), "float32")
    result = call(array)
    assert (type(result), result.device) == (cw.Array, device)
    same(result, call(host))


@pytest.mark.parametrize("call", NUMPYS.values(), ids=NUMPYS)
def test_what_we_lack_runs_on_a_download(device, call):
    host, array = numbered((2, 3), "float32")
    result = call(array)
    assert isinstance(result, np.ndarray | np.generic)
    same(result, call(host))


@pytest.mark.parametrize(
    "write",
    [
        lambda x: np.sqrt(x, out=x),
        lambda x: np.sum(x, 0, None, x[0]),
        lambda x: np.spacing(x, out=x),
        lambda x: np.median(x, axis=0, out=x[1]),
        lambda x: np.add.at(x, ([0, 0], [1, 1]), 1),
        lambda x: np.fill_diagonal(x, 0),
        lambda x: np.fill_diagonal(a=x, val=0),
    ],
)
def test_what_numpy_would_write_is_written(device, write):
    host, array = numbered((2, 3), "float32")
    assert type(write(array)) is {np.ndarray: cw.Array}.get(type(written := write(host)), type(written))
    same(array, host)


def test_numpys_own_errors_are_raised(device):
    with pytest.raises(np.linalg.LinAlgError):
        np.linalg.inv(cw.zeros((2, 3)))
    with pytest.raises(ValueError, match="dimensions"):
        np.sum(cw.zeros(3), out=cw.zeros(3))


def test_numpys_checks_and_conversions_take_our_arrays(device):
    host, array = numbered((2, 3), "float32")
    np.testing.assert_allclose(array, host)
    np.testing.assert_array_equal(host, array)
    assert np.allclose(array, host)
    assert not np.array_equal(array, host + 1)
    assert type(np.asarray(array)) is np.ndarray
    with pytest.raises(AssertionError):
        np.testing.assert_allclose(array, host + 1)


def test_a_question_about_the_type_or_shape_downloads_nothing(device):
    with cw.capture():
        array = cw.empty((2, 3), cw.float32)
        assert (np.shape(array), np.ndim(array), np.iscomplexobj(array)) == ((2, 3), 2, False)
        assert np.result_type(array, np.int64) is np.dtype(np.float64)


def test_a_host_array_in_an_operator_is_still_refused(device):
    host, array = numbered((3,))
    for mix in (
        lambda: host + array,
        lambda: array + host,
        lambda: host == array,
        lambda: host.__iadd__(array),
    ):
        with refused(TypeError, "host array"):
            mix()
    with refused(TypeError, "`out`"):
        np.divide(array, 2, out=array)


def test_matplotlib_draws_our_arrays(device):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    host, array = numbered((2, 3), "float32")
    axes = figure.subplots()
    same(np.asarray(axes.imshow(array).get_array()), host)
    assert axes.plot(array[0], array[1])[0].get_xydata().tolist() == host.T.tolist()
    assert axes.scatter(array[0], array[1], c=array[0]).get_offsets().tolist() == host.T.tolist()
    assert axes.hist(array[0], bins=3)[0].tolist() == [1, 1, 1]
    assert axes.contourf(array).zmax == 6
    assert axes.pcolormesh(array).get_array().max() == 6
