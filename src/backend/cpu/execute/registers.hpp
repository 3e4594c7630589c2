#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "backend/cpu/lanes/movement.hpp"
#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

/// Lanes that last for one operation, so that the blocks of one worker can share them.
struct Scratch {
  /// The padding keeps the rows out of each other's cache sets.
  struct alignas(64) Row {
    std::byte bytes[most_threads * sizeof(u64) + 192];
  };

  std::array<Row, most_sources> inputs;
  std::array<Row, 4> outputs;
  alignas(64) Placement placement;
};

/// The registers as the active threads see them. A write touches other threads' lanes freely, and so keeps
/// values uniform or affine under divergence, unless the register is held: live in a thread that waits.
class Registers {
 public:
  Registers(int warps, InstructionSet instructions, Scratch& scratch)
      : block_warps_(warps), instructions_(instructions), scratch_(scratch) {}

  /// Turns to `threads`, with nothing held.
  void activate(Value* values, const Mask& threads);
  void hold(std::span<const u64> registers);

  const Mask& active() const { return active_; }
  Range threads() const { return threads_; }  ///< From the first active thread through the last.
  Range warps() const { return warps_; }
  bool whole_warps() const { return whole_warps_; }  ///< Whether every thread of `warps()` is active.
  InstructionSet instructions() const { return instructions_; }
  bool holds_any() const { return !held_.empty(); }
  Scratch& scratch() const { return scratch_; }

  template <class Visit>
  void for_each_thread(Visit&& visit) const {
    for (int warp = warps_.first; warp < warps_.end; ++warp) {
      for_each_bit(active_.warps[warp], [&](int lane) { visit(warp * warp_size + lane); });
    }
  }

  const Value& operator[](Slot slot) const { return values_[slot]; }

  /// The lanes of a source, whatever its form. The sources of one operation each take their own `row`.
  Input input(Slot slot, int row) {
    const Value& value = values_[slot];
    if (value.form == Value::varying || value.constant) [[likely]]
      return {value.lanes, value.stride};
    return spell_out(value, row);
  }

  /// The active threads for which a predicate holds.
  Mask where(Slot predicate);

  [[gnu::always_inline]] void set(Slot slot, u64 base, u64 step = 0) {
    if (held(slot)) return merge(slot, base, step);
    Value& value = values_[slot];
    value.base = value.wrap(base);
    value.step = value.wrap(step);
    value.form = value.step == 0 ? Value::uniform : Value::affine;
  }

  /// Trades two registers of the same width, unless waiting threads need either.
  bool try_move(Slot target, Slot source) {
    if (held(target) || held(source)) return false;
    std::swap(values_[target], values_[source]);
    return true;
  }

  /// Copies a varying value to another register of its width.
  void copy(Slot target, Slot source) {
    const Value& value = values_[source];
    const std::size_t first = std::size_t{value.stride} * warps_.first;
    std::memcpy(output(target) + first, value.lanes + first, std::size_t{value.stride} * warps_.end - first);
    commit(target);
  }

  /// Makes a varying value uniform, if all the active threads turn out to agree.
  void find_agreement(Slot slot);

  /// Sets one thread's lane.
  [[gnu::always_inline]] void put(Slot slot, int thread, u64 bits) {
    Value& value = values_[slot];
    if (value.form != Value::varying) spread(value);
    if (value.wide) {
      reinterpret_cast<u64*>(value.lanes)[thread] = bits;
    } else {
      reinterpret_cast<u32*>(value.lanes)[thread] = static_cast<u32>(bits);
    }
  }

  /// Where to write all the lanes of `warps()`, before `commit`. It may be a source's own lanes.
  std::byte* output(Slot slot, int row = 0) {
    return held(slot) ? scratch_.outputs[row].bytes : values_[slot].lanes;
  }

  /// For a register that is not held: its lanes, all of which the caller then writes.
  std::byte* overwrite(Slot slot) {
    values_[slot].form = Value::varying;
    return values_[slot].lanes;
  }

  void commit(Slot slot, int row = 0) {
    if (held(slot)) return merge_output(slot, row);
    values_[slot].form = Value::varying;
  }

 private:
  static const LaneLoops& loops(const Value& value) { return lane_loops[value.wide ? 1 : 0]; }
  bool held(Slot slot) const { return !held_.empty() && (held_[slot / 64] >> slot % 64 & 1U) != 0; }
  Input spell_out(const Value& value, int row);
  void spread(Value& value) const;
  void merge(Slot slot, u64 base, u64 step);
  void merge_output(Slot slot, int row);

  Value* values_ = nullptr;
  std::vector<u64> held_;
  Range threads_;
  Range warps_;
  bool whole_warps_ = false;
  int block_warps_;
  InstructionSet instructions_;
  Scratch& scratch_;
  Mask active_;
};

}  // namespace cutwater::backend::cpu
