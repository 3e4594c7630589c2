"""What programs ask of an array beyond its values: flags, `flat`, `base`, its memory and its class."""

import numpy as np
import pytest

import cutwater as cw

from expect import numbered, refused, same
from processes import output_of


@pytest.mark.parametrize("view", ["x", "x.T", "x[:, :1]", "x[::-1]", "x[:1]", "x[:0]", "x.copy('F')"])
def test_flags_and_strides_are_numpys(device, view):
    host, array = numbered((2, 3))
    host, array = (eval(view, {"x": x}) for x in (host.copy(), array))
    for name in ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE"):
        assert array.flags[name] == host.flags[name], name
    assert (array.base is None) == (host.base is None)
    assert bytes(array) == host.tobytes()


def test_flat_reads_and_writes_in_row_major_order(device):
    host, array = numbered((2, 3))
    for x in host.T, array.T:
        x.flat[1] = -1
        x.flat[3::2] = [-2, -3]
    same(array, host)
    same(array.T.flat[[4, 0]], host.T.flat[[4, 0]])
    assert [each.item() for each in array.T.flat] == list(host.T.flat)
    with refused(IndexError, "6 elements"):
        array.flat[6]
    with pytest.raises(OverflowError, match="uint8"):
        cw.zeros(3, "uint8").flat[::2] = -1


def test_an_array_can_be_made_over_anothers_memory(device):
    host, array = numbered((2, 3), "int32")
    assert array[1].data.ptr - array.data.ptr == 12
    corners = cw.ndarray((2, 2), "int32", array.data, (12, 8))
    corners[...] = 0
    host[:, ::2] = 0
    same(array, host)
    with refused(ValueError, "ndarray"):
        cw.ndarray((3, 3), "int32", array.data, (12, 4))


def test_a_subclass_keeps_its_class_and_its_attributes(device):
    code = """if True:
        import cutwater as cw

        class Metres(cw.ndarray):
            def __array_finalize__(self, source):
                self.unit = getattr(source, "unit", "m")

        x = cw.arange(4.0).view(Metres)
        x.unit = "km"
        for made in x + 1, x[1:], x.reshape(2, 2).T, cw.sqrt(x), x.copy():
            assert (type(made), made.unit) == (Metres, "km")
        print(type(cw.asarray(x)).__name__, type(cw.asanyarray(x)).__name__, (x + x).tolist())"""
    assert output_of("-c", code, device=device.name) == "Array Metres [0.0, 2.0, 4.0, 6.0]"


@pytest.mark.parametrize("first", ["cutwater.errors, cutwater.fft", "cutwater.linalg", "cutwater.random"])
def test_arrays_have_their_methods_whatever_is_imported_first(first):
    code = f"import {first}; from cutwater._core import Array; print(Array.sum.__name__)"
    assert output_of("-c", code) == "sum"


def test_printing_follows_numpy(device):
    host, array = numbered((2, 3), "float32")
    assert str(array / 8) == str(host / 8)
    assert f"{array[0, 1]:.2f}" == f"{host[0, 1]:.2f}"
    with np.printoptions(precision=1):
        assert str(array / 8) == str(host / 8)
