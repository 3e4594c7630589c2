//! Moves data through buffers and a kernel that is compiled at run time, all in order on one stream.

use cutwater::{Buffer, Device, Launch, Module, Result, Stream, launch};

const SOURCE: &str = r#"
extern "C" __global__ void fill(float* out, float value, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = value;
}"#;

fn main() -> Result<()> {
    let stream = Stream::new(Device::current()?)?; // On the first GPU, or else on the CPU.

    let uploaded = Buffer::from_slice(&[1.0_f32; 1000], &stream)?;
    let copied = Buffer::uninitialized(1000, &stream)?;
    copied.copy_from(&uploaded, &stream)?;
    let zeroed = Buffer::<f32>::zeros(1000, &stream)?;

    // The launch is checked against the signature: the f64 becomes a float, and the usize an int.
    let fill = Module::compile(SOURCE, stream.device())?.kernel("fill")?;
    // SAFETY: The kernel writes the first `n` elements, and `n` is the buffer's length.
    unsafe { launch!(fill, Launch::grid(4, 256).on(&stream), uploaded, 2.5, uploaded.len()) }?;

    // Only downloads wait.
    for (name, buffer) in [("copied", copied), ("zeroed", zeroed), ("filled", uploaded)] {
        println!("{name} {}", buffer.to_vec(&stream)?[999]);
    }
    Ok(())
}
