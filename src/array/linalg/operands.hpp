#pragma once

#include <cstdint>
#include <string_view>

#include "array/operations/type_rules.hpp"
#include "cutwater/array.hpp"

// What the functions of linear algebra ask of their arguments. Each check names `operation` in its error.

namespace cutwater::detail {

/// Throws LinAlgError, as NumPy does, unless the array has at least two axes.
void expect_matrices(std::string_view operation, const Array& array);
void expect_square(std::string_view operation, const Array& array);

/// The type that both promote to. Throws ValueError if they are on different devices.
DType shared_type(std::string_view operation, const Array& a, const Array& b);

inline std::int64_t rows_of(const Array& matrices) { return matrices.shape()[matrices.ndim() - 2]; }
inline std::int64_t columns_of(const Array& matrices) { return matrices.shape().back(); }

/// The axes before the matrices' own.
Shape stack_of(const Array& matrices);

Shape joined(Shape outer, const Shape& inner);

/// Identity matrices with this shape of stack, on the device of `beside`.
Array identities(const Array& beside, const Shape& stack, std::int64_t side, DType dtype);

/// An array that `beside`'s device holds.
Array filled(const Array& beside, const Shape& shape, Scalar value, DType dtype);

/// The conjugate transpose of each matrix.
Array adjoint(const Array& matrices);

/// Throws LinAlgError, which says that the matrix at this row-major position of the stack has the `problem`.
[[noreturn]] void refuse_matrix(std::string_view operation, const Shape& stack, std::int64_t position,
                                std::string_view problem);

/// What a factorization or a norm computes in.
constexpr DType working_type(DType dtype) { return accumulator_for(inexact_type(dtype)); }

}  // namespace cutwater::detail
