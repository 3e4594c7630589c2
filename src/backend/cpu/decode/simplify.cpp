#include <algorithm>

#include "backend/cpu/decode/draft.hpp"
#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/execute/span.hpp"

namespace cutwater::backend::cpu {
namespace {

class Simplifier {
 public:
  Simplifier(Draft& draft, const std::vector<Area>& parameters)
      : draft_(draft), parameters_(parameters), facts_(draft.registers.size()) {
    for (Slot slot = 0; slot < facts_.size(); ++slot) facts_[slot].same_as = slot;
    for (const Draft::BasicBlock& block : draft.blocks) {
      for (const Op& op : block) {
        for (int i = 0; i < op.results; ++i) ++facts_[op.result(i)].writes;
        for (int i = 0; i < op.sources(); ++i) ++facts_[op.source(i)].reads;
      }
    }
  }

  void run(const std::vector<u32>& order) {
    for (const u32 index : order) remove_copies(draft_.blocks[index]);
    for (std::size_t place = order.size(); place-- > 0;) {
      Draft::BasicBlock& block = draft_.blocks[order[place]];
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
      if (op.run != nullptr && (fold_formula(op) || fold_parameter(op))) op.run = nullptr;
      for (const Slot slot : op.operands) facts_[slot].touched_at = now_;
      for (int i = 0; i < op.results; ++i) facts_[op.result(i)].written_at = now_;
    }
  }

  void make_constant(Slot result, const Constant& value) {
    const Slot constant = draft_.constant(value);
    if (constant == facts_.size()) facts_.push_back({.same_as = constant});
    facts_[result].same_as = constant;
  }

  bool fold_formula(const Op& op) {
    if (!op.pure || op.formula == nullptr || op.rounding != Rounding::nearest ||
        facts_[op.result()].writes != 1)
      return false;
    u64 arguments[most_sources] = {};
    for (int i = 0; i < op.sources(); ++i) {
      const std::optional<u64> literal = draft_.literal(op.source(i));
      if (!literal) return false;
      arguments[i] = *literal;
    }
    make_constant(op.result(), {op.formula->scalar(arguments), op.formula->wide});
    return true;
  }

  /// What a kernel reads from a known place among its parameters is a constant of the launch.
  bool fold_parameter(const Op& op) {
    const std::optional<u64> base =
        op.run == load && op.space == Space::param ? draft_.literal(op.source(0)) : std::nullopt;
    if (!base) return false;
    const Address address = *base + op.offset;
    const auto after = std::ranges::upper_bound(parameters_, address, {}, &Area::address);
    if (after == parameters_.begin()) return false;
    const Area& parameter = after[-1];
    if (!Span{parameter.address, parameter.bytes}.holds(address, u64{op.bytes} * op.elements)) return false;
    for (int i = 0; i < op.results; ++i) {
      make_constant(op.result(i), {parameter.storage + (address - parameter.address) + i * op.bytes,
                                   op.bytes == 8, op.bytes});
    }
    return true;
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

  /// A load of which nothing is used stays a whole one, and is checked as such.
  void mark_unused_elements(Op& op) const {
    for (int i = 0; i < op.results; ++i) op.unused |= facts_[op.result(i)].reads == 0 ? 1U << i : 0;
    if (std::popcount(op.unused) == op.results) op.unused = 0;
  }

  void remove_unused(Op& op) {
    if (op.run == nullptr) return;
    for (Slot& slot : op.operands) slot = resolve(slot);
    if (op.run == load && op.elements > 1) mark_unused_elements(op);
    if (op.results == 0 || facts_[op.result(op.results - 1)].reads != 0) return;
    if (op.pure) {
      for (int i = 0; i < op.sources(); ++i) --facts_[op.source(i)].reads;
      op.run = nullptr;
    } else if (op.run == update_atomically) {
      op.operands.erase(op.operands.begin() + --op.results);
    }
  }

  Draft& draft_;
  const std::vector<Area>& parameters_;
  std::vector<Facts> facts_;
  std::size_t now_ = 0;
};

}  // namespace

void simplify(Draft& draft, const std::vector<u32>& order, const std::vector<Area>& parameters) {
  Simplifier(draft, parameters).run(order);
}

}  // namespace cutwater::backend::cpu
