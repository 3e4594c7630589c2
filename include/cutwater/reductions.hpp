#pragma once

#include <cstdint>
#include <optional>

#include "cutwater/array.hpp"

// A reduction fuses with the operations before and after it, and gives the same bits on each run.

namespace cutwater {

/// The axes to reduce, as in `sum(x, {.axes = Axes{1}, .keepdims = true})`.
struct Over {
  std::optional<Axes> axes;  ///< By default, all.
  bool keepdims = false;     ///< Leave each in the result, with length one.
};

/// Unless `dtype` says otherwise, bool and integers are summed as int64, or uint64 if unsigned.
Array sum(const Array& array, const Over& over = {}, std::optional<DType> dtype = {});
Array prod(const Array& array, const Over& over = {}, std::optional<DType> dtype = {});

/// NaN wins. Throws ValueError over an empty axis.
Array min(const Array& array, const Over& over = {});
Array max(const Array& array, const Over& over = {});

/// The int64 position of the first extreme or NaN, counted row-major over the reduced axes.
Array argmin(const Array& array, const Over& over = {});
Array argmax(const Array& array, const Over& over = {});

Array any(const Array& array, const Over& over = {});
Array all(const Array& array, const Over& over = {});

/// Bool and integers give float64.
Array mean(const Array& array, const Over& over = {});

/// The squared deviations' sum, over their count less `correction`.
Array var(const Array& array, const Over& over = {}, double correction = 0);

/// The standard deviation, which other languages call `std`.
Array stddev(const Array& array, const Over& over = {}, double correction = 0);

}  // namespace cutwater
