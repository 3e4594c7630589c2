//! Arrays: making, describing and reading them. Their functions are generated, in `functions`.

pub(crate) mod functions;
pub(crate) mod index;
pub(crate) mod operand;
mod operators;

use std::sync::Arc;
use std::{fmt, ptr, slice};

use crate::dtype::{overwrite, zeroed};
use crate::handle::{Handle, call, get, lengths, query};
use crate::{
    Buffer, DType, Device, Element, Error, ErrorKind, Index, Ints, Number, Operand, Result, Stream, sys,
};

/// Elements with a shape, on a device. A clone or a view shares them.
///
/// Operations are deferred, and fuse into few kernels. They go to this thread's current stream on the array's
/// device, unless [`call`](crate::call) names another.
#[derive(Clone)]
pub struct Array(Arc<Described>);

struct Described {
    handle: Handle<sys::cw_array_handle>,
    dtype: DType,
    device: Device,
    shape: *const [usize],
    strides: *const [isize],
}

// SAFETY: The two lists never change, and last as long as the handle.
unsafe impl Send for Described {}
// SAFETY: As above.
unsafe impl Sync for Described {}

const _: () = assert!(size_of::<usize>() == size_of::<i64>(), "cutwater needs a 64-bit target");

impl Array {
    pub(crate) fn own(raw: sys::cw_array) -> Result<Array> {
        Array::describe(Handle(raw))
    }

    pub(crate) fn describe(handle: Handle<sys::cw_array_handle>) -> Result<Array> {
        let (mut dtype, mut device, mut ndim, mut shape, mut strides) = (0, 0, 0, ptr::null(), ptr::null());
        call!(cw_array_describe(handle.0, &mut dtype, &mut device, &mut ndim, &mut shape, &mut strides))?;
        if ndim == 0 {
            (shape, strides) = (ptr::dangling(), ptr::dangling());
        }
        Ok(Array(Arc::new(Described {
            handle,
            dtype: DType::from_raw(dtype)?,
            device: Device(device),
            shape: ptr::slice_from_raw_parts(shape.cast(), ndim as usize),
            strides: ptr::slice_from_raw_parts(strides.cast(), ndim as usize),
        })))
    }

    /// Uploads row-major values to the stream's device.
    pub fn from_slice<T: Element>(
        values: &[T],
        shape: impl AsRef<[usize]>,
        stream: &Stream,
    ) -> Result<Array> {
        let (start, bytes, shape) =
            (values.as_ptr().cast(), size_of_val(values) as u64, lengths(shape.as_ref()));
        let ndim = shape.len() as u64;
        Array::own(get!(cw_array_upload(start, bytes, T::TYPE.raw(), shape.as_ptr(), ndim, stream.as_raw()))?)
    }

    /// All zeros, on the stream's device.
    pub fn zeros(shape: impl Ints, dtype: DType, stream: &Stream) -> Result<Array> {
        crate::call::zeros(shape).dtype(dtype).on(stream).run()
    }

    /// All of one value, on the stream's device.
    pub fn full(shape: impl Ints, value: impl Number, dtype: DType, stream: &Stream) -> Result<Array> {
        crate::call::full(shape, value).dtype(dtype).on(stream).run()
    }

    /// The handle for [`sys`], which stays this object's.
    #[inline]
    pub fn as_raw(&self) -> sys::cw_array {
        self.0.handle.0
    }

    /// The type of its elements.
    pub fn dtype(&self) -> DType {
        self.0.dtype
    }

    /// The device that it is on.
    pub fn device(&self) -> Device {
        self.0.device
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        // SAFETY: The list lasts as long as the handle, and no length is negative.
        unsafe { &*self.0.shape }
    }

    /// The step along each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        // SAFETY: The list lasts as long as the handle.
        unsafe { &*self.0.strides }
    }

    /// The number of axes.
    pub fn ndim(&self) -> usize {
        self.shape().len()
    }

    /// The number of elements.
    pub fn size(&self) -> usize {
        self.shape().iter().fold(1, |size, &length| length.wrapping_mul(size))
    }

    /// Whether its elements lie in row-major order, with no gaps.
    pub fn is_contiguous(&self) -> Result<bool> {
        Ok(query(self.as_raw(), c"is_contiguous")? != 0)
    }

    /// NumPy's `array[indices]`, written with [`s!`](crate::s). Without arrays among them, it is a view.
    pub fn slice(&self, indices: &[Index<'_>]) -> Result<Array> {
        self.gather(indices)
    }

    /// NumPy's `array[indices] = value`.
    pub fn set<'a>(&'a self, indices: &[Index<'a>], value: impl Operand<'a>) -> Result<()> {
        self.scatter(indices, value)
    }

    /// Enqueues the work that the array needs, on the stream of its operation. It does not wait.
    pub fn eval(&self) -> Result<()> {
        call!(cw_array_eval(self.as_raw(), ptr::null_mut()))
    }

    /// The same, on `stream`.
    pub fn eval_on(&self, stream: &Stream) -> Result<()> {
        call!(cw_array_eval(self.as_raw(), stream.as_raw()))
    }

    /// Waits, and gives the elements in row-major order. `T` must be their type.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        self.expect::<T>()?;
        let mut values = zeroed(self.size())?;
        self.read(&mut values, ptr::null_mut())?;
        Ok(values)
    }

    /// Waits, and gives the only element.
    pub fn item<T: Element>(&self) -> Result<T> {
        if self.size() != 1 {
            let message = format!("item wants one element, got shape {:?}. Use to_vec.", self.shape());
            return Err(Error::new(ErrorKind::Value, message));
        }
        // SAFETY: `Data` allows zeros.
        let mut value = unsafe { std::mem::zeroed() };
        self.read(slice::from_mut(&mut value), ptr::null_mut())?;
        Ok(value)
    }

    /// Waits, and copies the elements to `target`, of the same type and number, in order on `stream`.
    pub fn download<T: Element>(&self, target: &mut [T], stream: &Stream) -> Result<()> {
        self.read(target, stream.as_raw())
    }

    /// Shares the elements of a contiguous array.
    pub fn as_buffer<T: Element>(&self) -> Result<Buffer<T>> {
        self.expect::<T>()?;
        Buffer::own(get!(cw_array_memory(self.as_raw()))?, self.size(), self.device())
    }

    fn read<T: Element>(&self, target: &mut [T], stream: sys::cw_stream) -> Result<()> {
        self.expect::<T>()?;
        overwrite(target, |bytes| {
            call!(cw_array_download_on(self.as_raw(), bytes.as_mut_ptr().cast(), bytes.len() as u64, stream))
        })
    }

    fn expect<T: Element>(&self) -> Result<()> {
        const { assert!(size_of::<T>() == T::TYPE.size(), "an Element has the size of its DType") };
        if self.dtype() == T::TYPE {
            return Ok(());
        }
        let (held, wanted) = (self.dtype(), T::TYPE);
        let message =
            format!("A {held} array cannot be read as {wanted}. Convert it with astype(DType::{wanted:?}).");
        Err(Error::new(ErrorKind::Type, message))
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Array({} {:?} on {})", self.dtype(), self.shape(), self.device())
    }
}
