#include "array/indexing/selection.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "core/text.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"
#include "runtime/index_checks.hpp"

namespace cutwater::detail {
namespace {

/// How many of the array's axes the index takes. An ellipsis takes the rest.
std::size_t axes_taken(const ArrayIndex& index) {
  if (std::holds_alternative<NewAxis>(index) || std::holds_alternative<Ellipsis>(index)) return 0;
  const auto* array = std::get_if<Array>(&index);
  return array != nullptr && array->dtype() == DType::bool_ ? array->ndim() : 1;
}

/// Reads an index from left to right.
class Selector {
 public:
  Selector(const Array& array, std::size_t spare_axes) : array_(array), spare_axes_(spare_axes) {}

  void operator()(std::int64_t position) {
    note_advanced();
    basic_.push_back(position);
    ++axis_;
  }

  void operator()(const Slice& slice) { add_basic(slice, 1, 1); }
  void operator()(NewAxis /*unused*/) { add_basic(new_axis, 0, 1); }
  void operator()(Ellipsis /*unused*/) { add_basic(ellipsis, spare_axes_, spare_axes_); }

  void operator()(const HostIndices& indices) {
    const IndexedAxis axis{axis_, array_.shape()[axis_]};
    for (const std::int64_t index : indices.values) {
      if (index < -axis.length || index >= axis.length) throw IndexError(axis.refusal(index));
    }
    (*this)(asarray(indices.values, indices.shape, Stream::current(array_.device())));
  }

  void operator()(const Array& indices) {
    expect_one_device("indexing", array_, indices);
    if (is_inexact(indices.dtype())) {
      throw IndexError(cat("An array of indices holds integers or bools, not ", indices.dtype(),
                           ". Convert it with astype."));
    }
    note_advanced();
    const bool is_mask = indices.dtype() == DType::bool_;
    if (is_mask && indices.ndim() == 0) {  // It chooses all or none of a new axis.
      terms_.push_back({reshape(indices, {1}), view_axis_++, axis_});
      return basic_.push_back(new_axis);
    }
    if (is_mask) check_mask(indices);
    terms_.push_back({indices, view_axis_, axis_});
    for (std::size_t left = is_mask ? indices.ndim() : 1; left != 0; --left, ++axis_, ++view_axis_)
      basic_.push_back(Slice{});
  }

  /// As in NumPy, the arrays' axes come first where a slice or its like stands between two arrays. Integers
  /// count as arrays in this.
  Selection finish() { return {array_[std::span(basic_)], std::move(terms_), runs_ == 1 ? position_ : 0}; }

 private:
  void add_basic(const Index& index, std::size_t taken, std::size_t given) {
    basic_.push_back(index);
    axis_ += taken;
    view_axis_ += given;
    in_run_ = false;
  }

  void note_advanced() {
    if (std::exchange(in_run_, true)) return;
    ++runs_;
    position_ = view_axis_;
  }

  void check_mask(const Array& mask) const {
    const auto fits = [](std::int64_t own, std::int64_t length) { return own == length || own == 0; };
    if (std::equal(mask.shape().begin(), mask.shape().end(), array_.shape().begin() + axis_, fits)) return;
    throw IndexError(cat("A mask of shape ", mask.shape(), " does not match the shape ", array_.shape(),
                         " from axis ", axis_, " on."));
  }

  const Array& array_;
  std::size_t spare_axes_;
  SmallVector<Index, 8> basic_;
  std::vector<Term> terms_;
  std::size_t axis_ = 0;
  std::size_t view_axis_ = 0;
  std::size_t position_ = 0;
  int runs_ = 0;  // Of neighbouring arrays and integers.
  bool in_run_ = false;
};

}  // namespace

Selection select(const Array& array, std::span<const ArrayIndex> indices) {
  std::size_t taken = 0;
  int ellipses = 0;
  for (const ArrayIndex& index : indices) {
    taken += axes_taken(index);
    ellipses += std::holds_alternative<Ellipsis>(index) ? 1 : 0;
  }
  if (taken > array.ndim())
    throw IndexError(cat(taken, " indices are too many for an array of shape ", array.shape(), '.'));
  if (ellipses > 1) throw IndexError("An index can have only one ellipsis.");
  Selector selector(array, array.ndim() - taken);
  for (const ArrayIndex& index : indices) std::visit(selector, index);
  return selector.finish();
}

}  // namespace cutwater::detail
