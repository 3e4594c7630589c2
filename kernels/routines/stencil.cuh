#pragma once

// Filters the planes of an image in one pass over memory. A block copies a tile to shared memory, with the
// margins that its windows reach into, which is where the image is extended beyond its edges. Margins to the
// sides are whole words, so that the tile's own words stay aligned:
//
//     |. . m m|t t t t|t t t t| ... |t t t t|m m . .|
//
// There may be two filters, each along one of the axes. The first then writes a second tile, which keeps the
// margins along the other axis.

#include "routines/blocks.cuh"
#include "routines/borders.cuh"
#include "routines/stencil_methods.cuh"
#include "words.cuh"

namespace cutwater::kernels {

template <class T, class First, class Second = Filter<Method::none>>
struct Stencil {
  using Parameters = StencilParameters<T>;
  static constexpr int block = stencil_threads;
  static constexpr int threads = 2 * block;  ///< Limits the registers, so that two blocks are resident.
  static constexpr int word_lanes = 16 / sizeof(T);
  static constexpr int columns = stencil_words * word_lanes;

  struct alignas(16) Word {
    T lanes[word_lanes];
  };

  static constexpr int margin_of(int left) { return (left + word_lanes - 1) / word_lanes * word_lanes; }

  static constexpr int left = First::left + Second::left;
  static constexpr int tile_rows = stencil_rows + First::height + Second::height - 2;
  static constexpr int tile_words = words_with_margins(sizeof(T), First::width + Second::width - 1, left);
  static constexpr int middle_rows = stencil_rows + Second::height - 1;
  static constexpr int middle_words = words_with_margins(sizeof(T), Second::width, Second::left);

  static CUTWATER_INLINE void load_inner_tile(const Parameters& p, u64 corner, Word* tile) {
    constexpr int count = tile_rows * tile_words;
    constexpr int rounds = (count + block - 1) / block;
    uint4 words[rounds] = {};
#pragma unroll
    for (int k = 0; k < rounds; ++k) {
      const u32 i = threadIdx.x + k * block;
      if ((k + 1) * block <= count || i < count)
        words[k] =
            element_at<const uint4>(corner + i64{i / tile_words} * p.width * sizeof(T), i % tile_words);
    }
#pragma unroll
    for (int k = 0; k < rounds; ++k) {
      const u32 i = threadIdx.x + k * block;
      if ((k + 1) * block <= count || i < count) reinterpret_cast<uint4*>(tile)[i] = words[k];
    }
  }

  /// For a tile that reaches beyond an edge, or whose words are not aligned in the image.
  static CUTWATER_INLINE void load_any_tile(const Parameters& p, u64 plane, int top, int start, T* tile) {
    constexpr int pitch = tile_words * word_lanes;
    constexpr int rounds = (pitch + 31) / 32;
    int places[rounds];
#pragma unroll
    for (int k = 0; k < rounds; ++k)
      places[k] = within_edges(start + 32 * k + lane_number(), p.width, p.column_border);
#pragma unroll 2
    for (int row = warp_number(); row < tile_rows; row += block / 32) {
      const int found = within_edges(top + row, p.height, p.row_border);
      T values[rounds];
#pragma unroll
      for (int k = 0; k < rounds; ++k) {
        values[k] = found < 0 || places[k] < 0
                        ? p.beyond
                        : element_at<const T>(plane + i64{found} * p.width * sizeof(T), places[k]);
      }
#pragma unroll
      for (int k = 0; k < rounds; ++k) {
        if (32 * k + lane_number() < pitch) tile[row * pitch + 32 * k + lane_number()] = values[k];
      }
    }
  }

