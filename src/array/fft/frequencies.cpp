#include <numeric>

#include "array/layout.hpp"
#include "core/text.hpp"
#include "cutwater/arranging.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/fft.hpp"

namespace cutwater::fft {
namespace {

/// The step between neighbouring frequencies.
double resolution(std::string_view name, std::int64_t n, double spacing, DType dtype) {
  if (n < 1) throw ValueError(cat(name, ": `n` must be 1 or more, got ", n, '.'));
  if (spacing == 0) throw ValueError(cat(name, ": the samples cannot be 0 apart. Give their spacing."));
  if (!is_floating(dtype))
    throw TypeError(cat(name, ": frequencies cannot be ", dtype, ". Choose a real floating type."));
  return 1 / (static_cast<double>(n) * spacing);
}

Array roll_halves(std::string_view name, const Array& array, const std::optional<Axes>& given,
                  int direction) {
  Axes axes = given.value_or(array.shape());
  if (!given) std::iota(axes.begin(), axes.end(), 0);
  Shape shifts;
  for (const std::int64_t axis : axes)
    shifts.push_back(direction * (array.shape()[detail::checked_axis(name, axis, array.ndim())] / 2));
  return axes.empty() ? copy(array) : roll(array, shifts, axes);
}

}  // namespace

Array fftfreq(std::int64_t n, double spacing, DType dtype, const Stream& stream) {
  const double step = resolution("fftfreq", n, spacing, dtype);
  const StreamScope scope(stream);
  const Array index = arange(0, n);
  return astype(where(index <= (n - 1) / 2, index, index - n) * step, dtype);
}

Array rfftfreq(std::int64_t n, double spacing, DType dtype, const Stream& stream) {
  const double step = resolution("rfftfreq", n, spacing, dtype);
  const StreamScope scope(stream);
  return astype(arange(0, n / 2 + 1) * step, dtype);
}

Array fftshift(const Array& array, const std::optional<Axes>& axes) {
  return roll_halves("fftshift", array, axes, 1);
}

Array ifftshift(const Array& array, const std::optional<Axes>& axes) {
  return roll_halves("ifftshift", array, axes, -1);
}

}  // namespace cutwater::fft
