"""Instructions from after sm_80 that the CPU device has: 8-bit floats, and atomics on vectors."""

import ml_dtypes
import numpy as np
import pytest

import cutwater as cw

from expect import same

QUARTERS = {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2}


def run(device, instructions, out, values):
    """Thread `i` has the addresses of `out[i]` and `values[i]` in `o` and `v`."""
    if device.kind == "cuda" and device.architecture < 90:
        pytest.skip("these instructions need sm_90")
    ptx = f""".version 8.1
    .target sm_90
    .address_size 64
    .visible .entry k(.param .u64 out, .param .u64 values) {{
      .reg .b64 o, v; .reg .b32 i, j, r<4>; .reg .b16 h; .reg .f32 f<8>;
      ld.param.u64 o, [out]; ld.param.u64 v, [values]; mov.u32 i, %ctaid.x;
      mad.wide.u32 o, i, {out[0].nbytes}, o; mad.wide.u32 v, i, {values[0].nbytes}, v;
      {instructions}
    }}"""
    result = cw.asarray(out)
    cw.load(ptx.encode()).kernel("k")(result, cw.asarray(values), grid=len(out), block=1)
    return result.numpy()


@pytest.mark.parametrize("source", ["f32", "f16x2"])
@pytest.mark.parametrize("name", QUARTERS)
def test_each_half_rounds_to_the_nearest_finite_quarter(device, name, source):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(-1, 2)
    with np.errstate(invalid="ignore"):  # Some of the NaNs signal, which NumPy reports on Arm.
        values = halves.astype(np.float32) if source == "f32" else halves
    load, operands = ("ld.v2.f32 {f0, f1}, [v]", "f1, f0") if source == "f32" else ("ld.b32 r0, [v]", "r0")
    code = f"{load}; cvt.rn.satfinite.{name}x2.{source} h, {operands}; st.b16 [o], h;"
    got = run(device, code, np.zeros(halves.shape, np.uint8), values).view(QUARTERS[name])
    greatest = float(ml_dtypes.finfo(QUARTERS[name]).max)
    with np.errstate(invalid="ignore"):
        expected = np.clip(halves.astype(np.float32), -greatest, greatest).astype(QUARTERS[name])
        same(got.astype(np.float32), expected.astype(np.float32))


@pytest.mark.parametrize("name", QUARTERS)
def test_each_quarter_widens_exactly(device, name):
    quarters = np.arange(256, dtype=np.uint8).reshape(-1, 2)
    code = f"ld.b16 h, [v]; cvt.rn.f16x2.{name}x2 r0, h; st.b32 [o], r0;"
    with np.errstate(invalid="ignore"):
        same(
            run(device, code, np.zeros((128, 2), np.float16), quarters),
            quarters.view(QUARTERS[name]).astype(np.float16),
        )


def test_a_vector_atomic_adds_each_element_and_gives_the_old_ones(device):
    code = """ld.v4.f32 {f0, f1, f2, f3}, [v];
        atom.global.add.v4.f32 {f4, f5, f6, f7}, [o], {f0, f1, f2, f3};
        st.v4.f32 [o + 16], {f4, f5, f6, f7};"""
    out, values = (
        np.arange(16, dtype=np.float32).reshape(2, 8),
        np.arange(8, dtype=np.float32).reshape(2, 4) / 4,
    )
    same(run(device, code, out, values), np.hstack([out[:, :4] + values, out[:, :4]]))


@pytest.mark.parametrize(("name", "combine"), [("add", np.add), ("max", np.maximum), ("min", np.minimum)])
def test_a_vector_reduction_combines_halves(device, name, combine):
    code = f"ld.v2.b32 {{r0, r1}}, [v]; red.global.{name}.noftz.v2.f16x2 [o], {{r0, r1}};"
    out, values = np.random.default_rng(0).normal(size=(2, 5, 4)).astype(np.float16)
    same(run(device, code, out, values), combine(out, values))
