#pragma once

#include <cstdint>

// The planner's constants, as measured on an H100. None of them affects a result, except by changing the
// order of a floating-point sum.

namespace cutwater::detail::tuning {

inline constexpr std::int64_t map_threads = 256;
inline constexpr std::int64_t map_bytes_in_flight = 32;
inline constexpr std::int64_t short_row_bytes = 128;
inline constexpr std::int64_t short_unaligned_row_bytes = 256;
inline constexpr std::int64_t tile_threads = 256;
inline constexpr std::int64_t tile_bytes = 16384;
inline constexpr std::int64_t tile_word_bytes = 16;
inline constexpr std::int64_t tile_lanes = 8;
inline constexpr std::int64_t tile_positions = 256;
inline constexpr std::int64_t tile_group = 4;
inline constexpr std::int64_t tile_unroll = 2;
inline constexpr std::int64_t tile_output_bias = 4;
inline constexpr std::int64_t tile_grain_bytes = 32;
inline constexpr std::int64_t tile_overlaps = 1;
inline constexpr std::int64_t tile_anchors = 0;
inline constexpr std::int64_t tile_order = 1;
inline constexpr std::int64_t band_rows = 4;
inline constexpr std::int64_t band_unroll = 1;
inline constexpr std::int64_t row_trips = 4;
inline constexpr std::int64_t row_threads_per_multiprocessor = 4096;
inline constexpr std::int64_t row_bytes_in_flight = 32;
inline constexpr std::int64_t row_threads = 256;
inline constexpr std::int64_t splits_start_early = 0;
inline constexpr std::int64_t reduction_threads = 256;
inline constexpr std::int64_t reduction_bytes_in_flight = 64;
inline constexpr std::int64_t row_blocks_per_multiprocessor = 16;
inline constexpr std::int64_t column_blocks_per_multiprocessor = 4;
inline constexpr std::int64_t column_threads_across = 32;
inline constexpr std::int64_t resident_words = 4;
inline constexpr std::int64_t early_start_elements = 1048576;

}  // namespace cutwater::detail::tuning
