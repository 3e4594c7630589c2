#include "cutwater/fft.hpp"

#include "base/bindings.hpp"
#include "base/choices.hpp"

namespace cutwater::python {
namespace {

using MaybeName = std::optional<std::string_view>;
using MaybeShape = const std::optional<Shape>&;

fft::Norm norm_named(MaybeName name) {
  constexpr std::pair<std::string_view, fft::Norm> norms[] = {
      {"backward", fft::Norm::backward}, {"ortho", fft::Norm::ortho}, {"forward", fft::Norm::forward}};
  return choose("`norm`", name.value_or("backward"), norms);
}

template <Array (*transform)(const Array&, const fft::Along&)>
Array along(const Array& array, std::optional<std::int64_t> n, std::int64_t axis, MaybeName norm) {
  return transform(array, {n, axis, norm_named(norm)});
}

template <Array (*transform)(const Array&, const fft::Across&)>
Array across(const Array& array, MaybeShape s, MaybeShape axes, MaybeName norm) {
  return transform(array, {s, axes, norm_named(norm)});
}

template <Array (*make)(std::int64_t, double, DType, const Stream&)>
Array frequencies(std::int64_t n, double spacing, std::optional<DType> dtype, MaybeDevice device,
                  MaybeStream stream) {
  return make(n, spacing, dtype.value_or(DType::float64), choose_stream(device, stream));
}

}  // namespace

void bind_fft(nb::module_& module) {
  nb::module_ fft = module.def_submodule("fft", "Discrete Fourier transforms.");
  const auto norm = "norm"_a = nb::none();
  const auto all_axes = "axes"_a = nb::none();
  const auto last_two = "axes"_a.none() = nb::make_tuple(-2, -1);
  const auto def_along = [&](const char* name, auto function, const char* doc) {
    fft.def(name, function, "x"_a, "n"_a = nb::none(), "axis"_a = -1, norm, as_call, doc);
  };
  const auto def_across = [&](const char* name, auto function, const auto& axes, const char* doc) {
    fft.def(name, function, "x"_a, "s"_a = nb::none(), axes, norm, as_call, doc);
  };
  const auto def_frequencies = [&](const char* name, auto function, const char* doc) {
    fft.def(name, function, "n"_a, "d"_a = 1.0, nb::kw_only(), "dtype"_a = nb::none(),
            "device"_a = nb::none(), "stream"_a = nb::none(), as_call, doc);
  };

  def_along("fft", along<fft::fft>, "The transform along one axis, cut or padded to `n` points.");
  def_along("ifft", along<fft::ifft>, "The inverse of `fft`.");
  def_along("rfft", along<fft::rfft>, "The `n // 2 + 1` frequencies of a real signal that are not negative.");
  def_along("irfft", along<fft::irfft>, "The inverse of `rfft`: `n` real points, by default an even number.");
  def_along("hfft", along<fft::hfft>, "The real spectrum of a Hermitian signal, from its first half.");
  def_along("ihfft", along<fft::ihfft>, "The inverse of `hfft`.");
  def_across("fftn", across<fft::fftn>, all_axes, "The transform along several axes, cut or padded to `s`.");
  def_across("ifftn", across<fft::ifftn>, all_axes, "The inverse of `fftn`.");
  def_across("rfftn", across<fft::rfftn>, all_axes,
             "`fftn` of a real signal, halved along the last of the axes.");
  def_across("irfftn", across<fft::irfftn>, all_axes,
             "The inverse of `rfftn`, whose result has the lengths `s`.");
  def_across("fft2", across<fft::fftn>, last_two, "`fftn`, by default along the last two axes.");
  def_across("ifft2", across<fft::ifftn>, last_two, "`ifftn`, by default along the last two axes.");
  def_across("rfft2", across<fft::rfftn>, last_two, "`rfftn`, by default along the last two axes.");
  def_across("irfft2", across<fft::irfftn>, last_two, "`irfftn`, by default along the last two axes.");
  def_frequencies("fftfreq", frequencies<fft::fftfreq>,
                  "The frequencies of `fft`, for `n` samples `d` apart.");
  def_frequencies("rfftfreq", frequencies<fft::rfftfreq>,
                  "The frequencies of `rfft`, for `n` samples `d` apart.");
  fft.def("fftshift", fft::fftshift, "x"_a, all_axes, as_call,
          "Moves frequency zero to the middle of the axes.");
  fft.def("ifftshift", fft::ifftshift, "x"_a, all_axes, as_call, "The inverse of `fftshift`.");
}

}  // namespace cutwater::python
