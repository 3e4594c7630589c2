import pickle

import numpy as np
import pytest

import cutwater as cw

from expect import COMPLEX, DTYPES, numbered, refused, same
from processes import output_of

# [[1, 2, 3], [4, 5, -6]] as int16, in format 1. Every release must load these bytes.
STORED = {
    2: (
        b"\x80\x02ccutwater\n_load_array\nq\x00(K\x01X\x05\x00\x00\x00in"
        b"t16q\x01K\x02K\x03\x86q\x02c_codecs\nencode\nq\x03X\x0e\x00\x00\x00\x01"
        b"\x00\x02\x00\x03\x00\x04\x00\x05\x00\xc3\xba\xc3\xbfq\x04X\x06\x00\x00\x00latin1q\x05\x86q\x06Rq\x07tq"
        b"\x08Rq\t."
    ),
    5: (
        b"\x80\x05\x95G\x00\x00\x00\x00\x00\x00\x00\x8c\x08cutwater\x94\x8c\x0b_load_array\x94"
        b"\x93\x94(K\x01\x8c\x05int16\x94K\x02K\x03\x86\x94\x96\x0c\x00\x00\x00\x00\x00\x00\x00\x01\x00\x02\x00\x03\x00\x04\x00"
        b"\x05\x00\xfa\xff\x94t\x94R\x94."
    ),
}


@pytest.mark.parametrize("dtype", [*DTYPES, *COMPLEX])
@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_each_type_survives_each_protocol(device, dtype, protocol):
    host, array = numbered((2, 3), dtype)
    same(pickle.loads(pickle.dumps(array, protocol)), host)
    assert pickle.loads(pickle.dumps(array.dtype, protocol)) == array.dtype


@pytest.mark.parametrize("view", [lambda a: a.T[::-1] + 1, lambda a: a[1, 1], lambda a: a[:0]])
def test_a_view_or_a_deferred_array_is_pickled_as_its_values(device, view):
    host, array = numbered((2, 3))
    same(pickle.loads(pickle.dumps(view(array), 5)), view(host))


def test_the_elements_travel_out_of_band_and_are_copied_on_loading(device):
    host, array = numbered((1000,))
    buffers = []
    header = pickle.dumps(array, 5, buffer_callback=buffers.append)
    assert len(header) < 200
    assert [bytes(each) for each in buffers] == [host.tobytes()]
    loaded = pickle.loads(header, buffers=buffers)
    np.frombuffer(buffers[0], np.uint8)[...] = 0
    same(loaded, host)
    same(array, host)


@pytest.mark.parametrize("protocol", STORED)
def test_stored_bytes_load_onto_the_current_device(device, protocol):
    same(pickle.loads(STORED[protocol]), np.array([[1, 2, 3], [4, 5, -6]], np.int16))
    assert pickle.loads(STORED[protocol]).device == device
    with cw.Device("cpu:1") as other:
        assert pickle.loads(STORED[protocol]).device == other


def test_a_later_format_and_a_wrong_size_are_refused(device):
    with refused(ValueError, "format 2", "Upgrade"):
        pickle.loads(STORED[5].replace(b"(K\x01", b"(K\x02"))
    with refused(ValueError, "bytes"):
        pickle.loads(STORED[5].replace(b"int16", b"int32"))


def test_a_column_major_array_stays_so(device):
    host, array = numbered((2, 3))
    loaded = pickle.loads(array.copy("F").dumps())
    same(loaded, host)
    assert loaded.flags.f_contiguous


def test_a_pickle_loads_before_anything_is_imported(device):
    stored = pickle.dumps((cw.full(1, 1.5, cw.bfloat16), cw.sin))
    code = f"import pickle; x, sin = pickle.loads({stored!r}); print(x.sum().item(), sin)"
    assert output_of("-c", code, device=device.name) == "1.5 <ufunc 'sin'>"


def test_a_device_is_pickled_by_name(device):
    assert pickle.loads(pickle.dumps(device)) == device


def test_every_function_is_pickled_by_name():
    functions = [value for value in vars(cw).values() if callable(value)]
    assert [pickle.loads(pickle.dumps(each)) for each in functions] == functions
