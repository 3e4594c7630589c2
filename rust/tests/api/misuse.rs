//! Each mistake is an error, and the device goes on. The launches here are refused, so no kernel runs.

use std::thread;

use cutwater::ErrorKind::{
    Argument, Capture, Closed, Compile, Index, Load, OutOfMemory, Overflow, Type, Value,
};
use cutwater::{
    Arguments, Array, Buffer, DType, Device, ErrorKind, Graph, Kernel, Launch, Module, Result, call, ops, s,
};

use crate::{FILL, assert_fails, fill, on_each_device, other_stream};

fn refused(kernel: &Kernel, how: Launch<'_>, arguments: impl Arguments) -> Result<()> {
    // SAFETY: The kernel is `fill`, and no test gives it a valid `n` beyond its buffer.
    unsafe { kernel.launch(how, arguments) }
}

#[test]
fn a_closed_module_refuses_its_kernels_symbols_and_clones() -> Result<()> {
    on_each_device(|stream| {
        let module = Module::compile(FILL, stream.device())?;
        let (clone, kernel, counter) =
            (module.clone(), module.kernel("fill")?, module.symbol::<i32>("counter")?);
        let (out, view) = (Buffer::<f32>::zeros(1, stream)?, counter.as_buffer().as_array([1])?);
        module.close()?;
        assert_fails(refused(&kernel, Launch::threads(1), (&out, 1, 1)), Closed, "closed");
        assert_fails(counter.read(stream), Closed, "closed");
        assert_fails(counter.write(1, stream), Closed, "closed");
        assert_fails((view + 1).and_then(|sum| sum.item::<i32>()), Closed, "closed");
        assert_fails(clone.kernel("fill"), Closed, "closed");
        clone.close()
    })
}

#[test]
fn another_devices_buffer_array_and_stream_are_refused() -> Result<()> {
    on_each_device(|stream| {
        let (fill, other) = (fill(stream)?, other_stream()?);
        let (near, far) = (Buffer::<f32>::zeros(1, stream)?, Buffer::<f32>::zeros(1, &other)?);
        assert_fails(refused(&fill, Launch::threads(1), (&far, 1, 1)), Argument, "cpu:1");
        assert_fails(refused(&fill, Launch::threads(1).on(&other), (&near, 1, 1)), Argument, "cpu:1");
        assert_fails(near.as_array([1])? + far.as_array([1])?, Value, "cpu:1");
        assert_fails(far.fill(1.0, stream), Value, "cpu:1");
        assert_eq!((near.to_vec(stream)?, far.to_vec(&other)?), (vec![0.0], vec![0.0]));
        Ok(())
    })
}

#[test]
fn wrong_arguments_are_refused_before_anything_runs() -> Result<()> {
    on_each_device(|stream| {
        let (fill, one) = (fill(stream)?, Launch::threads(1));
        let (out, ints) = (Buffer::<f32>::zeros(1, stream)?, Buffer::<i32>::zeros(1, stream)?);
        assert_fails(refused(&fill, one, (&ints, 1, 1)), Argument, "`out` wants float32");
        assert_fails(refused(&fill, one, (&out, 1)), Argument, "fill(float* out, float value, int n)");
        assert_fails(refused(&fill, one, (&out, 1, 0.5)), Argument, "`n`");
        assert_fails(refused(&fill, one, (&out, 1, 1_u64 << 31)), Argument, "`n`");
        assert_fails(refused(&fill, one, (5, 1, 1)), Argument, "`out`");
        assert_fails(refused(&fill, Launch::grid(usize::MAX, 1), (&out, 1, 1)), Argument, "grid");
        assert_fails(refused(&fill, one.cooperative(), (&out, 1, 1)), Argument, "Launch::grid");
        assert_eq!(out.to_vec(stream)?, [0.0]);
        Ok(())
    })
}

#[test]
fn a_wrong_type_is_refused() -> Result<()> {
    on_each_device(|stream| {
        let x = Array::zeros(2, DType::Float32, stream)?;
        assert_fails(x.to_vec::<i32>(), Type, "astype(DType::Int32)");
        assert_fails(x.download(&mut [0.0_f64], stream), Type, "float64");
        assert_fails(x.as_buffer::<u32>(), Type, "uint32");
        assert_fails(&x << 1, Type, "float32");
        assert_fails(Array::zeros(1, DType::UInt8, stream)? + 300, Overflow, "300");
        assert_fails(Module::compile(FILL, stream.device())?.symbol::<f64>("counter"), Value, "counter");
        Ok(())
    })
}

