"""The PTX instructions on which the CPU device is compared with a GPU, by family."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

INTEGERS = ("u16", "s16", "u32", "s32", "u64", "s64")
WORDS = INTEGERS[2:]
HALVES = ("f16", "f16x2", "bf16", "bf16x2")
ROUNDINGS = ("rn", "rz", "rm", "rp")
RELATIONS = ("eq", "ne", "lt", "le", "gt", "ge")
UNORDERED = ("equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan")
SOURCES = "ABCEFGHIJKLM"


class Form(NamedTuple):
    """`code` sets D from A, B, C, E and so on, whose kinds of value are `sources`.

    It may use the registers t and p, the thread's global [cell], and the block's shared `tile`.
    """

    code: str
    result: str
    sources: tuple[str, ...]


def plain(opcode: str, result: str, *sources: str) -> Form:
    return Form(f"{opcode} D, {', '.join(SOURCES[: len(sources)])}", result, sources)


def integer() -> Iterator[Form]:
    for t in INTEGERS:
        for name in ("add", "sub", "mul.lo", "mul.hi", "div", "rem", "min", "max"):
            yield plain(f"{name}.{t}", t, t, t)
        for name in ("mad.lo", "mad.hi", "sad"):
            yield plain(f"{name}.{t}", t, t, t, t)
    for t, name in product(INTEGERS[1::2], ("neg", "abs")):
        yield plain(f"{name}.{t}", t, t)
    for t, wide in zip(INTEGERS[:4], WORDS, strict=True):
        yield plain(f"mul.wide.{t}", wide, t, t)
        yield plain(f"mad.wide.{t}", wide, t, t, wide)
    for name in (
        "add.sat.s32",
        "sub.sat.s32",
        "mul24.lo.s32",
        "mul24.hi.s32",
        "mul24.lo.u32",
        "mul24.hi.u32",
    ):
        yield plain(name, "s32", "s32", "s32")
    dots = [f"{name}.{a}.{b}" for name, a, b in product(("dp4a", "dp2a.lo", "dp2a.hi"), WORDS[:2], WORDS[:2])]
    for name in ("mad.hi.sat.s32", "mad24.lo.s32", "mad24.hi.sat.s32", *dots):
        yield plain(name, "s32", "s32", "s32", "s32")
    for t in ("u32", "u64"):
        for name in ("add", "sub"):
            yield Form(f"{name}.cc.{t} D, A, B; {name}c.cc.{t} D, C, A; {name}c.{t} D, D, B", t, (t, t, t))
        yield Form(f"mad.lo.cc.{t} D, A, B, C; madc.hi.{t} D, A, B, C", t, (t, t, t))


def carry() -> Iterator[Form]:
    """Chains in which additions, subtractions and products pass one flag to each other."""
    for t in ("u32", "u64"):
        starts = (f"add.cc.{t} D, A, B", f"sub.cc.{t} D, A, B", f"mad.lo.cc.{t} D, A, B, C")
        steps = (f"addc{{}}.{t} D, C, A", f"subc{{}}.{t} D, C, A", f"madc.hi{{}}.{t} D, A, B, C")
        for start, step in product(starts, steps):
            yield Form(f"{start}; {step.format('')}", t, (t, t, t))
            for end in ("addc", "subc"):
                yield Form(f"{start}; {step.format('.cc')}; {end}.{t} D, D, B", t, (t, t, t))


def rare() -> Iterator[Form]:
    """Forms that compilers seldom write."""
    for types, scale in product(("u32.u32.u32", "s32.s32.u32"), ("", ".sat", ".po.shr7", ".sat.shr15")):
        for operands in ("A, B, C", "A.h1, B.b2, C"):
            yield Form(f"vmad.{types}{scale} D, {operands}", "b32", ("b32",) * 3)
    for operands in ("-A.h0, B.h1, C", "A.h0, B.b1, -C"):
        yield Form(f"vmad.s32.u32.u32.sat D, {operands}", "b32", ("b32",) * 3)
    yield from (plain(f"{name}.xorsign.abs.f32", "f32", "f32", "f32") for name in ("min", "max", "max.NaN"))


def bits() -> Iterator[Form]:
    for t in ("b16", "b32", "b64"):
        yield from (plain(f"{name}.{t}", t, t, t) for name in ("and", "or", "xor"))
        yield from (plain(f"{name}.{t}", t, t) for name in ("not", "cnot"))
        yield plain(f"shl.{t}", t, t, "count")
    yield from (plain(f"shr.{t}", t, t, "count") for t in INTEGERS)
    for t in WORDS:
        yield plain(f"bfe.{t}", t, t, "count", "count")
        yield from (plain(f"{name}.{t}", "u32", t) for name in ("bfind", "bfind.shiftamt"))
    for t in ("b32", "b64"):
        yield plain(f"bfi.{t}", t, t, t, "count", "count")
        yield plain(f"brev.{t}", t, t)
        yield from (plain(f"{name}.{t}", "u32", t) for name in ("popc", "clz"))
    for mode in ("clamp", "wrap"):
        yield from (plain(f"shf.{side}.{mode}.b32", "b32", "b32", "b32", "count") for side in "lr")
        yield plain(f"bmsk.{mode}.b32", "b32", "count", "count")
        yield from (plain(f"szext.{mode}.{t}", t, t, "count") for t in WORDS[:2])
    for mode in ("", ".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16"):
        yield plain(f"prmt.b32{mode}", "b32", "b32", "b32", "b32")
    yield from (Form(f"lop3.b32 D, A, B, C, {table}", "b32", ("b32",) * 3) for table in (0x1A, 0xEA, 0x96))
    yield from (Form(f"and.b32 t, B, 31; fns.b32 D, A, t, {n}", "b32", ("b32", "b32")) for n in (-2, 0, 1, 3))


def floating() -> Iterator[Form]:
    arities = {"add": 2, "sub": 2, "mul": 2, "fma": 3, "div": 2, "sqrt": 1, "rcp": 1}
    for name, arity in arities.items():
        yield from (plain(f"{name}.{r}.{t}", t, *[t] * arity) for r, t in product(ROUNDINGS, ("f32", "f64")))
        yield plain(f"{name}.rn.ftz.f32", "f32", *["f32"] * arity)
    yield from (
        plain(f"{name}.rn.sat.f32", "f32", *["f32"] * arities[name]) for name in ("add", "mul", "fma")
    )
    for t in ("f32", "ftz.f32", "f64"):
        yield from (plain(f"{name}.{t}", t[-3:], t[-3:]) for name in ("neg", "abs"))
        yield from (plain(f"{name}.{t}", t[-3:], t[-3:], t[-3:]) for name in ("min", "max"))
    yield from (plain(f"{name}.NaN.f32", "f32", "f32", "f32") for name in ("min", "max"))
    for t in ("f32", "f64"):
        yield plain(f"copysign.{t}", t, t, t)
        for test in ("finite", "infinite", "number", "notanumber", "normal", "subnormal"):
            yield plain(f"testp.{test}.{t}", "pred", t)


def half() -> Iterator[Form]:
    for t in HALVES:
        yield from (plain(f"{name}.{t}", t, t) for name in ("neg", "abs"))
        for name in ("add.rn", "sub.rn", "mul.rn", "min", "max", "max.NaN"):
            yield plain(f"{name}.{t}", t, t, t)
        yield from (plain(f"{name}.{t}", t, t, t, t) for name in ("fma.rn", "fma.rn.relu"))
    for t, mode in product(HALVES[:2], ("ftz", "sat")):
        yield plain(f"add.rn.{mode}.{t}", t, t, t)
        yield plain(f"fma.rn.{mode}.{t}", t, t, t, t)


def comparison() -> Iterator[Form]:
    yield from (plain(f"setp.{r}.{t}", "pred", t, t) for r, t in product(RELATIONS, INTEGERS))
    yield from (plain(f"setp.{r}.u32", "pred", "u32", "u32") for r in ("lo", "ls", "hi", "hs"))
    for r, t in product(RELATIONS + UNORDERED, ("f16", "f32", "f64")):
        yield plain(f"setp.{r}.{t}", "pred", t, t)
    yield plain("setp.eq.ftz.f32", "pred", "f32", "f32")
    for logic in ("and", "or", "xor"):
        yield Form(f"setp.lt.s32 p, C, 0; setp.gt.{logic}.s32 p|D, A, B, !p", "pred", ("s32",) * 3)
    for to, t in (("u32", "f32"), ("f32", "s32"), ("f16", "f16"), ("f16x2", "f16x2"), ("u32", "f16x2")):
        yield plain(f"set.le.{to}.{t}", to, t, t)
    yield from (plain(f"slct.b32.{t}", "b32", "b32", "b32", t) for t in ("s32", "f32"))


def conversion() -> Iterator[Form]:
    integers = ("u8", "s8", *INTEGERS)
    for to, t in product(integers, repeat=2):
        yield plain(f"cvt.{to}.{t}", to, t)
        if int(to[1:]) < int(t[1:]) or (to[0] != t[0] and (to[0] == "u" or to[1:] == t[1:])):
            yield plain(f"cvt.sat.{to}.{t}", to, t)
    for real, t in product(("f16", "bf16", "f32", "f64"), INTEGERS):
        for r in ROUNDINGS if t in ("s32", "u64") else ROUNDINGS[:1]:
            yield plain(f"cvt.{r}.{real}.{t}", real, t)
            yield plain(f"cvt.{r}i.{t}.{real}", t, real)
    yield from (plain(f"cvt.rzi.{to}.{t}", to, t) for to, t in product(("u8", "s8"), ("f16", "f32", "f64")))
    narrowing = (("f32", "f64"), *product(("f16", "bf16"), ("f32", "f64")))
    for to, t in narrowing:
        yield from (plain(f"cvt.{r}.{to}.{t}", to, t) for r in ROUNDINGS)
        yield plain(f"cvt.{t}.{to}", t, to)
    yield from (plain(f"cvt.{r}i.{t}.{t}", t, t) for r, t in product(ROUNDINGS, ("f16", "f32", "f64")))
    yield from (plain(f"cvt.{mode}.f32.f32", "f32", "f32") for mode in ("sat", "ftz", "rpi.ftz"))
    yield from (
        plain(f"cvt.{r}.{t}.f32", t, "f32", "f32") for r, t in product(("rn", "rz.relu"), HALVES[1::2])
    )
    exponents = {"f16": 0x7C00, "bf16": 0x7F80, "f32": 0x7F80 << 16, "f64": 0x7FF0 << 48}
    for to, t in narrowing:  # NaNs with every kind of payload.
        for opcode, result, source in ((f"cvt.rn.{to}.{t}", to, t), (f"cvt.{t}.{to}", t, to)):
            raw = f"b{width(source)}"
            yield Form(f"or.{raw} A, A, {exponents[source]:#x}; {opcode} D, A", result, (raw,))
    yield plain("cvt.rna.tf32.f32", "b32", "f32")
    yield plain("cvt.pack.sat.s16.s32", "b32", "s32", "s32")
    yield plain("cvt.pack.sat.u8.s32.b32", "b32", "s32", "s32", "b32")


def approximate() -> Iterator[Form]:
    for flush in ("", ".ftz"):
        yield from (
            plain(f"{name}.approx{flush}.f32", "f32", "f32")
            for name in ("rcp", "sqrt", "rsqrt", "ex2", "lg2")
        )
        yield from (plain(f"div.{kind}{flush}.f32", "f32", "f32", "f32") for kind in ("approx", "full"))
    yield from (plain(f"{name}.approx.f32", "f32", "angle") for name in ("sin", "cos"))
    yield from (plain(f"tanh.approx.{t}", t, t) for t in ("f32", "f16"))
    yield plain("ex2.approx.f16", "f16", "f16")
    yield from (
        plain(f"{name}.f64", "f64", "f64") for name in ("rcp.approx.ftz", "rsqrt.approx.ftz", "rsqrt.approx")
    )


def atomic() -> Iterator[Form]:
    updates = [(name, t) for name in ("min", "max") for t in WORDS]
    updates += [(name, t) for name in ("and", "or", "xor", "exch") for t in ("b32", "b64")]
    updates += [("add", t) for t in ("u32", "u64", "f32", "f64")] + [("inc", "u32"), ("dec", "u32")]
    updates += [("add.noftz", t) for t in HALVES]
    for name, t in [*updates, ("cas", "b16"), ("cas", "b32"), ("cas", "b64")]:
        cell = f"b{width(t)}"
        values = "B, C" if name == "cas" else "B"
        code = (
            f"st.{cell} [cell], A; atom.global.{name}.{t} D, [cell], {values}; ld.volatile.{cell} D, [cell]"
        )
        yield Form(code, t, (t, t, t))


def warp() -> Iterator[Form]:
    for mode, bounds in product(("up", "down", "bfly", "idx"), (0, 0x1F, 0x181F, 0x1800)):
        yield Form(f"shfl.sync.{mode}.b32 D|p, A, B, {bounds}, -1; @p not.b32 D, D", "b32", ("b32", "count"))
    for name, result in (
        ("all.pred", "pred"),
        ("any.pred", "pred"),
        ("uni.pred", "pred"),
        ("ballot.b32", "b32"),
    ):
        yield Form(f"setp.lt.s32 p, A, 2; vote.sync.{name} D, p, -1", result, ("s32",))
    yield from (
        Form(f"match.{kind}.sync.{t} D, A, -1", "b32", (t,))
        for kind, t in product(("any", "all"), ("b32", "b64"))
    )
    for name in ("add.s32", "min.s32", "max.s32", "min.u32", "max.u32", "and.b32", "or.b32", "xor.b32"):
        yield Form(f"redux.sync.{name} D, A, -1", "b32", ("b32",))


def video() -> Iterator[Form]:
    def form(opcode: str, operands: str = "D, A, B, C") -> Form:
        return Form(f"{opcode} {operands}", "b32", ("b32",) * 3)

    for lanes, selected in (("2", "D.h1, A.h02, B.h13, C"), ("4", "D.b20, A.b0527, B.b3316, C")):
        for name in ("vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax"):
            yield from (form(f"{name}{lanes}.{t}") for t in ("u32.u32.u32.add", "s32.s32.s32.sat"))
        yield from (form(f"vsub{lanes}.{t}", selected) for t in ("u32.s32.u32.sat", "s32.u32.s32.add"))
        yield from (form(f"vset{lanes}.{t}") for t in ("u32.u32.le", "s32.s32.gt.add"))
    for name in ("vadd", "vsub", "vabsdiff", "vmin", "vmax"):
        yield form(f"{name}.s32.s32.s32.sat", "D, A, B")
    yield form("vadd.u32.u32.u32.add", "D, A.b1, B.h1, C")
    yield form("vsub.s32.s32.u32.min", "D, A.b3, B.h0, C")
    yield form("vadd.u32.u32.u32.sat", "D.b2, A.b0, B.b1, C")
    yield form("vset.s32.s32.lt.add", "D, A.h1, B.b0, C")
    for name, mode in product(("vshl", "vshr"), ("clamp", "wrap")):
        yield Form(f"{name}.u32.u32.u32.{mode}.add D, A, B, C", "b32", ("b32", "count", "b32"))


def braced(names: Iterable[str]) -> str:
    return "{" + ", ".join(names) + "}"


def products(opcode: str, factor: str, total: str, counts: tuple[int, int, int]) -> Iterator[Form]:
    """The first and the last register of a product, where A, B and C each take so many registers."""
    names = iter(SOURCES)
    operands = ", ".join(braced(islice(names, count)) for count in counts)
    sums = counts[2]
    for index in (0, sums - 1):
        results = braced("D" if i == index else f"x{i}" for i in range(sums))
        code = f".reg .b{width(total)} x<{sums}>; {opcode} {results}, {operands}"
        yield Form(code, total, (factor,) * (counts[0] + counts[1]) + (total,) * sums)


def from_tile(instruction: str, count: int) -> Form:
    """A digest of the registers, named by `{}`, that an instruction loads from `tile` or from [t]."""
    names = [f"x{i}" for i in range(count)]
    code = (
        f".reg .b32 x<{count}>; mov.u32 x0, tile; mov.u32 t, %tid.x; mad.lo.u32 D, t, 8, x0; bar.sync 0; "
        "st.shared.b64 [D], A; bar.sync 0; mul.lo.u32 t, t, 7; rem.u32 t, t, 160; mad.lo.u32 t, t, 16, x0; "
        f"{instruction.format(braced(names))}; mov.u32 D, 0; "
    )
    return Form(code + "; ".join(f"mad.lo.u32 D, D, 31, {name}" for name in names), "b32", ("tile_f64",))


def matrix() -> Iterator[Form]:
    for shape, types, factor, total, counts in (
        ("m16n8k16", "f32.f16.f16.f32", "tile_f16x2", "tile_f32", (4, 2, 4)),
        ("m16n8k8", "f32.f16.f16.f32", "tile_f16x2", "tile_f32", (2, 1, 4)),
        ("m16n8k16", "f16.f16.f16.f16", "tile_f16x2", "tile_f16x2", (4, 2, 2)),
        ("m16n8k8", "f16.f16.f16.f16", "tile_f16x2", "tile_f16x2", (2, 1, 2)),
        ("m16n8k16", "f32.bf16.bf16.f32", "tile_bf16x2", "tile_f32", (4, 2, 4)),
        ("m16n8k8", "f32.bf16.bf16.f32", "tile_bf16x2", "tile_f32", (2, 1, 4)),
        ("m16n8k8", "f32.tf32.tf32.f32", "tile_f32", "tile_f32", (4, 2, 4)),
        ("m16n8k4", "f32.tf32.tf32.f32", "tile_f32", "tile_f32", (2, 1, 4)),
        ("m8n8k4", "f64.f64.f64.f64", "tile_f64", "tile_f64", (1, 1, 2)),
        ("m16n8k32", "s32.s8.u8.s32", "b32", "b32", (4, 2, 4)),
        ("m8n8k16", "satfinite.s32.u8.s8.s32", "b32", "b32", (1, 1, 2)),
        ("m16n8k64", "s32.s4.u4.s32", "b32", "b32", (4, 2, 4)),
    ):
        yield from products(f"mma.sync.aligned.{shape}.row.col.{types}", factor, total, counts)
    for layout in ("row.col", "col.row"):
        opcode = f"mma.sync.aligned.m8n8k4.{layout}"
        yield from products(f"{opcode}.f32.f16.f16.f32", "tile_f16x2", "tile_f32", (2, 2, 8))
        yield from products(f"{opcode}.f16.f16.f16.f16", "tile_f16x2", "tile_f16x2", (2, 2, 4))
    yield plain("movmatrix.sync.aligned.m8n8.trans.b16", "b32", "b32")
    for count, transposed in product((1, 2, 4), ("", ".trans")):
        yield from_tile(f"ldmatrix.sync.aligned.m8n8.x{count}{transposed}.shared.b16 {{}}, [t]", count)
    fragments = [
        (shape, role, t, count)
        for shape in ("m16n16k16", "m32n8k16", "m8n32k16")
        for role, t, count in (("a", "f16", 8), ("b", "f16", 8), ("c", "f16", 4), ("c", "f32", 8))
    ]
    for m, n in ((16, 16), (32, 8), (8, 32)):
        for (role, lines), (t, size) in product((("a", m), ("b", n)), (("bf16", 2), ("s8", 1))):
            fragments.append((f"m{m}n{n}k16", role, t, lines * size // 8))
    fragments += [("m16n16k8", role, "tf32", 4) for role in "ab"]
    for (shape, role, t, count), layout in product(fragments, ("row", "col")):
        yield from_tile(f"wmma.load.{role}.sync.aligned.{layout}.{shape}.shared.{t} {{}}, [tile]", count)


def width(kind: str) -> int:
    """The bits of the register that holds a kind of value."""
    return 64 if kind.endswith("64") else 16 if kind.endswith(("16", "8")) else 32


FAMILIES: dict[str, Callable[[], Iterator[Form]]] = {
    family.__name__: family
    for family in (
        integer,
        bits,
        floating,
        half,
        comparison,
        conversion,
        approximate,
        atomic,
        warp,
        video,
        matrix,
        carry,
        rare,
    )
}
