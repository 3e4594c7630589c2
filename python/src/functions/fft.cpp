#include "cutwater/fft.hpp"

#include "base/bindings.hpp"
#include "base/choices.hpp"

namespace cutwater::python {
namespace {

using MaybeShape = const std::optional<Shape>&;

fft::Norm norm_named(std::string_view name) {
  constexpr std::pair<std::string_view, fft::Norm> norms[] = {
      {"backward", fft::Norm::backward}, {"ortho", fft::Norm::ortho}, {"forward", fft::Norm::forward}};
  return choose("`norm`", name, norms);
}

Array along(std::string_view name, const Array& array, std::optional<std::int64_t> n, std::int64_t axis,
            std::string_view norm) {
  constexpr std::pair<std::string_view, Array (*)(const Array&, const fft::Along&)> transforms[] = {
      {"fft", fft::fft},     {"ifft", fft::ifft}, {"rfft", fft::rfft},
      {"irfft", fft::irfft}, {"hfft", fft::hfft}, {"ihfft", fft::ihfft}};
  return choose("A transform", name, transforms)(array, {n, axis, norm_named(norm)});
}

Array across(std::string_view name, const Array& array, MaybeShape s, MaybeShape axes,
             std::string_view norm) {
  constexpr std::pair<std::string_view, Array (*)(const Array&, const fft::Across&)> transforms[] = {
      {"fftn", fft::fftn}, {"ifftn", fft::ifftn}, {"rfftn", fft::rfftn}, {"irfftn", fft::irfftn}};
  return choose("A transform", name, transforms)(array, {s, axes, norm_named(norm)});
}

Array frequencies(bool of_real, std::int64_t n, double spacing, DType dtype, MaybeDevice device,
                  MaybeStream stream) {
  const Stream chosen = choose_stream(device, stream);
  return of_real ? fft::rfftfreq(n, spacing, dtype, chosen) : fft::fftfreq(n, spacing, dtype, chosen);
}

}  // namespace

void bind_fft(nb::module_& module) {
  module.def("transform_along", along, "name"_a, "x"_a, "n"_a.none(), "axis"_a, "norm"_a, as_call);
  module.def("transform_across", across, "name"_a, "x"_a, "s"_a.none(), "axes"_a.none(), "norm"_a, as_call);
  module.def("frequencies", frequencies, "of_real"_a, "n"_a, "d"_a, "dtype"_a, "device"_a.none(),
             "stream"_a.none(), as_call);
}

}  // namespace cutwater::python
