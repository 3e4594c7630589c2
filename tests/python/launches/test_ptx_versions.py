"""PTX that ptxas assembles and compilers no longer write. Each kernel stores 7, on a GPU too."""

import shutil
import subprocess
from itertools import product

import pytest

import cutwater as cw


def ptx(body="", version="8.3", target="sm_80", before=""):
    size = ".address_size 64" if float(version) >= 2.3 else ""
    listed, inside = ("(.param .u64 p)", "") if float(version) >= 1.4 else ("", ".param .u64 p;")
    return f""".version {version}\n.target {target}\n{size}\n{before}
    .entry k{listed} {{ {inside}
      .reg .u64 a, d; .reg .u32 r, s, t; .reg .f32 f; .reg .pred q;
      ld.param.u64 a, [p]; mov.u32 r, 7; mov.u32 s, 1;
      {body}
      st.global.u32 [a], r; exit;
    }}"""


def old(body="", before="", version="1.4"):
    return ptx(body, version, "sm_13", before)


CASES = {
    "no address size": ptx().replace(".address_size 64", ""),
    "parameters in the body": old(version="1.2"),
    "implied approximation": old("ex2.f32 f, 2.9; cvt.rzi.u32.f32 r, f;", version="1.3"),
    "implied flush": old("mov.b32 f, s; add.f32 f, f, f; mov.b32 s, f; add.u32 r, r, s;"),
    "16-bit indices": old(".reg .u16 h; mov.u16 h, %ntid.x; cvt.u32.u16 s, h; add.u32 r, s, 6;"),
    "constant bank": old("ld.const[0].u32 r, [c];", ".const[0] .u32 c = 7;"),
    "module's registers": old(
        "mov.u32 %g1, 3; call f1; mov.u32 r, %g2;", ".reg .u32 %g<3>; .func f1 { add.u32 %g2, %g1, 4; ret; }"
    ),
    "module's local": old(
        "call f1; ld.local.u32 r, [l];", ".local .u32 l; .func f1 { st.local.u32 [l], 7; ret; }"
    ),
    "debug lines": old(before='@@DWARF .section .debug_info, "", @progbits\n@@DWARF .byte 0x2b, 0x00'),
    "line markers": '# 1 "a.ptx"\n' + ptx('\n#line 3 "a.ptx"\n'),
    "vector call": ptx(
        ".reg .v4 .u16 v; .reg .v2 .u32 w; mov.v4.u16 v, {1, 2, 3, 7}; call (w), f1, (v); mov.u32 r, w.y;",
        before=".func (.reg .v2 .u32 o) f1(.reg .v4 .u16 i) { mov.u32 o.x, 0; cvt.u32.u16 o.y, i.w; ret; }",
    ),
    "literal argument": ptx(
        "call (r), f1, (7.5);", before=".func (.reg .u32 o) f1(.reg .f32 i) { cvt.rzi.u32.f32 o, i; ret; }"
    ),
    "bare fraction": ptx("mul.f32 f, .5, 14.; cvt.rzi.u32.f32 r, f;"),
    "alignment first": ptx("ld.global.u32 r, [g];", before=".align 8 .global .u32 g = 7;"),
    "register index": ptx("ld.global.u32 r, g[s + 1];", before=".global .u32 g[3] = {1, 2, 7};"),
    "special vector": ptx(
        "mov.v4.u32 {s, t, _, _}, %ntid; mov.u32 r, %tid.w; add.u32 r, r, s; add.u32 r, r, 6;"
    ),
    "family of targets": ptx("T: .branchtargets L<2>; brx.idx s, T; L0: mov.u32 r, 0; L1:"),
    "128 bits": ptx(
        ".reg .b128 b; .local .align 16 .b8 l[16]; mov.u64 d, 7; mov.b128 b, {a, d}; st.local.b128 [l], b;"
        "ld.local.u32 r, [l + 8];"
    ),
    "alloca": ptx(
        ".reg .u64 e, top; alloca.u64 d, 4; st.local.u32 [d], 7; stacksave.u64 top; alloca.u64 e, 64, 16;"
        "st.local.u32 [e], 1; stackrestore.u64 top; alloca.u64 e, 4; st.local.u32 [e], 2;"
        "ld.local.u32 r, [d];"
    ),
    "lop3 with a predicate": ptx(
        "setp.eq.u32 q, s, 0; lop3.or.b32 t|q, r, s, 0, 0xc0, q; selp.u32 r, 7, 0, q;"
    ),
    "vmad": ptx("mov.u32 r, 179; mov.u32 t, 0x400; vmad.u32.u32.u32.po.shr7 r, t.b1, r, r;"),
}


@pytest.mark.parametrize("case", CASES)
def test_it_loads_and_runs(device, case):
    out = cw.zeros(1, cw.int32)
    cw.load(CASES[case].encode()).kernel("k")(out, grid=1, block=1)
    assert out.item() == 7


@pytest.mark.skipif(not shutil.which("ptxas"), reason="ptxas is not installed")
@pytest.mark.parametrize("case", CASES)
def test_ptxas_assembles_it(case, tmp_path):
    (tmp_path / "k.ptx").write_text(CASES[case])
    subprocess.run(["ptxas", "-arch=sm_90", "k.ptx"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize(("first", "second"), list(product(("add", "sub"), repeat=2)))
def test_a_subtraction_passes_on_the_carry_of_adding_the_complement(device, bits, first, second):
    def step(name, a, b, carry):
        return divmod(a + (b if name == "add" else 2**bits - 1 - b) + carry, 2**bits)

    kind, letter = {32: ("unsigned", "r"), 64: ("unsigned long long", "l")}[bits]
    chain = f"{first}.cc.u{bits} %0, %3, %4; {second}c.cc.u{bits} %1, %4, %3; addc.u{bits} %2, 0, 0;"
    kernel = cw.compile(f"""__global__ void k({kind}* o, {kind} a, {kind} b) {{
      asm("{chain}" : "=&{letter}"(o[0]), "=&{letter}"(o[1]), "=&{letter}"(o[2])
          : "{letter}"(a), "{letter}"(b));
    }}""").kernel("k")
    out = cw.zeros(3, f"uint{bits}")
    for a, b in product((0, 1, 2**bits - 1), repeat=2):
        carry, low = step(first, a, b, first == "sub")
        carry, high = step(second, b, a, carry)
        kernel(out, a, b, grid=1, block=1)
        assert out.tolist() == [low, high, carry]
