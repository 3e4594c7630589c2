use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cutwater::{Argument, Buffer, CompileOptions, Complex, ErrorKind, Graph, Launch, Module, PointerTable};
use cutwater::{Result, Value, launch};

use crate::{assert_fails, fill, on_each_device};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: It is the system's allocator, with a count.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: The caller promises the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: The caller promises the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_launch_allocates_nothing() -> Result<()> {
    on_each_device(|stream| {
        let (fill, out) = (fill(stream)?, Buffer::<f32>::zeros(4, stream)?);
        let before = ALLOCATIONS.get();
        // SAFETY: Each `n` is within the buffer.
        unsafe {
            fill.launch(Launch::grid(1, 32).on(stream), (&out, 1.5_f32, 3))?;
            launch!(fill, Launch::threads(2), out, 2, 2_usize)?;
        }
        assert_eq!(ALLOCATIONS.get(), before);
        assert_eq!(out.to_vec(stream)?, [2.0, 2.0, 1.5, 0.0]);
        assert!(ALLOCATIONS.get() > before, "the count works");
        Ok(())
    })
}

#[test]
fn each_kind_of_number_arrives() -> Result<()> {
    let source =
        "__global__ void k(double* out, bool a, signed char b, unsigned long long c, float2 d, int* e) {
      out[0] = a, out[1] = b, out[2] = c, out[3] = d.x, out[4] = d.y, out[5] = e == nullptr;
    }";
    on_each_device(|stream| {
        let (kernel, out) =
            (Module::compile(source, stream.device())?.kernel("k")?, Buffer::<f64>::zeros(6, stream)?);
        let arguments = (&out, true, -3, u64::MAX, Complex { re: 1.5_f32, im: -2.5 }, None::<&Buffer<i32>>);
        // SAFETY: One thread writes six elements.
        unsafe { kernel.launch(Launch::grid(1, 1), arguments) }?;
        assert_eq!(out.to_vec(stream)?, [1.0, -3.0, u64::MAX as f64, 1.5, -2.5, 1.0]);
        Ok(())
    })
}

#[test]
fn structs_tables_and_names_pass() -> Result<()> {
    let source = "struct Job { int* out; int by; };
    struct Pair { int a, b; };
    __global__ void k(Job job, const int* const* rows, Pair pair) { *job.out = *rows[1] * job.by + pair.b; }";
    on_each_device(|stream| {
        let kernel = Module::compile(source, stream.device())?.kernel("k")?;
        let (out, row) = (Buffer::<i32>::zeros(1, stream)?, Buffer::from_slice(&[6], stream)?);
        let rows = PointerTable::new([None, Some(&row)], stream)?;
        assert_eq!(rows.addresses()?.to_vec(stream)?, [0, row.read_access(stream)?.pointer() as u64]);
        let job = Value::members([Value::name("by"), 7.value(), Value::name("out"), out.value()]);
        // SAFETY: One thread reads `row` and writes `out`, and a Pair is two ints.
        unsafe { launch!(kernel, Launch::grid(1, 1), job, rows, Value::unchecked(&[0, 100])) }?;
        assert_eq!(out.to_vec(stream)?, [142]);
        Ok(())
    })
}

#[test]
fn geometry_shared_memory_and_options_reach_the_kernel() -> Result<()> {
    let source = r#"#include "scale.h"
    __global__ void k(unsigned* out) {
      extern __shared__ unsigned own[];
      if (blockIdx.x + blockIdx.y + threadIdx.x + threadIdx.y + threadIdx.z != 0) return;
      own[3] = gridDim.y * scale + BASE;
      out[0] = own[3], out[1] = blockDim.z;
    }"#;
    on_each_device(|stream| {
        let with =
            CompileOptions { options: &["-DBASE=1"], headers: &[("scale.h", "constexpr int scale = 10;")] };
        let kernel = Module::compile_with(source, with, stream.device())?.kernel("k")?;
        for how in [Launch::grid((1, 3), (2, 1, 5)), Launch::grid((1, 3), (2, 1, 5)).cooperative()] {
            let out = Buffer::<u32>::zeros(2, stream)?;
            // SAFETY: One thread writes two elements, and the fourth word of shared memory.
            unsafe { kernel.launch(how.shared(16), (&out,)) }?;
            assert_eq!(out.to_vec(stream)?, [31, 5]);
        }
        assert_eq!(kernel.attributes()?.max_threads, 1024);
        assert_eq!(kernel.occupancy(Some(64), 0)?.block, 64);
        Ok(())
    })
}

#[test]
fn a_graph_replays_a_launch_that_did_not_run() -> Result<()> {
    on_each_device(|stream| {
        let (fill, out) = (fill(stream)?, Buffer::<f32>::zeros(2, stream)?);
        assert_eq!(fill.signature()?, "fill(float* out, float value, int n)");
        // SAFETY: `n` is within the buffer.
        let (graph, ()) =
            Graph::capture(stream, || unsafe { fill.launch(Launch::threads(1), (&out, 3, 1)) })?;
        drop(fill);
        assert_eq!(out.to_vec(stream)?, [0.0, 0.0]);
        graph.replay(stream)?;
        assert_eq!(out.to_vec(stream)?, [3.0, 0.0]);
        Ok(())
    })
}

#[test]
fn a_fault_comes_from_the_future() -> Result<()> {
    let stream = crate::other_stream()?;
    let (fill, out) = (fill(&stream)?, Buffer::<f32>::zeros(1, &stream)?);
    // SAFETY: The CPU device stops a write that is out of bounds.
    unsafe { fill.launch(Launch::threads(2).on(&stream), (&out, 1, 2)) }?;
    assert_fails(crate::streams::block_on(stream.completion()?), ErrorKind::KernelFault, "fill");
    Ok(())
}

#[test]
fn an_image_without_types_takes_any_integer_that_fits() -> Result<()> {
    let ptx = ".version 7.0
    .target sm_75
    .address_size 64
    .visible .entry store(.param .u64 out, .param .u32 n) {
      .reg .u64 %out;
      .reg .u32 %n;
      ld.param.u64 %out, [out];
      ld.param.u32 %n, [n];
      st.u32 [%out], %n;
      ret;
    }";
    on_each_device(|stream| {
        let (store, out) =
            (Module::load(ptx, stream.device())?.kernel("store")?, Buffer::<u32>::zeros(1, stream)?);
        // SAFETY: One thread writes one u32.
        let store = |n: usize| unsafe { store.launch(Launch::grid(1, 1), (&out, n)) };
        store(9)?;
        assert_fails(store(1 << 32), ErrorKind::Argument, "4294967296");
        assert_eq!(out.to_vec(stream)?, [9]);
        Ok(())
    })
}
