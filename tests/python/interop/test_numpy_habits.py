"""What NumPy and CuPy users reach for beyond the standard: `out=`, `order=`, methods and spellings."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts, free_garbage, numbered, refused, same

WITH_OUT = {
    "add": lambda xp, x, out: xp.add(x, x, out=out),
    "positional": lambda xp, x, out: xp.add(x, x, out),
    "broadcast": lambda xp, x, out: xp.negative(x[0], out=(out,)),
    "numbers": lambda xp, x, out: xp.add(1, 2, out=out),
    "clip": lambda xp, x, out: x.clip(2, 5, out=out),
    "sum": lambda xp, x, out: x.sum(0, out=out[1]),
    "argmax": lambda xp, x, out: xp.argmax(x, axis=1, out=out[:, 0]),
    "concatenate": lambda xp, x, out: xp.concatenate([x[1:], x[:1]], out=out),
    "stack": lambda xp, x, out: xp.stack([x[1], x[0]], out=out),
}


@pytest.mark.parametrize("call", WITH_OUT.values(), ids=WITH_OUT)
def test_out_is_written_by_the_kernel_that_computes_it(device, call):
    host, x = numbered((2, 3))
    expected, out = numbered((2, 3), "int64")
    with counts(launches=1):
        returned = call(cw, x, out).eval()
    same(returned, call(np, host, expected))
    same(out, expected)


def test_out_may_overlap_an_operand_and_is_what_is_returned(device):
    host, x = numbered((8,))
    assert cw.multiply(x, 2, out=x) is x
    cw.add(x[:-1], x[1:], out=x[1:])
    host *= 2
    same(x, np.append(host[:1], host[:-1] + host[1:]))


@pytest.mark.parametrize(
    ("call", "kind", "phrase"),
    [
        (lambda x: cw.sqrt(x, out=x), TypeError, "float64"),
        (lambda x: cw.add(x, x, out=x[0]), ValueError, "(3,)"),
        (lambda x: cw.sum(x, out=x), ValueError, "shape ()"),
        (lambda x: cw.add(x, x, out=np.zeros((2, 3))), TypeError, "a host array"),
        (lambda x: cw.add(x, x, x, out=x), TypeError, "twice"),
        (lambda x: cw.add(x, x, where=x), TypeError, "`where`"),
        (lambda x: cw.add(x, out=x), TypeError, "2 operand"),
        (lambda x: cw.round(x, 0.5), TypeError, "`decimals`"),
        (lambda x: cw.var(x, ddof=1, correction=1), ValueError, "Give one"),
        (lambda x: cw.copyto(x, 0.5), TypeError, "astype"),
        (lambda x: cw.zeros(2, order="Z"), ValueError, "'F'"),
        (lambda x: x.reshape(-1, order="K"), ValueError, "'C'"),
        (lambda x: cw.vsplit(x[0], 3), ValueError, "fewer than 2 axes"),
        (lambda x: cw.rollaxis(x, 2), IndexError, "no axis 2"),
        (lambda x: cw.imag(x).fill(1), ValueError, "cannot be written"),
        (lambda x: x.fill(x), ValueError, "single value"),
        (lambda x: x.view("int64"), ValueError, "whole number"),
        (lambda x: x[:, 1:].view("int64"), ValueError, "multiples"),
        (lambda x: x.T.view("int8"), ValueError, "not contiguous"),
        (lambda x: x[0, 0].view("int8"), ValueError, "no axis"),
        (lambda x: setattr(x, "imag", 0), TypeError, "no imaginary"),
        (lambda x: x.set(np.zeros((2, 3))), TypeError, "int32"),
        (lambda x: x.get(out=np.zeros(6, "int32")), ValueError, "(2, 3)"),
        (lambda x: cw.split(x, 2, 1), ValueError, "array_split"),
        (lambda x: cw.array_split(x, 0), ValueError, "at least one"),
        (lambda x: cw.sliding_window_view(x, (3, 3)), ValueError, "does not fit"),
        (lambda x: cw.sliding_window_view(x, 2), ValueError, "Name the axes"),
        (lambda x: cw.array([x, x[0]]), ValueError, "differ"),
        (lambda x: cw.mgrid[:, 3], TypeError, "start:stop:step"),
        (lambda x: x.clip(1, a_min=2), TypeError, "once"),
        (lambda x: cw.arange(1j), TypeError, "linspace"),
    ],
)
def test_a_bad_argument_is_refused(device, call, kind, phrase):
    with refused(kind, phrase):
        call(cw.zeros((2, 3), "int32"))


SPELLINGS = {
    "transpose": lambda xp, x: xp.transpose(x, (1, 0)),
    "swapaxes": lambda xp, x: x.swapaxes(0, -1),
    "ravel": lambda xp, x: x.T.ravel(),
    "ravel by columns": lambda xp, x: x.ravel("F"),
    "flatten": lambda xp, x: x.flatten(order="F"),
    "reshape by columns": lambda xp, x: x.reshape(2, -1, order="F"),
    "atleast_2d": lambda xp, x: xp.atleast_2d(x[0]),
    "flipud": lambda xp, x: xp.flipud(xp.fliplr(x)),
    "rot90": lambda xp, x: xp.rot90(x),
    "rot180": lambda xp, x: xp.rot90(x, 2),
    "rot270": lambda xp, x: xp.rot90(x, -1),
    "vstack": lambda xp, x: xp.vstack([x, x[0]]),
    "hstack": lambda xp, x: xp.hstack([x[0], x[1, 1]]),
    "column_stack": lambda xp, x: xp.column_stack([x[0], x[1]]),
    "dstack": lambda xp, x: xp.dstack([x[0], x[1]]),
    "append": lambda xp, x: xp.append(x, np.int32([7, 8])),
    "split": lambda xp, x: xp.split(x, 2, axis=1)[1],
    "split at": lambda xp, x: xp.split(x, [1, -1, 9], axis=1)[2],
    "array_split": lambda xp, x: xp.array_split(x, 2)[1],
    "unstack": lambda xp, x: xp.unstack(x, axis=1)[2],
    "nested arrays": lambda xp, x: xp.array([[x[0, 1], x[2, 2]], (np.int32(5), x[1, 0])]),
    "mgrid": lambda xp, x: xp.mgrid[:2, 0:1:3j],
    "ogrid": lambda xp, x: xp.ogrid[:2, 1:7:2][1],
    "clip's older names": lambda xp, x: xp.clip(x, a_min=2, a_max=5),
    "contiguous as a type": lambda xp, x: xp.ascontiguousarray(x.T, dtype="int64"),
    "ndmin": lambda xp, x: xp.array(x, ndmin=3),
    "full of an array": lambda xp, x: xp.full((2, 4), x[1]),
    "like with a shape": lambda xp, x: xp.ones_like(x, shape=(2,)),
    "narrower view": lambda xp, x: x[1:].view("int16"),
    "wider view": lambda xp, x: x[:, 2:].view("int64"),
    "view of an expression": lambda xp, x: (x + x).view("float32"),
    "divmod": lambda xp, x: xp.stack(divmod(x, 5)),
    "reflected divmod": lambda xp, x: xp.stack(divmod(50, x)),
    "where": lambda xp, x: xp.where(x > 7)[1],
    "NumPy scalar on the left": lambda xp, x: np.int64(2) * x,
    "0-d NumPy array": lambda xp, x: np.array(2) * x + np.array(3),
    "linspace": lambda xp, x: xp.linspace(x[0, 0], 50),
    "complex linspace": lambda xp, x: xp.linspace(0, 4 - 2j, 4, False),
}


@pytest.mark.parametrize("call", SPELLINGS.values(), ids=SPELLINGS)
def test_a_spelling_gives_numpys_result(device, call):
    host, x = numbered((3, 4))
    result = call(cw, x)
    assert isinstance(result, cw.ndarray)
    same(result, call(np, host))


def test_each_other_name_of_a_function_is_numpys_for_the_same():
    names = [name for name in cw.__all__ if isinstance(getattr(cw, name), cw.ufunc) and hasattr(np, name)]
    assert len(names) > 90
    for name in names:
        assert getattr(np, name) is getattr(np, getattr(cw, name).__name__)


def test_linspace_spans_more_than_the_greatest_number(device):
    same(cw.linspace(-1.5e308, 1.5e308, 3), [-1.5e308, 0, 1.5e308])
    assert cw.linspace(0, 1, 5, retstep=True)[1] == 0.25


def test_order_decides_the_layout(device):
    host, x = numbered((2, 3))
    for by_columns in cw.asarray(host, order="F"), x.copy("F"), cw.asfortranarray(x), x.astype("int32", "F"):
        assert by_columns.element_strides == (1, 2)
        same(by_columns, host)
    assert (
        cw.zeros((2, 3), float, "F").element_strides
        == cw.full_like(x, 1, order="F").element_strides
        == (1, 2)
    )
    assert cw.asarray(x, order="C") is x
    assert cw.asarray(x.T, order="C").is_contiguous
    assert x.get(order="F").flags.f_contiguous
    assert x.tobytes("F") == host.tobytes("F")


def test_array_and_flatten_copy_where_asarray_and_ravel_do_not(device):
    host, x = numbered((2, 3))
    cw.array(x).fill(0)
    x.flatten().fill(0)
    same(x, host)
    x.ravel()[1] = host[0, 1] = 9
    same(x, host)


def test_lists_that_hold_themselves_are_refused(device):
    endless = []
    endless += [endless, endless]
    with refused(ValueError, "at most 64 axes"):
        cw.asarray(endless)


def test_writes_by_other_names_reach_the_array(device):
    host, x = numbered((3, 3))
    for xp, array in (np, host), (cw, x):
        xp.copyto(array, array[0] * 10, where=array > 4)
        xp.fill_diagonal(array, -1)
        array[0].fill(array[2, 0])
    same(x, host)
    x.T.set(host)
    assert x.get(out=host) is host
    same(x, host)


def test_real_and_imag_are_views(device):
    host, z = numbered((2, 3), "complex64")
    for array in host, z:
        array.imag = array.real[::-1]
        array[:, 1:].real[...] = 0
    same(z, host)
    same(z.T.imag, host.T.imag)
    same(z.real.imag, host.real.imag)


def test_the_parts_of_a_deferred_array_fuse_and_can_be_written(device):
    host, x = numbered((2, 3), "float32")
    z, expected = x * (1 + 2j), host * (1 + 2j)
    with counts(launches=1):
        same(z.real * 2 + z.imag[::-1], expected.real * 2 + expected.imag[::-1])
    z = x * (1 + 2j)
    same(cw.as_strided(z.real, (4,), (1,)) * 1, expected.view("float32")[0, :4])
    z = x * (1 + 2j)
    z.imag += 1
    same(z, expected + 1j)


def test_a_convolution_is_one_launch_with_no_temporary(device):
    host, image = numbered((20, 30), "float32")
    weights, kernel = numbered((3, 3), "float32")
    windows = cw.lib.stride_tricks.sliding_window_view(image, (3, 3))
    free_garbage()
    cw.memory_pool().reset_peak()
    with counts(launches=1):
        result = (windows * kernel).sum((-2, -1)).eval()
    assert cw.memory_pool().peak == cw.memory_pool().in_use
    same(result, (np.lib.stride_tricks.sliding_window_view(host, (3, 3)) * weights).sum((-2, -1)))
    with refused(ValueError, "cannot be written"):
        windows[...] = 0


def test_values_reach_python_as_they_do_from_numpy(device):
    host, x = numbered((2, 3), "float64")
    assert (5 in x, 7 in x, "five" in x) == (True, False, False)
    assert (round(x[1, 1] / 3, 2), round(x[1, 1] / 3)) == (1.67, 2)
    assert x.T.tobytes() == host.T.tobytes()
    same(cw.asnumpy(x), host)
    assert cw.asnumpy(host) is host
    assert (cw.get_array_module(host, x), cw.get_array_module(host)) == (cw, np)
    assert cw.dtype(float).type is np.float64


@pytest.mark.parametrize("shape", [(2000,), (7, 1, 8, 3, 9), (40, 50)])
def test_an_abridged_array_prints_as_numpys(device, shape):
    host, x = numbered(shape)
    assert str(x) == str(host)
    with np.printoptions(edgeitems=1):
        assert str(x.T) == str(host.T)


def test_printing_computes_only_what_it_shows(device):
    huge = cw.arange(10**7)[:, None] + cw.arange(10**7)
    assert "19999998]], shape=(10000000, 10000000), dtype=int64" in repr(huge)


def test_cupys_streams_and_events_order_and_time_work(device):
    start, end = cw.cuda.Event(), cw.cuda.Event()
    with cw.cuda.Stream(non_blocking=True) as stream:
        assert cw.cuda.get_current_stream() == stream
        start.record()
        x = cw.ones(4, "int32", stream=stream)
        cw.cuda.Stream().wait_event(stream.record(end))
    cw.cuda.Stream.null.synchronize()
    assert end.done
    assert cw.cuda.get_elapsed_time(start, end) == 1000 * end.seconds_since(start)
    same(x, np.ones(4, "int32"))


def test_cupys_fuse_decorator_leaves_a_function_as_it_is():
    assert cw.fuse()(cw.add) is cw.add


def test_cupys_device_and_pool_are_the_current_ones(device):
    number = cw.cuda.runtime.getDevice()
    assert cw.cuda.Device() == cw.cuda.Device(number) == device
    assert cw.cuda.Device().id == number
    assert cw.cuda.runtime.getDeviceProperties(number)["name"].decode() == device.model
    assert cw.cuda.runtime.memGetInfo()[1] == cw.cuda.Device().mem_info[1] == device.total_memory
    pool = cw.get_default_memory_pool()
    before = pool.used_bytes()
    x = cw.empty(1000, "uint8")
    assert pool.total_bytes() >= pool.used_bytes() == before + x.nbytes
