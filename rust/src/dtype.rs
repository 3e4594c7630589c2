//! Element types.

use std::fmt;

use crate::{Error, ErrorKind, Result, sys};

macro_rules! dtypes {
    ($($variant:ident $name:literal $bytes:literal,)*) => {
        /// An array's element type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $(#[doc = concat!("`", $name, "`.")] $variant,)*
        }

        impl DType {
            /// Every type, in the order of their numbers in C.
            pub const ALL: &[DType] = &[$(DType::$variant),*];

            /// Such as "float32".
            pub const fn name(self) -> &'static str {
                match self { $(DType::$variant => $name,)* }
            }

            /// The bytes of one element.
            pub const fn size(self) -> usize {
                match self { $(DType::$variant => $bytes,)* }
            }
        }
    };
}

dtypes! {
    Bool "bool" 1,
    Int8 "int8" 1,
    Int16 "int16" 2,
    Int32 "int32" 4,
    Int64 "int64" 8,
    UInt8 "uint8" 1,
    UInt16 "uint16" 2,
    UInt32 "uint32" 4,
    UInt64 "uint64" 8,
    Float16 "float16" 2,
    BFloat16 "bfloat16" 2,
    Float32 "float32" 4,
    Float64 "float64" 8,
    Complex64 "complex64" 8,
    Complex128 "complex128" 16,
}

impl DType {
    pub(crate) const fn raw(self) -> sys::cw_dtype {
        self as sys::cw_dtype
    }

    pub(crate) fn from_raw(raw: sys::cw_dtype) -> Result<DType> {
        DType::ALL.get(raw as usize).copied().ok_or_else(|| {
            Error::new(ErrorKind::Type, format!("This crate has no element type {raw}. Update the crate."))
        })
    }
}

impl fmt::Display for DType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A type that can be copied to and from a device as bytes.
///
/// # Safety
///
/// The type has a fixed layout, such as `#[repr(C)]`, and no padding. Any bytes are a valid value of it, once
/// `make_valid` has seen them; so are zeros.
pub unsafe trait Data: Copy + Send + Sync + 'static {
    /// The element type that launches check a buffer against. Without one, they check only its size.
    const DTYPE: Option<DType> = None;

    /// Mends the bytes of downloaded values, for a type such as `bool` that not all bytes suit.
    fn make_valid(_bytes: &mut [u8]) {}
}

/// A type that an [`Array`](crate::Array) can hold. Implement it to use another crate's `f16` or `Complex`,
/// through a wrapper.
pub trait Element: Data {
    /// The element type, whose size must be this type's.
    const TYPE: DType = Self::DTYPE.expect("an Element sets Data::DTYPE");
}

/// The bits of an IEEE half-precision number. Convert on the device, with `astype`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct F16(pub u16);

/// The bits of a bfloat16 number. Convert on the device, with `astype`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct BF16(pub u16);

/// A complex number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

macro_rules! elements {
    ($($type:ty: $dtype:ident),*) => {$(
        // SAFETY: These have no padding, and any bytes are a number.
        unsafe impl Data for $type {
            const DTYPE: Option<DType> = Some(DType::$dtype);
        }
        impl Element for $type {}
    )*};
}

elements!(i8: Int8, i16: Int16, i32: Int32, i64: Int64, u8: UInt8, u16: UInt16, u32: UInt32, u64: UInt64);
elements!(F16: Float16, BF16: BFloat16, f32: Float32, f64: Float64);
elements!(Complex<f32>: Complex64, Complex<f64>: Complex128);

// SAFETY: `make_valid` leaves only 0 and 1.
unsafe impl Data for bool {
    const DTYPE: Option<DType> = Some(DType::Bool);

    fn make_valid(bytes: &mut [u8]) {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
}
impl Element for bool {}

// SAFETY: An array adds no padding. Its elements are mended as one run.
unsafe impl<T: Data, const N: usize> Data for [T; N] {
    const DTYPE: Option<DType> = T::DTYPE;

    fn make_valid(bytes: &mut [u8]) {
        T::make_valid(bytes);
    }
}

/// `count` values of all zeros, or an error where `vec!` would abort.
pub(crate) fn zeroed<T: Data>(count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(|_| {
        let message = format!("The host has no room for {count} elements. Download a part at a time.");
        Error::new(ErrorKind::OutOfMemory, message)
    })?;
    // SAFETY: `Data` allows zeros.
    values.resize(count, unsafe { std::mem::zeroed() });
    Ok(values)
}

/// Lets `write` put any bytes in `values`, and leaves valid values whether it fails or not.
pub(crate) fn overwrite<T: Data>(
    values: &mut [T],
    write: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<()> {
    // SAFETY: `Data` has no padding, and the bytes are mended before `values` can be used again.
    let bytes = unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) };
    let written = write(bytes);
    T::make_valid(bytes);
    written
}
