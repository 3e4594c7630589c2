#pragma once

// `x[mask]` has a length that only the device knows, and learning it costs a wait. Yet `z[m] = z[m] * 2 +
// c[m]` and `x[m].mean()` never ask for it. So a selection starts as values at every place, selected or not,
// beside its mask. Element-wise lines work on all the places, an assignment under the same mask is a `where`,
// and a reduction leaves the other places out. Anything else asks for `elements`, and waits then.
//
// The values and the mask are deferred copies, so later writes to the originals change nothing. If such a
// copy is ever stored it takes the whole array's memory, so a selection should be used or settled soon.

#include <optional>
#include <span>

#include "cutwater/elementwise.hpp"

namespace cutwater::detail {

class Masked {
 public:
  /// `array[mask]`. It is empty where selecting at once is better, or would be an error.
  static std::optional<Masked> select(const Array& array, const Array& mask);

  /// `op` of some operands. Each that is a selection has it in `masked`, and its `values()` in `operands`.
  /// Empty if the result is no selection under one mask, or if the lines have grown too many.
  static std::optional<Masked> apply(Op op, std::span<const Operand> operands,
                                     std::span<const Masked* const> masked);

  /// As `*this op= other`, which is null unless `operand` is its `values()`.
  std::optional<Masked> updated(Op op, const Operand& operand, const Masked* other) const;

  /// Does `target[mask] = *this`, if that has the values of this selection's mask, and its shape.
  bool try_assign_to(const Array& target, const Array& mask) const;

  /// Waits, and gives the selected elements.
  Array elements() const;

  const Array& values() const noexcept { return values_; }

  // Over all the selected elements, which are not complex.
  Array sum() const;
  Array prod() const;
  Array any() const;
  Array all() const;
  Array mean() const;
  Array var(double correction) const;
  Array stddev(double correction) const;

 private:
  Masked(const Array& array, const Array& mask);

  bool has_mask(const Array& mask) const;
  bool shares_mask_with(const Masked& other) const;
  bool fits(const Array& plain) const;
  Array filled_with(const Scalar& number) const;
  Array with_nans_kept(const Array& result) const;

  Array values_;
  Array mask_;  // With an axis of length 1 for each further one of the values.
  Array given_mask_;
  std::optional<Array> given_values_;  // Unless lines have been applied.
  int lines_ = 0;
};

}  // namespace cutwater::detail
