#pragma once

#include <cstdint>

#include "cutwater/array.hpp"

// Diagonal 0 is the main one. Positive ones lie above it, and negative ones below.

namespace cutwater {

/// Ones on diagonal `k` and zeros elsewhere, deferred.
Array eye(std::int64_t rows, std::int64_t columns, std::int64_t k = 0, DType dtype = DType::float64,
          const Stream& stream = Stream::current());

/// The matrices in the last two axes with zeros above diagonal `k`, deferred.
Array tril(const Array& array, std::int64_t k = 0);

/// The matrices in the last two axes with zeros below diagonal `k`, deferred.
Array triu(const Array& array, std::int64_t k = 0);

/// A view of diagonal `offset` of the matrices in two axes. It runs along the result's last axis.
Array diagonal(const Array& array, std::int64_t offset = 0, std::int64_t axis1 = 0, std::int64_t axis2 = 1);

/// Of a matrix, a view of diagonal `k`. Of a vector, a deferred square matrix that has it as diagonal `k`.
Array diag(const Array& array, std::int64_t k = 0);

}  // namespace cutwater
