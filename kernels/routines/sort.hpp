#pragma once

// What the host tells the kernels that sort and search.

#include "geometry.hpp"

namespace cutwater::kernels {

/// How an element's bits become a key: an unsigned number that sorts as the element should.
struct KeyCoding {
  u64 flip;      ///< The bits to invert first.
  u64 infinity;  ///< Its bits in a floating type, else 0.
};

constexpr int merge_threads = 512;
constexpr int merge_items = 9;  ///< An odd number keeps threads in different banks.

struct MergeSortParameters {
  u64 source;
  u64 sorted;     ///< Or 0.
  u64 positions;  ///< Or 0.
  KeyCoding coding;
  i64 size;
  Divisor length;  ///< Of a row.
  Divisor lanes;   ///< Threads a row.
  int per_block;   ///< The elements of some whole rows.
};

/// A digit is one byte of a key.
constexpr int digit_values = 256;

constexpr int counting_threads = 512;
constexpr int radix_threads = 384;

/// `size` is the bytes of an element, with those of its position if that moves too.
constexpr int radix_shared_bytes(int size, int items) {
  return radix_threads * items * size + (radix_threads / 32 * 4 + 8) * digit_values + 64;
}

/// Counts, and positions on their way, have 32 bits in rows shorter than this, and otherwise 64.
constexpr i64 wide_row = i64{1} << 30;

struct RadixSortParameters {
  u64 source;
  u64 sorted[2];     ///< The result, and room of its size. Passes write to them in turn.
  u64 positions[2];  ///< Likewise, where the room is for positions on their way.
  u64 counts;        ///< Zeros, for each row, pass and value of a digit.
  u64 passes;        ///< Zeros, for each row. It gets a bit for each digit in which the keys differ.
  u64 progress;      ///< Zeros, for each tile and value of a digit.
  u64 tickets;       ///< Zeros, for each pass, from which blocks take their tiles' numbers.
  KeyCoding coding;
  i64 length;
  Divisor blocks;  ///< In a row.
  int pass;
};

enum class Sought : unsigned char { left, right, presence, absence };

struct SearchParameters {
  u64 sorted;
  u64 values;
  u64 results;
  KeyCoding coding;
  i64 length;
  i64 count;
  Sought sought;
};

constexpr int search_threads = 256;

}  // namespace cutwater::kernels
