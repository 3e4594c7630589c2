#pragma once

#include <cstddef>
#include <cstdint>

// The planner's constants, from timings of about 180 workloads on an H100; percentages are of a copy's speed.
// None of them affects a result, except by changing the order of a floating-point sum.

namespace cutwater::detail::tuning {

/// An H100 issues 30 million instructions in a microsecond, and moves 3 million bytes. A launch takes two.
inline constexpr double instructions_per_byte = 10;
inline constexpr double instructions_per_launch = 6e7;

/// Blocks that start early cost a dearer launch call, which only a longer kernel repays.
inline constexpr std::int64_t early_start_elements = 1 << 20;

/// A kernel that moves less finds its arrays in the cache from either end.
inline constexpr std::uint64_t least_swept_bytes = 16 << 20;

/// A longer expression waits for arithmetic and not for memory, and more copies of it only compile slower.
inline constexpr std::size_t most_unrolled_instructions = 96;

/// An H100 issues ten instructions in the time that it moves a byte, of which addressing takes a few.
inline constexpr std::int64_t busy_instructions_per_byte = 7;

/// Left to itself, the assembler saves registers by starting some loads only after others have arrived. Told
/// that only two blocks need fit a multiprocessor, it starts them together. That gains 6% on a stencil with
/// this many loads, and a fifth on a light sum over all pairs. Other kernels lose up to 10%.
inline constexpr std::uint8_t roomy_blocks = 2;
inline constexpr std::int64_t many_loads = 6;

// Maps.

/// Half or twice either of these is within 1%.
inline constexpr std::int64_t map_threads = 256;
inline constexpr std::int64_t map_bytes_in_flight = 32;

/// Up to this many elements for each multiprocessor, a launch takes longer than its work. Unless the arrays
/// are aligned, a thread then takes one element. That kernel compiles a fifth to two fifths sooner, and
/// serves every layout. The CPU device keeps the words, so that the tests cover them on small arrays.
inline constexpr std::int64_t lean_threads = 512;

/// A thread's turns, where much of its setting up is the same in each. They gain a draw 6 to 19%, and a
/// stencil whose inputs are all twins 2%. With fewer waves of blocks, the last to end leave too much idle.
inline constexpr std::int64_t drawing_turns = 8;
inline constexpr std::int64_t twins_turns = 4;
inline constexpr std::int64_t least_turning_waves = 2;

/// Rows shorter than a cache line leave too many lanes of their end words idle: they are staged, or joined.
inline constexpr std::int64_t short_row_bytes = 128;

// Several steps of a stencil in one pass.

/// Shared memory serves a quarter as many threads in a cycle as the arithmetic units do.
inline constexpr int instructions_per_shared_word = 4;

/// To place a cell, and move it between memory and a plane.
inline constexpr double instructions_per_transfer = 8;

/// With two blocks on a multiprocessor, one computes while the other loads. Each thread then has 64
/// registers, and its results may take half of them.
/// Other tiles and half the threads were within 10% on three stencils.
inline constexpr int halo_blocks = 2;
inline constexpr int halo_threads = 512;
inline constexpr int halo_result_registers = 32 * halo_threads;

/// Numbers that differ by period take registers too. With more than these, a block has half the threads.
inline constexpr std::size_t halo_scalars = 24;

/// Of the shorter of moving and computing, what the longer does not hide.
inline constexpr double halo_unhidden_share = 0.3;

/// Over all of a tile's cells. It keeps the time to compile near that of a map.
inline constexpr int halo_instructions = 1024 * halo_threads;

/// Half as many lose up to 12%. With more, margins take most of a tile.
inline constexpr int halo_periods = 8;

/// The model is rough, so a pass of several steps must promise to take no more than this of their time.
inline constexpr double most_halo_time_share = 0.8;

// Tiles.

/// 128 threads lose 4%, and 512 gain nothing.
inline constexpr std::int64_t tile_threads = 256;

/// The larger of the two sizes that are weighed. Padded, it still lets four blocks share a multiprocessor.
inline constexpr std::int64_t tile_bytes = 32 << 10;

/// With fewer, multiprocessors idle, and the smaller size is better.
inline constexpr std::int64_t least_tiles_per_multiprocessor = 4;

/// Single bytes are 5% faster in words of 16 than of 8, except where a pixel's channels lie between them:
/// then threads meet in the banks twice as often, and lose 10%.
inline constexpr std::int64_t most_channel_bytes = 32;

/// An output run that has this many positions takes in no further axis, which bounds the table of them.
inline constexpr std::int64_t tile_positions = 256;

// Reductions.

/// 128 lose 2%, and 512 lose 4%.
inline constexpr std::int64_t reduction_threads = 256;

/// Of blocks that share reductions. More only add partial results: 16 cost a whole-array sum 2%.
inline constexpr std::int64_t blocks_per_multiprocessor = 4;

/// With twice this, registers limit the blocks, and rows of odd length lose 10%. A row over several axes,
/// or a reducer that rescales each batch, takes twice this all the same, to hide the arithmetic. A short
/// ragged row takes four times this, and so one thread.
inline constexpr std::int64_t row_bytes_in_flight = 32;

/// A thread's trips along its row. With one, combining costs up to 15%; with four, short rows lose 5%.
inline constexpr std::int64_t row_trips = 2;

/// Two waves of threads, so that the last to end leave little idle.
inline constexpr std::int64_t row_waves = 2;

/// Short odd rows of 4-byte elements are read singly, at most this many by each thread. Rows of 9 to 31 then
/// reach 92% or more, and in shifted words 71 to 97%.
inline constexpr std::int64_t short_row_share = 10;

/// Of a row that stays in registers. Two lose 6% on a softmax, and eight 18%.
inline constexpr std::int64_t resident_words = 4;

/// Combining the blocks' totals of a crosswise sum takes as long as several trips. Unless a block has this
/// many trips or rows, reading the array twice is as quick.
inline constexpr std::int64_t least_crosswise_trips = 16;
inline constexpr std::int64_t ample_crosswise_rows = 128;

/// Columns have few blocks, so each thread needs more in flight; twice this gains nothing.
inline constexpr std::int64_t column_bytes_in_flight = 64;

/// A longer expression over all pairs waits for arithmetic. Two copies of it are half again as fast as eight,
/// which leave registers for too few threads.
inline constexpr std::size_t most_light_instructions = 12;

/// Terms of a sum over all pairs that are added plainly before they join the compensated total, which costs
/// seven additions. NumPy's pairwise sum has runs of this length too.
inline constexpr std::int64_t plain_terms = 16;

/// A warp reads 512 bytes of one row. A quarter or four times as many lose 1 to 3%.
inline constexpr std::int64_t column_threads_across = 32;

/// Of columns that stay in registers. Two blocks share a multiprocessor, so that one computes while the other
/// loads. Half the threads with twice the words lose up to 3%, and four blocks 8%. So do strips that are half
/// as wide.
inline constexpr std::int64_t resident_column_threads = 512;
inline constexpr std::int64_t resident_column_blocks = 2;
inline constexpr std::int64_t resident_column_words = 8;
inline constexpr std::int64_t least_resident_across = 4;

// The CPU device, from processor time on an AMD EPYC with AVX-512.

/// Less work takes the GPU's plans, so that tests run those with no GPU.
inline constexpr std::int64_t least_interpreted_elements = 1 << 18;

/// They share the cost of starting each instruction. Half as many take a fifth to a half longer.
inline constexpr std::int64_t strip_threads = 1024;

/// A strip with fewer takes in another axis, though its addresses then cost more.
inline constexpr std::int64_t least_strip_threads = 128;

/// Of a walk. Finding a thread's place costs as much as several.
inline constexpr std::int64_t least_strip_steps = 8;
inline constexpr std::int64_t most_strip_steps = 64;

/// So that the cores end together.
inline constexpr std::int64_t strip_blocks_per_core = 8;

/// A shuffle costs a pass over the whole block, as any instruction does. So rows up to this many words take
/// one warp each, in blocks of this many warps or twice as many, which then combine all their rows at once.
inline constexpr std::int64_t most_packed_row_words = 4096;
inline constexpr std::int64_t packed_rows = 16;

/// From this length on, a batch of twice the size saves more than its idle lanes cost at the row's end.
inline constexpr std::int64_t long_packed_row_words = 1024;

}  // namespace cutwater::detail::tuning
