#include "backend/cpu/execute/matrix.hpp"

#include <cstring>

#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/lanes/reals.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr int most_matrix_elements = 1024;
constexpr int tile_width = 8;

/// A double holds every element exactly, every product of floating ones, and every sum of integer products.
using Matrix = std::array<double, most_matrix_elements>;

struct MatrixOperand {
  Matrix values;
  Matrix powers;  ///< Two to the exponent that each floating value is stored with, or 0 for a zero.
};

double least_normal(Element element) { return element == Element::f16 ? 0x1p-14 : 0x1p-126; }

double power_of(double value, double least) {
  const auto power = from_lane<double>(to_lane(value) & u64{0x7ff} << 52);
  return value == 0 ? 0 : std::clamp(power, least, 0x1p128);
}

/// `words` are one register of each lane.
void widen(Element element, const u64* words, int shift, double* values) {
  const auto each = [&](auto value_of) {
    for (int lane = 0; lane < warp_size; ++lane)
      values[lane] = value_of(static_cast<u32>(words[lane]) >> shift);
  };
  switch (element) {
    case Element::f16: return each([](u32 word) { return f16_to_float(word); });
    case Element::bf16: return each([](u32 word) { return bf16_to_float(word); });
    case Element::tf32: return each([](u32 word) { return from_lane<float>(word & ~0x1fffU); });
    case Element::f32: return each([](u32 word) { return from_lane<float>(word); });
    case Element::int8: return each([](u32 word) { return static_cast<s32>(word << 24) >> 24; });
    case Element::uint8: return each([](u32 word) { return static_cast<s32>(word & 0xff); });
    case Element::int4: return each([](u32 word) { return static_cast<s32>(word << 28) >> 28; });
    case Element::uint4: return each([](u32 word) { return static_cast<s32>(word & 0xf); });
    case Element::int32: return each([](u32 word) { return static_cast<s32>(word); });
    case Element::f64: std::memcpy(values, words, warp_size * sizeof(double));
  }
}

float truncated(double value) {
  const auto nearest = static_cast<float>(value);
  const bool rounded_up = std::fabs(nearest) > std::fabs(value) && std::fabs(value) < 0x1p128;
  return canonical(rounded_up ? from_lane<float>(to_lane(nearest) - 1) : nearest);
}

u64 element_bits(Element element, double value, bool saturates) {
  if (element == Element::f16) {
    const u32 half = float_to_f16(round_to_odd(value, 0));
    return half == 0x8000 ? 0 : half;
  }
  if (element == Element::f32) return to_lane(truncated(value));
  if (element == Element::f64) return to_lane(value);
  const auto whole = static_cast<s64>(value);
  return static_cast<u32>(saturates ? std::clamp<s64>(whole, INT32_MIN, INT32_MAX) : whole);
}

/// Where a lane's element goes in a matrix that is kept by rows. B's fragment holds it transposed.
int position(const Fragment& fragment, Fragment::Place first, int lane) {
  const int row = first.row + lane / 4;
  const int column = first.column + lane % 4 * fragment.per_tile();
  return fragment.role == Fragment::b ? column * fragment.rows + row : row * fragment.columns + column;
}

/// Reads a warp's matrix from the exchange, starting at `row`, and gives the row after it.
int collect_matrix(Barriers& barriers, int warp, int row, const Fragment& fragment, MatrixOperand& matrix) {
  const int packed = fragment.per_register();
  int spread[warp_size];
  for (int lane = 0; lane < warp_size; ++lane) spread[lane] = position(fragment, {0, 0}, lane);
  for (int index = 0; index < fragment.registers() * packed; ++index) {
    double values[warp_size];
    widen(fragment.element, barriers.exchange(row + index / packed) + warp * warp_size,
          index % packed * fragment.bits(), values);
    double* first = &matrix.values[position(fragment, fragment.place(index), 0)];
    for (int lane = 0; lane < warp_size; ++lane) first[spread[lane]] = values[lane];
  }
  const double least = least_normal(fragment.element);
  for (int i = 0; i < fragment.rows * fragment.columns; i += warp_size) {
    for (int j = i; j < i + warp_size; ++j) matrix.powers[j] = power_of(matrix.values[j], least);
  }
  return row + fragment.registers();
}

/// Eight neighbouring sums. `a` is a row, and `b` has rows of `n`.
void add_in_order(const double* a, const double* b, int n, int depth, double* sums) {
  for (int k = 0; k < depth; ++k, b += n) {
    CUTWATER_INDEPENDENT_LANES
    for (int i = 0; i < tile_width; ++i)
      sums[i] = with_gpus_nan(std::fma(a[k], b[i], sums[i]), a[k], b[i], sums[i]);
  }
}

