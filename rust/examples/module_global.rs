//! Loads one module from each of several images, and reads and writes its global.
//!
//! Usage: module_global [IMAGE...]
//!
//! It makes PTX and a cubin itself. Name a fatbin, or any other image, that nvcc made from the same source.

use std::error::Error;

use cutwater::{Buffer, ErrorKind, Launch, Module, Stream};

const SOURCE: &str = r#"
__constant__ int my_constant = 314;

extern "C" __global__ void offset(float* out, float by) { out[threadIdx.x] = my_constant + by; }"#;

fn change_global(module: Module, stream: &Stream) -> cutwater::Result<String> {
    let constant = module.symbol::<i32>("my_constant")?;
    let before = constant.read(stream)?;
    constant.write(271, stream)?;

    let seen = Buffer::<f32>::zeros(1, stream)?;
    // SAFETY: One thread writes one f32, and `seen` holds one.
    unsafe { module.kernel("offset")?.launch(Launch::grid(1, 1).on(stream), (&seen, 0.0_f32)) }?;
    let seen = seen.to_vec(stream)?[0];

    module.close()?;
    Ok(format!("it was {before}, and the kernel sees {seen}"))
}

fn main() -> Result<(), Box<dyn Error>> {
    let stream = Stream::current()?;
    let compiled = Module::compile(SOURCE, stream.device())?;
    let mut images =
        vec![("PTX".into(), compiled.ptx(None)?.into()), ("cubin".into(), compiled.cubin(None)?)];
    for path in std::env::args().skip(1) {
        let image = std::fs::read(&path).map_err(|error| format!("{path}: {error}"))?;
        images.push((path, image));
    }

    for (name, image) in images {
        match Module::load(image, stream.device()) {
            Ok(module) => println!("{name}: {}", change_global(module, &stream)?),
            // The CPU device cannot run a cubin.
            Err(error) if error.kind() == ErrorKind::Load => println!("{name}: {error}"),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
