// Joins an operation to the only one that reads its result, where one formula does both. Each operation is a
// pass over the block's lanes, so this saves a pass.

#include <algorithm>

#include "backend/cpu/decode/families.hpp"

namespace cutwater::backend::cpu {
namespace {

/// How far back an operation is looked for, which keeps the work linear.
constexpr std::size_t most_distance = 16;

class Fuser {
 public:
  explicit Fuser(const Draft& draft) : reads_(draft.registers.size()), writes_(draft.registers.size()) {
    for (const Draft::BasicBlock& block : draft.blocks) {
      for (const Op& op : block) {
        for (int i = 0; i < op.results; ++i) ++writes_[op.result(i)];
        for (int i = 0; i < op.sources(); ++i) ++reads_[op.source(i)];
      }
    }
  }

  void run(Draft::BasicBlock& block) {
    for (std::size_t index = 0; index < block.size(); ++index) {
      Op& op = block[index];
      if (!op.pure || op.formula == nullptr || op.sources() != 2) continue;
      Op* const makers[] = {sole_maker(block, index, op.source(0)), sole_maker(block, index, op.source(1))};
      for (const int side : {0, 1}) {
        if (fuse_address(op, makers[side], op.source(1 - side)) ||
            fuse_nan_test(op, makers[side], makers[1 - side]))
          break;
      }
    }
    std::erase_if(block, [](const Op& op) { return op.run == nullptr; });
  }

 private:
  /// The computation on two sources that gives `slot` to operation `reader` alone, if it could as well run
  /// there.
  Op* sole_maker(Draft::BasicBlock& block, std::size_t reader, Slot slot) const {
    if (reads_[slot] != 1 || writes_[slot] != 1) return nullptr;
    for (std::size_t index = reader; index-- > reader - std::min(reader, most_distance);) {
      Op& maker = block[index];
      if (maker.run == nullptr || !sets(maker, slot)) continue;
      if (!maker.pure || maker.formula == nullptr || maker.sources() != 2) return nullptr;
      for (; index < reader; ++index) {
        if (sets(block[index], maker.source(0)) || sets(block[index], maker.source(1))) return nullptr;
      }
      return &maker;
    }
    return nullptr;
  }

  static bool sets(const Op& op, Slot slot) {
    return std::ranges::count(std::span(op.operands).first(op.results), slot) != 0;
  }

  /// Makes `op` apply `formula` to the sources of `maker`, and to `third`.
  static void absorb(Op& op, Op& maker, const Formula& formula, Slot third) {
    op.operands = {op.result(), maker.source(0), maker.source(1), third};
    op.formula = &formula;
    op.run = compute_handler(3, Rounding::nearest);
    op.mode = 0;
    maker.run = nullptr;
  }

  /// `base + index * size`.
  static bool fuse_address(Op& op, Op* product, Slot base) {
    if (product == nullptr || op.formula != &sum_formula(true)) return false;
    const Formula* fused = with_addend(*product->formula);
    if (fused != nullptr) absorb(op, *product, *fused, base);
    return fused != nullptr;
  }

  /// The likes of `x >= y || isnan(x)`.
  static bool fuse_nan_test(Op& op, Op* comparison, Op* test) {
    if (comparison == nullptr || test == nullptr || test->source(0) != test->source(1)) return false;
    const Slot tested = test->source(0);
    if (tested != comparison->source(0) && tested != comparison->source(1)) return false;
    const Formula* fused = with_nan_test(*comparison->formula, *op.formula, *test->formula);
    if (fused == nullptr) return false;
    absorb(op, *comparison, *fused, tested);
    test->run = nullptr;
    return true;
  }

  std::vector<u32> reads_;
  std::vector<u32> writes_;
};

}  // namespace

void fuse(Draft& draft, const std::vector<u32>& order) {
  Fuser fuser(draft);
  for (const u32 block : order) fuser.run(draft.blocks[block]);
}

}  // namespace cutwater::backend::cpu
