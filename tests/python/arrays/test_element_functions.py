"""Users' own element functions."""

import numpy as np
import pytest

import cutwater as cw

from expect import refused, same

pytestmark = pytest.mark.usefixtures("device")

STEPS = """
#define ODD(n) (n % 2)
int next(int n) { return ODD(n) ? 3 * n + 1 : n / 2; }
__device__ short steps(int n) {  // It never returns for 0.
  short count = 0;
  for (; n != 1; n = next(n)) ++count;
  return count;
}"""


def steps(n):
    return 0 if n == 1 else 1 + steps(3 * n + 1 if n % 2 else n // 2)


def test_an_expression_broadcasts_and_fuses_with_its_neighbours():
    x, y = np.arange(12, dtype=np.float32).reshape(3, 4), np.arange(3, dtype=np.float32)[:, None]
    axpy, on_device = cw.elementwise("a * x + y"), (cw.asarray(x), cw.asarray(y))
    before = cw.stats().launches
    got = cw.sum(axpy(2, on_device[0] + 1, on_device[1]) * 3, axis=1).eval()
    assert cw.stats().launches == before + 1
    same(got.numpy(), np.sum((2 * (x + 1) + y) * 3, axis=1))

    compiles = cw.stats().compiles
    cw.sum(cw.elementwise("a * x + y")(5, on_device[0] + 2, on_device[1]) * 4, axis=1).eval()
    assert cw.stats().compiles == compiles


@pytest.mark.parametrize(
    ("code", "dtype", "expected"),
    [
        ("x * 2.0", "float32", np.float32(400)),
        ("x + x", "uint8", np.uint8(144)),
        ("x / 16.0", "int16", np.float64(12.5)),
        ("x > 1", "float16", np.True_),
        ("template <class T> T half(T x) { return x / 2; }", "float16", np.float16(100)),
        ("#include <cstdint>\nint64_t wide(double x) { return x * 1e9; }", "float32", np.int64(200e9)),
    ],
)
def test_the_result_has_the_type_that_the_code_gives(code, dtype, expected):
    same(cw.elementwise(code)(cw.full(3, 200, dtype)).numpy(), np.full(3, expected))


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, f, x: f(x[0, 1:]),
        lambda xp, f, x: f(x.T) + 1,
        lambda xp, f, x: xp.max(f(x), axis=0),
        lambda xp, f, x: f(xp.sum(x, axis=1)) + f(xp.max(x, axis=1)),
        lambda xp, f, x: xp.concat([f(x), f(x[:, :5])], axis=1),
    ],
    ids=["map", "tile", "columns", "rows", "concat"],
)
def test_a_function_sees_only_elements_that_exist(function):
    x = np.random.default_rng(1).integers(1, 30, (21, 37), np.int32)
    got = function(cw, cw.elementwise(STEPS), cw.asarray(x))
    same(got.numpy(), function(np, np.vectorize(steps, [np.int16]), x))


def test_functions_in_one_kernel_keep_their_own_names_and_macros():
    first = cw.elementwise(
        "#define P 1\nint f(int x) { return x + P; }\nint g(int x) { return 0; }", name="f"
    )
    second = cw.elementwise("#define P 10\nint f(int x) { return x * P; }", dtype=cw.float32)
    same(second(first(cw.arange(2))).numpy(), np.float32([10, 20]))


@pytest.mark.parametrize(
    "helper",
    [
        'extern "C" int h(int a) { return %d; }',
        'extern "C" int h(int);  // Declared first.\nextern "C" int h(int a) { return %d; }',
        'extern "C" { int table[1] = {%d}; int h(int a) { return table[0]; } }',
        "int call(int a) { return %d; }\n#define h call",
        "#undef M_E\n#define M_E %d\nint h(int a) { return M_E; }",
    ],
)
def test_functions_with_helpers_of_one_name_fuse_and_each_calls_its_own(helper):
    first, second = (cw.elementwise(helper % n + "\nint f(int a) { return a + h(a); }") for n in (1, 50))
    assert second(first(cw.arange(2, dtype=cw.int32))).tolist() == [51, 52]


def test_a_function_may_use_what_nvcc_has_and_declare_a_c_function():
    with_constant = cw.elementwise("uint(x) + M_PI * isless(x, INFINITY)")
    declared = cw.elementwise(
        'extern "C" double __nv_sqrt(double); double f(double α) { return __nv_sqrt(α); }'  # noqa: RUF001
    )
    same(with_constant(declared(cw.asarray([5.0]))).numpy(), np.array([2 + np.pi]))
    assert cw.elementwise("2 * T", ["T"])(cw.ones(1)).item() == 2


def test_wide_functions_are_split_over_kernels():
    names = [f"x{k}" for k in range(16)]
    total = cw.elementwise(" + ".join(names), names)
    arrays = [cw.full(3, k) for k in range(31)]
    assert total(*arrays[:15], total(*arrays[15:])).numpy().tolist() == [sum(range(31))] * 3


def test_bad_code_is_refused_on_its_own_line():
    x = cw.ones(2)
    with refused(cw.CompileError, "elementwise(2)", "nothing"):
        cw.elementwise("x +\nnothing(x)")(x)
    with refused(TypeError, "float2"):
        cw.elementwise("make_float2(x, x)")(x)
    with refused(TypeError, "takes 2", "got 1"):
        cw.elementwise("x + y")(x)
    with refused(ValueError, "closes nothing"):
        cw.elementwise("x); } void other() { (x")
    with refused(ValueError, "identifier"):
        cw.elementwise("x", ["x) { return 0; } int f(int x"])
