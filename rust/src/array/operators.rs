//! Operators. Each gives a `Result`, since shapes and types are checked when it runs.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use crate::{Array, Operand, Result, ops};

macro_rules! binary {
    ($($operator:ident::$method:ident = $function:ident,)*) => {$(
        impl<'a, T: Operand<'a>> $operator<T> for Array {
            type Output = Result<Array>;

            fn $method(self, right: T) -> Result<Array> {
                ops::$function(self, right)
            }
        }

        impl<'a, T: Operand<'a>> $operator<T> for &'a Array {
            type Output = Result<Array>;

            fn $method(self, right: T) -> Result<Array> {
                ops::$function(self, right)
            }
        }

        // One type of each kind, so that a literal on the left needs no suffix.
        binary!(@left $operator::$method = $function: i64 Array, i64 &Array, f64 Array, f64 &Array);
    )*};
    (@left $operator:ident::$method:ident = $function:ident: $($number:ident $array:ty),*) => {$(
        impl $operator<$array> for $number {
            type Output = Result<Array>;

            fn $method(self, right: $array) -> Result<Array> {
                ops::$function(self, right)
            }
        }
    )*};
}

binary! {
    Add::add = add,
    Sub::sub = subtract,
    Mul::mul = multiply,
    Div::div = divide,
    Rem::rem = remainder,
    BitAnd::bitand = bitwise_and,
    BitOr::bitor = bitwise_or,
    BitXor::bitxor = bitwise_xor,
    Shl::shl = bitwise_left_shift,
    Shr::shr = bitwise_right_shift,
}

macro_rules! unary {
    ($operator:ident::$method:ident = $function:ident: $($array:ty),*) => {$(
        impl $operator for $array {
            type Output = Result<Array>;

            fn $method(self) -> Result<Array> {
                ops::$function(self)
            }
        }
    )*};
}

unary!(Neg::neg = negative: Array, &Array);
unary!(Not::not = bitwise_invert: Array, &Array);
