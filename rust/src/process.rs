//! Settings, totals, and scopes that belong to no object.

use crate::handle::{c_string, call, copy_text, get, within};
use crate::{Result, sys};

/// The library's version, such as "0.2.0".
pub fn version() -> String {
    // SAFETY: It takes nothing.
    copy_text(unsafe { sys::cw_version() })
}

/// Changes a setting, such as "device" or "cache_dir". `value` is written as in its environment variable.
pub fn configure(name: &str, value: &str) -> Result<()> {
    let (name, value) = (c_string(name)?, c_string(value)?);
    call!(cw_configure(name.as_ptr(), value.as_ptr()))
}

/// Reads a setting, as [`configure`] would take it.
pub fn setting(name: &str) -> Result<String> {
    let name = c_string(name)?;
    get!(cw_setting(name.as_ptr())).map(copy_text)
}

/// Reads "launches", "compiles", "bytes_in_use" or "bytes_reserved", totalled over all devices.
pub fn stat(name: &str) -> Result<u64> {
    let name = c_string(name)?;
    get!(cw_stat(name.as_ptr()))
}

/// Names the time that `body` takes, for Nsight.
pub fn range<T>(name: &str, body: impl FnOnce() -> Result<T>) -> Result<T> {
    let name = c_string(name)?;
    call!(cw_range_enter(name.as_ptr()))?;
    within(|| call!(cw_range_leave()), body)
}

/// Lets operations on borrowed memory fuse inside `body`. Elsewhere each is enqueued at once, since the
/// memory's owner may change it. If the owner does so inside, results may see the new values.
pub fn fuse<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    call!(cw_fuse_enter())?;
    within(|| call!(cw_fuse_leave()), body)
}
