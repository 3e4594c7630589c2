#pragma once

// What the host tells the kernels that filter and resample images.

#include "geometry.hpp"

namespace cutwater::kernels {

/// What lies beyond the edges of `a b c d`.
enum class Border : unsigned char {
  constant,   ///< k k | a b c d
  edge,       ///< a a | a b c d
  reflect,    ///< c b | a b c d
  symmetric,  ///< b a | a b c d
  wrap,       ///< c d | a b c d
};

/// What a filter makes of the elements in its window.
enum class Method : unsigned char {
  none,
  sum,         ///< Each times its weight.
  sparse_sum,  ///< Likewise, leaving out those whose weight is zero.
  even_sum,    ///< A `sum` along one axis, whose weights mirror each other.
  odd_sum,     ///< Likewise, with the other sign.
  mean,
  rank,  ///< The one that has some place in their rising order, or NaN if any is.
};

constexpr int stencil_threads = 256;

/// A tile has this many rows, of this many words of 16 bytes.
constexpr int stencil_rows = 32;
constexpr int stencil_words = 32;

/// With these, a tile and its margins fit in the 48 KiB that any GPU has.
constexpr int most_stencil_weights = 121;
constexpr int longest_stencil_side = 49;

/// A network that finds a rank, other than the least and the greatest, grows with the square of this.
constexpr int most_ranked_elements = 25;

/// The words in a row of a tile, with margins for a window that starts `left` elements before its result.
constexpr int words_with_margins(int size, int width, int left) {
  return (left * size + 15) / 16 + stencil_words + ((width - 1 - left) * size + 15) / 16;
}

/// The grid has a block for each tile of each plane.
template <class T>
struct StencilParameters {
  u64 source;
  u64 results;
  Divisor tiles_across;
  Divisor tiles_down;
  int height;
  int width;
  int top;  ///< The rows that the windows reach above their results.
  Border row_border;
  Border column_border;
  T beyond;
  T weights[2][most_stencil_weights];
};

constexpr int resample_threads = 256;
constexpr int resample_side = 32;  ///< Of a block's square of results.

struct ResampleParameters {
  u64 source;
  u64 results;
  Divisor tiles_across;
  double map[2][3];  ///< From a result's row, column and 1, to a row and a column of the source.
  double beyond;
  int source_shape[2];
  int shape[2];
};

}  // namespace cutwater::kernels
