#include "array/schedule/costs.hpp"

#include <algorithm>

#include "cutwater/elementwise.hpp"

namespace cutwater::detail {
namespace {

/// A kernel waits for memory at least this long for each element, so that much arithmetic is free.
constexpr double hidden_instructions = 16;

/// Speed alone never justifies storing an expanding value that takes more of the device's memory than this.
constexpr std::size_t largest_share = 8;

/// In float32, from the lengths of CUDA 13's routines.
int instructions_of(Op op) {
  switch (op) {
    case Op::divide:
    case Op::reciprocal:
    case Op::sqrt:
    case Op::exp: return 10;
    case Op::floor_divide:
    case Op::remainder:
    case Op::logaddexp:
    case Op::atan2: return 40;
    case Op::pow: return 60;
    case Op::copysign: return 1;
    default: return op > Op::sqrt && op <= Op::erf ? 25 : 1;
  }
}

}  // namespace

bool Costs::prefers_storing(const Vertex& vertex, double repeats, double work, double loaded) const {
  if (vertex.facts.expands && vertex.bytes > memory / largest_share) return false;
  const auto elements = static_cast<double>(vertex.elements());
  const auto bytes = static_cast<double>(vertex.bytes);
  const double again = repeats * (std::max(work - hidden_instructions, 0.0) * elements + loaded * per_byte);
  // Where nothing is loaded again, the readers are in one kernel, and find the stored value in a cache.
  const double moved = bytes * (loaded != 0 ? 1 + repeats : 2);
  return again > moved * per_byte + per_launch;
}

int arithmetic(const Formula& formula) {
  switch (formula.kind) {
    case NodeKind::apply: {
      const int instructions = instructions_of(static_cast<Op>(formula.op));
      const bool is_double = real_type(formula.dtype) == DType::float64;
      return instructions * (is_double && instructions > 1 ? 3 : 1) * (is_complex(formula.dtype) ? 4 : 1);
    }
    case NodeKind::call: return 60;  // Unknown. A random draw takes about this.
    case NodeKind::fold: return static_cast<Reducer>(formula.op) < Reducer::scaled_product ? 3 : 30;
    case NodeKind::gather: return 24;
    case NodeKind::locate: return 4;
    case NodeKind::concat: return 2;
    default: return 0;
  }
}

}  // namespace cutwater::detail
