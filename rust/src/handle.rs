//! What every call into C shares: owned handles, outputs and strings.

use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::path::Path;
use std::{fmt, ptr};

use crate::{Error, ErrorKind, Result, sys};

/// Calls a function of `sys` that returns a status. The caller vouches for the pointers that it passes; the
/// library checks all else, handles included.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: Each use passes pointers to live values, with their true lengths.
        $crate::error::check(unsafe { $crate::sys::$function($($argument),*) })
    };
}

/// The same for a function whose last parameter is its one output, which this gives.
macro_rules! get {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::handle::output(|output| $crate::handle::call!($function($($argument,)* output)))
    };
}

pub(crate) use {call, get};

/// What `write` stores, which must be a number, a pointer or a C struct of those.
pub(crate) fn output<T>(write: impl FnOnce(*mut T) -> Result<()>) -> Result<T> {
    let mut value = MaybeUninit::zeroed();
    write(value.as_mut_ptr())?;
    // SAFETY: Any bytes suit the types of C's outputs.
    Ok(unsafe { value.assume_init() })
}

/// The struct that one kind of handle seems to point to.
pub(crate) trait Kind {
    const RELEASE: unsafe extern "C" fn(*mut Self) -> sys::cw_status;
}

macro_rules! kinds {
    ($($kind:ident: $release:ident,)*) => {$(
        impl Kind for sys::$kind {
            const RELEASE: unsafe extern "C" fn(*mut Self) -> sys::cw_status = sys::$release;
        }
    )*};
}

kinds! {
    cw_stream_handle: cw_stream_release,
    cw_event_handle: cw_event_release,
    cw_memory_handle: cw_memory_release,
    cw_access_handle: cw_access_release,
    cw_module_handle: cw_module_release,
    cw_kernel_handle: cw_kernel_release,
    cw_array_handle: cw_array_release,
    cw_graph_handle: cw_graph_release,
    cw_table_handle: cw_table_release,
    cw_generator_handle: cw_generator_release,
    cw_profile_handle: cw_profile_release,
}

/// Releases a handle when it is dropped.
pub(crate) struct Handle<K: Kind>(pub(crate) *mut K);

// SAFETY: A handle is a checked number and no address. Any thread may use or release it.
unsafe impl<K: Kind> Send for Handle<K> {}
// SAFETY: As above.
unsafe impl<K: Kind> Sync for Handle<K> {}

impl<K: Kind> Drop for Handle<K> {
    fn drop(&mut self) {
        // SAFETY: A release takes any value. It fails only for a handle that is not live.
        unsafe { K::RELEASE(self.0) };
    }
}

impl<K: Kind> fmt::Debug for Handle<K> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Reads a property of a handle's object.
pub(crate) fn query<K: Kind>(handle: *mut K, name: &CStr) -> Result<i64> {
    get!(cw_query(handle.cast_const().cast(), name.as_ptr()))
}

pub(crate) fn c_string(text: impl AsRef<[u8]>) -> Result<CString> {
    CString::new(text.as_ref()).map_err(|error| {
        let message = format!("A string has a NUL at byte {}. Remove it.", error.nul_position());
        Error::new(ErrorKind::Value, message)
    })
}

pub(crate) fn c_path(path: &Path) -> Result<CString> {
    c_string(path.as_os_str().as_encoded_bytes())
}

/// A copy of a string that the library has just given.
pub(crate) fn copy_text(text: *const c_char) -> String {
    // SAFETY: The library's strings are not null, and last at least until this thread's next call.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// A list of strings that ends with a null pointer.
pub(crate) struct Texts {
    pointers: Vec<*const c_char>,
    _texts: Vec<CString>,
}

impl Texts {
    pub(crate) fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Texts> {
        let texts = texts.into_iter().map(c_string).collect::<Result<Vec<_>>>()?;
        let pointers = texts.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect();
        Ok(Texts { pointers, _texts: texts })
    }

    /// Names and texts in turn.
    pub(crate) fn pairs(pairs: &[(&str, &str)]) -> Result<Texts> {
        Texts::new(pairs.iter().flat_map(|&(name, text)| [name, text]))
    }

    pub(crate) fn as_ptr(&self) -> *const *const c_char {
        self.pointers.as_ptr()
    }
}

/// Gives `register` a C callback and its context. Unless `register` fails, C must call it at most once.
pub(crate) fn hand_over<F: FnOnce() + Send + 'static, T>(
    function: F,
    register: impl FnOnce(sys::cw_callback, *mut c_void) -> Result<T>,
) -> Result<T> {
    unsafe extern "C" fn run<F: FnOnce()>(context: *mut c_void) {
        // SAFETY: This is the box from below, and the only call.
        let function = unsafe { Box::from_raw(context.cast::<F>()) };
        // A panic may not unwind into C. The panic hook has printed it.
        drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(function)));
    }
    let context = Box::into_raw(Box::new(function));
    // SAFETY: After a failure, C has not kept the box.
    register(Some(run::<F>), context.cast()).inspect_err(|_| drop(unsafe { Box::from_raw(context) }))
}

/// Runs `body` in a scope that this thread has just entered, and leaves it even if `body` panics.
pub(crate) fn within<T>(leave: fn() -> Result<()>, body: impl FnOnce() -> Result<T>) -> Result<T> {
    let unwinding = OnDrop(leave);
    let result = body();
    std::mem::forget(unwinding);
    let left = leave();
    result.and_then(|value| left.map(|()| value))
}

/// Leaves a scope when a failure is already on its way to the caller.
pub(crate) struct OnDrop(pub(crate) fn() -> Result<()>);

impl Drop for OnDrop {
    fn drop(&mut self) {
        drop(self.0());
    }
}

/// A length as C wants it. One that does not fit stays too large, and so is refused.
pub(crate) fn signed(length: usize) -> i64 {
    i64::try_from(length).unwrap_or(i64::MAX)
}

pub(crate) fn lengths(shape: &[usize]) -> Vec<i64> {
    shape.iter().copied().map(signed).collect()
}
