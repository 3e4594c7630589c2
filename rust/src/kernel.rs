//! Kernels and their launches.

use std::ptr;
use std::sync::Arc;

use crate::handle::{Handle, call, copy_text, get, query, signed};
use crate::{Arguments, Error, ErrorKind, Integer, Result, Stream, sys};

/// The size of a grid, a block or a cluster. It converts from a number, a pair or a triple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3(pub [i64; 3]);

impl<X: Integer> From<X> for Dim3 {
    fn from(x: X) -> Dim3 {
        Dim3([x.to_i64(), 1, 1])
    }
}

impl<X: Integer, Y: Integer> From<(X, Y)> for Dim3 {
    fn from((x, y): (X, Y)) -> Dim3 {
        Dim3([x.to_i64(), y.to_i64(), 1])
    }
}

impl<X: Integer, Y: Integer, Z: Integer> From<(X, Y, Z)> for Dim3 {
    fn from((x, y, z): (X, Y, Z)) -> Dim3 {
        Dim3([x.to_i64(), y.to_i64(), z.to_i64()])
    }
}

#[derive(Clone, Copy, Debug)]
enum Geometry {
    Threads(i64),
    Grid(Dim3, Dim3),
}

/// How to run a kernel: its geometry, its shared memory and its stream.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Launch<'a> {
    geometry: Geometry,
    shared: i64,
    cluster: Option<Dim3>,
    cooperative: bool,
    stream: Option<&'a Stream>,
}

impl<'a> Launch<'a> {
    #[inline]
    fn new(geometry: Geometry) -> Launch<'a> {
        Launch { geometry, shared: 0, cluster: None, cooperative: false, stream: None }
    }

    /// A grid of blocks of threads.
    pub fn grid(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Launch<'a> {
        Launch::new(Geometry::Grid(grid.into(), block.into()))
    }

    /// At least this many threads in all. It rounds up, so the kernel must check its index.
    #[inline]
    pub fn threads(threads: usize) -> Launch<'a> {
        Launch::new(Geometry::Threads(signed(threads)))
    }

    /// Enqueues on `stream`, and not on this thread's current one.
    #[inline]
    pub fn on(self, stream: &'a Stream) -> Launch<'a> {
        Launch { stream: Some(stream), ..self }
    }

    /// Gives each block this much dynamic shared memory.
    #[inline]
    pub fn shared(self, bytes: usize) -> Launch<'a> {
        Launch { shared: signed(bytes), ..self }
    }

    /// Groups the blocks of a [`grid`](Launch::grid) in clusters of this size.
    pub fn cluster(self, cluster: impl Into<Dim3>) -> Launch<'a> {
        Launch { cluster: Some(cluster.into()), ..self }
    }

    /// Runs all the blocks of a [`grid`](Launch::grid) at once, so that they can wait for each other.
    pub fn cooperative(self) -> Launch<'a> {
        Launch { cooperative: true, ..self }
    }
}

/// What a kernel needs of a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelAttributes {
    /// The largest block.
    pub max_threads: i32,
    /// For each thread.
    pub registers: i32,
    /// Each thread's bytes of local memory.
    pub local_bytes: u64,
    /// The bytes of shared memory that the kernel declares.
    pub static_shared: u64,
    /// The most that [`Launch::shared`] may add.
    pub max_dynamic_shared: u64,
}

/// A geometry that fills the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occupancy {
    /// The blocks that run at once.
    pub grid: i64,
    /// The threads in each.
    pub block: i64,
}

/// A module's `__global__` function. It keeps the module loaded.
#[derive(Clone, Debug)]
pub struct Kernel(Arc<Handle<sys::cw_kernel_handle>>);

impl Kernel {
    pub(crate) fn own(raw: sys::cw_kernel) -> Kernel {
        Kernel(Arc::new(Handle(raw)))
    }

    /// The handle for [`sys`], which stays this object's.
    #[inline]
    pub fn as_raw(&self) -> sys::cw_kernel {
        self.0.0
    }

