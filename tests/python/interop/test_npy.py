"""`cw.load` and `cw.save`, against NumPy's own reader and writer."""

import gzip
import io
import os
import struct

import ml_dtypes
import numpy as np
import pytest

import cutwater as cw

from expect import COMPLEX, DTYPES, numbered, refused, same
from processes import needs_linux, not_under_sanitizer, output_of_code


def saved(array, save=np.save):
    file = io.BytesIO()
    save(file, array)
    return file.getvalue()


def with_header(header, elements=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header) + 1) + header.encode() + b"\n" + elements


@pytest.mark.parametrize("dtype", DTYPES + COMPLEX)
def test_every_type_is_saved_as_numpy_does_and_comes_back(device, dtype):
    for shape in [(), (0,), (3, 0), (5,), (2, 3, 4), (1,) * 32]:
        host, array = numbered(shape, dtype)
        assert saved(array, cw.save) == saved(host)
        same(cw.load(saved(host)), host)


@pytest.mark.parametrize("dtype", [">i2", ">u8", ">f2", ">f4", ">c8", ">c16"])
def test_big_endian_files_are_converted(device, dtype):
    host = np.arange(6) * (300 - 2j if "c" in dtype else 300)
    same(cw.load(saved(host.astype(dtype))), host.astype(dtype[1:]))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_a_fortran_file_of_each_version_gives_a_row_major_array(device, version):
    host = np.asfortranarray(np.arange(24, dtype=np.int32).reshape(2, 3, 4))
    array = cw.load(saved(host, lambda file, x: np.lib.format.write_array(file, x, version)))
    same(array, host)
    assert array.is_contiguous


def test_views_deferred_values_and_host_data_are_saved(device):
    host, array = numbered((4, 6))
    for view in (lambda x: x.T, lambda x: x[::-1, 1::2], lambda x: x + x, lambda x: x[2, 3]):
        assert saved(view(array), cw.save) == saved(view(host))
    assert saved(cw.broadcast_to(array[0], (3, 6)), cw.save) == saved(np.tile(host[0], (3, 1)))
    assert saved([1.5, 2], cw.save) == saved([1.5, 2])


@pytest.mark.parametrize("shape", [(2, 2_100_000), (700_000, 3)])
def test_an_array_larger_than_one_piece_keeps_its_order(device, shape, tmp_path):
    host, array = numbered(shape, "int64")
    cw.save(tmp_path / "x", array)
    same(np.load(tmp_path / "x.npy"), host)
    same(cw.load(tmp_path / "x.npy"), host)
    same(cw.load(saved(host.T)), host.T)


def test_any_nonzero_byte_is_true(device):
    flags = cw.load(saved(np.uint8([0, 1, 2, 255]).view(bool)))
    assert flags.numpy().view(np.uint8).tolist() == [0, 1, 1, 1]


def test_bfloat16_keeps_its_bits(device):
    bits = np.arange(1 << 16, dtype=np.uint16)
    array = cw.load(saved(cw.asarray(bits.view(ml_dtypes.bfloat16)), cw.save))
    assert array.dtype == cw.bfloat16
    same(array.numpy().view(np.uint16), bits)


@pytest.mark.parametrize(
    "header",
    [
        "{'descr': '<i2', 'fortran_order': False, 'shape': (1L, 2L), }",
        '{"shape":(1,2,),"fortran_order":False,"descr":"=i2"}',
        " { 'descr' : 'int16' ,\n\t'fortran_order' : False , 'shape' : ( 1 , 2 ) }   ",
    ],
)
def test_other_writers_spellings_of_the_header_are_read(cpu, header):
    same(cw.load(with_header(header, b"\1\0\2\0")), np.int16([[1, 2]]))


def test_the_content_decides_and_the_device_can_be_chosen(tmp_path):
    (tmp_path / "values.ptx").write_bytes(saved(np.arange(3)))
    array = cw.load(str(tmp_path / "values.ptx"), device="cpu:1", allow_pickle=False)
    assert str(array.device) == "cpu:1"
    same(array, np.arange(3))
    ptx = b".version 8.0\n.target sm_70\n.address_size 64\n.entry k() { ret; }\n"
    (tmp_path / "code.npy").write_bytes(ptx)
    assert isinstance(cw.load(tmp_path / "code.npy"), cw.Module)
    assert isinstance(cw.load(io.BytesIO(ptx)), cw.Module)


