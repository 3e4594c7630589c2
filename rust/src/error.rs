//! Errors.

use std::fmt;

use crate::handle::copy_text;
use crate::sys;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $status:ident,)*) => {
        /// The cause of an [`Error`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $($(#[$doc])* $kind,)*
        }

        impl ErrorKind {
            fn from_status(status: sys::cw_status) -> ErrorKind {
                match status {
                    $(sys::$status => ErrorKind::$kind,)*
                    _ => ErrorKind::Other,
                }
            }

            pub(crate) fn status(self) -> sys::cw_status {
                match self { $(ErrorKind::$kind => sys::$status,)* }
            }
        }
    };
}

kinds! {
    /// A failure of no other kind.
    Other = CW_ERROR,
    /// A handle that was released through [`sys`].
    BadHandle = CW_BAD_HANDLE,
    /// A launch that was refused before it ran.
    Argument = CW_ARGUMENT_ERROR,
    /// A bad shape, size or axis.
    Value = CW_VALUE_ERROR,
    /// A wrong element type.
    Type = CW_TYPE_ERROR,
    /// An index or a range outside its array or buffer.
    Index = CW_INDEX_ERROR,
    /// A number that does not fit its type.
    Overflow = CW_OVERFLOW_ERROR,
    /// A module that was closed.
    Closed = CW_CLOSED_ERROR,
    /// Source that does not compile, with the compiler's log, or a missing NVRTC.
    Compile = CW_COMPILE_ERROR,
    /// A bad image or file, a name that it lacks, or a missing library.
    Load = CW_LOAD_ERROR,
    /// Too little memory, on the device or the host.
    OutOfMemory = CW_OUT_OF_MEMORY,
    /// A missing or failed device.
    Device = CW_DEVICE_ERROR,
    /// A kernel did something illegal. It comes from the first wait after the launch.
    KernelFault = CW_KERNEL_FAULT,
    /// Something that a graph cannot hold.
    Capture = CW_CAPTURE_ERROR,
    /// A singular matrix, or the like.
    LinAlg = CW_LINALG_ERROR,
}

/// A failure: its kind, and a message that gives the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

impl Error {
    /// An error of your own, such as for a closure that must give this type.
    pub fn new(kind: ErrorKind, message: impl Into<Box<str>>) -> Error {
        Error { kind, message: message.into() }
    }

    /// What to match on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What to show.
    pub fn message(&self) -> &str {
        &self.message
    }

    #[cold]
    fn latest(status: sys::cw_status) -> Error {
        // SAFETY: It takes nothing.
        let text = copy_text(unsafe { sys::cw_last_error() });
        // The name of the C function means nothing to a caller in Rust.
        let named = text.split_once(": ").filter(|(function, _)| function.starts_with("cw_"));
        Error::new(ErrorKind::from_status(status), named.map_or(&*text, |(_, message)| message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Turns the status of this thread's latest call of [`sys`] into a result.
#[inline]
pub fn check(status: sys::cw_status) -> Result<()> {
    if status == sys::CW_OK { Ok(()) } else { Err(Error::latest(status)) }
}
