#pragma once

// What the host tells the kernels of scan.cuh.

#include "geometry.hpp"

namespace cutwater::kernels {

constexpr int scan_threads = 256;

/// A thread's elements, of `size` bytes each. An odd number keeps threads in different banks.
constexpr int scan_items(int size) { return size <= 4 ? 23 : size == 8 ? 15 : 7; }

struct RowScanParameters {
  u64 source;
  u64 target;
  u64 tree;  ///< Zeros: 8 bytes for every 4 of a total, for each tile and each group of 32, 1024 and so on.
  u64 tickets;  ///< A zero, from which blocks take their tiles' numbers.
  i64 size;
  Divisor length;  ///< Of a row, for 64-bit numbers.
};

/// The array has the shape (any, length, width), and each thread takes `depth` elements of one column.
struct ColumnScanParameters {
  u64 source;
  u64 target;  ///< If 0, the kernel only writes each piece's total.
  u64 totals;  ///< Of the shape (any, pieces, width). Beside a target, they have been scanned.
  i64 count;   ///< Of all the pieces.
  i64 length;
  i64 depth;
  Divisor pieces;  ///< In a column.
  Divisor width;
};

}  // namespace cutwater::kernels
