use std::panic::catch_unwind;

use cutwater::{Buffer, Error, ErrorKind, Launch, Result, Runs, benchmark, explain, ops, tune};

use crate::{assert_fails, fill, on_each_device};

const FEW: Runs = Runs { warmup: 1, repeat: Some(3), seconds: 0.1 };

#[test]
fn a_benchmark_runs_its_closure_and_passes_on_its_failure() -> Result<()> {
    on_each_device(|stream| {
        let (buffer, mut calls) = (Buffer::<f32>::zeros(1000, stream)?, 0);
        let timing = benchmark(stream, FEW, || {
            calls += 1;
            buffer.fill(1.0, stream)
        })?;
        assert!(calls >= 4 && timing.minimum <= timing.median && timing.median <= timing.maximum);
        assert_fails(
            benchmark(stream, FEW, || Err(Error::new(ErrorKind::Index, "mine"))),
            ErrorKind::Index,
            "mine",
        );
        let panic = catch_unwind(|| benchmark(stream, FEW, || panic!("as this test intends"))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"as this test intends"));
        Ok(())
    })
}

#[test]
fn tuning_passes_over_a_refused_launch() -> Result<()> {
    on_each_device(|stream| {
        let (fill, out) = (fill(stream)?, Buffer::<f32>::zeros(32, stream)?);
        // SAFETY: `n` is the buffer's length.
        let work =
            |candidate: usize| unsafe { fill.launch(Launch::grid(1, [4096, 32][candidate]), (&out, 1, 32)) };
        assert_eq!(tune("the crate's test", &["4096", "32"], stream, FEW, work)?, 1);
        Ok(())
    })
}

#[test]
fn a_schedule_names_its_operations() -> Result<()> {
    on_each_device(|_| {
        let schedule = explain([&ops::arange(0.0, 8.0)?.tanh()?])?;
        assert!(schedule.contains("tanh"), "{schedule}");
        Ok(())
    })
}
