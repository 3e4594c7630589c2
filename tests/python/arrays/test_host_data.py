"""Values on their way to and from the host."""

import copy
import gc
import operator
import weakref

import numpy as np
import pytest

import cutwater as cw

from expect import DTYPES, counts, numbered, refused, same
from extended import LONG_TYPES

pytestmark = pytest.mark.usefixtures("device")

BASE = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
HOST_DATA = {
    "fortran order": np.asfortranarray(BASE),
    "permuted": BASE.transpose(1, 2, 0),
    "stepped backwards": BASE[::-1, 1:, ::-2],
    "broadcast": np.broadcast_to(BASE[0, 0], (5, 4)),
    "big-endian": BASE.astype(">f4"),
    "big-endian and strided": BASE.astype(">i2")[..., 1],
    "unaligned": np.frombuffer(b"\0" + BASE.tobytes(), np.float32, offset=1),
    "a record's field": np.array([(1, 2.5), (3, 4.5)], "u1, f8")["f1"],
    "0-d": np.array(2.5, np.float16),
    "empty": np.zeros((3, 0, 2), np.int8),
    "rank 20": np.arange(4).reshape((1,) * 18 + (2, 2)),
    "nested lists": [[1, 2], [3, 4]],
    "mixed list": (True, 2, 3.5),
    "empty list": [],
    "range": range(4),
    "bool": True,
    "int": -7,
    "large int": 2**63,
    "float": 0.1,
    "numpy scalar": np.uint16(9),
}


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_bit_pattern_makes_the_round_trip_without_a_launch(dtype):
    raw = np.random.default_rng(0).integers(0, 2 if dtype == "bool" else 256, 4096, np.uint8)
    with counts(launches=0):
        back = cw.asarray(raw.view(dtype)).numpy()
    assert back.dtype == dtype
    assert back.tobytes() == raw.tobytes()


@pytest.mark.parametrize("name", HOST_DATA)
def test_asarray_takes_what_numpy_takes(name):
    expected = np.asarray(HOST_DATA[name])
    same(cw.asarray(HOST_DATA[name]), expected.astype(expected.dtype.name))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "bfloat16", "float32"])
def test_asarray_converts_to_the_dtype_that_is_asked_for(dtype):
    same(cw.asarray([0, 1.5, 200], dtype=dtype), np.array([0, 1.5, 200]).astype(dtype))


@pytest.mark.parametrize(
    "values", [["a"], None, 2**64, *(np.zeros(2, dtype) for dtype in [*LONG_TYPES, "M8[s]", "i4, i4"])]
)
def test_asarray_refuses_what_no_array_holds(values):
    with refused(TypeError, "asarray", "float32"):
        cw.asarray(values)


def test_asarray_of_an_array_copies_only_when_asked_or_needed():
    host, array = numbered((3,))
    assert cw.asarray(array) is array
    assert cw.asarray(array, dtype=cw.int32, device=array.device, copy=False) is array
    assert array.astype(cw.int32, copy=False) is array
    copies = [cw.asarray(array, copy=True), array.astype(cw.int32), copy.copy(array), copy.deepcopy(array)]
    converted = cw.asarray(array, dtype=float)
    array[...] = 0
    for each in copies:
        same(each, host)
    same(converted, host.astype(float))
    for source, dtype in [(array, float), (host, None)]:
        with refused(ValueError, "copy=False"):
            cw.asarray(source, dtype=dtype, copy=False)


def test_an_array_moves_between_devices(device):
    host, array = numbered((2, 3))
    there = array.T.to_device("cpu:1")
    back = cw.asarray(there, device=device)
    assert (str(there.device), back.device) == ("cpu:1", device)
    same(there, host.T)
    same(back, host.T)
    with refused(ValueError, "cpu:1", str(device)):
        there + back


@pytest.mark.parametrize("size", [10, 5_000_000])
def test_neither_side_sees_later_writes_to_the_other(size):
    host = np.arange(size, dtype=np.int32)
    array = cw.asarray(host)
    host[...] = -1
    first = array.numpy()
    first[...] = -2
    second = array.numpy()
    del array
    gc.collect()
    same(second, np.arange(size, dtype=np.int32))
    assert (first == -2).all()


def test_numpy_reads_an_array():
    host, array = numbered((2, 3))
    same(np.asarray(array.T), host.T)
    same(np.array(array, dtype=np.float32), host.astype(np.float32))
    with refused(ValueError, "copy=False"):
        np.asarray(array, copy=False)


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (True, "bool"),
        (-(2**63), "int64"),
        (2**64 - 1, "uint64"),
        (-3, "int8"),
        (-1.5, "float16"),
        (0.1, "float64"),
    ],
)
def test_one_element_becomes_a_python_number(value, dtype):
    array = cw.asarray(value, dtype)
    assert type(array.item()) is type(value)
    assert (array.item(), array.tolist()) == (value, value)
    assert (int(array), float(array), bool(array)) == (int(value), float(value), True)
    assert f"{array:.1f}" == f"{value:.1f}"


@pytest.mark.parametrize("convert", [bool, int, float, cw.Array.item])
@pytest.mark.parametrize("size", [0, 2])
def test_other_sizes_are_no_number(convert, size):
    with refused(ValueError):
        convert(cw.asarray(np.ones(size)))


def test_only_a_0d_integer_array_is_an_index():
    assert "abc"[cw.asarray(2)] == "c"
    for other in (cw.asarray(2.0), cw.asarray([2]), cw.asarray(True)):
        with refused(TypeError):
            operator.index(other)


def test_an_array_describes_itself(device):
    host, array = numbered((2, 3, 4), "int16")
    view = array[:, 1:, ::-2]
    assert (view.shape, view.strides, view.ndim, view.size, len(view)) == ((2, 2, 2), (24, 8, -4), 3, 8, 2)
    assert view.element_strides == (12, 4, -2)
    assert (view.dtype, view.itemsize, view.nbytes, view.device) == (cw.int16, 2, 16, device)
    assert (array.is_contiguous, view.is_contiguous) == (True, False)
    assert repr(array[0, 0]) == f"Array([1, 2, 3, 4], dtype=int16, device='{device}')"
    assert repr(array[:0, 0]) == f"Array([], shape=(0, 4), dtype=int16, device='{device}')"
    assert str(array) == f"{array}" == str(host)


def test_iteration_gives_the_rows():
    host, array = numbered((3, 2))
    assert [row.tolist() for row in array] == host.tolist()
    assert [row.tolist() for row in reversed(array)] == host[::-1].tolist()
    for function in (iter, len):
        with refused(TypeError, "0-d"):
            function(array[0, 0])


def test_an_array_is_freed_with_its_last_reference():
    with counts(bytes_in_use=0):
        array = cw.asarray(np.ones(1000))
        reference = weakref.ref(array)
        with pytest.raises(TypeError, match="unhashable"):
            hash(array)
        del array
        cw.synchronize()
    assert reference() is None
