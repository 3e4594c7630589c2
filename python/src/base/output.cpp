#include "base/output.hpp"

#include "array/layout.hpp"
#include "array/operations/conversion.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/dtype_info.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {

void check_kind(std::string_view operation, DType given, std::string_view target, DType wanted) {
  if (!can_cast(given, wanted, Casting::same_kind)) {
    throw TypeError(cat(operation, " gives ", given, ", which cannot be written to ", target,
                        ", an array of ", wanted, ". Convert with astype, and assign."));
  }
}

void write_output(std::string_view operation, const Array& result, const Array& out, Fit fit) {
  check_kind(operation, result.dtype(), "`out`", out.dtype());
  const bool fits = fit == Fit::exact
                        ? result.shape() == out.shape()
                        : broadcast_strides(result.shape(), result.strides(), out.shape()).has_value();
  if (!fits) {
    throw ValueError(cat(operation, " gives the shape ", result.shape(),
                         ", which cannot be written to an `out` of shape ", out.shape(), '.'));
  }
  out.assign(detail::as_type(result, out.dtype()));
}

DType widened_for(nb::handle out, DType dtype) {
  if (!is_array(out)) return dtype;
  const DType wanted = array_in(out).dtype();
  const DType common = promote_types(dtype, wanted);
  // uint64 with a signed type gives float64, which would lose digits.
  return is_inexact(common) && !is_inexact(wanted) ? dtype : common;
}

const Array& expect_output(std::string_view operation, nb::handle out) {
  if (!is_array(out)) throw TypeError(cat(operation, ": `out` wants an Array, got ", describe(out), '.'));
  return array_in(out);
}

}  // namespace cutwater::python
