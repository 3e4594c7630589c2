#pragma once

#include "cutwater/array.hpp"

namespace cutwater::detail {

/// A sparse matrix in compressed rows. Row `i` has the values from `starts[i]` up to `starts[i + 1]`.
struct CompressedRows {
  Array values;
  Array columns;
  Array starts;
};

/// The product with a dense matrix, deferred, in a floating or complex type of 32 bits or more. Each run
/// gives the same bits. An entry whose column the dense matrix has no row for is left out.
Array sparse_product(const CompressedRows& matrix, const Array& dense);

}  // namespace cutwater::detail
