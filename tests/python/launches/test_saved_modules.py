"""Code that we hand out keeps its launch checks when it is loaded again."""

import json

import numpy as np
import pytest

import cutwater as cw

from expect import refused
from processes import output_of

SOURCE = """
enum Mode : short { plain, doubled };
struct Pair { float scale; int offsets[2]; };
typedef double real;
extern "C" __global__ void k(float* out, const Pair* pairs, Pair pair, Mode mode, unsigned char small,
                             cutwater::View<const int, 2> grid) {
  *out = pair.scale * (mode + 1) + pair.offsets[1] + small + grid(1, 0) + pairs[0].scale;
}
template <class T> __global__ void put(T* out) { *out = 3; }
"""
PAIR = np.dtype([("scale", "f4"), ("offsets", "i4", 2)])


@pytest.fixture(params=["ptx", "cubin"])
def reloaded(request, device, tmp_path):
    if request.param == "cubin" and device.kind == "cpu":
        pytest.skip("the CPU device runs no cubin")
    module = cw.compile(SOURCE)
    module.kernel("put<real>")
    module.save(tmp_path / f"k.{request.param}")
    return cw.load(tmp_path / f"k.{request.param}")


def arguments(**changed):
    return {
        "out": cw.zeros(1, cw.float32),
        "pairs": cw.zeros(PAIR.itemsize, cw.uint8),
        "pair": {"scale": 1.5, "offsets": (0, 10)},
        "mode": 1,
        "small": 100,
        "grid": cw.arange(4, dtype=cw.int32).reshape(2, 2).T,
    } | changed


def test_a_saved_module_takes_what_its_source_took(reloaded):
    given, out = arguments(), cw.zeros(1)
    reloaded.kernel("k")(*given.values(), grid=1, block=1)
    reloaded.kernel("put<real>")(out, grid=1, block=1)
    assert (given["out"].item(), out.item()) == (114, 3)


def test_a_saved_module_refuses_what_its_source_refused_in_the_same_words(reloaded):
    for changed in (
        {"out": cw.zeros(1)},
        {"out": 4096},
        {"pairs": cw.zeros(5, cw.uint8)},
        {"pair": {"scale": 1.5}},
        {"mode": 40000},
        {"small": -1},
        {"grid": cw.zeros(4, cw.int32)},
    ):
        messages = []
        for module in (cw.compile(SOURCE), reloaded):
            with pytest.raises(cw.ArgumentError) as error:
                module.kernel("k")(*arguments(**changed).values(), grid=1, block=1)
            messages.append(str(error.value))
        assert messages[0] == messages[1]


def test_a_cubin_made_without_a_gpu_has_the_signatures(cpu, tmp_path):
    module = cw.compile(SOURCE)
    module.save(tmp_path / "k.cubin", 90)
    report = json.loads(output_of("-m", "cutwater", "inspect", tmp_path / "k.cubin", "--json", device="cpu"))
    assert report["kernels"][0]["signature"].startswith(
        "k(float* out, const Pair* pairs, Pair pair, Mode mode"
    )


def test_a_linked_module_keeps_them_too(cpu):
    linked = cw.link(['extern "C" __global__ void k(float* out) { *out = 1; }'])
    with refused(cw.ArgumentError, "float32"):
        cw.load(linked.ptx()).kernel("k")(cw.zeros(1), threads=1)


def test_code_without_notes_or_with_a_changed_parameter_is_checked_by_what_it_says_itself(device):
    ptx = cw.compile('extern "C" __global__ void k(float* out, float unused) { *out = 1; }').ptx()
    for text, number in ((ptx.partition("// end\n")[2], 1.5), (ptx.replace(".param .f32", ".param .u32"), 1)):
        out = cw.zeros(1, cw.int32)
        cw.load(text).kernel("k")(out, number, threads=1)
        assert out.item() == 0x3F800000


@pytest.mark.parametrize(
    ("old", "new"),
    [("// end\n", ""), ("int32 4 4", "int32 400 4"), ("parameter 1", "parameter 3"), ("view", "vie")],
)
def test_damaged_notes_are_refused(cpu, old, new):
    ptx = cw.compile(SOURCE).ptx()
    assert old in ptx
    with refused(cw.LoadError, "damaged"):
        cw.load(ptx.replace(old, new))
