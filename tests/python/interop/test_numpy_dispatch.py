"""NumPy's own functions, called on our arrays."""

import warnings

import numpy as np
import numpy.lib.recfunctions
import pytest

import cutwater as cw

from expect import numbered, refused, same
from processes import run

pytestmark = pytest.mark.filterwarnings("ignore::cutwater.HostFallbackWarning")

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
    "bounds of a wider type": lambda x: np.clip(x, np.float64(1.5), None),
    "a ufunc that takes no `out` here": lambda x: np.deg2rad(x * 0),
    "a ufunc's running total": lambda x: np.add.accumulate(x),
    "an axis that is None by default": lambda x: np.unique(x),
    "a list to fill with": lambda x: np.full_like(x, [1, 2, 3]),
    "a number to append": lambda x: np.append(x, 0.1),
    "a number to prepend": lambda x: np.diff(x, prepend=0.1),
    "a number to search for": lambda x: np.searchsorted(x[0] / 10, 0.1, "right"),
    "a number to look for": lambda x: np.isin(x / 10, 0.1),
    "a number as a factor": lambda x: np.dot(x, 0.1),
    "an infinite divisor": lambda x: np.floor_divide(x - 3, np.inf),
    "an infinite dividend": lambda x: np.floor_divide(-np.inf, x - 3),
    "real eigenvalues": lambda x: np.sort(np.linalg.eigvals(np.triu(x[:, :2]))),
    "real eigenvectors": lambda x: abs(np.linalg.eig(np.diag(x[0])).eigenvectors),
    "an axis twice": lambda x: np.fft.fftn(x, axes=(0, 0)),
    "like": lambda x: np.array([1, 2], ndmin=2, like=x),
    "a ufunc's method": lambda x: np.subtract.outer(x[0], x[1]),
    "an option of a ufunc": lambda x: np.add(x, x, order="F"),
    "an order among complex numbers": lambda x: np.maximum(x * 1j, 3j),
    "leave to spoil the input": lambda x: np.median(x, overwrite_input=True),
}

NUMPYS = {
    "a function": lambda x: np.emath.sqrt(-x),
    "a ufunc": lambda x: np.spacing(x),
    "a host array among ours": lambda x: np.concatenate([x, np.ones((1, 3), np.float32)]),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:np.append converted Python:FutureWarning")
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
        lambda x: np.modf(x / 2, out=(x, None))[0],
        lambda x: np.nan_to_num(x, copy=False, nan=np.zeros(3)),
        lambda x: np.copyto(x, x[0], where=x > 4),
        lambda x: np.copyto(x, [7, 8, 9]),
        lambda x: np.fill_diagonal(x.T, [7], wrap=True),
        lambda x: np.put_along_axis(x, np.argmax(x, 1, keepdims=True), 0, 1),
        lambda x: np.add.at(x, ([0, 0], [1, 1]), 1),
        lambda x: np.fill_diagonal(x, 0),
        lambda x: np.fill_diagonal(a=x, val=0),
    ],
)
def test_what_numpy_would_write_is_written(device, write):
    host, array = numbered((2, 3), "float32")
    assert type(write(array)) is {np.ndarray: cw.Array}.get(type(written := write(host)), type(written))
    same(array, host)


def test_a_function_that_runs_on_the_host_says_so_once(device):
    code = """if True:
        import cutwater as cw, numpy as np
        x = cw.arange(3.0)
        for _ in range(2):
            np.einsum_path("i", x), np.spacing(x), np.sum(x), np.array2string(x), np.array([1], like=x)"""
    said = [
        line
        for line in run("-W", "always", "-c", code, device=device.name).stderr.splitlines()
        if "Warning" in line
    ]
    assert [line.split(" on the device")[0] for line in said] == [
        f"<string>:5: HostFallbackWarning: cutwater cannot run this call of numpy.{name}"
        for name in ("einsum_path", "spacing")
    ]


VIEWS = [
    "hsplit(x, 2)[1]",
    "hsplit(x[0], 2)[1]",
    "vsplit(x, 2)[1]",
    "dsplit(x[None], [1])[1]",
    "atleast_3d(x)",
    "atleast_3d(x[0, 0, ...], x[1])[1]",
    "rollaxis(x[None], 2)",
    "rollaxis(x[None], 0, -1)",
    "real(x)",
    "imag(x)",
    "real(x.real)",
    "ravel(x.T, 'K')",
    "ravel(x.T, 'A')",
    "reshape(x.T, (2, 4), order='A')",
    "einsum('ij->ji', x)",
]


