#pragma once

#include <string_view>

#include "array/operations/primitives/assign.hpp"
#include "base/conversions.hpp"
#include "cutwater/copies.hpp"

// NumPy's `out=`. The result is deferred, so its kernel writes straight to the output.

namespace cutwater::python {

enum class Fit : std::uint8_t {
  exact,      ///< The output has the result's shape.
  broadcast,  ///< The result broadcasts to the output's.
};

/// Throws TypeError, naming `operation`, if the conversion would lose a fraction, a sign or the like.
void check_kind(std::string_view operation, DType given, std::string_view target, DType wanted);

/// Throws ValueError or TypeError, naming `operation`, unless the result's shape and kind suit `out`.
void write_output(std::string_view operation, const Array& result, const Array& out, Fit fit);

/// Throws TypeError, naming `operation`, unless the object is an Array.
const Array& expect_output(std::string_view operation, nb::handle out);

/// The type in which a reduction or a scan takes elements of `dtype`: that of `out`, as far as it is wider.
DType widened_for(nb::handle out, DType dtype);

/// What `make` returns, or `out` with that written to it unless it is None. `make` runs in a Call. If it is
/// given all its `operands`, no other thread's write to `out` comes between its reads and this write.
template <class Make>
nb::object deliver(std::string_view operation, nb::handle out, const Make& make, Fit fit = Fit::exact,
                   std::span<const Operand> operands = {}) {
  if (out.is_none()) return nb::steal(new_array(make));
  const Array& target = expect_output(operation, out);
  in_call([&] { detail::update(target, operands, [&] { write_output(operation, make(), target, fit); }); });
  return nb::borrow(out);
}

/// As `deliver`, for what `reduce` makes of the array in the type that `widened_for` gives.
template <class Reduce>
nb::object deliver_reduced(std::string_view operation, nb::handle out, const Array& array,
                           const Reduce& reduce) {
  const DType dtype = widened_for(out, array.dtype());
  return deliver(operation, out,
                 [&] { return reduce(dtype == array.dtype() ? array : astype(array, dtype)); });
}

}  // namespace cutwater::python
