#pragma once

// What the host tells the kernels that select and partition.

#include "routines/sort.hpp"

namespace cutwater::kernels {

constexpr int select_threads = 256;
constexpr int select_digit_bits = 11;
constexpr int select_digit_values = 1 << select_digit_bits;

/// A block looks for a batch of ranks at once, with a warp to choose the digits of each.
constexpr int most_batched_ranks = select_threads / 32;

constexpr int select_passes(int size) { return (8 * size + select_digit_bits - 1) / select_digit_bits; }

/// How far the search for a batch of ranks in one row has come.
struct Selection {
  u64 prefixes[most_batched_ranks];    ///< The digits of each key so far, with zeros below them.
  unsigned ranks[most_batched_ranks];  ///< Among the elements that have the prefix.
  unsigned has_nan;
  unsigned arrivals;
};

/// The grid has a block for each piece of each batch of each row.
struct SelectParameters {
  u64 source;
  u64 ranks;  ///< A row of int64 for each row.
  u64 results;
  u64 candidates;  ///< `room` elements for each block.

  // Zeros, which carry a search from launch to launch where a row has several pieces.
  u64 selections;  ///< For each row and batch.
  u64 counts;      ///< For each row, batch, rank of a batch and value of a digit.
  u64 kept;        ///< For each block: 0, or one more than the number of its candidates.

  KeyCoding coding;
  Divisor pieces;
  Divisor batches;
  int length;
  int piece_length;
  int room;
  int rank_count;
  int batch_size;
  int first_pass;
  int end_pass;
  bool nan_wins;
};

constexpr int split_threads = 256;
constexpr int split_items = 8;

/// An element's part is twice the number of pivots below it, plus the number equal to it. A lane looks after
/// each part.
constexpr int most_pivots = 15;

/// The grid has a warp for each piece of each row.
struct SplitParameters {
  u64 source;
  u64 pivots;  ///< A row for each row.
  u64 counts;  ///< For each row, part and piece: first its elements, and then the sum of all before it.
  u64 results;
  KeyCoding coding;
  i64 rows;
  Divisor pieces;
  int length;
  int piece_length;
  int pivot_count;
};

}  // namespace cutwater::kernels
