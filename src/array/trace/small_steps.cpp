#include "array/trace/small_steps.hpp"

#include <algorithm>
#include <bitset>

namespace cutwater::detail {
namespace {

// Times on an H100, as the elements that one block takes meanwhile: about 2,000 in a microsecond.
constexpr std::int64_t command_time = 1000;
constexpr std::int64_t launch_time = 4500;
constexpr std::int64_t scheduled_launch_time = 32000;  // With the making of its schedule.

/// Fewer launches than this, from a schedule that is kept, are not worth a larger kernel to compile.
constexpr int least_launches = 8;

/// Of those, how many show whether a flush's own lines keep moving.
constexpr int sampled_launches = 32;

/// Whether a schedule is likely to need a kernel for it.
bool is_launch(const Node& node) { return node.kind == NodeKind::update || node.kind == NodeKind::reduce; }

bool has_command(const Node& node) {
  const auto is_half = [](DType dtype) { return is_floating(dtype) && size_of(dtype) == 2; };
  const bool is_plain = node.kind == NodeKind::apply || node.kind == NodeKind::copy ||
                        node.kind == NodeKind::update || node.kind == NodeKind::reduce ||
                        node.kind == NodeKind::position || node.kind == NodeKind::unset ||
                        node.kind == NodeKind::locate || node.kind == NodeKind::gather;
  return is_plain && !is_half(node.dtype) && std::ranges::none_of(node.inputs(), [&](const Input& input) {
           return is_half(input.dtype) || is_half(input.read_as);
         });
}

/// Where in its arrays a line works, and what kind of line it is.
std::uint32_t geometry_of(const Node& node, std::int64_t elements) {
  auto hash = static_cast<std::uint64_t>(elements);
  for (const Input& input : node.inputs()) {
    if (input.source != nullptr) hash = (hash + input.offset + input.source->op) * 0x9e3779b97f4a7c15;
  }
  return hash >> 32;
}

/// Whether the snapshot's values are all in memory that only we use, and that a step of 32 bits can cross.
bool has_plain_leaves(const Snapshot& snapshot) {
  return std::ranges::all_of(snapshot.leaves(), [](const Node* leaf) {
    return !leaf->memory->is_visible && leaf->memory->exposures == 0 && leaf->bytes <= INT32_MAX;
  });
}

}  // namespace

bool suits_commands(Snapshot& snapshot) {
  const auto may_gain = [](const Node* node) { return is_launch(*node) || node->elements() == 1; };
  if (snapshot.is_mixed() || std::ranges::none_of(snapshot.pending(), may_gain)) return false;
  std::int64_t time = 0;
  int launches = 0;
  bool are_elements = true;
  bool has_offsets = false;
  std::uint32_t geometry = 0;
  std::bitset<1024> places;
  for (const Node* node : snapshot.pending()) {
    const std::int64_t elements = element_count(node->shape);
    if (elements > scheduled_launch_time || !has_command(*node)) return false;
    time += command_time + elements;
    are_elements = are_elements && elements == 1;
    has_offsets = has_offsets || std::ranges::any_of(node->inputs(), [](const Input& input) {
                    return input.source != nullptr && input.offset != 0;
                  });
    const std::uint32_t own = geometry_of(*node, elements);
    geometry = geometry * 31 + own;
    if (!is_launch(*node)) continue;
    if (++launches <= sampled_launches) places.set(own % places.size());
  }
  if (are_elements && has_offsets) return has_plain_leaves(snapshot);
  if (launches == 0) return false;
  const int moves = snapshot.lineage.count_move(geometry ^ geometry >> 16);
  const bool varies_inside = launches >= 2 * least_launches &&
                             4 * static_cast<int>(places.count()) >= 3 * std::min(launches, sampled_launches);
  const bool is_faster = moves > Lineage::patience || (moves > 0 && varies_inside)
                             ? time <= launches * scheduled_launch_time
                             : launches >= least_launches && time <= launches * launch_time;
  return is_faster && has_plain_leaves(snapshot);
}

}  // namespace cutwater::detail
