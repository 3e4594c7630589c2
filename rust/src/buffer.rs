//! Typed memory without a shape.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;
use std::{fmt, ptr};

use crate::dtype::{overwrite, zeroed};
use crate::handle::{Handle, call, get, hand_over, signed};
use crate::sys::{self, cw_value_content as Content};
use crate::{Argument, Array, Data, Device, Element, Error, ErrorKind, Result, Stream, Value};

/// Elements in a device's memory. A clone or a slice shares them, and a drop never waits.
///
/// Writes take `&self`: the library orders all work on the same memory, from any thread and on any stream.
#[derive(Clone)]
pub struct Buffer<T: Data> {
    handles: Arc<Handles>,
    len: usize,
    device: Device,
    element: PhantomData<T>,
}

struct Handles {
    memory: Handle<sys::cw_memory_handle>,
    /// The same memory with its element type, so that launches check that.
    typed: Option<Handle<sys::cw_array_handle>>,
}

pub(crate) fn bytes_of<T>(len: usize) -> Result<u64> {
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| isize::try_from(bytes).is_ok());
    bytes.map(|bytes| bytes as u64).ok_or_else(|| {
        let message = format!("{len} elements of {} bytes fit no memory. Ask for fewer.", size_of::<T>());
        Error::new(ErrorKind::Overflow, message)
    })
}

impl<T: Data> Buffer<T> {
    pub(crate) fn own(raw: sys::cw_memory, len: usize, device: Device) -> Result<Buffer<T>> {
        let memory = Handle(raw);
        let view = |dtype: crate::DType| {
            let count = signed(len * size_of::<T>() / dtype.size());
            get!(cw_array_from_memory(raw, dtype.raw(), &count, 1)).map(Handle)
        };
        let typed = T::DTYPE.map(view).transpose()?;
        Ok(Buffer { handles: Arc::new(Handles { memory, typed }), len, device, element: PhantomData })
    }

    /// Allocates on the stream's device. The elements have whatever values the memory held.
    pub fn uninitialized(len: usize, stream: &Stream) -> Result<Buffer<T>> {
        let bytes = bytes_of::<T>(len)?;
        Buffer::own(get!(cw_memory_allocate(bytes, stream.as_raw()))?, len, stream.device())
    }

    /// Allocates, and sets every byte to zero.
    pub fn zeros(len: usize, stream: &Stream) -> Result<Buffer<T>> {
        let buffer = Buffer::uninitialized(len, stream)?;
        call!(cw_memory_fill(buffer.as_raw(), ptr::from_ref(&0_u8).cast(), 1, stream.as_raw()))?;
        Ok(buffer)
    }

    /// Allocates, and uploads `values`.
    pub fn from_slice(values: &[T], stream: &Stream) -> Result<Buffer<T>> {
        let buffer = Buffer::uninitialized(values.len(), stream)?;
        buffer.upload(values, stream)?;
        Ok(buffer)
    }

    /// Unset host memory that kernels reach too. Copies between it and the device do not wait.
    pub fn pinned(len: usize, stream: &Stream) -> Result<Buffer<T>> {
        let bytes = bytes_of::<T>(len)?;
        Buffer::own(get!(cw_memory_allocate_pinned(bytes, stream.as_raw()))?, len, stream.device())
    }

    /// Unset memory whose pages move to whichever side touches them.
    pub fn managed(len: usize, stream: &Stream) -> Result<Buffer<T>> {
        let bytes = bytes_of::<T>(len)?;
        Buffer::own(get!(cw_memory_allocate_managed(bytes, stream.as_raw()))?, len, stream.device())
    }

    /// Pins `values` where they lie, and frees them after their last use.
    pub fn pin(mut values: Vec<T>, stream: &Stream) -> Result<Buffer<T>> {
        let (start, len, bytes) = (values.as_mut_ptr().cast(), values.len(), bytes_of::<T>(values.len())?);
        let pin = |release, context| get!(cw_memory_pin(start, bytes, release, context, stream.as_raw()));
        Buffer::own(hand_over(move || drop(values), pin)?, len, stream.device())
    }

    /// Wraps device memory that `owner` keeps alive, and whose pending work is on `stream`. `owner` is dropped,
    /// on any thread, after the last use.
    ///
    /// # Safety
    ///
    /// Until then, `pointer` is the address of `len` elements that the stream's device can read and write.
    /// Other code's use of them is ordered with this library's, as by [`Buffer::write_access`].
    pub unsafe fn from_raw_parts(
        pointer: *mut T,
        len: usize,
        owner: impl Send + 'static,
        stream: &Stream,
    ) -> Result<Buffer<T>> {
        let (start, bytes) = (pointer.cast(), bytes_of::<T>(len)?);
        let wrap = |release, context| get!(cw_memory_borrow(start, bytes, release, context, stream.as_raw()));
        Buffer::own(hand_over(move || drop(owner), wrap)?, len, stream.device())
    }

