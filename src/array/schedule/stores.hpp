#pragma once

// Which values are stored, and which are computed again inside whatever reads them.
//
// A root is a value that one kernel answers for. Other kernels load it, and if none does and nobody needs it
// later, it never reaches memory. These rules keep each array's value the same for all its readers:
//
// - A reduction is always a root, since its bits depend on the kernel that computes it.
// - An update is made in its base's memory. So whatever reads the base is stored before the update if it is
//   needed after it, or else the base moves to a copy.

#include <vector>

#include "array/schedule/schedule.hpp"

namespace cutwater::detail {

/// What computing a value takes, if it is fused with all beneath it that is not a root.
struct Estimate {
  double work = 0;            ///< Instructions an element.
  std::uint64_t sources = 0;  ///< A bit for each large slot that it loads, modulo 64.
  std::size_t largest_source = 0;
  int instructions = 0;  ///< In the kernel's text.
  int operations = 0;    ///< Those of them that do more than place a load.
  int depth = 0;
  bool reads_reduction = false;    ///< One that is pending, and of this round.
  std::size_t reduced_bytes = 0;   ///< Of the largest pending reduction that it reads.
  bool recomputes = false;         ///< An earlier kernel computed a part of it.
  std::size_t orphaned_bytes = 0;  ///< Of the largest orphan that it keeps alive.
};

struct Choice {
  bool is_root = false;
  bool is_needed_later = false;  ///< By an array, or by a line that stays pending.
  bool is_preserved = false;     ///< It is a base, and is needed after its update.
  Reason reason{};
  Estimate estimate;
};

class Stores {
 public:
  explicit Stores(Slot size) : choices_(size) {}

  const Choice& operator[](Slot slot) const noexcept { return choices_[slot]; }
  Choice& operator[](Slot slot) noexcept { return choices_[slot]; }

  /// The first reason stands.
  void make_root(Slot slot, Reason reason) noexcept {
    if (!choices_[slot].is_root) choices_[slot].reason = reason;
    choices_[slot].is_root = true;
  }

 private:
  std::vector<Choice> choices_;
};

Stores choose_stores(const Dataflow& flow, const Costs& costs);

/// Makes roots of the values that several of the steps compute, where that is cheaper. Says whether any were.
bool store_shared_values(const Dataflow& flow, const Costs& costs, const std::vector<Step>& steps,
                         Stores& stores);

/// Lowering stores repeated values from the outside in, so one that seemed costly may since have come to lie
/// just above a stored one. This takes those back. Says whether there were any.
bool release_cheap_values(const Dataflow& flow, Stores& stores);

}  // namespace cutwater::detail
