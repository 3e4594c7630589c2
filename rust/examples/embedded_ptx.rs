//! Adds two numbers with a kernel that is embedded as PTX text.
//!
//! Usage: embedded_ptx [DEVICE], such as cuda:1 or cpu

use cutwater::{Buffer, Device, Launch, Module, Result, Stream};

const PTX: &str = "
.version 7.0
.target sm_75
.address_size 64

.visible .entry add(.param .f32 x, .param .f32 y, .param .u64 out) {
  .reg .f32 %x, %y;
  .reg .u64 %out;

  ld.param.f32 %x, [x];
  ld.param.f32 %y, [y];
  ld.param.u64 %out, [out];
  add.f32 %x, %x, %y;
  st.f32 [%out], %x;
  ret;
}";

fn add(x: f32, y: f32, stream: &Stream) -> Result<f32> {
    let kernel = Module::load(PTX, stream.device())?.kernel("add")?;
    let out = Buffer::<f32>::uninitialized(1, stream)?;
    // SAFETY: One thread writes one f32, and `out` holds one.
    unsafe { kernel.launch(Launch::grid(1, 1).on(stream), (x, y, &out)) }?;
    Ok(out.to_vec(stream)?[0])
}

fn main() -> Result<()> {
    let device = std::env::args().nth(1).map_or_else(Device::current, |name| Device::new(&name))?;
    println!("1 + 2 = {} on {device}", add(1.0, 2.0, &Stream::new(device)?)?);
    Ok(())
}