#[test]
fn any_byte_downloads_as_a_valid_bool() -> Result<()> {
    on_each_device(|stream| {
        let flags = Array::from_slice(&[0_u8, 1, 200], [3], stream)?.view_as(DType::Bool)?;
        for values in [flags.to_vec::<bool>()?, flags.as_buffer::<bool>()?.to_vec(stream)?] {
            assert_eq!(values.into_iter().map(u8::from).collect::<Vec<_>>(), [0, 1, 1]);
        }
        Ok(())
    })
}

#[test]
fn wrong_sizes_and_indices_are_refused() -> Result<()> {
    on_each_device(|stream| {
        let buffer = Buffer::<f32>::zeros(4, stream)?;
        assert_fails(buffer.slice(2..5), Index, "0..4");
        assert_fails(buffer.slice(..=usize::MAX), Index, "0..4");
        assert_fails(buffer.upload(&[0.0; 5], stream), Value, "20");
        assert_fails(buffer.download(&mut [0.0; 3], stream), Value, "12");
        assert_fails(Buffer::<f64>::zeros(usize::MAX, stream), Overflow, "fewer");
        assert_fails(Buffer::<u8>::uninitialized(1 << 60, stream), OutOfMemory, "bytes");
        assert!(buffer.host_view().is_err() && buffer.as_array([5]).is_err());
        assert!(Array::from_slice(&[1, 2, 3], [2, 2], stream).is_err());
        assert!(Array::zeros([usize::MAX, 2], DType::Int8, stream).is_err());

        let x = buffer.as_array([4])?;
        assert_fails(x.slice(s![4]), Index, "4");
        assert_fails(x.slice(s![..;0]), Value, "step");
        assert_fails(x.item::<f32>(), Value, "to_vec");
        assert_fails(&x + ops::ones(3)?, Value, "(3,)");
        assert_fails(x.broadcast_to([1_i64 << 55, 4])?.to_vec::<f32>(), OutOfMemory, "host");
        assert!(call::as_strided(&x, [2], [4]).run().is_err() && ops::copy2d(&x, &x, 2, 2, 3, 3).is_err());
        Ok(())
    })
}

#[test]
fn bad_text_and_bad_images_are_refused() -> Result<()> {
    on_each_device(|stream| {
        assert_fails(Device::new("cuda:99"), ErrorKind::Device, "cuda:99");
        assert_fails(Module::compile("int x = ;", stream.device()), Compile, "expected an expression");
        assert_fails(Module::compile("a\0b", stream.device()), Value, "NUL");
        assert_fails(ops::einsum("i\0", [&ops::ones(1)?]), Value, "NUL");
        assert_fails(Module::load([], stream.device()), Load, "");
        assert_fails(Module::compile(FILL, stream.device())?.kernel("fil"), Load, "fill");
        Ok(())
    })
}

#[test]
fn a_capture_that_fails_or_panics_is_left() -> Result<()> {
    on_each_device(|stream| {
        let x = Array::zeros(1, DType::Int32, stream)?;
        assert_fails(Graph::capture(stream, || x.assign(1).and_then(|()| x.item::<i32>())), Capture, "");
        let panics = || Graph::capture::<()>(stream, || panic!("as this test intends"));
        assert!(std::panic::catch_unwind(panics).is_err());
        assert_eq!((x + 2)?.item::<i32>()?, 2);
        Ok(())
    })
}

#[test]
fn all_may_be_dropped_on_another_thread_with_work_queued() -> Result<()> {
    on_each_device(|stream| {
        let (own, module) =
            (cutwater::Stream::new(stream.device())?, Module::compile(FILL, stream.device())?);
        let (kernel, out, kept) =
            (module.kernel("fill")?, Buffer::<f32>::zeros(64, &own)?, Buffer::zeros(64, &own)?);
        let (open, gate) = std::sync::mpsc::channel();
        own.call(move || gate.recv().unwrap())?;
        // SAFETY: `n` is the buffer's length.
        unsafe { kernel.launch(Launch::threads(64).on(&own), (&out, 6, 64)) }?;
        kept.copy_from(&out, &own)?;
        let all = (own.record()?, own.completion()?, out.as_array([64])?, out, kernel, module, own);
        thread::spawn(move || drop(all)).join().unwrap();
        open.send(()).unwrap();
        assert_eq!(kept.to_vec(stream)?, [6.0; 64]);
        Ok(())
    })
}

#[test]
fn a_close_may_race_with_uses_on_other_threads() -> Result<()> {
    on_each_device(|stream| {
        let module = Module::compile(FILL, stream.device())?;
        let counter = module.symbol::<i32>("counter")?;
        thread::scope(|scope| {
            let read_until_refused = || loop {
                match counter.read(stream) {
                    Ok(value) => assert_eq!(value, 7),
                    Err(error) => break assert_eq!(error.kind(), Closed),
                }
            };
            scope.spawn(read_until_refused);
            scope.spawn(read_until_refused);
            module.close()
        })
    })
}
