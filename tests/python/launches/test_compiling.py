"""Headers, warnings, linking, saving, and a cache that is shipped."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import cutwater as cw

from expect import refused
from processes import ON_WINDOWS, output_of_code

pytestmark = pytest.mark.usefixtures("device")

TEMPLATE = "template <int N> __global__ void put(int* out) { int unused; *out = N; }"
CALLER = 'extern __device__ int twice(int); extern "C" __global__ void use(int* out) { *out = twice(*out); }'
CALLEE = "__device__ int offset = 1; __device__ int twice(int x) { return 2 * x + offset; }"


def result_of(kernel, start=0):
    out = cw.asarray([start], cw.int32)
    kernel(out, grid=1, block=1)
    return out.item()


def test_habitual_headers_need_no_options():
    names = "array cmath complex cstdint cstdio cstdlib cstring cuda.h limits stdint.h tuple utility"
    source = "".join(f"#include <{name}>\n" for name in names.split())
    source += """__global__ void k(int* out) {
      const std::array<std::int8_t, 2> a{3, 4};
      const std::pair<int, std::complex<float>> p{std::numeric_limits<int8_t>::max(), {1, 2}};
      *out = std::hypot(float(a[0]), float(a[1])) + p.first + p.second.imag();
    }"""
    assert result_of(cw.compile(source).kernel("k")) == 134


@pytest.mark.parametrize("given", [Path, str, Path.read_bytes], ids=["path", "name", "bytes"])
def test_a_files_bytes_reach_the_compiler_as_they_are(tmp_path, given):
    (tmp_path / "beside.h").write_text("constexpr int base = 1000;")
    path = tmp_path / ("é 1.cu" if ON_WINDOWS else 'é "1".cu')  # Windows allows no quotes in a name.
    path.write_bytes(
        b'#include "beside.h"\r\n// caf\xe9\r\n'
        b'__global__ void k(int* out) { *out = base + (unsigned char)"\xe9"[0] + sizeof("\xe9"); }'
    )
    folders = [tmp_path] if given is Path.read_bytes else []
    module = cw.compile(given(path), include_folders=folders)
    assert result_of(module.kernel("k")) == 1000 + 0xE9 + 2


def test_errors_name_the_file_that_was_given(tmp_path):
    (tmp_path / "bad.cu").write_text("\n__global__ void k() { nothing(); }")
    with refused(cw.CompileError, "bad.cu(2)"):
        cw.compile(tmp_path / "bad.cu")
    with refused(cw.CompileError, "other.cu(2)"):
        cw.compile(tmp_path / "bad.cu", name="other.cu")
    with refused(cw.CompileError, "Cannot read", "kernels/blur.cu"):
        cw.compile("kernels/blur.cu")
    with refused(TypeError, "text, bytes or a path"):
        cw.compile(5)


def test_a_changed_header_in_an_include_folder_is_noticed(tmp_path):
    for value in (1, 2):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}")
        source = "#include <value.h>\n__global__ void k(int* out) { *out = VALUE; }"
        assert result_of(cw.compile(source, include_folders=[tmp_path]).kernel("k")) == value


def test_warnings_are_kept_by_the_cache_too():
    for _ in range(2):
        assert (
            '"unused" was declared but never referenced'
            in cw.compile(TEMPLATE + " template __global__ void put<1>(int*);").log
        )
    assert cw.compile("__global__ void quiet() {}").log == ""


def test_a_log_and_ptx_may_quote_text_that_is_not_utf8(tmp_path):
    (tmp_path / "latin.h").write_bytes(b"__global__ void k() { int unused; }  // caf\xe9\n")
    assert "caf\ufffd" in cw.compile("#include <latin.h>", include_folders=[tmp_path]).log
    ptx = b"// caf\xe9\n.version 8.0\n.target sm_70\n.address_size 64\n.entry k() { ret; }\n"
    assert cw.load(ptx, device="cpu").ptx() == ptx.decode(errors="replace")


def test_linked_sources_share_functions_and_variables():
    module = cw.link([CALLER, CALLEE])
    assert result_of(module.kernel("use"), 20) == 41
    module.symbol("offset", cw.int32)[...] = 5
    assert result_of(module.kernel("use"), 20) == 45
    with refused(cw.ArgumentError, "use(int* out)", "float64"):
        module.kernel("use")(cw.zeros(1), grid=1, block=1)
    compiles = cw.stats().compiles
    cw.link([CALLER, CALLEE])
    assert cw.stats().compiles == compiles


def test_a_link_that_cannot_succeed_says_why():
    with refused(cw.CompileError, "twice"):
        cw.link([CALLER])
    with refused(cw.CompileError, "did not link", "offset"):
        cw.link([CALLER, CALLEE, CALLEE])
    with refused(cw.CompileError, "b.cu(1)"):
        cw.link({"a.cu": CALLER, "b.cu": "nonsense"})


def test_a_saved_module_loads_with_its_instances(device, tmp_path):
    module = cw.compile(TEMPLATE)
    module.kernel("put<7>")
    module.save(tmp_path / "put.ptx")
    loaded = cw.load(tmp_path / "put.ptx")
    assert result_of(loaded.kernel("put<7>")) == 7
    assert loaded.ptx() == module.ptx()
    assert module.cubin(90).startswith(b"\x7fELF")
    if device.kind == "cuda":
        assert result_of(cw.load(module.cubin()).kernel("put<7>")) == 7
    with refused(ValueError, "cubin", "compile()"):
        loaded.cubin()
    with refused(ValueError, ".ptx or .cubin"):
        module.save(tmp_path / "put.txt")
    with refused(cw.Error, "No such file"):
        module.save(tmp_path / "missing" / "put.ptx")


def test_a_register_cap_applies_when_ptx_is_loaded(device):
    source = """__global__ void hungry(float* x) {
      float kept[64];
      for (int i = 0; i < 64; ++i) kept[i] = ((volatile float*)x)[i];
      for (int i = 0; i < 64; ++i) ((volatile float*)x)[i] = kept[63 - i];
    }"""
    ptx = cw.compile(source).ptx()
    capped = cw.load(ptx, max_registers=32, line_info=True).kernel("hungry")
    x = cw.arange(64, dtype=cw.float32)
    capped(x, grid=1, block=1)
    np.testing.assert_array_equal(x.numpy(), np.arange(64)[::-1])
    if device.kind == "cuda":
        assert capped.attributes.registers <= 32 < cw.load(ptx).kernel("hungry").attributes.registers
    with refused(ValueError, "16 to 255"):
        cw.load(ptx, max_registers=1000)


def test_a_warmed_cache_can_be_shipped_and_compiling_forbidden(device, tmp_path):
    work = """
        x = cw.arange(4.0)
        cw.compile("#include <cstdint>\\n__global__ void k(int32_t*) {}")
        print(cw.sum(x * x).item(), cw.stats().compiles > 0)
    """
    more = """
        try:
            cw.max(x).item()
        except cw.CompileError as error:
            print("CUTWATER_CACHE_ONLY" in str(error))
    """
    assert output_of_code(work, device=device.kind, CUTWATER_CACHE_DIR=tmp_path / "warm") == "14.0 True"
    shipped = shutil.copytree(tmp_path / "warm", tmp_path / "shipped")
    shipped.chmod(0o555)
    variables = {"CUTWATER_CACHE_DIR": shipped, "CUTWATER_CACHE_ONLY": 1}
    assert output_of_code(work + more, device=device.kind, **variables) == "14.0 False\nTrue"
