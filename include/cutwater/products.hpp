#pragma once

#include <cstdint>
#include <optional>

#include "cutwater/array.hpp"

// Operands promote to one type, which the result has. Half types are summed in float32, and float32 is never
// narrowed to TF32. Integers wrap, and bools give "any of both".

namespace cutwater {

/// The product of matrices, or of stacks of them, which broadcast. A vector is a row on the left and a column
/// on the right, and that axis is left out of the result.
Array matmul(const Array& a, const Array& b);

/// Writes the product to `target`, which has its shape and may overlap the operands. Throws TypeError if
/// that would lower the kind of number.
void matmul_into(const Array& target, const Array& a, const Array& b);

/// Sums the products over pairs of axes. The result has the other axes of `a`, then those of `b`.
Array tensordot(const Array& a, const Array& b, const Axes& axes_of_a, const Axes& axes_of_b);

/// Pairs the last `count` axes of `a` with the first of `b`.
Array tensordot(const Array& a, const Array& b, std::int64_t count = 2);

/// The sum of `conj(a) * b` along an axis of each, deferred. The other axes broadcast.
Array vecdot(const Array& a, const Array& b, std::int64_t axis = -1);

/// NumPy's: sums over the last axis of `a` and the last but one of `b`, or its only one. With a 0-d operand
/// it multiplies.
Array dot(const Array& a, const Array& b);

/// The product of each element of `a` with each of `b`, as a deferred matrix.
Array outer(const Array& a, const Array& b);

/// The `sum` of a `diagonal`.
Array trace(const Array& array, std::int64_t offset = 0, std::int64_t axis1 = 0, std::int64_t axis2 = 1,
            std::optional<DType> dtype = {});

}  // namespace cutwater