def test_an_open_file_holds_arrays_one_after_another(device, tmp_path):
    with gzip.open(tmp_path / "all.gz", "wb") as file:
        for length in (3, 0, 2):
            cw.save(file, cw.asarray(np.arange(length)))
    with gzip.open(tmp_path / "all.gz") as file:
        for length in (3, 0, 2):
            same(cw.load(file), np.arange(length))
        with refused(cw.LoadError, "at its end"):
            cw.load(file)


class Trickle(io.BytesIO):
    def read(self, count):
        return super().read(min(count, 5))

    def write(self, data):
        return super().write(data[:5])


def test_a_file_may_move_a_few_bytes_at_a_time(cpu):
    host, array = numbered((7,))
    file = Trickle()
    cw.save(file, array)
    assert file.getvalue() == saved(host)
    same(cw.load(Trickle(saved(host))), host)


def test_a_files_own_error_reaches_the_caller(cpu):
    class Broken(io.BytesIO):
        def read(self, count):
            return super().read(count) or 1 / 0

        def write(self, data):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        cw.load(Broken(saved(np.ones(2))[:-1]))
    with pytest.raises(ZeroDivisionError):
        cw.save(Broken(), [1])
    with refused(TypeError, "'rb'"):
        cw.load(io.StringIO())
    with refused(TypeError, "path or an open file"):
        cw.save(cw.asarray([1]), "x.npy")


WHOLE = saved(np.ones(10))


@pytest.mark.parametrize(
    ("contents", "phrase"),
    [
        (saved(np.array([{}, 1])), "Python objects"),
        (saved(np.ones(2, "i4, f4")), "records"),
        (saved(np.array(["word"])), "<U4"),
        (saved(np.ones(2, "datetime64[s]")), "<M8[s]"),
        (WHOLE.replace(b"\1\0", b"\4\0", 1), "version 4.0"),
        (WHOLE.replace(b"\n", b"\r\n"), "as text"),
        (WHOLE.replace(b"(10,)", b"(-1,)"), "not a length"),
        (WHOLE.replace(b"False", b"Maybe"), "damaged"),
        (WHOLE.replace(b"shape", b"descr"), "repeated"),
        (with_header("{'descr': '<f8', 'shape': ()}"), "lacks"),
        (with_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {(1,) * 65}}}"), "64 axes"),
        (
            with_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {(0, 2**40, 2**40)}}}"),
            "too large",
        ),
        (b"\x93NUMPY\2\0\xff\xff\xff\xff{", "the most is 1048576"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_an_array_cannot_be_made_of_is_named(cpu, contents, phrase, tmp_path):
    (tmp_path / "bad").write_bytes(contents)
    with refused(cw.LoadError, "bad: ", phrase):
        cw.load(tmp_path / "bad")
    with refused(cw.LoadError, phrase):
        cw.load(io.BytesIO(contents))


def test_every_prefix_of_a_file_is_truncated(cpu):
    for length in range(1, len(WHOLE)):
        for source in (WHOLE[:length], io.BytesIO(WHOLE[:length])):
            with refused(cw.LoadError, "truncated"):
                cw.load(source)


def test_a_shape_beyond_the_file_allocates_nothing(cpu):
    contents = with_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': ({2**50},)}}", bytes(8))
    with refused(cw.LoadError, f"needs {2**53} bytes, and it has 8"):
        cw.load(contents)


@needs_linux("mode bits")
def test_saving_over_a_file_keeps_its_links_and_permissions(cpu, tmp_path):
    real = tmp_path / ("é" * 125 + ".npy")
    real.write_bytes(b"old")
    real.chmod(0o600)
    (tmp_path / "link.npy").symlink_to(real)
    cw.save(tmp_path / "link", [1, 2])
    same(np.load(real), [1, 2])
    assert real.stat().st_mode & 0o777 == 0o600
    with refused(cw.Error, "Cannot write", "No such file"):
        cw.save(tmp_path / "missing" / "x", [1])


@not_under_sanitizer
@needs_linux("ulimit")
def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "x.npy").write_bytes(WHOLE)
    code = f"""
        import resource
        array = cw.asarray([1.0] * 10_000)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        try:
            cw.save({str(tmp_path / "x.npy")!r}, array)
        except cw.Error as error:
            print(error)
    """
    assert "File too large" in output_of_code(code, device="cpu")
    assert os.listdir(tmp_path) == ["x.npy"]
    assert (tmp_path / "x.npy").read_bytes() == WHOLE


def test_an_archive_loads_from_its_bytes(device):
    same(cw.load(saved(np.arange(3), np.savez))["arr_0"], np.arange(3))
