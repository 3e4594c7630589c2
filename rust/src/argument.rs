//! A launch's arguments.

use crate::sys::{self, cw_value, cw_value_content as Content};
use crate::value::{lower, lower_slice};
use crate::{Array, Complex, DType, Result, Value};

/// What a launch can pass. Implement it for a struct of yours with [`Value::members`].
pub trait Argument {
    /// The argument as a value.
    fn value(&self) -> Value<'_>;
}

impl<T: Argument + ?Sized> Argument for &T {
    #[inline]
    fn value(&self) -> Value<'_> {
        T::value(self)
    }
}

/// `None` is a null pointer.
impl<T: Argument> Argument for Option<T> {
    #[inline]
    fn value(&self) -> Value<'_> {
        self.as_ref().map_or_else(Value::null, T::value)
    }
}

impl Argument for Value<'_> {
    #[inline]
    fn value(&self) -> Value<'_> {
        self.reborrow()
    }
}

impl Argument for Array {
    #[inline]
    fn value(&self) -> Value<'_> {
        Value::plain(sys::CW_VALUE_ARRAY, Content { array: self.as_raw() })
    }
}

macro_rules! numbers {
    ($kind:ident, $field:ident, $dtype:expr; $($type:ty),*) => {$(
        impl Argument for $type {
            #[inline]
            fn value(&self) -> Value<'_> {
                Value::number(sys::$kind, Content { $field: *self as _ }, $dtype)
            }
        }
    )*};
}

numbers!(CW_VALUE_BOOL, integer, None; bool);
numbers!(CW_VALUE_INTEGER, integer, None; i8, i16, i32, i64, isize, u8, u16, u32);
numbers!(CW_VALUE_UNSIGNED, unsigned_integer, None; u64, usize);
// A real number brings its type, for a parameter of which an image gives only the size.
numbers!(CW_VALUE_REAL, real, Some(DType::Float32); f32);
numbers!(CW_VALUE_REAL, real, Some(DType::Float64); f64);

/// It passes as a struct of two members, such as a `float2` or a `cuda::std::complex`.
impl<T: Argument> Argument for Complex<T> {
    fn value(&self) -> Value<'_> {
        Value::members([self.re.value(), self.im.value()])
    }
}

/// All of a launch's arguments: a tuple of up to 16, or an array or a slice of one type, such as [`Value`].
pub trait Arguments: sealed::Lower {}
impl<T: sealed::Lower> Arguments for T {}

pub(crate) mod sealed {
    pub trait Lower {
        fn lower<R>(&self, call: impl FnOnce(&[super::cw_value]) -> crate::Result<R>) -> crate::Result<R>;
    }
}

impl<T: Argument, const N: usize> sealed::Lower for [T; N] {
    #[inline]
    fn lower<R>(&self, call: impl FnOnce(&[cw_value]) -> Result<R>) -> Result<R> {
        lower(&self.each_ref().map(T::value), call)
    }
}

impl<T: Argument> sealed::Lower for &[T] {
    fn lower<R>(&self, call: impl FnOnce(&[cw_value]) -> Result<R>) -> Result<R> {
        lower_slice(&self.iter().map(T::value).collect::<Vec<_>>(), call)
    }
}

macro_rules! tuples {
    (@one $($name:ident)*) => {
        impl<$($name: Argument),*> sealed::Lower for ($($name,)*) {
            #[inline]
            #[allow(non_snake_case)]
            fn lower<R>(&self, call: impl FnOnce(&[cw_value]) -> Result<R>) -> Result<R> {
                let ($($name,)*) = self;
                lower(&[$($name.value()),*], call)
            }
        }
    };
    () => { tuples!(@one); };
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P);