    /// The handle for [`sys`], which stays this object's.
    pub fn as_raw(&self) -> sys::cw_memory {
        self.handles.memory.0
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that it is on.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Shares some of the elements.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Buffer<T>> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        if start > end || end > self.len {
            let message = format!("A buffer has no elements {start}..{end}. Keep within 0..{}.", self.len);
            return Err(Error::new(ErrorKind::Index, message));
        }
        let (offset, bytes) = (bytes_of::<T>(start)?, bytes_of::<T>(end - start)?);
        Buffer::own(get!(cw_memory_slice(self.as_raw(), offset, bytes))?, end - start, self.device)
    }

    /// Copies `source`, of the same length, here. The values are taken before this returns.
    pub fn upload(&self, source: &[T], stream: &Stream) -> Result<()> {
        call!(cw_memory_upload(
            self.as_raw(),
            source.as_ptr().cast(),
            size_of_val(source) as u64,
            stream.as_raw()
        ))
    }

    /// Waits, and copies the elements to `target`, of the same length.
    pub fn download(&self, target: &mut [T], stream: &Stream) -> Result<()> {
        overwrite(target, |bytes| {
            call!(cw_memory_download(
                self.as_raw(),
                bytes.as_mut_ptr().cast(),
                bytes.len() as u64,
                stream.as_raw()
            ))
        })
    }

    /// Waits, and gives the elements.
    pub fn to_vec(&self, stream: &Stream) -> Result<Vec<T>> {
        let mut values = zeroed(self.len)?;
        self.download(&mut values, stream)?;
        Ok(values)
    }

    /// Copies `source`, of the same length, here. It may overlap this buffer, or be on another device.
    pub fn copy_from(&self, source: &Buffer<T>, stream: &Stream) -> Result<()> {
        call!(cw_memory_copy(self.as_raw(), source.as_raw(), stream.as_raw()))
    }

    /// Sets every element.
    pub fn fill(&self, value: T, stream: &Stream) -> Result<()> {
        call!(cw_memory_fill(
            self.as_raw(),
            ptr::from_ref(&value).cast(),
            size_of::<T>() as u64,
            stream.as_raw()
        ))
    }

    /// Waits for the work so far on pinned or managed memory, and gives its place on the host. Work that is
    /// enqueued later does not wait for the host, so a reference made from this must end before that.
    pub fn host_view(&self) -> Result<*mut [T]> {
        Ok(ptr::slice_from_raw_parts_mut(get!(cw_memory_host_view(self.as_raw()))?.cast(), self.len))
    }

    /// Lends the address to other code, for reading by work that it enqueues on `stream`.
    pub fn read_access(&self, stream: &Stream) -> Result<Access<T>> {
        self.access(sys::CW_READ, stream)
    }

    /// The same, for reading and writing.
    pub fn write_access(&self, stream: &Stream) -> Result<Access<T>> {
        self.access(sys::CW_WRITE, stream)
    }

    fn access(&self, mode: i32, stream: &Stream) -> Result<Access<T>> {
        let mut raw = ptr::null_mut();
        let pointer = get!(cw_memory_access(self.as_raw(), mode, stream.as_raw(), &mut raw))?;
        Ok(Access { _handle: Handle(raw), pointer: pointer.cast() })
    }
}

impl<T: Element> Buffer<T> {
    /// Views all the elements in row-major order.
    pub fn as_array(&self, shape: impl AsRef<[usize]>) -> Result<Array> {
        let shape = crate::handle::lengths(shape.as_ref());
        Array::own(get!(cw_array_from_memory(
            self.as_raw(),
            T::TYPE.raw(),
            shape.as_ptr(),
            shape.len() as u64
        ))?)
    }
}

impl<T: Data> Argument for Buffer<T> {
    #[inline]
    fn value(&self) -> Value<'_> {
        match &self.handles.typed {
            Some(array) => Value::plain(sys::CW_VALUE_ARRAY, Content { array: array.0 }),
            None => Value::plain(sys::CW_VALUE_MEMORY, Content { memory: self.as_raw() }),
        }
    }
}

impl<T: Data> fmt::Debug for Buffer<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Buffer<{}>({} elements on {})", std::any::type_name::<T>(), self.len, self.device)
    }
}

/// A buffer's address, on loan. Work that is enqueued on the loan's stream while this exists is ordered with
/// the library's as a launch would be, so neither side has to wait.
#[derive(Debug)]
pub struct Access<T> {
    _handle: Handle<sys::cw_access_handle>,
    pointer: *mut T,
}

// SAFETY: The address is only given out, and any thread may end the loan.
unsafe impl<T> Send for Access<T> {}
// SAFETY: As above.
unsafe impl<T> Sync for Access<T> {}

impl<T> Access<T> {
    /// The address on the device.
    pub fn pointer(&self) -> *mut T {
        self.pointer
    }
}
