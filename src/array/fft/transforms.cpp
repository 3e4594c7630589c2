#include <cmath>

#include "array/fft/steps.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/type_rules.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/fft.hpp"

namespace cutwater::fft {
namespace {

using Kind = detail::TransformKind;

/// What a call asks for, checked and with its defaults filled in.
struct Request {
  Axes axes;     // From 0.
  Shape signal;  // The array's shape, with the signal's lengths along the axes.
};

Axes axes_of(std::string_view name, std::size_t rank, const Across& how) {
  const std::size_t count = how.axes ? how.axes->size() : how.s ? how.s->size() : rank;
  if (how.s && how.s->size() != count)
    throw ValueError(
        cat(name, ": `s` is ", *how.s, " and `axes` is ", *how.axes, ". Give one length for each axis."));
  Axes axes;
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t axis = how.axes ? (*how.axes)[i] : -static_cast<std::int64_t>(count - i);
    axes.push_back(static_cast<std::int64_t>(detail::checked_axis(name, axis, rank)));
  }
  detail::axis_set(name, axes, rank);
  return axes;
}

[[noreturn]] void refuse_length(std::string_view name, std::int64_t length) {
  throw ValueError(
      cat(name, ": cannot transform a signal of ", length, " points. Give a length of 1 or more."));
}

Request resolve(std::string_view name, const Array& array, Kind kind, const Across& how) {
  if (kind == Kind::from_real && is_complex(array.dtype()))
    throw TypeError(
        cat(name, ": the signal must be real, got ", array.dtype(), ". Pass its real part, or use fft."));
  Request request{axes_of(name, array.ndim(), how), array.shape()};
  if (request.axes.empty() && has_real_side(kind))
    throw ValueError(cat(name, ": a real transform needs an axis. Give at least one."));
  for (std::size_t i = 0; i < request.axes.size(); ++i) {
    std::int64_t& length = request.signal[request.axes[i]];
    if (how.s && (*how.s)[i] != -1) length = (*how.s)[i];
    if (!how.s && kind == Kind::to_real && i + 1 == request.axes.size()) length = 2 * (length - 1);
    if (length < 1) refuse_length(name, length);
  }
  return request;
}

/// The array as a `dtype`, cut or padded with zeros to `shape`.
Array fitted(const Array& array, const Shape& shape, DType dtype) {
  std::vector<Index> shared;
  shared.reserve(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    shared.emplace_back(Slice{0, std::min(shape[axis], array.shape()[axis])});
  const Array part = array[shared];
  if (part.shape() == shape) return detail::as_type(part, dtype);
  Array padded = zeros(shape, dtype, Stream::current(array.device()));
  padded[shared].assign(part);
  return padded;
}

double scale_of(const Request& request, Kind kind, Norm norm) {
  double points = 1;
  for (const std::int64_t axis : request.axes) points *= static_cast<double>(request.signal[axis]);
  if (norm == Norm::ortho) return 1 / std::sqrt(points);
  return is_forward(kind) == (norm == Norm::forward) ? 1 / points : 1;
}

Array transform(std::string_view name, const Array& array, Kind kind, const Across& how) {
  const Request request = resolve(name, array, kind, how);
  const DType complex = promote_types(detail::inexact_type(array.dtype()), DType::complex64);
  const DType real = real_type(complex);
  Shape spectrum = request.signal;
  std::int64_t real_length = 0;
  if (has_real_side(kind)) {
    real_length = request.signal[request.axes.back()];
    spectrum[request.axes.back()] = real_length / 2 + 1;
  }
  const bool to_real = kind == Kind::to_real;
  if (detail::checked_bytes(request.signal, complex) == 0)
    return empty(to_real ? request.signal : spectrum, to_real ? real : complex,
                 Stream::current(array.device()));

  const Array input =
      fitted(array, to_real ? spectrum : request.signal, kind == Kind::from_real ? real : complex);
  const Array output = detail::transform_axes(input, kind, request.axes, real_length);
  // The scale and the reordering are deferred, and so fuse with whatever uses the result.
  const double scale = scale_of(request, kind, how.norm);
  return scale == 1 ? ascontiguousarray(output) : output * scale;
}

Array transform(std::string_view name, const Array& array, Kind kind, const Along& how) {
  if (how.n && *how.n < 1) refuse_length(name, *how.n);
  Across across{.axes = Axes{how.axis}, .norm = how.norm};
  if (how.n) across.s = Shape{*how.n};
  return transform(name, array, kind, across);
}

/// The Hermitian transforms are the real ones in the other direction.
Along reversed(Along how) {
  if (how.norm != Norm::ortho) how.norm = how.norm == Norm::forward ? Norm::backward : Norm::forward;
  return how;
}

}  // namespace

Array fft(const Array& array, const Along& how) { return transform("fft", array, Kind::forward, how); }
Array ifft(const Array& array, const Along& how) { return transform("ifft", array, Kind::inverse, how); }
Array fftn(const Array& array, const Across& how) { return transform("fftn", array, Kind::forward, how); }
Array ifftn(const Array& array, const Across& how) { return transform("ifftn", array, Kind::inverse, how); }
Array rfft(const Array& array, const Along& how) { return transform("rfft", array, Kind::from_real, how); }
Array irfft(const Array& array, const Along& how) { return transform("irfft", array, Kind::to_real, how); }
Array rfftn(const Array& array, const Across& how) { return transform("rfftn", array, Kind::from_real, how); }
Array irfftn(const Array& array, const Across& how) { return transform("irfftn", array, Kind::to_real, how); }

Array hfft(const Array& array, const Along& how) {
  return transform("hfft", is_complex(array.dtype()) ? conj(array) : array, Kind::to_real, reversed(how));
}

Array ihfft(const Array& array, const Along& how) {
  return conj(transform("ihfft", array, Kind::from_real, reversed(how)));
}

}  // namespace cutwater::fft
