"""Add two numbers with a kernel that is embedded as PTX text.

Usage: embedded_ptx.py [DEVICE_NUMBER]
"""

import sys

import cutwater as cw

# sum(x, y, out, count) sets out[i] = x[i] + y[i] for each i below count.
PTX = """
.version 7.0
.target sm_75
.address_size 64

.visible .entry sum(.param .u64 x, .param .u64 y, .param .u64 out, .param .s32 count) {
  .reg .pred %done;
  .reg .s32 %i, %block, %width, %thread, %count;
  .reg .s64 %offset, %x, %y, %out;
  .reg .f32 %a, %b;

  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.s32 %i, %block, %width, %thread;
  ld.param.s32 %count, [count];
  setp.ge.s32 %done, %i, %count;
  @%done ret;

  mul.wide.s32 %offset, %i, 4;
  ld.param.u64 %x, [x];
  ld.param.u64 %y, [y];
  ld.param.u64 %out, [out];
  add.s64 %x, %x, %offset;
  add.s64 %y, %y, %offset;
  add.s64 %out, %out, %offset;
  ld.f32 %a, [%x];
  ld.f32 %b, [%y];
  add.f32 %a, %a, %b;
  st.f32 [%out], %a;
  ret;
}
"""


def add(x: float, y: float, device: cw.Device) -> float:
    with cw.Stream(device):
        kernel = cw.load(PTX).kernel("sum")
        out = cw.empty(1, cw.float32)
        kernel(cw.asarray([x], cw.float32), cw.asarray([y], cw.float32), out, 1, grid=1, block=1)
        return float(out)  # This waits, and lets other Python threads run meanwhile.


if __name__ == "__main__":
    chosen = cw.Device(int(sys.argv[1])) if len(sys.argv) > 1 else cw.Device.current()
    print(f"1.0 + 2.0 = {add(1.0, 2.0, chosen)} on {chosen}")
