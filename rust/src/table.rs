//! Tables of pointers.

use std::sync::Arc;

use crate::handle::{Handle, get};
use crate::sys::{self, cw_value_content as Content};
use crate::{Argument, Arguments, Buffer, Device, Result, Stream, Value};

/// The addresses of buffers or arrays, in device memory, for a parameter such as `const float* const*`. It
/// keeps them alive, and a launch checks and orders each as if it were an argument.
#[derive(Clone, Debug)]
pub struct PointerTable {
    handle: Arc<Handle<sys::cw_table_handle>>,
    len: usize,
    device: Device,
}

impl PointerTable {
    /// An entry of `None` is a null pointer.
    pub fn new(entries: impl Arguments, stream: &Stream) -> Result<PointerTable> {
        entries.lower(|entries| {
            let raw = get!(cw_table_create(entries.as_ptr(), entries.len() as u64, stream.as_raw()))?;
            Ok(PointerTable { handle: Arc::new(Handle(raw)), len: entries.len(), device: stream.device() })
        })
    }

    /// The memory that holds the addresses.
    pub fn addresses(&self) -> Result<Buffer<u64>> {
        Buffer::own(get!(cw_table_memory(self.handle.0))?, self.len, self.device)
    }
}

impl Argument for PointerTable {
    #[inline]
    fn value(&self) -> Value<'_> {
        Value::plain(sys::CW_VALUE_TABLE, Content { table: self.handle.0 })
    }
}
