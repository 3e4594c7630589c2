#include <algorithm>
#include <queue>
#include <utility>

#include "backend/cpu/decode/draft.hpp"
#include "backend/cpu/decode/scope.hpp"
#include "backend/cpu/execute/compute.hpp"
#include "backend/cpu/execute/control.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr u32 unset = ~u32{0};

/// Liveness costs the live registers times the branches, in time and in memory, so it has a limit.
constexpr u64 most_liveness_steps = 1 << 24;

class Assembler {
 public:
  Assembler(Draft& draft, const std::vector<u32>& order, Routine& routine)
      : draft_(draft),
        order_(order),
        routine_(routine),
        lives_(draft.registers.size()),
        blocks_(draft.blocks.size()) {}

  void run() {
    survey();
    for (Slot slot = 0; slot < lives_.size(); ++slot) {
      if (!draft_.registers[slot].constant) spread_liveness(slot);
    }
    for (Slot slot = 0; slot < lives_.size(); ++slot) {
      for (const u32 block : std::exchange(lives_[slot].entered, {})) blocks_[block].live_in.push_back(slot);
    }
    routine_.narrow_registers = assign_slots(false, 0);
    routine_.registers = assign_slots(true, routine_.narrow_registers);
    for (Slot slot = 0; slot < lives_.size(); ++slot) {
      if (!draft_.registers[slot].constant || lives_[slot].first == unset) continue;
      lives_[slot].slot = routine_.registers + static_cast<Slot>(routine_.constants.size());
      routine_.constants.push_back(*draft_.registers[slot].constant);
    }
    for (const u32 block : order_) rename(block);
    link();
  }

 private:
  /// Operation `i` reads at time `2 * i`, and writes at `2 * i + 1`.
  struct Life {
    u32 first = unset;
    u32 last = 0;
    std::vector<u32> readers;  // The blocks that read it before they write it.
    std::vector<u32> writers;
    std::vector<u32> entered;  // The blocks at whose start it is live.
    Slot slot = 0;

    void include(u32 time) {
      first = std::min(first, time);
      last = std::max(last, time);
    }
  };

  struct BlockFacts {
    u32 first = 0;
    u32 last = 0;
    std::vector<u32> predecessors;
    std::vector<Slot> live_in;
    Slot writes = unset;   // The register being followed, if this block writes it.
    Slot reached = unset;  // The latest register that was followed to this block.
    u32 address = 0;
  };

  void survey() {
    u32 time = 0;
    for (const u32 block : order_) {
      blocks_[block].first = time;
      for (const Op& op : draft_.blocks[block]) {
        for (int i = 0; i < op.sources(); ++i) {
          Life& life = lives_[op.source(i)];
          if (life.first == unset || life.last < blocks_[block].first) life.readers.push_back(block);
          life.include(time);
        }
        for (int i = 0; i < op.results; ++i) {
          lives_[op.result(i)].writers.push_back(block);
          lives_[op.result(i)].include(time + 1);
        }
        time += 2;
      }
      blocks_[block].last = time - 1;
      for (const u32 next : draft_.blocks[block].back().targets) blocks_[next].predecessors.push_back(block);
    }
  }

  /// Walks back from each read of a register to the writes that reach it.
  void spread_liveness(Slot slot) {
    Life& life = lives_[slot];
    for (const u32 block : life.writers) blocks_[block].writes = slot;
    for (std::vector<u32>& open = life.readers; !open.empty();) {
      const u32 number = open.back();
      open.pop_back();
      BlockFacts& block = blocks_[number];
      if (std::exchange(block.reached, slot) == slot) continue;
      spend(block.predecessors.size());
      life.entered.push_back(number);
      life.include(block.first);
      for (const u32 before : block.predecessors) {
        life.include(blocks_[before].last);
        if (blocks_[before].writes != slot) open.push_back(before);
      }
    }
  }

