#include "array/schedule/costs.hpp"

#include <algorithm>

#include "array/plan/arithmetic.hpp"

namespace cutwater::detail {
namespace {

/// A kernel waits for memory at least this long for each element, so that much arithmetic is free.
constexpr double hidden_instructions = 16;

/// Speed alone never justifies storing an expanding value that takes more of the device's memory than this.
constexpr std::size_t largest_share = 8;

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
    case NodeKind::apply: return instructions_of(static_cast<Op>(formula.op), formula.dtype);
    case NodeKind::call: return 60;  // Unknown. A random draw takes about this.
    case NodeKind::fold: return static_cast<Reducer>(formula.op) < Reducer::scaled_product ? 3 : 30;
    case NodeKind::gather: return 24;
    case NodeKind::locate: return 4;
    case NodeKind::concat: return 2;
    default: return 0;
  }
}

}  // namespace cutwater::detail
