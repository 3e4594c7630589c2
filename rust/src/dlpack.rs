//! Arrays to and from other libraries, with no copy.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use crate::handle::get;
use crate::sys::DLManagedTensorVersioned;
use crate::{Array, Result, Stream};

/// An owned DLPack 1.x tensor. A drop calls its deleter.
#[derive(Debug)]
pub struct DlpackTensor(NonNull<DLManagedTensorVersioned>);

// SAFETY: This library's deleters run on any thread, and `from_raw` asks the same of others.
unsafe impl Send for DlpackTensor {}

impl DlpackTensor {
    /// Takes over another library's tensor.
    ///
    /// # Safety
    ///
    /// `tensor` is a valid `DLManagedTensorVersioned` that describes its memory truly, and that nobody else
    /// will delete. Its deleter may run on any thread. Nothing else uses the memory while this library does.
    pub unsafe fn from_raw(tensor: NonNull<DLManagedTensorVersioned>) -> DlpackTensor {
        DlpackTensor(tensor)
    }

    /// Hands it to a consumer, which must call its deleter.
    pub fn into_raw(self) -> NonNull<DLManagedTensorVersioned> {
        ManuallyDrop::new(self).0
    }
}

impl Drop for DlpackTensor {
    fn drop(&mut self) {
        let tensor = self.0.as_ptr();
        // SAFETY: The tensor is ours, and every version has its deleter in the same place.
        unsafe { (*tensor).deleter.inspect(|deleter| deleter(tensor)) };
    }
}

impl Array {
    /// Takes over a tensor whose pending work is on `stream`. A read-only one is copied.
    pub fn from_dlpack(tensor: DlpackTensor, stream: &Stream) -> Result<Array> {
        let raw = get!(cw_array_from_dlpack(tensor.0.as_ptr(), stream.as_raw()))?;
        std::mem::forget(tensor);
        Array::own(raw)
    }

    /// Lends the array, ready for work on `stream`. On a CPU device, this waits.
    pub fn to_dlpack(&self, stream: &Stream) -> Result<DlpackTensor> {
        let tensor = get!(cw_array_to_dlpack(self.as_raw(), stream.as_raw()))?;
        Ok(DlpackTensor(NonNull::new(tensor).expect("a call that succeeds gives a tensor")))
    }
}
