#include "backend/cpu/execute/registers.hpp"

namespace cutwater::backend::cpu {

void Registers::activate(Value* values, const Mask& threads) {
  values_ = values;
  held_.clear();
  active_ = threads;
  threads_ = {threads.first(), threads.last() + 1};
  warps_ = {threads_.first / warp_size, (threads_.end + warp_size - 1) / warp_size};
  u32 common = whole_warp;
  for (int warp = warps_.first; warp < warps_.end; ++warp) common &= threads.warps[warp];
  whole_warps_ = common == whole_warp;
}

void Registers::hold(std::span<const u64> registers) {
  held_.resize(registers.size());
  for (std::size_t word = 0; word < registers.size(); ++word) held_[word] |= registers[word];
}

Mask Registers::where(Slot predicate) {
  const Value& value = values_[predicate];
  if (value.form == Value::uniform) return value.base != 0 ? active_ : Mask{};
  Mask threads;
  collect_predicate[instructions_](input(predicate, 0).lanes, warps_, threads);
  return threads & active_;
}

void Registers::find_agreement(Slot slot) {
  const Value& value = values_[slot];
  const u64 first = value.at(threads_.first);
  if (first != value.at(threads_.end - 1) || held(slot)) return;
  if (loops(value).all_equal[instructions_](value.lanes, first, threads_)) set(slot, first);
}

Input Registers::spell_out(const Value& value, int row) {
  std::byte* lanes = scratch_.inputs[row].bytes;
  if (value.form == Value::uniform) {
    loops(value).broadcast[instructions_](lanes, value.base);
    return {lanes, 0};
  }
  loops(value).fill[instructions_](lanes, value.base, value.step, warps_);
  return {lanes, value.stride};
}

void Registers::spread(Value& value) const {
  loops(value).fill[instructions_](value.lanes, value.base, value.step, {0, block_warps_});
  value.form = Value::varying;
}

void Registers::merge(Slot slot, u64 base, u64 step) {
  const Value& value = values_[slot];
  if (value.form != Value::varying && value.base == value.wrap(base) && value.step == value.wrap(step))
    return;
  loops(value).fill[instructions_](scratch_.outputs[0].bytes, base, step, warps_);
  merge_output(slot, 0);
}

void Registers::merge_output(Slot slot, int row) {
  Value& value = values_[slot];
  if (value.form != Value::varying) spread(value);
  const Input written{scratch_.outputs[row].bytes, warp_size * (value.wide ? sizeof(u64) : sizeof(u32))};
  loops(value).blend[instructions_](value.lanes, written, active_, warps_);
}

}  // namespace cutwater::backend::cpu
