#pragma once

#include <string_view>

#include "base/conversions.hpp"

// NumPy's `out=`. The result is deferred, so its kernel writes straight to the output.

namespace cutwater::python {

enum class Fit : std::uint8_t {
  exact,      ///< The output has the result's shape.
  broadcast,  ///< The result broadcasts to the output's.
};

/// Throws TypeError, naming `operation`, if the conversion would lose a fraction, a sign or the like.
void check_kind(std::string_view operation, DType given, DType wanted);

/// Throws ValueError or TypeError, naming `operation`, unless the result's shape and kind suit `out`.
void write_output(std::string_view operation, const Array& result, const Array& out, Fit fit);

/// Throws TypeError, naming `operation`, unless the object is an Array.
const Array& expect_output(std::string_view operation, nb::handle out);

/// What `make` returns, or `out` with that written to it unless it is None. `make` runs in a Call.
template <class Make>
nb::object deliver(std::string_view operation, nb::handle out, const Make& make, Fit fit = Fit::exact) {
  if (out.is_none()) return nb::steal(new_array(make));
  const Array& target = expect_output(operation, out);
  in_call([&] {
    FuseScope scope;  // So that exposed operands need no temporary either.
    write_output(operation, make(), target, fit);
    scope.end();
  });
  return nb::borrow(out);
}

}  // namespace cutwater::python
