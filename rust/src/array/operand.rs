//! The kinds of parameter that array functions have.

use std::path::{Path, PathBuf};

use crate::sys::{self, cw_value_content as Content};
use crate::{Argument, Array, Complex, Value};

/// An array or a number. A number takes the type of the array that it meets, if it fits.
pub trait Operand<'a> {
    /// The operand as a value, such as for a list of mixed ones.
    fn into_value(self) -> Value<'a>;
}

/// A bool, or an integer, real or complex number.
pub trait Number: Copy + for<'a> Operand<'a> {}

/// A primitive integer.
pub trait Integer: Number {
    /// One that is too large stays so, and is refused where it is used.
    fn to_i64(self) -> i64;
}

impl<'a> Operand<'a> for &'a Array {
    fn into_value(self) -> Value<'a> {
        self.value()
    }
}

impl<'a> Operand<'a> for Array {
    fn into_value(self) -> Value<'a> {
        Value::owned(self)
    }
}

impl<'a> Operand<'a> for Value<'a> {
    fn into_value(self) -> Value<'a> {
        self
    }
}

macro_rules! numbers {
    ($kind:ident, $field:ident: $($type:ty),*) => {$(
        impl Number for $type {}
        impl<'a> Operand<'a> for $type {
            fn into_value(self) -> Value<'a> {
                Value::plain(sys::$kind, Content { $field: self as _ })
            }
        }
    )*};
}

numbers!(CW_VALUE_BOOL, integer: bool);
numbers!(CW_VALUE_INTEGER, integer: i8, i16, i32, i64, isize, u8, u16, u32);
numbers!(CW_VALUE_UNSIGNED, unsigned_integer: u64, usize);
numbers!(CW_VALUE_REAL, real: f32, f64);

impl<T: Copy + Into<f64>> Number for Complex<T> {}
impl<'a, T: Into<f64>> Operand<'a> for Complex<T> {
    fn into_value(self) -> Value<'a> {
        Value::complex(self.re.into(), self.im.into())
    }
}

/// A shape or some axes: one integer, or an array, a slice or a vector of them.
pub trait Ints {
    /// The integers.
    fn to_integers(&self) -> Vec<i64>;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            #[inline]
            fn to_i64(self) -> i64 {
                (self as i128).min(i64::MAX.into()) as i64
            }
        }
        impl Ints for $type {
            fn to_integers(&self) -> Vec<i64> {
                vec![self.to_i64()]
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl<T: Integer> Ints for [T] {
    fn to_integers(&self) -> Vec<i64> {
        self.iter().map(|integer| integer.to_i64()).collect()
    }
}

impl<T: Integer, const N: usize> Ints for [T; N] {
    fn to_integers(&self) -> Vec<i64> {
        self.as_slice().to_integers()
    }
}

impl<T: Integer> Ints for Vec<T> {
    fn to_integers(&self) -> Vec<i64> {
        self.as_slice().to_integers()
    }
}

impl<T: Ints + ?Sized> Ints for &T {
    fn to_integers(&self) -> Vec<i64> {
        T::to_integers(self)
    }
}

/// Which norm. A real number converts to one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// NumPy's `ord` as a number, which may be infinite.
    Number(f64),
    /// The root of the sum of squares.
    Frobenius,
    /// The sum of singular values.
    Nuclear,
}

impl From<f64> for Order {
    fn from(number: f64) -> Order {
        Order::Number(number)
    }
}

impl Order {
    pub(crate) fn into_value<'a>(self) -> Value<'a> {
        match self {
            Order::Number(number) => number.into_value(),
            Order::Frobenius => Value::text("fro"),
            Order::Nuclear => Value::text("nuc"),
        }
    }
}

/// A file to read. A path, a string and a slice of bytes each convert to one.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// Where it is.
    Path(&'a Path),
    /// What it holds.
    Bytes(&'a [u8]),
}

macro_rules! paths {
    ($($type:ty),*) => {$(
        impl<'a> From<&'a $type> for Source<'a> {
            fn from(path: &'a $type) -> Source<'a> {
                Source::Path(path.as_ref())
            }
        }
    )*};
}

paths!(Path, PathBuf, str, String);

impl<'a> From<&'a [u8]> for Source<'a> {
    fn from(bytes: &'a [u8]) -> Source<'a> {
        Source::Bytes(bytes)
    }
}

impl<'a> Source<'a> {
    pub(crate) fn into_value(self) -> Value<'a> {
        match self {
            Source::Path(path) => Value::text(path.as_os_str().as_encoded_bytes()),
            Source::Bytes(bytes) => Value::bytes(bytes.as_ptr(), bytes.len()),
        }
    }
}
