//! What launches and array functions take, on its way to C.

use std::any::Any;
use std::ffi::CString;
use std::marker::PhantomData;

use crate::handle::c_string;
use crate::sys::{self, cw_value, cw_value_content as Content};
use crate::{Array, DType, Data, Error, ErrorKind, Result};

/// Any argument or operand. Most need no `Value`: it is for those that have no type of their own in Rust, and
/// for a list whose items differ in type.
pub struct Value<'a> {
    raw: cw_value,
    /// Numbers and handles have none, so that their conversion and their drop compile to nothing.
    kept: Option<Box<Kept>>,
    borrowed: PhantomData<&'a ()>,
}

enum Kept {
    /// What `raw` points into. That lies on the heap, so it stays put when the value moves.
    Storage { _owner: Box<dyn Any> },
    /// What could not be converted fails the call that takes it.
    Refusal(Error),
}

fn count(items: usize) -> Result<i32> {
    i32::try_from(items).map_err(|_| {
        Error::new(ErrorKind::Value, format!("An argument of {items} items is too long. Pass an array."))
    })
}

impl<'a> Value<'a> {
    /// For a launch, a null pointer.
    #[inline]
    pub fn null() -> Value<'a> {
        Value::plain(sys::CW_VALUE_NULL, Content { integer: 0 })
    }

    /// For a launch: the name of the parameter or member that takes the next value.
    pub fn name(name: &str) -> Value<'a> {
        Value::text(name)
    }

    /// For a launch: bytes that pass as they are. Only their count is checked.
    #[inline]
    pub fn unchecked<T: Data>(value: &'a T) -> Value<'a> {
        Value::bytes(std::ptr::from_ref(value).cast(), size_of::<T>())
    }

    /// For a launch: a struct, a vector or an array, as its members, all in order or all after their
    /// [names](Value::name). Each is checked as an argument is, and pointers among them take buffers.
    pub fn members(members: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::list_of(sys::CW_VALUE_LIST, members)
    }

    /// For a launch: buffers and arrays that the kernel reads through addresses that it finds elsewhere. They
    /// go to no parameter, but are ordered and kept alive as arguments are.
    pub fn reads(reached: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::list_of(sys::CW_VALUE_READS, reached)
    }

    /// As [`reads`](Value::reads), for those that it may write.
    pub fn writes(reached: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::list_of(sys::CW_VALUE_WRITES, reached)
    }

    #[inline]
    fn new(raw: cw_value) -> Value<'a> {
        Value { raw, kept: None, borrowed: PhantomData }
    }

    #[cold]
    fn refused(error: Error) -> Value<'a> {
        Value { kept: Some(Box::new(Kept::Refusal(error))), ..Value::null() }
    }

    fn keeping(self, owner: impl Any) -> Value<'a> {
        Value {
            kept: self.kept.or_else(|| Some(Box::new(Kept::Storage { _owner: Box::new(owner) }))),
            ..self
        }
    }

    #[inline]
    fn counted(kind: i32, content: Content, items: usize) -> Value<'a> {
        count(items).map_or_else(Value::refused, |detail| Value::new(cw_value { kind, detail, content }))
    }

    #[inline]
    fn raw(&self) -> Result<cw_value> {
        match self.kept.as_deref() {
            Some(Kept::Refusal(error)) => Err(error.clone()),
            _ => Ok(self.raw),
        }
    }

    #[inline]
    pub(crate) fn plain(kind: i32, content: Content) -> Value<'a> {
        Value::number(kind, content, None)
    }

    /// Without a `dtype`, it takes the type of what it meets.
    #[inline]
    pub(crate) fn number(kind: i32, content: Content, dtype: Option<DType>) -> Value<'a> {
        Value::new(cw_value { kind, detail: dtype.map_or(0, |dtype| dtype.raw() + 1), content })
    }

    pub(crate) fn complex(re: f64, im: f64) -> Value<'a> {
        let parts = vec![re, im];
        Value::plain(sys::CW_VALUE_COMPLEX, Content { parts: parts.as_ptr() }).keeping(parts)
    }

    pub(crate) fn owned(array: Array) -> Value<'a> {
        Value::plain(sys::CW_VALUE_ARRAY, Content { array: array.as_raw() }).keeping(array)
    }

    #[inline]
    pub(crate) fn bytes(start: *const u8, length: usize) -> Value<'a> {
        Value::counted(sys::CW_VALUE_BYTES, Content { bytes: start.cast() }, length)
    }

    pub(crate) fn text(text: impl AsRef<[u8]>) -> Value<'a> {
        c_string(text).map(CString::into_bytes_with_nul).map_or_else(Value::refused, |text| {
            Value::plain(sys::CW_VALUE_TEXT, Content { text: text.as_ptr().cast() }).keeping(text)
        })
    }

    pub(crate) fn integers(all: Vec<i64>) -> Value<'a> {
        Value::counted(sys::CW_VALUE_INTEGERS, Content { integers: all.as_ptr() }, all.len()).keeping(all)
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::list_of(sys::CW_VALUE_LIST, items)
    }

    fn list_of(kind: i32, items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        let items: Result<(Vec<_>, Vec<_>)> =
            items.into_iter().map(|item| Ok((item.raw()?, item.kept))).collect();
        items.map_or_else(Value::refused, |(raw, kept)| {
            Value::counted(kind, Content { items: raw.as_ptr() }, raw.len()).keeping((raw, kept))
        })
    }

    /// The same value, for as long as this one is borrowed.
    #[inline]
    pub(crate) fn reborrow(&self) -> Value<'_> {
        self.raw().map_or_else(Value::refused, Value::new)
    }
}

/// Gives `call` the values as C wants them, on the stack.
#[inline]
pub(crate) fn lower<T, const N: usize>(
    values: &[Value<'_>; N],
    call: impl FnOnce(&[cw_value]) -> Result<T>,
) -> Result<T> {
    let mut raw = [cw_value { kind: sys::CW_VALUE_NULL, detail: 0, content: Content { integer: 0 } }; N];
    for (raw, value) in raw.iter_mut().zip(values) {
        *raw = value.raw()?;
    }
    call(&raw)
}

/// The same for a list whose length is known only now.
pub(crate) fn lower_slice<T>(values: &[Value<'_>], call: impl FnOnce(&[cw_value]) -> Result<T>) -> Result<T> {
    call(&values.iter().map(Value::raw).collect::<Result<Vec<_>>>()?)
}
