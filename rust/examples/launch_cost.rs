//! The host's cost of a checked launch. The kernel, the batches and the rows' names are those of
//! `bench/launch.cpp`, so run the two on one machine, and build this with `--release`.
//!
//! Usage: launch_cost [ROUNDS]

use std::error::Error;
use std::time::Instant;

use cutwater::{Buffer, Launch, Module, Result, Stream};

const SOURCE: &str = r#"
extern "C" __global__ void fill(float* out, float value, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = value;
}"#;

/// Prints the median of `rounds` batches, after one that only warms up. A batch is shorter than the driver's
/// queue, so that it times the host and not the GPU.
fn report(
    name: &str,
    rounds: usize,
    batch: u32,
    stream: &Stream,
    call: impl Fn() -> Result<()>,
) -> Result<()> {
    let mut times = Vec::new();
    for _ in 0..=rounds {
        let start = Instant::now();
        (0..batch).try_for_each(|_| call())?;
        times.push(start.elapsed() / batch);
        stream.synchronize()?;
    }
    times[1..].sort();
    println!("  {name:<40} {:12.3} us", times[1 + rounds / 2].as_secs_f64() * 1e6);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let rounds = std::env::args().nth(1).map_or(Ok(201), |text| text.parse())?.max(1);
    let stream = Stream::current()?;
    let fill = Module::compile(SOURCE, stream.device())?.kernel("fill")?;
    let out = Buffer::<f32>::zeros(1000, &stream)?;

    // SAFETY: The kernel writes the first `n` elements, and `n` is the buffer's length.
    let checked = || unsafe { fill.launch(Launch::grid(4, 256), (&out, 1.5_f32, 1000)) };
    // SAFETY: As above.
    let converted = || unsafe { fill.launch(Launch::threads(1000).on(&stream), (&out, 1.5, out.len())) };

    println!("{}\nA launch", stream.device().info()?.model);
    report("checked", rounds, 500, &stream, checked)?;
    report("checked, with threads= and a stream", rounds, 500, &stream, converted)?;
    println!("A launch and a wait");
    report("checked, synchronize", rounds, 100, &stream, || checked().and_then(|()| stream.synchronize()))?;
    Ok(())
}
