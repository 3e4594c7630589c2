#pragma once

// What the planner tells a kernel. The host and the device both compile this file, so it includes nothing.

namespace cutwater::kernels {

using i64 = long long;
using u64 = unsigned long long;

/// Divides a non-negative n by `value` as (high_half(n * multiplier) + n) >> shift. The multiplier suits
/// one width of n, 32 or 64 bits.
struct Divisor {
  i64 value;
  u64 multiplier;
  int shift;
};

/// How a thread reaches the elements of one word: the `width` neighbours that it handles together.
enum class Mode : unsigned char {
  aligned,           ///< One access. For a position: lanes that count up by one.
  shifted,           ///< Side by side, but across two aligned words.
  reversed,          ///< As `aligned`, last element first.
  reversed_shifted,  ///< As `shifted`, last element first.
  repeated,          ///< One element serves every lane.
  strided,           ///< One access an element, a fixed step apart.
  indexed,           ///< One access an element, each with an offset of its own.
  staged,            ///< From a tile in shared memory.
  tap,               ///< From a window: words that it shares with its neighbours along the row.
};

/// How an operand's offsets are moved by a value that the kernel computes.
enum class Gather : unsigned char {
  none,
  by_word,  ///< One value serves every lane, so any Mode can follow.
  by_lane,
};

/// An offset from an index that is out of range. Those of all of an array's axes add up without wrapping.
constexpr i64 nowhere = -(i64{1} << 56);

/// Only elements whose position, which is an operand, is in a range exist.
struct Guard {
  unsigned char position = 0;  ///< 0 if there is no guard.
  unsigned char bounds = 0;    ///< The range is from this scalar up to the next.
};

constexpr int most_guards = 3;

/// An operand's place in a window. See plan/windows.hpp.
struct TapClass {
  unsigned char loader = 0;  ///< The tap that loads for them all.
  signed char distance = 0;  ///< In elements, from where the loader's lanes would be if it were not rolled.
  signed char phase = 0;     ///< Of that place in an aligned word; -1 if it differs from row to row.
  bool wraps = false;        ///< The window goes round the row's end.
};

/// What a kernel knows of an operand when it is compiled. The outputs come first.
struct OperandClass {
  unsigned char size;  ///< Of an element; 0 for a position, whose value is its own offset.
  Mode mode;
  bool kept;  ///< Loaded once, and kept in registers across the kernel's loops.
  Guard guards[most_guards];
  Gather gather = Gather::none;
  /// A bit for each axis on which the operand is read some steps further on, wrapping round at the axis's
  /// end.
  unsigned char rolled = 0;
  unsigned char shifts = 0;  ///< The scalars from this one on give those steps, one for each rolled axis.
  TapClass tap = {};
  /// An earlier input with the same strides in the same array, or 0. The two share their arithmetic.
  unsigned char twin = 0;
  bool in_phase = false;  ///< It lies a whole number of words from its twin.
};

/// Rows cut into words.
struct WordGeometry {
  i64 count;        ///< Over all rows.
  Divisor per_row;  ///< Enough for a row that starts anywhere in a word.
};

/// Blocks that share a reduction. Each leaves a partial result, and the last to arrive combines them.
struct SplitGeometry {
  u64 partials;
  u64 arrivals;  ///< One 32-bit counter a group of blocks, zero between launches.
  Divisor count;
};

/// A block takes a span of words from each of several rows, so that rows which share inputs share a cache.
struct BandGeometry {
  /// A stencil gains up to 5% from this many. Taller blocks read too little of each row.
  static constexpr int rows = 4;

  Divisor spans;  ///< In a row.
};

struct RowsGeometry {
  SplitGeometry splits;
  i64 rows;
  WordGeometry words;  ///< Of one result's elements.
  Divisor lanes;       ///< Threads a result: a power of two up to 32, or a multiple of 32.
  int rows_per_block;
};

/// The blocks of a crosswise sum combine their totals in teams of this many.
constexpr int crosswise_team = 8;

struct ColumnsGeometry {
  SplitGeometry splits;
  WordGeometry words;  ///< Of the results.
  i64 depth;           ///< Elements a result.
  Divisor groups;      ///< Blocks side by side.
  Divisor across;      ///< Threads side by side, each with a word of results.
  int down;            ///< Threads that share a word of results.
};

struct NestedGeometry {
  i64 results;
  i64 depth;  ///< Inner results an outer one.
};

/// One digit of a mixed-radix count over some axes.
struct TileDigit {
  Divisor radix;
  int axis;
  int length;  ///< The tile's, on that axis.
};

struct DigitRange {
  int first;
  int end;
};

/// A table of positions has a row for each word's worth, which goes on with the next word's, so that any word
/// finds its lanes side by side. The spare entries put neighbouring rows in different banks.
constexpr int position_row_entries(int width) { return 2 * width + 2; }

/// An operand's places in shared memory, in bytes.
struct TileOperand {
  int run_table;
  int source_table;
  int position_table;
  int data;  ///< Where the tile's first element is, less its misalignment. This and the rest are for staging.
  int skew;  ///< Extra room after each word of the output's last axis, which spreads threads over the banks.
  int period;  ///< From one period of positions to the next.
  int low;     ///< From an input run's first element to its lowest, leaving out the run's last axis.
  int span;    ///< From its lowest to the end of its highest, likewise.
  Divisor words;
};

/// A tile is read as input runs, which are dense or nearly so in the staged operands, and written as
/// output runs, which are dense in the output.
struct TileGeometry {
  DigitRange tiles;
  DigitRange input_runs;
  DigitRange output_runs;
  DigitRange positions;  ///< Along an output run.
  int cut_axes[2];       ///< The only axes on which a tile at the array's edge can be short.
  int input_axis;        ///< The last axis of an input run.
  int input_length;      ///< The tile's length on that axis.
  int output_axis;
  int output_length;
  int skewed_axis;
  int input_run_count;
  int output_run_count;
  int positions_per_step;  ///< For each step along `output_axis`.
  int steps_per_period;
  int overlap;     ///< Steps along `output_axis` that a tile reads from the tile before it.
  int reach;       ///< How many positions before its own the input runs that a tile needs can start.
  int grain;       ///< A run's words count from a multiple of this many elements: a power of two.
  int owned;       ///< A tile writes the grains that end within this many positions of its own first.
  Divisor period;  ///< The positions that a table holds, after which they repeat at a fixed distance.
  Divisor words;   ///< In an output run.
  Divisor group;   ///< Output runs that neighbouring threads take in turn.
};

}  // namespace cutwater::kernels
