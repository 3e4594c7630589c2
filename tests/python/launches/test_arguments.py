"""Arguments beyond numbers and dense arrays: structs, vectors, views, tables of pointers, and keywords."""

import ctypes
import enum
from functools import cache

import numpy as np
import pytest

import cutwater as cw

from expect import refused

pytestmark = pytest.mark.usefixtures("device")

SOURCE = """
#include <cuda_fp16.h>
#include <cuda/std/complex>

struct Range { short low, high; };
struct Config { char tag; double scale; Range range; float weights[3]; bool flag; };
__global__ void read_config(double* out, Config c) {
  const double all[] = {double(c.tag), c.scale, double(c.range.low), double(c.range.high),
                        c.weights[0], c.weights[1], c.weights[2], double(c.flag)};
  for (int i = 0; i < 8; ++i) out[i] = all[i];
}

typedef struct { const float* from; float* to; int n; } Job;
extern "C" __global__ void run_job(Job job) {
  for (int i = 0; i < job.n; ++i) job.to[i] = 2 * job.from[i];
}

template <class T> struct __align__(16) Box { union { T real; unsigned bits; }; static const int k = 1; };
template <class T> __global__ void open_box(T* out, Box<T> box) { *out = box.real; }

class Sealed { int secret[2]; public: int shown; };
__global__ void unseal(int* out, Sealed sealed) { *out = sealed.shown; }

enum class Mode : unsigned char { off, on = 200 };
__global__ void small(float* out, float3 v, uchar2 u, __half h, cuda::std::complex<float> z, Mode mode) {
  const float all[] = {v.x, v.y, v.z, float(u.x), float(u.y), float(h), z.real(), z.imag(), float(int(mode))};
  for (int i = 0; i < 9; ++i) out[i] = all[i];
}

__global__ void gather(float* out, const float* const* rows, int count) {
  for (int i = 0; i < count; ++i) out[i] = rows[i] ? rows[i][1] : -1;
}
__global__ void scatter(float** rows, float value) { rows[threadIdx.x][0] = value; }
__global__ void chase(const unsigned long long* address, float value) { *(float*)*address = value; }

__global__ void copy_view(cutwater::View<float, 2> to, cutwater::View<const float, 2> from, int extra) {
  for (int i = 0; i < to.shape(0); ++i)
    for (int j = 0; j < to.shape(1) + extra; ++j) to(i, j) = from[i * to.shape(1) + j % to.shape(1)];
}
"""

RANGE = np.dtype([("low", "i2"), ("high", "i2")])
FIELDS = [("tag", "i1"), ("scale", "f8"), ("range", RANGE), ("weights", "f4", 3), ("flag", "?")]
VALUES = (7, 2.5, (-3, 4), (0.5, 1.5, 2.5), True)
BY_NAME = dict(zip((field[0] for field in FIELDS), VALUES, strict=True))


class Range(ctypes.Structure):
    _fields_ = (("low", ctypes.c_short), ("high", ctypes.c_short))


class Config(ctypes.Structure):
    _fields_ = (
        ("tag", ctypes.c_byte),
        ("scale", ctypes.c_double),
        ("range", Range),
        ("weights", ctypes.c_float * 3),
        ("flag", ctypes.c_bool),
    )


def record(fields, align=True):
    return np.array(VALUES, np.dtype(fields, align=align))[()]


@cache
def module_on(device):
    return cw.compile(SOURCE, name="arguments.cu", device=device)


def launch(name, *arguments, **keywords):
    module_on(cw.Device.current()).kernel(name)(*arguments, **{"grid": 1, "block": 1} | keywords)


@pytest.mark.parametrize(
    "config",
    [record(FIELDS), Config(*VALUES), BY_NAME | {"range": {"high": 4, "low": -3}}, VALUES],
    ids=["numpy", "ctypes", "dict", "tuple"],
)
def test_a_struct_arrives_whole(config):
    out = cw.zeros(8)
    launch("read_config", out, config)
    assert out.numpy().tolist() == [7, 2.5, -3, 4, 0.5, 1.5, 2.5, 1]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (record(FIELDS, align=False), ["40 bytes", "26", "align=True"]),
        (record([FIELDS[0], ("scale", "i8"), *FIELDS[2:]]), ["`scale` is float64 at offset 8", "int64"]),
        (record([*FIELDS[:2], ("range", [("high", "i2"), ("low", "i2")]), *FIELDS[3:]]), ["`low`", "`high`"]),
        (BY_NAME | {"scael": 1}, ["tag, scale, range, weights, flag", "scael"]),
        ({"tag": 1}, ["none for `scale`"]),
        (BY_NAME | {"range": (1, 40_000)}, ["`c.range.high`", "int16", "40000"]),
        (BY_NAME | {"weights": [1, 2]}, ["`c.weights`", "3 values"]),
        (VALUES[:2], ["5 values", "of 2"]),
        (3, ["struct of 40 bytes", "the number 3"]),
    ],
)
def test_a_struct_of_another_layout_is_refused(config, words):
    with refused(cw.ArgumentError, "read_config", *words):
        launch("read_config", cw.zeros(8), config)


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless += [endless] * 5
    with refused(cw.ArgumentError, "read_config"):
        launch("read_config", cw.zeros(8), endless)


