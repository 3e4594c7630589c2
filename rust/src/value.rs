//! What launches and array functions take, on its way to C.

use std::ffi::CString;
use std::marker::PhantomData;

use crate::handle::c_string;
use crate::sys::{self, cw_value, cw_value_content as Content};
use crate::{Array, DType, Data, Error, ErrorKind, Result};

/// Any argument or operand. Most need no `Value`: it is for those that have no type of their own in Rust, and
/// for a list whose items differ in type.
pub struct Value<'a> {
    form: Form,
    borrowed: PhantomData<&'a ()>,
}

enum Form {
    Plain(cw_value),
    Array(Array),
    Complex([f64; 2]),
    Text(CString),
    Integers(Vec<i64>),
    /// `raw` points into `_items`.
    List {
        kind: i32,
        raw: Vec<cw_value>,
        _items: Vec<Form>,
    },
    /// What could not be converted fails the call that takes it.
    Refused(Error),
}

fn count(items: usize) -> Result<i32> {
    i32::try_from(items).map_err(|_| {
        Error::new(ErrorKind::Value, format!("An argument of {items} items is too long. Pass an array."))
    })
}

impl Form {
    /// The result may point into `self`.
    #[inline]
    fn raw(&self) -> Result<cw_value> {
        let (kind, detail, content) = match self {
            Form::Plain(raw) => return Ok(*raw),
            Form::Array(array) => (sys::CW_VALUE_ARRAY, 0, Content { array: array.as_raw() }),
            Form::Complex(parts) => (sys::CW_VALUE_COMPLEX, 0, Content { parts: parts.as_ptr() }),
            Form::Text(text) => (sys::CW_VALUE_TEXT, 0, Content { text: text.as_ptr() }),
            Form::Integers(all) => {
                (sys::CW_VALUE_INTEGERS, count(all.len())?, Content { integers: all.as_ptr() })
            }
            Form::List { kind, raw, .. } => (*kind, count(raw.len())?, Content { items: raw.as_ptr() }),
            Form::Refused(error) => return Err(error.clone()),
        };
        Ok(cw_value { kind, detail, content })
    }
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
    fn new(form: Form) -> Value<'a> {
        Value { form, borrowed: PhantomData }
    }

    #[inline]
    pub(crate) fn plain(kind: i32, content: Content) -> Value<'a> {
        Value::number(kind, content, None)
    }

    /// Without a `dtype`, it takes the type of what it meets.
    #[inline]
    pub(crate) fn number(kind: i32, content: Content, dtype: Option<DType>) -> Value<'a> {
        Value::new(Form::Plain(cw_value { kind, detail: dtype.map_or(0, |dtype| dtype.raw() + 1), content }))
    }

    pub(crate) fn complex(re: f64, im: f64) -> Value<'a> {
        Value::new(Form::Complex([re, im]))
    }

    pub(crate) fn owned(array: Array) -> Value<'a> {
        Value::new(Form::Array(array))
    }

    #[inline]
    pub(crate) fn bytes(start: *const u8, length: usize) -> Value<'a> {
        let content = Content { bytes: start.cast() };
        let raw = count(length).map(|detail| cw_value { kind: sys::CW_VALUE_BYTES, detail, content });
        Value::new(raw.map_or_else(Form::Refused, Form::Plain))
    }

    pub(crate) fn text(text: impl AsRef<[u8]>) -> Value<'a> {
        Value::new(c_string(text).map_or_else(Form::Refused, Form::Text))
    }

    pub(crate) fn integers(integers: Vec<i64>) -> Value<'a> {
        Value::new(Form::Integers(integers))
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::list_of(sys::CW_VALUE_LIST, items)
    }

    fn list_of(kind: i32, items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        let items: Vec<Form> = items.into_iter().map(|item| item.form).collect();
        Value::new(match items.iter().map(Form::raw).collect() {
            Ok(raw) => Form::List { kind, raw, _items: items },
            Err(error) => Form::Refused(error),
        })
    }

    /// The same value, for as long as this one is borrowed.
    #[inline]
    pub(crate) fn reborrow(&self) -> Value<'_> {
        Value::new(self.form.raw().map_or_else(Form::Refused, Form::Plain))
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
        *raw = value.form.raw()?;
    }
    call(&raw)
}

/// The same for a list whose length is known only now.
pub(crate) fn lower_slice<T>(values: &[Value<'_>], call: impl FnOnce(&[cw_value]) -> Result<T>) -> Result<T> {
    call(&values.iter().map(|value| value.form.raw()).collect::<Result<Vec<_>>>()?)
}
