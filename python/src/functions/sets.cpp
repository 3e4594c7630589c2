#include "cutwater/sets.hpp"

#include "base/bindings.hpp"
#include "base/operands.hpp"
#include "base/records.hpp"

namespace cutwater::python {
namespace {

/// The parts that were asked for, in the order that the standard and NumPy share.
nb::tuple parts_of(const Array& array, const UniqueOptions& options) {
  Unique found = in_call([&] { return unique(array, options); });
  nb::list parts;
  parts.append(std::move(found.values));
  for (std::optional<Array>* part : {&found.indices, &found.inverse_indices, &found.counts}) {
    if (*part) parts.append(std::move(**part));
  }
  return nb::tuple(parts);
}

nb::object unique_as_numpy(const Array& array, bool indices, bool inverse_indices, bool counts,
                           bool equal_nan) {
  const nb::tuple parts = parts_of(array, {indices, inverse_indices, counts, equal_nan});
  return parts.size() == 1 ? nb::object(parts[0]) : nb::object(parts);
}

Array is_in(nb::handle elements, nb::handle candidates, bool invert) {
  const auto operand = [](nb::handle object, nb::handle other) {
    return expect_operand(Op::equal, "isin", object,
                          is_array(other) ? array_in(other).dtype() : DType::int64);
  };
  const Operand first = operand(elements, candidates);
  const Operand second = operand(candidates, elements);
  return in_call([&] { return isin(first, second, invert); });
}

}  // namespace

void bind_sets(nb::module_& module) {
  const auto def = [&](const char* name, nb::handle tuple, UniqueOptions options, const char* doc) {
    module.def(
        name, [tuple, options](const Array& array) { return tuple(*parts_of(array, options)); }, "x"_a, doc);
  };
  module.def("unique_values", unique_values, "x"_a, as_call,
             "The distinct elements, sorted. Each NaN is distinct. Waits for their number.");
  def("unique_counts",
      def_tuple(module, "UniqueCountsResult", "values counts", "What `unique_counts` gives."),
      {.counts = true}, "`unique_values`, and how often each occurs.");
  def("unique_inverse",
      def_tuple(module, "UniqueInverseResult", "values inverse_indices", "What `unique_inverse` gives."),
      {.inverse_indices = true}, "`unique_values`, and which of them each element is.");
  def("unique_all",
      def_tuple(module, "UniqueAllResult", "values indices inverse_indices counts",
                "What `unique_all` gives."),
      {true, true, true},
      "`unique_values`, where each first is, which each element is, and how often each occurs.");
  module.def("unique", unique_as_numpy, "x"_a, "return_index"_a = false, "return_inverse"_a = false,
             "return_counts"_a = false, nb::kw_only(), "equal_nan"_a = true,
             "The distinct elements, and those other parts of `unique_all` that are asked for.\n\n"
             "Unless `equal_nan` is false, all NaNs are one value.");
  module.def(
      "isin", is_in, "x1"_a, "x2"_a, nb::kw_only(), "invert"_a = false,
      "Whether each element of `x1` equals any of `x2`, or with `invert`, none. Either may be a number.");
}

}  // namespace cutwater::python
