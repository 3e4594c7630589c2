"""Device code that nvcc compiles. Where nvcc is installed, it vouches for each source here."""

import ctypes
import math
import shutil
import subprocess

import numpy as np
import pytest

import cutwater as cw

from expect import refused

pytestmark = pytest.mark.usefixtures("device")

CONSTANTS = {
    "M_E": math.e,
    "M_LOG2E": math.log2(math.e),
    "M_LOG10E": math.log10(math.e),
    "M_LN2": math.log(2),
    "M_LN10": math.log(10),
    "M_PI": math.pi,
    "M_PI_2": math.pi / 2,
    "M_PI_4": math.pi / 4,
    "M_1_PI": 1 / math.pi,
    "M_2_PI": 2 / math.pi,
    "M_2_SQRTPI": 2 / math.sqrt(math.pi),
    "M_SQRT2": math.sqrt(2),
    "M_SQRT1_2": math.sqrt(0.5),
    "HUGE_VAL": math.inf,
    "HUGE_VALF": math.inf,
    "lowest": -math.inf,
    "no_number": math.nan,
}
FUNCTIONS = {
    "sqrt(two)": math.sqrt(2),
    "std::log2(8 * two)": 4,
    "pow(two, 10)": 1024,
    "fmax(0.5f, 0.1 * two)": 0.5,
    "sizeof(std::sin(1.f)) + sizeof(atan2(1.f, 1.0))": 12,
    "std::fma(1.5f, 2.0, two)": 5,
    "ldexp(two, 3)": 16,
    "std::abs(-two) + std::abs(-0.5)": 2.5,
    "fpclassify(1e-39f * two) == FP_SUBNORMAL && std::isnormal(1e-39 * two)": 1,
    "isless(1.f, two) + std::isunordered(no_number, 1.0) + isgreaterequal(no_number, 1.f)": 2,
    "nexttoward(1.f, 1 + 1e-12 * two)": 1 + 2**-23,
}
NAMES = {
    "uint(-1) + sizeof(ushort) + sizeof(ulong) + sizeof(int64_t)": 2**32 + 9 + ctypes.sizeof(ctypes.c_ulong),
    "INT_MAX + double(CHAR_BIT)": 2**31 + 7,
    "std::numeric_limits<short>::max()": 32767,
    "(unsigned long)((unsigned __int128)two << 64 >> 63)": 4,
    "__builtin_popcount(7 * two)": 3,
    "twice(4) + θ": 8.5,
}
DECLARATIONS = """
constexpr float lowest = -INFINITY;
__device__ float no_number = NAN;
constexpr int twice(int x) { return 2 * x; }
__host__ int only_for_the_host(int x) { return x; }
"""


def including(headers):
    return "".join(f"#include <{name}>\n" for name in headers.split())


CASES = {
    "no includes": (DECLARATIONS, CONSTANTS | FUNCTIONS | NAMES),
    "math.h": (including("math.h float.h") + DECLARATIONS, CONSTANTS | {"FLT_MANT_DIG + DBL_DIG": 39}),
    "standard headers": (
        including("algorithm cstdint functional iostream vector string time.h") + "using namespace std;",
        {
            "std::min(3, 4) + std::max({1, 5, 2}) + std::clamp(9, 0, 2)": 10,
            "std::plus<int>()(1, 2)": 3,
            "sqrt(2.f * two) + abs(-two) + uint32_t(1) + numeric_limits<int8_t>::max()": 132,
        },
    ),
    "thrust": (including("thrust/complex.h"), {"thrust::abs(thrust::complex<double>(3, 2 * two))": 5}),
}


def source_of(head, values):
    stores = "".join(f"out[{index}] = {expression};\n" for index, expression in enumerate(values))
    return f"{head}\n__global__ void k(double* out, int two) {{\nconst double θ = 0.5;\n{stores}}}"


def results_of(source, count):
    out = cw.zeros(count)
    cw.compile(source).kernel("k")(out, 2, grid=1, block=1)
    return out.numpy()


@pytest.mark.parametrize("case", CASES)
def test_a_source_for_nvcc_gives_its_values(case):
    head, values = CASES[case]
    np.testing.assert_allclose(results_of(source_of(head, values), len(values)), [*values.values()], 3e-16)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
@pytest.mark.parametrize("case", CASES)
def test_nvcc_compiles_it(case, tmp_path):
    (tmp_path / "k.cu").write_text(source_of(*CASES[case]), "utf-8")
    subprocess.run(["nvcc", "-ptx", "--expt-relaxed-constexpr", "k.cu"], cwd=tmp_path, check=True)


def test_a_source_for_nvrtc_keeps_its_own_names():
    own = "typedef unsigned char uint; constexpr double M_PI = 3; __device__ int isless(int x) { return x; }"
    assert (
        results_of(f"{own} __global__ void k(double* o, int n) {{ *o = uint(257) + M_PI + isless(n); }}", 1)
        == 6
    )


def test_a_users_header_is_not_hidden_by_a_stand_in(tmp_path):
    (tmp_path / "time.h").write_text("constexpr uint ticks = 7;")
    (tmp_path / "k.cu").write_text('#include "time.h"\n__global__ void k(double* o, int) { *o = ticks; }')
    assert results_of(tmp_path / "k.cu", 1) == 7


@pytest.mark.parametrize("head", ["", "typedef unsigned char uint;", "#include <iostream>"])
def test_an_error_is_the_sources_own_in_either_dialect(head):
    with pytest.raises(cw.CompileError, match=r'kernel.cu\(2\).*"misspelt"(?s:.*)1 error detected'):
        cw.compile(head + "\n__global__ void k(uint* out) { *out = misspelt; }")


def test_such_a_source_has_templates_checks_and_ptx_like_any_other():
    module = cw.compile("template <class T> __global__ void k(T* out, uint n) { *out = n * M_PI; }")
    out = cw.zeros(1, cw.int32)
    module.kernel("k<int>")
    cw.load(module.ptx()).kernel("k<int>")(out, 2, grid=1, block=1)
    assert out.item() == 6
    with refused(cw.ArgumentError, "`n`"):
        module.kernel("k<int>")(out, -1, grid=1, block=1)
