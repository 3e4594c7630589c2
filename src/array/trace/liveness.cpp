#include "array/trace/liveness.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "array/plan/halo_tiles.hpp"
#include "array/schedule/costs.hpp"
#include "core/numbers/rounding.hpp"

namespace cutwater::detail {
namespace {

/// What several periods may add up to. More would save little, and take a second to compile.
constexpr Line most_fused_lines = 128;
constexpr Line most_fused_lines_of_large_arrays = 256;
constexpr std::size_t large_bytes = 16 << 20;
constexpr Line most_fused_arithmetic = 1024;

/// The device idles while a loop's first batch is recorded, which for this many takes about 200 µs.
constexpr Line most_batched_lines = 512;

/// A statement is assumed to be no longer than this.
constexpr std::ptrdiff_t statement_lines = 16;

/// Calls `visit(node, from)` with each of the nodes, and with each orphan that earlier lines made for them.
/// `from` is the first line before which the value exists.
template <class Visit>
void for_each_value(std::span<Node* const> nodes, const Visit& visit) {
  for (const Node* node : nodes) {
    visit(*node, node->line + 1);
    for (const Input& input : node->inputs()) {
      const Node* const source = input.source;
      const bool is_state = source != nullptr && source->orphaned && source->serial != 0;
      if (is_state && source->readers == &input.link) visit(*source, Line{0});
    }
  }
}

/// The last line before which a value that has been dropped still had a name.
Line last_named(const Node& node) { return node.released_at != no_line ? node.released_at - 1 : 0; }

/// Rounded up to a few leading bits, so that an array and its interior count alike.
std::int64_t roughly(std::size_t bytes) {
  bytes = std::min(bytes, std::size_t{1} << 40);
  return static_cast<std::int64_t>(round_up(bytes, std::max<std::size_t>(std::bit_floor(bytes) / 8, 1)));
}

bool has_same_view(const Input& a, const Input& b) {
  return a.offset == b.offset && a.dense == b.dense && (a.dense || a.strides == b.strides);
}

std::span<Node* const> lines_of(std::span<Node* const> nodes, Line first, Line count) {
  return {std::ranges::lower_bound(nodes, first, {}, &Node::line),
          std::ranges::lower_bound(nodes, first + count, {}, &Node::line)};
}

/// Whether some node has an input that `matches`.
template <class Matches>
bool has_input(std::span<Node* const> nodes, const Matches& matches) {
  return std::ranges::any_of(nodes, [&](const Node* node) {
    return std::ranges::any_of(
        node->inputs(), [&](const Input& input) { return input.source != nullptr && matches(*node, input); });
  });
}

/// Whether kernels/halo.cuh could take it.
bool is_grid(const Shape& shape) {
  return std::ssize(shape) - std::ranges::count(shape, 1) <= 2 && element_count(shape) >= least_halo_points;
}

/// What each further period adds to a kernel.
struct Growth {
  bool is_pointwise = true;
  bool writes = false;
  Line arithmetic = 0;
  Line inputs = 0;
  Line outputs = 0;
};

void add_growth(Growth& growth, const Node& node, const Input& input, std::span<Node* const> before,
                Line start) {
  const Node& source = *input.source;
  const auto is_same_region = [&](const Node& other, const Input& region) {
    return other.kind == NodeKind::update && region.source == other.base() && has_same_view(region, input);
  };
  const bool is_moved =
      node.kind == NodeKind::roll || node.kind == NodeKind::gather || node.kind == NodeKind::concat;
  if (&source == node.base()) {
    growth.outputs += has_input(before, is_same_region) ? 0 : 1;
  } else if (source.is_pending() && source.line >= start) {
    const bool is_aligned =
        source.kind == NodeKind::update ? has_input(before, is_same_region) : input.is_direct();
    // A value that is no part of what the loop carries may be broadcast.
    growth.is_pointwise = growth.is_pointwise && ((is_aligned && !is_moved) ||
                                                  (source.oldest > start && source.depth < 4 && !is_moved));
  } else if (is_moved || !has_input(before, [&](const Node&, const Input& other) {
               return other.source == &source && has_same_view(other, input);
             })) {
    ++growth.inputs;
  }
}

}  // namespace

Line last_read(const Node& node) noexcept {
  Line last = node.is_pending() ? node.line : 0;
  node.for_each_reader(
      [&](const Node& reader) { last = reader.trace == node.trace ? std::max(last, reader.line) : last; });
  return last;
}

Line quietest_line(std::span<Node* const> nodes, Line first, Line count) {
  std::vector<std::int64_t> changes(count + 1);
  const auto add = [&](Line from, Line to, std::int64_t weight) {
    from = std::max(from, first);
    to = std::min(to, first + count - 1);
    if (from > to) return;
    changes[from - first] += weight;
    changes[to - first + 1] -= weight;
  };
  for_each_value(nodes, [&](const Node& node, Line from) {
    // A name that the latest lines have not read yet may be the loop's state.
    const bool is_state = node.is_held() && node.line >= first && node.readers == nullptr;
    add(from, is_state ? first + count : last_read(node), roughly(node.bytes) * 1024);
    add(from, last_named(node), 1);  // Between equals, this finds the end of a statement.
  });
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return first + (std::min_element(changes.begin(), changes.end() - 1) - changes.begin());
}

std::vector<Line> statement_starts(std::span<Node* const> nodes) {
  std::vector<Line> lines;
  for (const Node* node : nodes) {
    if (lines.empty() || lines.back() != node->line) lines.push_back(node->line);
  }
  std::vector<int> live(lines.size() + 1);
  for_each_value(nodes, [&](const Node& node, Line from) {
    const Line to = std::max(last_read(node), last_named(node));
    if (from > to) return;
    ++live[std::ranges::lower_bound(lines, from) - lines.begin()];
    --live[std::ranges::upper_bound(lines, to) - lines.begin()];
  });
  std::partial_sum(live.begin(), live.end(), live.begin());
  std::vector<Line> starts;
  for (std::ptrdiff_t at = 1; at < std::ssize(lines); ++at) {
    const auto nearby =
        std::ranges::subrange(live.begin() + std::max<std::ptrdiff_t>(at - statement_lines, 1),
                              live.begin() + std::min(at + statement_lines, std::ssize(lines)));
    if (live[at] == std::ranges::min(nearby)) starts.push_back(lines[at]);
  }
  return starts;
}

Fusion fusion_of_periods(std::span<Node* const> nodes, Line start, Line first, Line period) {
  if (2 * period > most_batched_lines) return {};
  const std::span<Node* const> before = lines_of(nodes, first, period);
  Growth growth;
  Line lines = most_fused_lines;
  bool has_grid = false;
  for (const Node* node : lines_of(nodes, first + period, period)) {
    if (!node->is_elementwise() && node->kind != NodeKind::update) return {};
    growth.writes = growth.writes || node->kind == NodeKind::update;
    lines = node->bytes >= large_bytes ? most_fused_lines_of_large_arrays : lines;
    has_grid = has_grid || is_grid(node->shape);
    growth.arithmetic += arithmetic(*node);
    for (const Input& input : node->inputs()) {
      if (input.source != nullptr) add_growth(growth, *node, input, before, start);
    }
  }
  growth.outputs += std::ranges::count_if(before, &Node::is_held);
  const bool collects =
      2 * period <= most_fused_lines_of_large_arrays && !growth.writes && growth.inputs + growth.outputs != 0;
  if (!growth.is_pointwise) {
    const Line batch = std::min<Line>(most_batched_lines / period, tuning::halo_periods);
    return {1, collects, has_grid ? static_cast<Line>(std::bit_floor(static_cast<std::uint64_t>(batch))) : 1};
  }
  const auto share = [](Line all, Line each) { return all / std::max<Line>(each, 1); };
  // A few operands are left for the state itself. With a power of two, a longer true period may still divide
  // it.
  const Line most =
      std::min({lines / period, share(most_fused_arithmetic, growth.arithmetic),
                growth.inputs != 0 ? share(Program::most_inputs - 4, growth.inputs) : no_line,
                growth.outputs != 0 ? share(Program::most_outputs - 4, growth.outputs) : no_line});
  return {static_cast<Line>(std::bit_floor(static_cast<std::uint64_t>(std::max<Line>(most, 1)))), collects};
}

}  // namespace cutwater::detail
