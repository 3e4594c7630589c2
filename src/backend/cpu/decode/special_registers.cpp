#include <utility>

#include "backend/cpu/decode/families.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

/// `kinds` has a bit for the lanes below this one, for this one, and for those above.
u32 lane_mask(u32 thread, u32 kinds) {
  const u32 own = 1U << thread % warp_size;
  return ((kinds & 1U) != 0 ? own - 1 : 0) | ((kinds & 2U) != 0 ? own : 0) |
         ((kinds & 4U) != 0 ? ~(own - 1) - own : 0);
}

template <class T, std::size_t count>
std::optional<T> look_up(const std::pair<std::string_view, T> (&table)[count], std::string_view name) {
  for (const auto& [key, value] : table) {
    if (key == name) return value;
  }
  return std::nullopt;
}

constexpr std::pair<std::string_view, Special> special_vectors[] = {{"%tid", Special::thread_x},
                                                                    {"%ntid", Special::block_size_x},
                                                                    {"%ctaid", Special::block_x},
                                                                    {"%nctaid", Special::grid_size_x}};

}  // namespace

bool is_special_vector(std::string_view name) { return look_up(special_vectors, name).has_value(); }

Slot special(Draft& draft, Special which, bool wide) {
  const Slot result = draft.temporary(wide);
  Op& op = draft.emit(read_special, {result}, {});
  op.mode = static_cast<u32>(which);
  op.pure = true;
  return result;
}

Slot read_special_register(RoutineScope& scope, const Operand& operand) {
  using enum Special;
  static constexpr std::pair<std::string_view, int> axes[] = {{".x", 0}, {".y", 1}, {".z", 2},
                                                              {".r", 0}, {".g", 1}, {".b", 2}};
  static constexpr std::pair<std::string_view, Special> scalars[] = {
      {"%smid", multiprocessor},          {"%nsmid", multiprocessors}, {"%dynamic_smem_size", dynamic_shared},
      {"%total_smem_size", total_shared}, {"%clock", nanoseconds},     {"%globaltimer_lo", nanoseconds},
      {"%envreg2", grid_workspace}};
  static constexpr std::pair<std::string_view, Special> upper_halves[] = {
      {"%clock_hi", nanoseconds}, {"%globaltimer_hi", nanoseconds}, {"%envreg1", grid_workspace}};
  static constexpr std::pair<std::string_view, u32> masks[] = {{"%lanemask_lt", 1},
                                                               {"%lanemask_eq", 2},
                                                               {"%lanemask_le", 3},
                                                               {"%lanemask_gt", 4},
                                                               {"%lanemask_ge", 6}};

  Draft& draft = scope.draft;
  const std::string_view name = operand.name;
  if (const auto x = look_up(special_vectors, name)) {
    if (operand.suffix == ".w" || operand.suffix == ".a") return draft.constant(0);
    const std::optional<int> axis = look_up(axes, operand.suffix);
    if (axis) return special(draft, static_cast<Special>(static_cast<int>(*x) + *axis));
  }
  if (const auto which = look_up(scalars, name)) return special(draft, *which);
  if (const auto which = look_up(upper_halves, name))
    return shift_right(draft, special(draft, *which, true), 32);
  if (const auto kinds = look_up(masks, name)) {
    return draft.apply(lane_by_lane<lane_mask>, {special(draft, thread), draft.constant(*kinds)});
  }
  if (name == "%laneid") {
    return draft.apply(logic_formula(Logic::conjunction, false),
                       {special(draft, thread), draft.constant(warp_size - 1)});
  }
  if (name == "%warpid") return shift_right(draft, special(draft, thread), 5);
  if (name == "%nwarpid") return draft.constant(warps_per_multiprocessor);
  if (name == "%clock64" || name == "%globaltimer") return special(draft, nanoseconds, true);
  if (name == "%reserved_smem_offset_1") return draft.constant(scope.program.reserved_shared());
  if (name == "%gridid") return draft.constant(1, true);  // No launch is inside another.
  // Nothing is counted, set by a driver or launched as a graph's own node.
  if (name.starts_with("%pm") || name.starts_with("%envreg") || name == "%current_graph_exec")
    return draft.constant(0, true);
  throw Refusal{cat('`', name, operand.suffix, "` is neither declared nor a special register that it has")};
}

}  // namespace cutwater::backend::cpu
