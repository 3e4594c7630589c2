"""The drop-in Vector library, through ctypes. Each kind of device has its own copy of the file."""

import ctypes
import math
import shutil
from ctypes import c_char_p, c_double, c_size_t, c_uint32, c_void_p
from functools import cache

import numpy as np
import pytest

from expect import same
from processes import BUILD, ON_WINDOWS, ROOT, output_of

LIBRARY = BUILD / "tools" / "vector" / ("Vector.dll" if ON_WINDOWS else "libVector.so")
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


class Vector:
    """Passes Python integers as uint32_t, floats as double, and NumPy arrays as host pointers."""

    def __init__(self, library):
        self.library = library
        library.CudaMalloc.restype = c_void_p
        library.CudaGetLastError.restype = c_char_p

    def call(self, name, *arguments):
        kinds = {int: c_uint32, float: c_double, np.ndarray: lambda array: c_void_p(array.ctypes.data)}
        return getattr(self.library, name)(*(kinds.get(type(each), lambda x: x)(each) for each in arguments))

    def error(self):
        return self.library.CudaGetLastError()

    def upload(self, host):
        host = np.ascontiguousarray(host)
        pointer = c_void_p(self.call("CudaMalloc", host.nbytes))
        self.call("CudaMemcpy", pointer, host, host.nbytes, 1)
        return pointer

    def download(self, pointer, shape):
        host = np.empty(shape)
        self.call("CudaMemcpy", host, pointer, host.nbytes, 2)
        return host


@cache
def open_copy(device, folder):
    vector = Vector(ctypes.CDLL(shutil.copy(LIBRARY, str(folder / f"{device.kind}.dll"))))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUTWATER_DEVICE", str(device))
        patch.setenv("CUTWATER_NVRTC", "nowhere")
        vector.call("CudaDeviceSynchronize")
    return vector


@pytest.fixture
def vector(device, tmp_path_factory):
    vector = open_copy(device, tmp_path_factory.getbasetemp())
    yield vector
    vector.call("CudaDeviceSynchronize")
    assert vector.error() is None


def after(pointer, count):
    return c_void_p(pointer.value + count)


def in_float(function):
    return lambda *operands: function(*(np.float32(x).astype(float) for x in operands)).astype(np.float32)


A = np.concatenate(
    [[0, -0.0, 0.5, 1.5, 2.5, -2.5, 3, np.inf, np.nan], np.random.default_rng(0).normal(1, 9, 991)]
)
B = np.concatenate([A[:100], A[:99:-1]])
ARRAYS = {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide}
RELATIONS = {"GE": np.greater_equal, "EQ": np.equal, "GT": np.greater, "LE": np.less_equal, "LT": np.less}

# Each function's reference, its second operand, and its relative tolerance.
FUNCTIONS = {name: (function, B, 0) for name, function in ARRAYS.items()}
FUNCTIONS |= {f"B{name}": (function, B, 0) for name, function in RELATIONS.items()}
FUNCTIONS |= {f"{name}_Scalar": (function, 0.3, 0) for name, function in ARRAYS.items()}
FUNCTIONS |= {name: (function, 1.5, 0) for name, function in RELATIONS.items()}
FUNCTIONS |= {
    "Pow": (np.power, 1.7, 1e-15),
    "__powf": (in_float(np.power), 1.7, 2e-7),
    "Neg": (np.negative, None, 0),
    "Ceil": (np.ceil, None, 0),
    "Floor": (np.floor, None, 0),
    "Log": (np.log, None, 1e-15),
    "Dsqrt_rn": (np.sqrt, None, 0),
    "Erff": (in_float(np.vectorize(math.erf)), None, 3e-7),
    "Round": (in_float(lambda x: np.copysign(np.floor(np.abs(x) + 0.5), x)), None, 0),
    "__logf": (in_float(np.log), None, 2e-7),
    "__log2f": (in_float(np.log2), None, 2e-7),
}


