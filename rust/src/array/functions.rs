//! The array functions. `build/functions.rs` writes them from the library's two tables, over `Call`.

use std::ffi::CStr;
use std::ptr;

use crate::handle::{Handle, call};
use crate::value::lower;
use crate::{Array, Error, ErrorKind, Result, Stream, Value, sys};

/// A function's name and its `N` arguments, of which null ones have their defaults.
struct Call<'a, const N: usize> {
    name: &'static CStr,
    values: [Value<'a>; N],
    stream: Option<&'a Stream>,
}

impl<const N: usize> Call<'_, N> {
    fn invoke(&self, results: &mut [sys::cw_array], given: &mut u64) -> Result<()> {
        let (name, stream) = (self.name.as_ptr(), self.stream.map_or(ptr::null_mut(), Stream::as_raw));
        lower(&self.values, |values| {
            call!(cw_call(
                name,
                values.as_ptr(),
                N as u64,
                stream,
                results.as_mut_ptr(),
                results.len() as u64,
                given
            ))
        })
    }

    fn none(self) -> Result<()> {
        self.invoke(&mut [], &mut 0)
    }

    fn one(self) -> Result<Array> {
        let mut result = [ptr::null_mut()];
        self.invoke(&mut result, &mut 0)?;
        Array::own(result[0])
    }

    fn several<const COUNT: usize>(self) -> Result<[Array; COUNT]> {
        let name = self.name;
        self.any()?.try_into().map_err(|_| {
            let message =
                format!("{name:?} did not give {COUNT} arrays. Use a library of this crate's version.");
            Error::new(ErrorKind::Load, message)
        })
    }

    fn any(self) -> Result<Vec<Array>> {
        let (mut results, mut given) = (vec![ptr::null_mut(); 64], 0);
        let mut outcome = self.invoke(&mut results, &mut given);
        if given as usize > results.len() {
            results.resize(given as usize, ptr::null_mut());
            outcome = self.invoke(&mut results, &mut given);
        }
        outcome?;
        let handles: Vec<_> = results.into_iter().take(given as usize).map(Handle).collect();
        handles.into_iter().map(Array::describe).collect()
    }
}

include!(concat!(env!("OUT_DIR"), "/functions.rs"));
