//! Indices and slices, with NumPy's rules.

use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use crate::{Argument, Array, Integer, Operand, Value};

/// Python's `start:stop:step`. A negative end counts from the end of the axis, and ends are clipped to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    /// The first position. Without one, it is the end that the step leads away from.
    pub start: Option<i64>,
    /// The position that ends it, which is left out.
    pub stop: Option<i64>,
    /// It may be negative, but not zero.
    pub step: i64,
}

/// A range that can be a [`Slice`].
pub trait SliceRange {
    /// From its start to its end, in steps of `step`.
    fn step(self, step: i64) -> Slice;
}

/// One item between NumPy's brackets. [`s!`](crate::s) makes a list of them.
#[derive(Clone, Copy, Debug)]
pub enum Index<'a> {
    /// One position along an axis, which the result lacks.
    At(i64),
    /// Some positions along an axis.
    Slice(Slice),
    /// An axis of length one.
    NewAxis,
    /// All the axes that the other items leave.
    Ellipsis,
    /// An array of positions, or a mask.
    Array(&'a Array),
    /// Positions on the host.
    List(&'a [i64]),
}

/// The stop that takes in `last`. Past either end of the axis, there is no number for it.
fn stop_after(last: i64, step: i64) -> Option<i64> {
    match (last, step > 0) {
        (-1, true) | (0, false) => None,
        _ => Some(last.saturating_add(step.signum())),
    }
}

macro_rules! ranges {
    ($($type:ty $(where $T:ident)?: |$range:pat_param, $step:ident| $ends:expr;)*) => {$(
        impl$(<$T: Integer>)? SliceRange for $type {
            fn step(self, $step: i64) -> Slice {
                let $range = self;
                let (start, stop) = $ends;
                Slice { start, stop, step: $step }
            }
        }

        impl$(<$T: Integer>)? From<$type> for Index<'_> {
            fn from(range: $type) -> Self {
                Index::Slice(range.step(1))
            }
        }
    )*};
}

ranges! {
    RangeFull: |_, step| (None, None);
    Range<T> where T: |range, step| (Some(range.start.to_i64()), Some(range.end.to_i64()));
    RangeFrom<T> where T: |range, step| (Some(range.start.to_i64()), None);
    RangeTo<T> where T: |range, step| (None, Some(range.end.to_i64()));
    RangeInclusive<T> where T: |range, step| (Some(range.start().to_i64()), stop_after(range.end().to_i64(), step));
    RangeToInclusive<T> where T: |range, step| (None, stop_after(range.end.to_i64(), step));
}

impl<T: Integer> From<T> for Index<'_> {
    fn from(position: T) -> Self {
        Index::At(position.to_i64())
    }
}

impl From<Slice> for Index<'_> {
    fn from(slice: Slice) -> Self {
        Index::Slice(slice)
    }
}

impl<'a> From<&'a Array> for Index<'a> {
    fn from(array: &'a Array) -> Index<'a> {
        Index::Array(array)
    }
}

impl<'a> From<&'a [i64]> for Index<'a> {
    fn from(positions: &'a [i64]) -> Index<'a> {
        Index::List(positions)
    }
}

impl<'a, const N: usize> From<&'a [i64; N]> for Index<'a> {
    fn from(positions: &'a [i64; N]) -> Index<'a> {
        Index::List(positions)
    }
}

impl<'a> Index<'a> {
    pub(crate) fn into_value(self) -> Value<'a> {
        match self {
            Index::At(position) => position.into_value(),
            Index::Slice(Slice { start, stop, step }) => Value::list(
                [start, stop, Some(step)].map(|part| part.map_or_else(Value::null, i64::into_value)),
            ),
            Index::NewAxis => Value::null(),
            Index::Ellipsis => Value::text("..."),
            Index::Array(array) => array.value(),
            Index::List(positions) => Value::integers(positions.to_vec()),
        }
    }
}

/// What stands between NumPy's brackets: `s![0, 1..-1, ..;2, &rows]` is `[0, 1:-1, ::2, rows]`.
///
/// An item is anything that converts to an [`Index`]. A step follows its range after a semicolon, and as in
/// Python, a negative one runs from the range's start down to its end.
#[macro_export]
macro_rules! s {
    (@item $index:expr) => { $index };
    (@item $range:expr; $step:expr) => { $crate::SliceRange::step($range, $step) };
    ($($index:expr $(; $step:expr)?),* $(,)?) => {
        &[$(#[allow(clippy::reversed_empty_ranges)] $crate::Index::from($crate::s!(@item $index $(; $step)?))),*]
    };
}
