#include "cutwater/numerics.hpp"

#include <array>

#include "base/array_likes.hpp"
#include "base/bindings.hpp"
#include "base/operands.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/differences.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater::python {
namespace {

/// Two things to compare, of which either may be a reference on the host.
std::array<Array, 2> to_compare(nb::handle a, nb::handle b) {
  if (is_array(b)) return {array_beside(a, array_in(b)), array_in(b)};
  const Array first = to_array(a);
  return {first, array_beside(b, first)};
}

template <auto compare>
auto within(nb::handle a, nb::handle b, double relative, double absolute, bool equal_nan) {
  const std::array<Array, 2> pair = to_compare(a, b);
  return in_call([&] { return compare(pair[0], pair[1], {relative, absolute, equal_nan}); });
}

bool are_equal(nb::handle a, nb::handle b, bool equal_nan) {
  const auto is_beyond = [](nb::handle number, nb::handle other) {
    return is_array(other) && find_stand_in_to_compare(number, array_in(other).dtype());
  };
  if (is_beyond(a, b) || is_beyond(b, a)) return false;
  const std::array<Array, 2> pair = to_compare(a, b);
  return in_call([&] { return array_equal(pair[0], pair[1], equal_nan); });
}

nb::object substitute(nb::handle object, bool copy, double nan, std::optional<double> above,
                      std::optional<double> below) {
  const Array& array = expect_array(object);
  const auto make = [&] { return nan_to_num(array, {nan, above, below}); };
  if (copy) return nb::steal(new_array(make));
  in_call([&] { array.assign(make()); });
  return nb::borrow(object);
}

/// What `diff` joins to an end. A number stands for a whole layer.
Array to_layer(nb::handle object, const Array& array, std::int64_t axis) {
  Array values = array_beside(object, array);
  if (values.ndim() != 0 || array.ndim() == 0) return values;
  return in_call([&] {
    Shape shape = moveaxis(array, {axis}, {0}).shape();
    shape[0] = 1;
    return moveaxis(broadcast_to(values, shape), {0}, {axis});
  });
}

Array differences(const Array& array, std::int64_t order, std::int64_t axis, nb::handle before,
                  nb::handle after) {
  std::vector<Array> parts{array};
  if (!before.is_none() && order != 0) parts.insert(parts.begin(), to_layer(before, array, axis));
  if (!after.is_none() && order != 0) parts.push_back(to_layer(after, array, axis));
  return in_call([&] { return diff(parts.size() == 1 ? array : concat(parts, axis), axis, order); });
}

nb::object slopes(const Array& array, const nb::args& spacings, const std::optional<Axes>& chosen,
                  std::int64_t edge_order) {
  const std::size_t count = chosen ? chosen->size() : array.ndim();
  if (spacings.size() > 1 && spacings.size() != count) {
    throw TypeError(cat("gradient: there are ", spacings.size(), " spacings for ", count,
                        " axes. Give one for each, or one for all."));
  }
  nb::list results;
  for (std::size_t i = 0; i < count; ++i) {
    const double spacing =
        spacings.empty() ? 1
                         : expect_number(spacings[spacings.size() == 1 ? 0 : i], DType::float64).to_double();
    const std::int64_t axis = chosen ? (*chosen)[i] : static_cast<std::int64_t>(i);
    results.append(in_call([&] { return gradient(array, axis, spacing, edge_order); }));
  }
  return count == 1 ? nb::object(results[0]) : nb::tuple(results);
}

}  // namespace

void bind_numerics(nb::module_& module) {
  const auto x = "x"_a;
  const auto equal_nan = "equal_nan"_a = false;
  const auto def_close = [&](const char* name, auto function, const char* doc) {
    module.def(name, function, "a"_a, "b"_a, "rtol"_a = Tolerance().relative, "atol"_a = Tolerance().absolute,
               equal_nan, doc);
  };
  def_close("isclose", within<isclose>,
            "Whether `abs(a - b) <= atol + rtol * abs(b)`, for each element. Either may be on the host.");
  def_close("allclose", within<allclose>, "Waits, and says whether `isclose` holds for all elements.");
  module.def("array_equal", are_equal, "a1"_a, "a2"_a, equal_nan,
             "Waits, and says whether the shapes and all elements are equal. Either may be on the host.");
  module.def("nan_to_num", substitute, x, "copy"_a = true, "nan"_a = 0.0, "posinf"_a = nb::none(),
             "neginf"_a = nb::none(), "Replaces NaN, and infinities, by default with the type's extremes.");
  module.def(
      "angle",
      [](const Array& array, bool degrees) { return degrees ? rad2deg(angle(array)) : angle(array); }, x,
      "deg"_a = false, as_call, "Each number's angle from the positive real axis.");
  module.def("deg2rad", deg2rad, x, as_call, "Degrees as radians.");
  module.def("rad2deg", rad2deg, x, as_call, "Radians as degrees.");
  module.def("diff", differences, x, "n"_a = 1, "axis"_a = -1, "prepend"_a = nb::none(),
             "append"_a = nb::none(), "Each element less the one before it along the axis, taken `n` times.");
  module.def("gradient", slopes, x, "spacings"_a, "axis"_a = nb::none(), "edge_order"_a = 1,
             "The slope along each axis, by central differences. A spacing is a number, by default 1.");
}

}  // namespace cutwater::python