  /// Filters a tile whose rows have `pitch` words, into `rows` by `words`. It calls `store(row, column, x)`
  /// with single elements if the filter runs down the columns, and otherwise with words.
  template <class F, int pitch, int rows, int words, class Store>
  static CUTWATER_INLINE void filter(const Word* tile, const T* weights, const Store& store) {
    constexpr int lanes = F::width == 1 ? 1 : word_lanes;
    constexpr bool is_heavy = F::method == Method::rank && F::taps > 9;
    constexpr int down = F::height == 1 || (is_heavy && lanes > 1) ? 1 : lanes == 1 ? 8 : 4;
    constexpr int across = words * word_lanes / lanes;
    constexpr int length = lanes == 1 ? 1 : (pitch - words + 1) * word_lanes;
    static_assert(rows % down == 0);
#pragma unroll 1
    for (u32 item = threadIdx.x; item < rows / down * across; item += block) {
      const int first_row = item / across * down;
      const int place = item % across;
      const auto load = [&](int row, T(&elements)[length]) {
        const Word* const start = tile + (first_row + row) * pitch;
        if constexpr (lanes == 1) {
          elements[0] = reinterpret_cast<const T*>(start)[place];
        } else {
#pragma unroll
          for (int k = 0; k < length / lanes; ++k) {
            const Word word = start[place + k];
#pragma unroll
            for (int lane = 0; lane < lanes; ++lane) elements[k * lanes + lane] = word.lanes[lane];
          }
        }
      };
      T results[down][lanes] = {};
      F::template apply<margin_of(F::left) - F::left, length>(load, weights, results);
#pragma unroll
      for (int row = 0; row < down; ++row) store(first_row + row, place * lanes, results[row]);
    }
  }

  template <int lanes>
  static CUTWATER_INLINE void write(T* target, const T (&values)[lanes]) {
    if constexpr (lanes == 1) {
      *target = values[0];
    } else {
      Word word;
#pragma unroll
      for (int lane = 0; lane < lanes; ++lane) word.lanes[lane] = values[lane];
      *reinterpret_cast<Word*>(target) = word;
    }
  }

  static CUTWATER_INLINE void run(const Parameters& p) {
    extern __shared__ uint4 shared_words[];
    Word* const tile = reinterpret_cast<Word*>(shared_words);
    int across = blockIdx.x;
    int down = divide(across, p.tiles_across);
    const i64 plane = divide(down, p.tiles_down) * i64{p.height} * p.width * sizeof(T);
    const int first_row = down * stencil_rows;
    const int first_column = across * columns;
    const int top = first_row - p.top;
    const int start = first_column - margin_of(left);
    const bool has_whole_words = p.width % word_lanes == 0;
    if (has_whole_words && p.source % 16 == 0 && top >= 0 && top + tile_rows <= p.height && start >= 0 &&
        start + tile_words * word_lanes <= p.width) {
      load_inner_tile(p, p.source + plane + (i64{top} * p.width + start) * sizeof(T), tile);
    } else {
      load_any_tile(p, p.source + plane, top, start, reinterpret_cast<T*>(tile));
    }
    __syncthreads();

    const u64 corner = p.results + plane + (i64{first_row} * p.width + first_column) * sizeof(T);
    const auto store = [&](int row, int column, const auto& values) {
      constexpr int lanes = sizeof(values) / sizeof(T);
      const int room = p.width - first_column - column;
      if (first_row + row >= p.height || room <= 0) return;
      const u64 address = corner + (i64{row} * p.width + column) * sizeof(T);
      if (lanes == 1) {
        element_at<T>(address, 0) = values[0];
      } else if (has_whole_words) {
        u32 bits[4];
        memcpy(bits, values, sizeof(values));
        store_aligned<16>(address, bits);
      } else {
#pragma unroll
        for (int lane = 0; lane < lanes; ++lane) {
          if (lane < room) element_at<T>(address, lane) = values[lane];
        }
      }
    };
    if constexpr (Second::method == Method::none) {
      filter<First, tile_words, stencil_rows, stencil_words>(tile, p.weights[0], store);
    } else {
      Word* const middle = tile + tile_rows * tile_words;
      filter<First, tile_words, middle_rows, middle_words>(
          tile, p.weights[0], [&](int row, int column, const auto& values) {
            write(reinterpret_cast<T*>(middle + row * middle_words) + column, values);
          });
      __syncthreads();
      filter<Second, middle_words, stencil_rows, stencil_words>(middle, p.weights[1], store);
    }
  }
};

}  // namespace cutwater::kernels
