#include <cmath>
#include <limits>

#include "array/layout.hpp"
#include "array/linalg/operands.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/primitives/reductions.hpp"
#include "array/trace/fuse_scope.hpp"
#include "core/text.hpp"
#include "cutwater/dtype_info.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/linalg.hpp"
#include "cutwater/views.hpp"

namespace cutwater::linalg {

using namespace detail;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

DType norm_type(const Array& array) { return real_type(inexact_type(array.dtype())); }

/// The greatest of some magnitudes, which is zero if there are none, or the least.
Array extreme(const Array& magnitudes, const Over& over, bool greatest) {
  if (!greatest) return min(magnitudes, over);
  return magnitudes.size() == 0 ? sum(magnitudes, over) : max(magnitudes, over);
}

/// Where the powers would overflow or underflow, the magnitudes are first divided by the one that counts
/// most.
Array norm_by_powers(const Array& magnitudes, const Over& over, double order) {
  if (magnitudes.size() == 0) return pow(sum(magnitudes, over), 1 / order);
  const Array peak = extreme(magnitudes, {over.axes, true}, order > 0);
  const double limit = std::log2(finfo(peak.dtype()).max) / 2 / std::abs(order);
  const Array octaves = abs(log2(peak));
  const Array unit = where(isfinite(octaves) & (octaves > limit), peak, 1);
  const Array norms = pow(sum(pow(magnitudes / unit, order), over), 1 / order);
  return norms * reshape(unit, norms.shape());
}

/// These two take an array of a working type.
Array norm_of_vectors(const Array& x, const Over& over, double order) {
  if (order == 2) return length(x, over);
  if (order == 1) return sum(abs(x), over);
  if (order == 0) return sum(x != 0, over);
  if (std::isinf(order)) return extreme(abs(x), over, order > 0);
  return norm_by_powers(abs(x), over, order);
}

Array norm_of_matrices(const Array& x, NormOrder order) {
  const Over last{Axes{-1}};
  if (const NamedNorm* name = std::get_if<NamedNorm>(&order)) {
    return *name == NamedNorm::frobenius ? norm_of_vectors(x, {Axes{-2, -1}}, 2) : sum(svdvals(x), last);
  }
  const double number = std::get<double>(order);
  if (std::abs(number) == 2) return extreme(svdvals(x), last, number > 0);
  if (std::abs(number) == 1) return extreme(sum(abs(x), {Axes{-2}}), last, number > 0);
  if (std::abs(number) == infinity) return extreme(sum(abs(x), last), last, number > 0);
  throw ValueError(cat("A matrix has no norm of order ", number,
                       ". Use 1, 2, infinity or their negatives, or the Frobenius or nuclear norm."));
}

}  // namespace

Array vector_norm(const Array& array, const Over& over, double order) {
  axis_set("vector_norm", over.axes, array.ndim());
  return fused([&] {
    return as_type(norm_of_vectors(as_type(array, working_type(array.dtype())), over, order),
                   norm_type(array));
  });
}

Array matrix_norm(const Array& array, NormOrder order, bool keepdims) {
  expect_matrices("matrix_norm", array);
  const Array norms = fused([&] {
    return as_type(norm_of_matrices(as_type(array, working_type(array.dtype())), order), norm_type(array));
  });
  return keepdims ? expand_dims(norms, {-2, -1}) : norms;
}

Array norm(const Array& array, std::optional<NormOrder> order, const Over& over) {
  axis_set("norm", over.axes, array.ndim());
  if (!order && !over.axes) return vector_norm(array, over);
  const std::size_t count = over.axes ? over.axes->size() : array.ndim();
  if (count == 2) {
    const Axes axes = over.axes.value_or(Axes{0, 1});
    const Array norms = matrix_norm(moveaxis(array, axes, {-2, -1}), order.value_or(NamedNorm::frobenius));
    return over.keepdims ? expand_dims(norms, axes) : norms;
  }
  if (count != 1) {
    throw ValueError(cat("norm works over one axis or two, not ", count, ". Name them, or use vector_norm."));
  }
  if (order && !std::holds_alternative<double>(*order)) {
    throw ValueError("norm: a vector has no Frobenius or nuclear norm. Give a number as the order.");
  }
  return vector_norm(array, over, order ? std::get<double>(*order) : 2);
}

}  // namespace cutwater::linalg
