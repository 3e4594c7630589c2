"""Writes the fuzzers' seeds again, with nvcc and NumPy, from this project's own sources."""

import re
import subprocess
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
SEEDS = HERE / "seeds"
SMALL = "../compile/sample.cu"

IMAGES = {
    "ptx/small.ptx": f"-ptx -arch=sm_80 {SMALL}",
    "ptx/varied.ptx": "-ptx -arch=sm_80 -lineinfo varied.cu",
    "cubin/small.cubin": f"-cubin -arch=sm_90 {SMALL}",
    "cubin/varied.cubin": "-cubin -arch=sm_80 varied.cu",
    "fatbin/plain.fatbin": f"-fatbin -arch=sm_90 --compress-mode=none {SMALL}",
    "fatbin/lz4.fatbin": f"-fatbin -arch=sm_80 --compress-mode=speed {SMALL}",
    "fatbin/zstd.fatbin": f"-fatbin -arch=sm_90 --compress-mode=size {SMALL}",
}

ARRAYS = {
    "plain": (np.arange(3.0), (1, 0)),
    "fortran": (np.arange(6, dtype=">c8").reshape(2, 3).T, (2, 0)),
    "flag": (np.array(True), (3, 0)),
    "empty": (np.zeros((2, 0), np.uint16), (1, 0)),
    "records": (np.zeros(1, "i4, f4"), (1, 0)),
}

# What compilers leave to those who write PTX themselves.
WRITTEN_PTX = """.version 8.0
.target sm_80, debug
.address_size 64
.global .v2 .f16 halves[][2] = {{{1.5, 0f3F800000}}, {{-1e3}}};
.const .u8 bytes[3] = {0xff00(generic(halves) + 2), (1 << 3 | 0b1) > 010 ? ~5U % 3 : (.s64) -WARP_SZ / 2};
.global .texref image = { filter_mode = nearest };
.func first() { ret; }
.alias second, first;
.entry k(.param .u64 .ptr .global .align 8 p) .reqntid 32, 2 .pragma "nounroll"; {
  /* targets */ t: .branchtargets a, b;
  a: @!%p shfl.sync.up.b32 %r1|%p, {%r2, _}, -%r3, bytes[1] + 4;
  b: { call (%r1), first, (%r2, 3); }
}
.section .debug_str { $a: .b8 0 }
"""

SPELLINGS = [
    "ns::scale<float, (Mode)4, &table[1]>",
    "float4 const*, cuda::std::complex<float>, cutwater::View<__half, 2>, int (*) [3], double4_32a**",
    '#if A \\\n  /* b */\n__global__ void k(int* out, Pair = {1\'0}) { R"x(})x"; }\n#endif',
    # The compiler's answers about the types and the members of the parameters of `k`.
    "_ZN10__cutwater7__probeIPNS_7__typesIJPi4PairEEEEE",
    "_ZN10__cutwater7__probeIPNS_7__typesIJNS_8__recordIJEEENS2_IJNS_8__memberILi0ELm0ELm4ELm4EiLy262160ES3_EEEEEEEEEE",
]


def write(name, contents):
    path = SEEDS / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)


def main():
    for name, options in IMAGES.items():
        write(name, b"")
        subprocess.run(
            ["nvcc", "--extended-lambda", "-o", SEEDS / name, *options.split()], cwd=HERE, check=True
        )
    ptx = re.sub(rb'"/.*/', b'"', (SEEDS / "ptx/varied.ptx").read_bytes())
    write("ptx/varied.ptx", ptx)
    write("ptx/written.ptx", WRITTEN_PTX.encode())

    for name, (array, version) in ARRAYS.items():
        write(f"npy/{name}.npy", b"")
        with open(SEEDS / f"npy/{name}.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)

    names = sorted(set(re.findall(rb"\.(?:entry|func) .*?(_Z\w+)", ptx)))
    for number, text in enumerate([*names, *map(str.encode, SPELLINGS), (HERE / "varied.cu").read_bytes()]):
        write(f"signature/{number}.txt", text)


if __name__ == "__main__":
    main()