def test_arrays_in_a_struct_are_checked_and_ordered():
    source, target = cw.arange(3, dtype=cw.float32) + 1, cw.zeros(3, cw.float32)
    before = target + 0
    launch("run_job", {"from": source, "to": target, "n": 3})
    assert (before.numpy().tolist(), target.numpy().tolist()) == ([0, 0, 0], [2, 4, 6])
    with refused(cw.ArgumentError, "`job.to`", "float32", "float64"):
        launch("run_job", {"from": source, "to": cw.zeros(3), "n": 3})


def test_a_union_takes_one_member():
    out = cw.zeros(1, cw.float32)
    launch("open_box<float>", out, {"bits": 0x40400000})
    assert out.item() == 3
    with refused(cw.ArgumentError, "union"):
        launch("open_box<float>", out, {"bits": 1, "real": 1})


def test_a_struct_with_hidden_members_is_checked_by_size():
    out = cw.zeros(1, cw.int32)
    launch("unseal", out, (ctypes.c_int * 3)(1, 2, 3))
    assert out.item() == 3
    with refused(cw.ArgumentError, "members are not known"):
        launch("unseal", out, {"shown": 3})


@pytest.mark.parametrize(("z", "parts"), [(1 - 2j, [1, -2]), (np.complex64(3j), [0, 3]), (4, [4, 0])])
def test_vectors_halves_complex_numbers_and_enums_arrive(z, parts):
    out = cw.zeros(9, cw.float32)
    launch(
        "small",
        out,
        (1, 2, 3.5),
        {"x": 4, "y": ctypes.c_int(255)},
        0.25,
        z,
        enum.Enum("Mode", {"on": 200}).on,
    )
    assert out.numpy().tolist() == [1, 2, 3.5, 4, 255, 0.25, *parts, 200]
    with refused(cw.ArgumentError, "`u.y`", "256"):
        launch("small", out, (1, 2, 3), (0, 256), 0, z, 0)


def test_a_table_keeps_its_arrays_and_orders_them():
    rows = [cw.full(2, 1.0, cw.float32) * k for k in (1, 2)]
    table = cw.PointerTable([*rows, None, cw.full(2, 5.0, cw.float32)])
    other = cw.full(2, 9.0, cw.float32)  # It would take the last entry's memory, had that been released.
    with cw.Stream():
        rows[0][1] = 7
    out = cw.zeros(4, cw.float32)
    launch("gather", out, table, len(table))
    assert out.numpy().tolist() == [7, 2, -1, 5]

    before = rows[1] + other
    launch("scatter", cw.PointerTable(rows), 3, block=2)
    assert (before.numpy().tolist(), rows[1].numpy().tolist()) == ([11, 11], [3, 2])


def test_a_table_of_other_things_is_refused():
    out = cw.zeros(4, cw.float32)
    with refused(cw.ArgumentError, "`rows[1]`", "float32", "int64"):
        launch("gather", out, cw.PointerTable([out, cw.arange(2)]), 2)
    with refused(cw.ArgumentError, "`rows`", "PointerTable"):
        launch("gather", out, [out], 1)
    with refused(cw.ArgumentError, "`out`", "a pointer table"):
        launch("gather", cw.PointerTable([out]), None, 0)
    with refused(ValueError, "Entry 1", "dense"):
        cw.PointerTable([out, out[::2]])


def test_a_launch_names_what_it_reaches_through_memory():
    target = cw.zeros(1, cw.float32)
    addresses = cw.PointerTable([target]).addresses
    before = target + 1
    launch("chase", addresses, 5, writes=[target])
    assert (before.item(), target.item()) == (1, 5)
    with refused(cw.ArgumentError, "`reads`", "the number 3"):
        launch("chase", addresses, 5, reads=[3])


def test_arguments_go_by_the_names_of_their_parameters():
    out, table = cw.zeros(1, cw.float32), cw.PointerTable([cw.ones(2, cw.float32)])
    launch("gather", out, count=1, rows=table)
    assert out.item() == 1
    with refused(cw.ArgumentError, "`out` is given twice"):
        launch("gather", out, table, 1, out=out)
    with refused(cw.ArgumentError, "`rows` has no argument"):
        launch("gather", out, count=1)


def test_a_view_takes_any_strides():
    host, source = np.zeros((5, 8), np.float32), np.arange(3, dtype=np.float32)
    target = cw.asarray(host)
    launch("copy_view", target[3:0:-1, 1::2].T, cw.broadcast_to(cw.asarray(source), (4, 3)), 0)
    host[3:0:-1, 1::2].T[...] = source
    np.testing.assert_array_equal(target.numpy(), host)
    with refused(cw.ArgumentError, "`to`", "2 axes", "(8,)"):
        launch("copy_view", target[0], target, 0)
    with refused(cw.ArgumentError, "`from`", "float32", "float64"):
        launch("copy_view", target, cw.zeros((5, 8)), 0)


def test_a_view_checks_indices_that_stay_within_the_allocation(cpu):
    target = cw.zeros((4, 4), cw.float32)
    launch("copy_view", target[:2, :2], cw.ones((2, 2), cw.float32), 1)
    with refused(cw.KernelFault, "index < shape(axis)"):
        cw.synchronize()