def test_the_example_prints_five_400s_beside_a_renamed_copy(device, tmp_path):
    shutil.copy(LIBRARY, tmp_path / "Vector.dll")
    script = shutil.copy(ROOT / "examples" / "vector_ctypes.py", tmp_path)
    assert output_of(script, device=device, CUTWATER_NVRTC="nowhere").split() == ["400.0"] * 5


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_elementwise_function_agrees_with_numpy(vector, name):
    function, second, tolerance = FUNCTIONS[name]
    operands = [A] if second is None else [A, second]
    out = vector.upload(np.full(1001, 7.0))
    arguments = [vector.upload(x) if isinstance(x, np.ndarray) else x for x in operands]
    vector.call(f"Cuda_{name}", 256, 1000, *arguments, out)
    np.testing.assert_allclose(vector.download(out, 1001), [*function(*operands), 7], rtol=tolerance)


def test_an_output_that_overlaps_an_input_is_written_after_it_is_read(vector):
    host = np.arange(100_000.0)
    pointer = vector.upload(host)
    vector.call("Cuda_Add", 256, 99_999, pointer, after(pointer, 8), after(pointer, 8))
    same(vector.download(pointer, 100_000), [0, *(host[:-1] + host[1:])])
    vector.call("CudaMemcpy", pointer, host, host.nbytes, 1)
    vector.call("Cuda_Matmul", 16, 0, pointer, pointer, pointer, 40, 40, 40, 0, 0, 0)
    square = host[:1600].reshape(40, 40)
    same(vector.download(pointer, (40, 40)), square @ square)


@pytest.mark.parametrize(("rows", "inner", "columns"), [(3, 5, 70), (70, 33, 2), (2, 0, 2)])
def test_matmul_writes_all_of_a_product_at_its_offsets(vector, rows, inner, columns):
    a, b = np.arange(1.0 + rows * inner), -np.arange(2.0 + inner * columns)
    c = vector.upload(np.full(4 + rows * columns, 7.0))
    vector.call("Cuda_Matmul", 16, 0, vector.upload(a), vector.upload(b), c, rows, columns, inner, 1, 2, 3)
    product = a[1:].reshape(rows, inner) @ b[2:].reshape(inner, columns)
    assert vector.download(c, 4 + rows * columns).tolist() == [7, 7, 7, *product.flat, 7]


def test_conv2d_is_a_cross_correlation(vector):
    data, mask = np.arange(9.0 * 50).reshape(9, 50) ** 2, np.arange(6.0).reshape(2, 3)
    out = vector.upload(np.full(8 * 48 + 1, 7.0))
    vector.call("Cuda_Conv2d", 16, 9, 50, 2, 3, vector.upload(data), vector.upload(mask), out)
    expected = (np.lib.stride_tricks.sliding_window_view(data, (2, 3)) * mask).sum(axis=(2, 3))
    same(vector.download(out, 8 * 48 + 1), [*expected.flat, 7])


def box(vector, starts):
    """A box of 2 x 3 x 4 in an array of 4 x 5 x 6."""
    return c_size_t(3), *(vector.upload(np.uint32(table)) for table in (starts, [12, 4, 1], [30, 6, 1]))


def test_slices_are_read_and_written(vector):
    host = np.arange(120.0).reshape(4, 5, 6)
    array, dense = vector.upload(host), vector.upload(np.zeros(24))
    vector.call("Cuda_Get_Slice", 256, 24, *box(vector, [2, 2, 2]), dense, array)
    same(vector.download(dense, (2, 3, 4)), host[2:, 2:, 2:])
    vector.call("Cuda_Set_Slice", 256, 24, *box(vector, [0, 1, 1]), array, dense)
    host[:2, 1:4, 1:5] = host[2:, 2:, 2:]
    same(vector.download(array, host.shape), host)