    /// Checks the arguments against the kernel's signature, and enqueues it. With real numbers, integers,
    /// buffers, arrays and tables, in a tuple or in [`launch!`](crate::launch), this crate allocates nothing.
    ///
    /// These are checked, and need no promise: the count of arguments, each one's type and range, the device
    /// of each buffer, the geometry, and that the module is open. Buffers and the module stay alive until the
    /// kernel ends, and it is ordered with other work on the same memory, on any stream.
    ///
    /// # Safety
    ///
    /// A GPU checks no bounds. The caller promises that, with this geometry and these arguments, and at each
    /// replay if the launch is captured in a [`Graph`](crate::Graph):
    ///
    /// 1. The kernel touches only its own variables, its module's, and the elements of what the arguments
    ///    name. Memory that it reaches through a stored address is named by [`Value::reads`] or
    ///    [`Value::writes`].
    /// 2. It does not write through a pointer to `const`, or to what is named only as read.
    /// 3. It has no data race among its threads, nor anything else that CUDA leaves undefined.
    /// 4. What cannot be checked suits its parameter: a [`Value::unchecked`], a buffer of structs, and any
    ///    argument of an `extern "C"` kernel from another compiler's image, which does not give types.
    ///
    /// [`Value::reads`]: crate::Value::reads
    /// [`Value::writes`]: crate::Value::writes
    /// [`Value::unchecked`]: crate::Value::unchecked
    #[inline]
    pub unsafe fn launch(&self, launch: Launch<'_>, arguments: impl Arguments) -> Result<()> {
        arguments.lower(|values| self.enqueue(&launch, values))
    }

    #[inline]
    fn enqueue(&self, launch: &Launch<'_>, values: &[sys::cw_value]) -> Result<()> {
        let (kernel, stream) = (self.as_raw(), launch.stream.map_or(ptr::null_mut(), Stream::as_raw));
        let (values, count, shared) = (values.as_ptr(), values.len() as u64, launch.shared);
        let together = launch.cooperative || launch.cluster.is_some();
        match (&launch.geometry, together) {
            (Geometry::Threads(threads), false) => {
                call!(cw_kernel_launch_threads(kernel, *threads, shared, stream, values, count))
            }
            (Geometry::Grid(Dim3(grid), Dim3(block)), false) => {
                call!(cw_kernel_launch(kernel, grid.as_ptr(), block.as_ptr(), shared, stream, values, count))
            }
            (Geometry::Grid(Dim3(grid), Dim3(block)), true) => {
                let (grid, block, cooperative) = (grid.as_ptr(), block.as_ptr(), launch.cooperative.into());
                let cluster = launch.cluster.as_ref().map_or(ptr::null(), |cluster| cluster.0.as_ptr());
                call!(cw_kernel_launch_together(
                    kernel,
                    grid,
                    block,
                    cluster,
                    cooperative,
                    shared,
                    stream,
                    values,
                    count
                ))
            }
            (Geometry::Threads(_), true) => Err(Error::new(
                ErrorKind::Argument,
                "A cooperative or cluster launch needs its geometry. Use Launch::grid, not Launch::threads.",
            )),
        }
    }

    /// Such as "fill(float* out, float value, int n)".
    pub fn signature(&self) -> Result<String> {
        get!(cw_kernel_signature(self.as_raw())).map(copy_text)
    }

    /// Its registers, its memory and its largest block.
    pub fn attributes(&self) -> Result<KernelAttributes> {
        let mut all = KernelAttributes {
            local_bytes: query(self.as_raw(), c"local_bytes")? as u64,
            max_dynamic_shared: query(self.as_raw(), c"max_dynamic_shared")? as u64,
            ..KernelAttributes::default()
        };
        call!(cw_kernel_describe(
            self.as_raw(),
            &mut all.max_threads,
            &mut all.registers,
            &mut all.static_shared
        ))?;
        Ok(all)
    }

    /// The grid that fills the device with blocks of this size, or without one, of the best size.
    pub fn occupancy(&self, block: Option<usize>, shared: usize) -> Result<Occupancy> {
        let (mut found, threads) = (Occupancy::default(), block.map_or(0, signed));
        call!(cw_kernel_occupancy(
            self.as_raw(),
            threads,
            signed(shared),
            &mut found.grid,
            &mut found.block
        ))?;
        Ok(found)
    }

    /// Asks a GPU to give shared memory this share of the store that it splits with the L1 cache.
    pub fn prefer_shared(&self, percent: u8) -> Result<()> {
        call!(cw_kernel_prefer_shared(self.as_raw(), percent.into()))
    }
}

/// `launch!(kernel, how, arguments...)` is [`Kernel::launch`] with any number of arguments, which it borrows.
/// It must stand in an `unsafe` block, and the caller promises the same.
///
/// ```compile_fail,E0133
/// # fn run(kernel: cutwater::Kernel) {
/// cutwater::launch!(kernel, cutwater::Launch::threads(1), 2.5);
/// # }
/// ```
#[macro_export]
macro_rules! launch {
    ($kernel:expr, $launch:expr $(,)?) => {
        $kernel.launch($launch, ())
    };
    ($kernel:expr, $launch:expr, $($argument:expr),+ $(,)?) => {
        $kernel.launch($launch, [$($crate::Argument::value(&$argument)),+])
    };
}
