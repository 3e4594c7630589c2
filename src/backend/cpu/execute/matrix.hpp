#pragma once

// A warp holds a matrix as tiles of eight rows. Lane `l` has a few neighbouring elements of row `l / 4`.

#include <algorithm>

#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

enum class Element : u8 { f16, bf16, tf32, f32, f64, int8, uint8, int4, uint4, int32 };

/// One operand of `D = A * B + C`. B is held transposed, so that both factors have rows of length K.
struct Fragment {
  enum Role : u8 { a, b, accumulator };
  struct Place {
    int row;
    int column;
  };

  Role role;
  Element element;
  int rows;
  int columns;

  int bits() const;
  int per_register() const { return std::max(32 / bits(), 1); }
  int per_tile() const { return role == accumulator ? 2 : per_register(); }  ///< In one lane.
  int registers() const { return rows * columns / warp_size / per_register(); }

  /// Where lane 0's element `index` is. Lane `l`'s is `l / 4` rows and `l % 4 * per_tile()` columns further.
  Place place(int index) const;
};

/// It travels in the `offset` of its operation.
struct MatrixProduct {
  u8 m;
  u8 n;
  u8 k;
  Element a;
  Element b;
  Element c;
  Element d;
  bool saturates;

  std::array<Fragment, 4> fragments() const {
    return {{{Fragment::a, a, m, k},
             {Fragment::b, b, n, k},
             {Fragment::accumulator, c, m, n},
             {Fragment::accumulator, d, m, n}}};
  }
};

/// The threads have offered the registers of A, B and C, in that order.
void finish_matrix_product(Block& block, const Op& op);

/// The bits of the `mode` of `mma.m8n8k4` on halves, in which each two quads of lanes have their own product.
struct QuadMode {
  static constexpr u32 a_by_columns = 1;
  static constexpr u32 b_by_columns = 2;
  static constexpr u32 float_sums = 4;
};

/// The threads have offered two registers of A, two of B, and their eight elements of C as floats. The
/// results are floats too.
void finish_quad_product(Block& block, const Op& op);

}  // namespace cutwater::backend::cpu