@pytest.mark.parametrize("xp", [cw, np])
@pytest.mark.parametrize("text", VIEWS)
def test_a_write_through_a_view_reaches_the_array(device, xp, text):
    host, array = numbered((2, 4), "complex64")
    for module, x in (xp, array), (np, host):
        view = eval(f"xp.{text}", {"xp": module, "x": x})
        view[...] = module.reshape(-numbered(view.shape)[x is array], view.shape)
    same(array, host)


@pytest.mark.parametrize(
    "view",
    [
        np.trim_zeros,
        np.real_if_close,
        lambda x: np.ix_(x, x)[0],
        lambda x: np.broadcast_arrays(x, np.ones(3))[0],
        lambda x: np.meshgrid(x, copy=False)[0],
    ],
)
def test_numpys_functions_that_give_views_give_ours(device, view):
    host, array = numbered((3,))
    view(array)[...] = 0
    same(array, host * 0)


def test_a_view_that_was_made_on_the_host_cannot_be_written(device):
    with pytest.raises(ValueError, match="read-only"):
        np.lib.recfunctions.repack_fields(cw.ones(3))[...] = 0


def test_a_new_array_from_the_host_can_be_written(device):
    assert np.spacing(cw.ones(3)).flags.writeable


@pytest.mark.parametrize("order", "KACF")
@pytest.mark.parametrize(
    "layout",
    ["x", "x.T", "x.T[1:]", "x.transpose(1, 2, 0)[:, ::-1]", "np.broadcast_to(x[0].T[:, None], (4, 2, 3))"],
)
def test_an_order_follows_the_layout(device, layout, order):
    host, array = (eval(layout, {"np": np, "x": x}) for x in numbered((2, 3, 4)))
    same(np.ravel(array, order), np.ravel(host, order))
    same(array.flatten(order), host.flatten(order))
    if "broadcast" not in layout:
        for make in (np.copy, np.zeros_like, np.empty_like):
            made, expected = make(array, order=order), make(host, order=order)
            assert made.strides == expected.strides
        assert np.astype(array, "int8").strides == np.astype(host, "int8").strides
        same(np.copy(array, order), host)


def test_numpy_finds_which_arrays_share_memory(device):
    x = cw.zeros((4, 4), "complex64")
    assert (np.shares_memory(x, x[1].imag), np.may_share_memory(x[:, ::2], x[:, 1::2])) == (True, True)
    assert not any(np.shares_memory(x[:, ::2], other) for other in (x[:, 1::2], x + 1, np.zeros(2)))


def test_numpys_cutoffs_for_singular_values_are_kept(device):
    host = np.diag(np.float32([1] * 99 + [1e-5]))
    array = cw.asarray(host)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for options in ({}, {"rtol": None}, {"rcond": 1e-3}, {"rtol": 1e-7}):
            np.testing.assert_allclose(
                np.linalg.pinv(array, **options), np.linalg.pinv(host, **options), 1e-6
            )
        for got, expected in zip(
            np.linalg.lstsq(array, array[0] + 1), np.linalg.lstsq(host, host[0] + 1), strict=True
        ):
            np.testing.assert_allclose(got, expected, 1e-6)
    assert cw.linalg.pinv(array, rtol=None)[-1, -1].item() == 0  # The standard's cutoff.
    rank_one = cw.asarray([[1, 2, 3], [2, 4, 6]], "float32")
    np.testing.assert_allclose(np.linalg.pinv(rank_one), rank_one.numpy().T / 70, 1e-6)


def test_numpys_own_errors_are_raised(device):
    with pytest.raises(np.linalg.LinAlgError):
        np.linalg.inv(cw.zeros((2, 3)))
    with pytest.raises(np.exceptions.AxisError):
        np.sum(cw.zeros(3), axis=1)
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


def test_matmul_with_options_stays_on_the_device(device):
    a, axes = np.arange(24.0).reshape(2, 4, 3), [(0, 1), (1, 0), (0, 1)]
    got = np.matmul(cw.asarray(a), cw.asarray(a), axes=axes, dtype="float32")
    assert isinstance(got, cw.Array)
    same(got, np.matmul(a, a, axes=axes, dtype="float32"))


def test_numpys_clip_widens_bfloat16_and_ours_keeps_it(device):
    x = cw.asarray([0, 2, 5], "bfloat16")
    same(np.clip(x, 1, 4), np.clip(x.numpy(), 1, 4))
    assert cw.clip(x, 1, 4).dtype == x.dtype
