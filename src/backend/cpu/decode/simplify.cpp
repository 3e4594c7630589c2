#include <algorithm>
#include <ranges>

#include "backend/cpu/decode/draft.hpp"
#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/execute/warp.hpp"

namespace cutwater::backend::cpu {
namespace {

class Simplifier {
 public:
  explicit Simplifier(Draft& draft) : draft_(draft), facts_(draft.registers.size()) {
    for (Slot slot = 0; slot < facts_.size(); ++slot) facts_[slot].same_as = slot;
    for (const Draft::BasicBlock& block : draft.blocks) {
      for (const Op& op : block) {
        for (int i = 0; i < op.results; ++i) ++facts_[op.result(i)].writes;
        for (int i = 0; i < op.sources(); ++i) ++facts_[op.source(i)].reads;
      }
    }
  }

  void run() {
    for (Draft::BasicBlock& block : draft_.blocks) remove_copies(block);
    for (Draft::BasicBlock& block : std::views::reverse(draft_.blocks)) {
      for (std::size_t i = block.size(); i-- > 0;) remove_unused(block[i]);
      std::erase_if(block, [](const Op& op) { return op.run == nullptr; });
    }
  }

 private:
  /// Times count operations across the routine, from 1.
  struct Facts {
    u32 writes = 0;
    u32 reads = 0;
    Slot same_as = 0;
    std::size_t written_at = 0;
    std::size_t touched_at = 0;
  };

  Slot resolve(Slot slot) const {
    while (facts_[slot].same_as != slot) slot = facts_[slot].same_as;
    return slot;
  }

  void remove_copies(Draft::BasicBlock& block) {
    const std::size_t start = now_ + 1;
    for (Op& op : block) {
      ++now_;
      for (Slot& slot : op.operands) slot = resolve(slot);
      if (Draft::is_assignment(op) && remove_copy(block, start, op.result(), op.source(0))) op.run = nullptr;
      for (const Slot slot : op.operands) facts_[slot].touched_at = now_;
      for (int i = 0; i < op.results; ++i) facts_[op.result(i)].written_at = now_;
    }
  }

  bool remove_copy(Draft::BasicBlock& block, std::size_t start, Slot target, Slot source) {
    Facts& to = facts_[target];
    Facts& from = facts_[source];
    const bool made_here = from.writes == 1 && from.written_at >= start && to.touched_at <= from.written_at;
    if (to.writes == 1 && (made_here || draft_.registers[source].constant)) {
      to.same_as = source;
      from.reads += to.reads - 1;
      return true;
    }
    if (!made_here || from.reads != 1) return false;
    Op& maker = block[from.written_at - start];
    std::replace(maker.operands.begin(), maker.operands.begin() + maker.results, source, target);
    return true;
  }

  void remove_unused(Op& op) {
    if (op.run == nullptr) return;
    for (Slot& slot : op.operands) slot = resolve(slot);
    if (op.results == 0 || facts_[op.result(op.results - 1)].reads != 0) return;
    if (op.pure) {
      for (int i = 0; i < op.sources(); ++i) --facts_[op.source(i)].reads;
      op.run = nullptr;
    } else if (op.run == update_atomically || (op.run == shuffle && op.results == 2)) {
      op.operands.erase(op.operands.begin() + --op.results);
    }
  }

  Draft& draft_;
  std::vector<Facts> facts_;
  std::size_t now_ = 0;
};

}  // namespace

void simplify(Draft& draft) { Simplifier(draft).run(); }

}  // namespace cutwater::backend::cpu