/// As an H100's tensor cores add: each term is cut off 25 bits below the largest exponent among them all.
void add_aligned(const MatrixProduct& shape, std::array<MatrixOperand, 3>& operands, int row, int column) {
  auto& [a, b, c] = operands;
  const int at = row * shape.n + column;
  double scales[tile_width];
  double sums[tile_width];
  for (int i = 0; i < tile_width; ++i) scales[i] = std::max(c.powers[at + i], 0x1p-133);
  for (int k = 0; k < shape.k; ++k) {
    for (int i = 0; i < tile_width; ++i)
      scales[i] = std::max(scales[i], a.powers[row * shape.k + k] * b.powers[k * shape.n + column + i]);
  }
  for (int i = 0; i < tile_width; ++i) {
    scales[i] = 0x1p25 / scales[i];
    sums[i] = std::trunc(c.values[at + i] * scales[i]) + 0.0;
  }
  for (int k = 0; k < shape.k; ++k) {
    for (int i = 0; i < tile_width; ++i)
      sums[i] += std::trunc(a.values[row * shape.k + k] * b.values[k * shape.n + column + i] * scales[i]);
  }
  for (int i = 0; i < tile_width; ++i) c.values[at + i] = sums[i] / scales[i];
}

/// Leaves the sums in place of C.
void multiply_matrices(Barriers& barriers, int warp, const MatrixProduct& shape,
                       std::array<MatrixOperand, 3>& operands) {
  const std::array<Fragment, 4> fragments = shape.fragments();
  for (int i = 0, row = 0; i < 3; ++i) row = collect_matrix(barriers, warp, row, fragments[i], operands[i]);
  auto& [a, b, c] = operands;
  for (int row = 0; row < shape.m; ++row) {
    for (int column = 0; column < shape.n; column += tile_width) {
      if (shape.a < Element::f32) {
        add_aligned(shape, operands, row, column);
      } else {
        add_in_order(&a.values[row * shape.k], &b.values[column], shape.n, shape.k,
                     &c.values[row * shape.n + column]);
      }
    }
  }
}

}  // namespace

int Fragment::bits() const {
  constexpr int widths[] = {16, 16, 32, 32, 64, 8, 8, 4, 4, 32};
  return widths[static_cast<int>(element)];
}

Fragment::Place Fragment::place(int index) const {
  const int tile = index / per_tile();
  const int width = 4 * per_tile();
  // Tiles go down a band of 16 rows, then across it. Those of B go across a band of 8.
  const int band_height = role == b ? 1 : std::min(rows / 8, 2);
  const int band_tiles = band_height * (columns / width);
  const int down = tile / band_tiles * band_height + tile % band_height;
  const int across = tile % band_tiles / band_height;
  return {8 * down, width * across + index % per_tile()};
}

void finish_matrix_product(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const auto product = std::bit_cast<MatrixProduct>(op.offset);
  const Fragment result = product.fragments()[3];
  const int packed = result.per_register();
  std::array<MatrixOperand, 3> operands;
  for (int warp = registers.warps().first; warp < registers.warps().end; ++warp) {
    if (registers.active().warps[warp] == 0) continue;
    versions_of<multiply_matrices>[registers.instructions()](block.barriers(), warp, product, operands);
    for (int i = 0; i < op.results; ++i) {
      const Fragment::Place first = result.place(i * packed);
      for_each_bit(registers.active().warps[warp], [&](int lane) {
        const double* sums = &operands[2].values[position(result, first, lane)];
        u64 bits = element_bits(result.element, sums[0], product.saturates);
        if (packed == 2) bits |= element_bits(result.element, sums[1], product.saturates) << 16;
        registers.put(op.result(i), warp * warp_size + lane, bits);
      });
    }
  }
}

void finish_quad_product(Block& block, const Op& op) {
  constexpr int first_of_b = 2;
  constexpr int first_of_c = 4;
  Barriers& barriers = block.barriers();
  block.registers().for_each_thread([&](int thread) {
    // `line` is a row of A or a column of B. The upper four are in the quad that is 16 lanes on.
    const auto factor = [&](int first, bool along_k, int line, int k) {
      const int index = along_k ? k : line % 4;
      const int owner = (thread & ~0b10011) + line / 4 * 16 + (along_k ? line % 4 : k);
      return f16_to_float(static_cast<u32>(barriers.exchange(first + index / 2)[owner]) >> index % 2 * 16);
    };
    for (int i = 0; i < op.results; ++i) {
      const bool floats = (op.mode & QuadMode::float_sums) != 0;
      const int row = (thread & 16) / 4 + (floats ? (thread & 1) + (i & 2) : thread % 4);
      const int column = floats ? (i & 5) + (thread & 2) : i;
      float sum = 0;
      for (int k = 0; k < 4; ++k) {
        sum = std::fma(factor(0, (op.mode & QuadMode::a_by_columns) == 0, row, k),
                       factor(first_of_b, (op.mode & QuadMode::b_by_columns) != 0, column, k), sum);
      }
      sum += from_lane<float>(barriers.exchange(first_of_c + i)[thread]);
      block.registers().put(op.result(i), thread, to_lane(canonical(sum)));
    }
  });
}

}  // namespace cutwater::backend::cpu
