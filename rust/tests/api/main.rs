//! The crate as its users see it. Each body runs on every GPU and on a CPU device.

mod arrays;
mod buffers;
mod exchange;
mod launches;
mod measuring;
mod misuse;
mod streams;

use std::fmt::Debug;
use std::sync::Once;

use cutwater::{Device, ErrorKind, Kernel, Module, Result, Stream};

const FILL: &str = r#"
__device__ int counter = 7;
extern "C" __global__ void fill(float* out, float value, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = value;
}"#;

/// The GPUs and two CPU devices.
fn devices() -> Result<Vec<Device>> {
    static CONFIGURED: Once = Once::new();
    CONFIGURED.call_once(|| cutwater::configure("cpu_devices", "2").unwrap());
    Device::all()
}

/// Gives `body` a new stream, which is current.
fn on_each_device(body: impl Fn(&Stream) -> Result<()>) -> Result<()> {
    devices()?.iter().rev().skip(1).try_for_each(|&device| {
        let stream = Stream::new(device)?;
        stream.scope(|| body(&stream))
    })
}

/// A new stream on the CPU device that `on_each_device` leaves out.
fn other_stream() -> Result<Stream> {
    Stream::new(*devices()?.last().unwrap())
}

fn fill(stream: &Stream) -> Result<Kernel> {
    Module::compile(FILL, stream.device())?.kernel("fill")
}

#[track_caller]
fn assert_fails<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.message().contains(words), "{error}");
}