  void spend(u64 steps) {
    liveness_steps_ += steps;
    if (liveness_steps_ > most_liveness_steps)
      throw Refusal{"its live registers, summed over its branches, exceed the limit of 2^24"};
  }

  /// A linear scan. The slot that was freed last is taken first, because it is still in the cache.
  Slot assign_slots(bool wide, Slot end) {
    std::vector<Life*> lives;
    for (Slot slot = 0; slot < lives_.size(); ++slot) {
      const Draft::Register& known = draft_.registers[slot];
      if (!known.constant && known.wide == wide && lives_[slot].first != unset)
        lives.push_back(&lives_[slot]);
    }
    std::ranges::sort(lives, {}, &Life::first);
    using Lease = std::pair<u32, Slot>;
    std::priority_queue<Lease, std::vector<Lease>, std::greater<>> taken;
    std::vector<Slot> vacant;
    for (Life* life : lives) {
      for (; !taken.empty() && taken.top().first < life->first; taken.pop())
        vacant.push_back(taken.top().second);
      if (vacant.empty()) vacant.push_back(end++);
      life->slot = vacant.back();
      vacant.pop_back();
      taken.emplace(life->last, life->slot);
    }
    return end;
  }

  /// Puts slots in place of registers, and notes which are live wherever threads can wait.
  void rename(u32 block) {
    Draft::BasicBlock& ops = draft_.blocks[block];
    std::vector<u64> live(routine_.live_words());
    const auto set_live = [&](Slot slot, bool value) {
      if (slot >= routine_.registers) return;
      live[slot / 64] = (live[slot / 64] & ~(u64{1} << slot % 64)) | u64{value ? 1U : 0U} << slot % 64;
    };
    const auto is_dead = [&](Slot slot) {
      return slot < routine_.registers && (live[slot / 64] >> slot % 64 & 1) == 0;
    };
    for (const u32 next : ops.back().targets) {
      for (const Slot slot : blocks_[next].live_in) set_live(lives_[slot].slot, true);
    }
    for (std::size_t index = ops.size(); index-- > 0;) {
      Op& op = ops[index];
      for (Slot& slot : op.operands) slot = lives_[slot].slot;
      for (int i = 0; i < op.results; ++i) set_live(op.result(i), false);
      if (Draft::is_assignment(op) && is_dead(op.source(0))) op.run = move_value;
      for (int i = 0; i < std::min(op.sources(), most_sources); ++i)
        op.last_reads |= is_dead(op.source(i)) ? 1U << i : 0;
      for (int i = 0; i < op.sources(); ++i) set_live(op.source(i), true);
      if (index != 0 && !ops[index - 1].pauses) continue;
      spend(live.size());
      op.live = static_cast<u32>(routine_.live.size());
      routine_.live.insert(routine_.live.end(), live.begin(), live.end());
    }
  }

  void link() {
    for (std::size_t i = 0; i < order_.size(); ++i) {
      Draft::BasicBlock& ops = draft_.blocks[order_[i]];
      if (ops.back().run == jump && i + 1 < order_.size() && ops.back().targets[0] == order_[i + 1])
        ops.pop_back();
      blocks_[order_[i]].address = static_cast<u32>(routine_.ops.size());
      std::ranges::move(ops, std::back_inserter(routine_.ops));
    }
    for (Op& op : routine_.ops) {
      std::copy_n(op.operands.begin(), std::min(op.operands.size(), op.leading.size()), op.leading.begin());
      for (u32& target : op.targets) target = blocks_[target].address;
    }
  }

  Draft& draft_;
  const std::vector<u32>& order_;
  Routine& routine_;
  std::vector<Life> lives_;
  std::vector<BlockFacts> blocks_;
  u64 liveness_steps_ = 0;
};

}  // namespace

void assemble(Draft draft, const std::vector<u32>& order, Routine& routine) {
  Assembler(draft, order, routine).run();
}

}  // namespace cutwater::backend::cpu
