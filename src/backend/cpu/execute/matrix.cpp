#include "backend/cpu/execute/matrix.hpp"

#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/lanes/reals.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr int most_elements = 1024;

/// A double holds every element exactly, and every sum of integer products.
using Matrix = std::array<double, most_elements>;

double value_of(Element element, u64 bits) {
  const auto word = static_cast<u32>(bits);
  switch (element) {
    case Element::f16: return f16_to_float(word);
    case Element::bf16: return bf16_to_float(word);
    case Element::tf32: return from_lane<float>(word & ~0x1fffU);
    case Element::f32: return from_lane<float>(word);
    case Element::f64: return from_lane<double>(bits);
    case Element::int8: return static_cast<s32>(word << 24) >> 24;
    case Element::uint8: return word & 0xff;
    case Element::int4: return static_cast<s32>(word << 28) >> 28;
    case Element::uint4: return word & 0xf;
    default: return static_cast<s32>(word);
  }
}

u64 bits_of(Element element, double value, bool saturates) {
  if (element == Element::f16) return float_to_f16(round_to_odd(value, 0));
  if (element == Element::f32) return to_lane(canonical(static_cast<float>(value)));
  if (element == Element::f64) return to_lane(value);
  const auto whole = static_cast<s64>(value);
  return static_cast<u32>(saturates ? std::clamp<s64>(whole, INT32_MIN, INT32_MAX) : whole);
}

int position(const Fragment& fragment, Fragment::Place first, int lane) {
  return (first.row + lane / 4) * fragment.columns + first.column + lane % 4 * fragment.per_tile();
}

/// Reads a warp's matrix from the exchange, starting at `row`, and gives the row after it.
int collect(Barriers& barriers, int warp, int row, const Fragment& fragment, Matrix& matrix) {
  const int packed = fragment.per_register();
  for (int index = 0; index < fragment.registers() * packed; ++index) {
    const u64* lanes = barriers.exchange(row + index / packed) + warp * warp_size;
    const Fragment::Place first = fragment.place(index);
    const int shift = index % packed * fragment.bits();
    for (int lane = 0; lane < warp_size; ++lane) {
      matrix[position(fragment, first, lane)] = value_of(fragment.element, lanes[lane] >> shift);
    }
  }
  return row + fragment.registers();
}

void multiply(const MatrixProduct& shape, const Matrix& a, const Matrix& b, Matrix& sums) {
  for (int k = 0; k < shape.k; ++k) {
    for (int row = 0; row < shape.m; ++row) {
      const double left = a[row * shape.k + k];
      for (int column = 0; column < shape.n; ++column) {
        double& sum = sums[row * shape.n + column];
        const double right = b[column * shape.k + k];
        sum = shape.a == Element::f64 ? std::fma(left, right, sum) : sum + left * right;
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
  const int down = role == b ? tile / (columns / width) : tile % (rows / 8);
  const int across = role == b ? tile % (columns / width) : tile / (rows / 8);
  return {8 * down, width * across + index % per_tile()};
}

void finish_matrix_product(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const auto product = std::bit_cast<MatrixProduct>(op.offset);
  const std::array<Fragment, 4> fragments = product.fragments();
  const Fragment& result = fragments[3];
  const int packed = result.per_register();
  std::array<Matrix, 3> matrices;
  for (int warp = registers.warps().first; warp < registers.warps().end; ++warp) {
    if (registers.active().warps[warp] == 0) continue;
    for (int i = 0, row = 0; i < 3; ++i)
      row = collect(block.barriers(), warp, row, fragments[i], matrices[i]);
    multiply(product, matrices[0], matrices[1], matrices[2]);
    for (int i = 0; i < op.results; ++i) {
      const Fragment::Place first = result.place(i * packed);
      for_each_bit(registers.active().warps[warp], [&](int lane) {
        const double* sums = &matrices[2][position(result, first, lane)];
        u64 bits = bits_of(result.element, sums[0], product.saturates);
        if (packed == 2) bits |= bits_of(result.element, sums[1], product.saturates) << 16;
        registers.put(op.result(i), warp * warp_size + lane, bits);
      });
    }
  }
}

}  // namespace cutwater::backend::cpu