@pytest.mark.parametrize("kinds", [(0, 1, 2, 3), (4, 4, 4, 4)])
def test_each_kind_of_copy_takes_a_shift(vector, kinds):
    first, second = vector.upload(np.zeros(4)), vector.upload(np.zeros(4))
    staged, result = np.zeros(2), np.zeros(3)
    vector.call("CudaMemcpyShift", staged, np.array([1.0, 2.0]), 16, 8, kinds[0])
    vector.call("CudaMemcpyShift", first, staged, 16, 16, kinds[1])
    vector.call("CudaMemcpyShift", second, first, 32, 8, kinds[3])
    vector.call("CudaMemcpyShift", result, second, 24, 8, kinds[2])
    assert result.tolist() == [0, 1, 2]


def test_empty_work_does_nothing(vector):
    assert vector.call("CudaMalloc", 0) is None
    vector.call("CudaFree", None)
    vector.call("CudaMemcpy", None, None, 0, 1)
    vector.call("Cuda_Neg", 256, 0, None, None)
    assert vector.error() is None


def freed(vector):
    pointer = vector.upload(np.zeros(120))
    vector.call("CudaFree", pointer)
    return pointer


MISTAKES = {
    "double free": (lambda v, d, h: ("CudaFree", freed(v)), "already freed"),
    "freeing host memory": (lambda v, d, h: ("CudaFree", h), "CudaMalloc"),
    "freeing the middle": (lambda v, d, h: ("CudaFree", after(d, 8)), "inside"),
    "use after free": (lambda v, d, h: ("Cuda_Neg", 256, 4, freed(v), d), "`a` points to memory"),
    "copy after free": (lambda v, d, h: ("CudaMemcpy", h, freed(v), 8, 4), "`src` points to memory"),
    "host operand": (lambda v, d, h: ("Cuda_Add", 256, 4, d, h, d), "`b` does not point"),
    "null output": (lambda v, d, h: ("Cuda_Neg", 256, 4, d, None), "`out` is null"),
    "misaligned": (lambda v, d, h: ("Cuda_Neg", 256, 4, after(d, 4), d), "aligned"),
    "too many": (lambda v, d, h: ("Cuda_Neg", 256, 121, d, d), "room for 120 elements"),
    "long upload": (lambda v, d, h: ("CudaMemcpy", after(d, 8), h, 960, 1), "room for 952 bytes"),
    "long shift": (lambda v, d, h: ("CudaMemcpyShift", h, d, 8, 2**32 - 1, 2), "room for 960 bytes"),
    "swapped sides": (lambda v, d, h: ("CudaMemcpy", h, d, 8, 1), "pass kind 2"),
    "device as host": (lambda v, d, h: ("CudaMemcpy", d, h, 8, 0), "pass kind 1"),
    "host as device": (lambda v, d, h: ("CudaMemcpy", d, h, 8, 3), "pass kind 1"),
    "huge product": (lambda v, d, h: ("Cuda_Matmul", 16, 0, d, d, d, *[2**32 - 1] * 3, 0, 0, 0), "room for"),
    "large mask": (lambda v, d, h: ("Cuda_Conv2d", 16, 2, 2, 3, 1, d, d, d), "must fit"),
    "box past the end": (lambda v, d, h: ("Cuda_Set_Slice", 256, 24, *box(v, [2, 2, 3]), d, d), "needs 121"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_prints_one_line_changes_nothing_and_is_kept(vector, capfd, mistake):
    make_call, phrase = MISTAKES[mistake]
    host, pointer = np.ones(120), vector.upload(np.arange(120.0))
    name, *arguments = make_call(vector, pointer, host)
    vector.call(name, *arguments)
    same(vector.download(pointer, 120), np.arange(120.0))
    same(host, np.ones(120))
    message = vector.error().decode()
    assert message.startswith(f"{name}: ")
    assert phrase in message
    assert capfd.readouterr().err == f"{message}\n"
