#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cutwater/indexing.hpp"

namespace cutwater::detail {

/// An array of integers that indexes one axis, or a mask over several.
struct Term {
  bool is_mask() const noexcept { return array.dtype() == DType::bool_; }

  Array array;
  std::size_t axis = 0;        ///< Its first, in the selection's view.
  std::size_t named_axis = 0;  ///< The same in the user's array, for messages.
};

/// An index, split into the view that its basic parts give and the arrays that then choose from that.
struct Selection {
  /// The only term, if that is a mask with elements; else null.
  const Term* lone_mask() const noexcept {
    return terms.size() == 1 && terms[0].is_mask() && terms[0].array.size() != 0 ? terms.data() : nullptr;
  }

  Array view;
  std::vector<Term> terms;
  std::size_t position = 0;  ///< Of the terms' axes in the result.
};

/// Throws IndexError for an index that does not suit the array.
Selection select(const Array& array, std::span<const ArrayIndex> indices);

}  // namespace cutwater::detail
