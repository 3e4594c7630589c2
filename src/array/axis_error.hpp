#pragma once

#include "cutwater/error.hpp"

namespace cutwater::detail {

/// An axis that the array lacks. NumPy tells this apart from other bad indices, so Python does too.
class AxisError : public IndexError {
 public:
  using IndexError::IndexError;
};

}  // namespace cutwater::detail
