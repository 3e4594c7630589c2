#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <vector>

#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

/// A routine while it is being written. Its slots are unlimited, and its branches lead to basic blocks.
class Draft {
 public:
  struct Register {
    bool wide = false;
    std::optional<Constant> constant;
  };

  /// Straight-line operations. Only the last one branches, returns or exits.
  using BasicBlock = std::vector<Op>;

  Slot temporary(bool wide = false);
  Slot constant(u64 bits, bool wide = false) {
    return constant({wide ? bits : static_cast<u32>(bits), wide});
  }
  Slot constant(const Constant& value);
  bool is_wide(Slot slot) const { return registers[slot].wide; }
  std::optional<u64> literal(Slot slot) const;

  /// The reference lasts until the next operation is added.
  Op& emit(Handler* run, std::vector<Slot> results, const std::vector<Slot>& sources);

  /// A new value. Sources of the wrong width are cut, or extended with zeros.
  Slot apply(const Formula& formula, std::vector<Slot> sources, Rounding rounding = Rounding::nearest);

  /// The operation that `apply` has just added for `result`, or null if the result was known.
  Op* maker_of(Slot result) { return literal(result) ? nullptr : &latest(); }

  /// The operation that was added last.
  Op& latest() { return blocks[current_].back(); }

  /// Marks what `apply` has just given as `often_uniform`.
  Slot expect_agreement(Slot result);

  void assign(Slot target, Slot source);
  static bool is_assignment(const Op& op);

  /// The low `bytes` of a value, extended to fill a narrow or a wide lane.
  Slot extend(Slot value, std::size_t bytes, bool is_signed, bool wide);
  Slot resize(Slot value, bool wide) {
    return is_wide(value) == wide ? value : extend(value, 4, false, wide);
  }

  u32 new_block();

  /// Falls through into `block`, and goes on writing there.
  void begin(u32 block);

  /// Ends the current block. What is written next is unreachable, until `begin`.
  void end(Handler* run, const std::vector<Slot>& sources, std::vector<u32> targets);

  std::vector<Register> registers;
  std::vector<BasicBlock> blocks{1};  ///< The routine starts in block 0, to which nothing branches.
  u32 site = 0;                       ///< Of the operations that come next.

 private:
  u32 current_ = 0;
  std::map<Constant, Slot> constants_;
};

/// Removes the copies, the constant expressions and the unused results that writing one instruction at a
/// time leaves behind.
void simplify(Draft& draft, const std::vector<u32>& order, const std::vector<Area>& parameters);

/// Joins pairs of operations that one formula can do.
void fuse(Draft& draft, const std::vector<u32>& order);

/// The reachable blocks, with each one after all that lead to it, except round a loop, and each loop
/// unbroken. Running the earliest threads first then brings threads together wherever their paths join.
std::vector<u32> order_blocks(const Draft& draft);

/// Gives each register a slot that no other needs at the same time, and writes the blocks out in `order`.
void assemble(Draft draft, const std::vector<u32>& order, Routine& routine);

}  // namespace cutwater::backend::cpu
