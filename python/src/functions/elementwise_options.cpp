#include "functions/elementwise_options.hpp"

#include <algorithm>
#include <vector>

#include "array/operations/conversion.hpp"
#include "base/operands.hpp"
#include "base/output.hpp"
#include "core/text.hpp"
#include "cutwater/dtype_info.hpp"
#include "cutwater/error.hpp"
#include "cutwater/numerics.hpp"

namespace cutwater::python {
namespace {

struct Options {
  nb::handle decimals;
  nb::handle out;
  nb::handle dtype;
};

Options read_options(const OpInfo& info, std::span<PyObject* const> positional, PyObject* keywords) {
  Options options;
  std::vector<std::pair<std::string_view, nb::handle*>> slots{{"out", &options.out}};
  if (info.op == Op::round) slots.insert(slots.begin(), {"decimals", &options.decimals});
  if (positional.size() < info.arity || positional.size() > info.arity + slots.size())
    throw TypeError(cat(info.name, " takes ", info.arity, " operand(s), got ", positional.size(), '.'));
  for (std::size_t i = info.arity; i < positional.size(); ++i) *slots[i - info.arity].second = positional[i];

  slots.emplace_back("dtype", &options.dtype);
  PyObject* const* value = positional.data() + positional.size();
  for (const nb::handle keyword : keywords != nullptr ? nb::borrow<nb::tuple>(keywords) : nb::tuple()) {
    const auto name = nb::cast<std::string_view>(keyword);
    const auto slot = std::ranges::find_if(slots, [&](const auto& each) { return each.first == name; });
    if (slot == slots.end()) throw TypeError(cat(info.name, " takes no argument named `", name, "`."));
    if (slot->second->is_valid()) throw TypeError(cat(info.name, " got `", name, "` twice."));
    *slot->second = *value++;
  }
  if (!options.out) options.out = Py_None;
  if (PyTuple_Check(options.out.ptr()) && PyTuple_GET_SIZE(options.out.ptr()) == 1)
    options.out = PyTuple_GET_ITEM(options.out.ptr(), 0);
  return options;
}

/// NumPy's `dtype=` names the type to compute in, where the operands can be cast to that, and the result's.
template <class Compute>
Array compute_as(const OpInfo& info, DType dtype, std::span<const Operand> operands, const Compute& compute) {
  std::vector<Array> cast;
  cast.reserve(operands.size());
  std::vector<Operand> given(operands.begin(), operands.end());
  for (Operand& operand : std::span(given).subspan(info.op == Op::where ? 1 : 0)) {
    const Array* const array = operand.array();
    if (!can_cast(array != nullptr ? array->dtype() : operand.number().held_as(), dtype, Casting::same_kind))
      continue;
    operand = array != nullptr ? Operand(cast.emplace_back(detail::as_type(*array, dtype)))
                               : Operand(operand.number().typed(dtype));
  }
  const Array result = compute(given);
  if (!can_cast(result.dtype(), dtype, Casting::same_kind))
    throw TypeError(
        cat(info.name, " gives ", result.dtype(), ", which cannot be had as ", dtype, ". Use astype."));
  return detail::as_type(result, dtype);
}

nb::object apply_with(const OpInfo& info, std::span<PyObject* const> objects, const Options& options) {
  const DType beside = type_beside(objects);
  std::vector<Operand> operands;
  for (PyObject* object : objects) operands.push_back(expect_operand(info.op, info.name, object, beside));
  const std::int64_t decimals = options.decimals ? expect_integer("round: `decimals`", options.decimals) : 0;
  const bool takes_outs_device = !options.out.is_none() && std::ranges::none_of(objects, is_array);
  const Array* const out = takes_outs_device ? &expect_output(info.name, options.out) : nullptr;
  const bool has_dtype = options.dtype && !options.dtype.is_none();
  const DType dtype = has_dtype ? from_python<DType>(options.dtype) : DType{};
  const auto compute = [&](std::span<const Operand> given) {
    if (decimals == 0) return cutwater::apply(info.op, given);
    const Array* array = given[0].array();
    return round(array != nullptr ? *array : cutwater::apply(Op::positive, given), decimals);
  };
  const auto make = [&] {
    std::optional<DeviceScope> scope;
    if (out != nullptr) scope.emplace(out->device());
    return has_dtype ? compute_as(info, dtype, operands, compute) : compute(operands);
  };
  return deliver(info.name, options.out, make, Fit::broadcast, operands);
}

}  // namespace

PyObject* apply_with_options(Op op, PyObject* const* arguments, Py_ssize_t count,
                             PyObject* keywords) noexcept {
  return as_slot([&] {
    const std::span positional(arguments, static_cast<std::size_t>(count));
    if (op == Op::where && count == 1 && keywords == nullptr)
      return nb::module_::import_("cutwater").attr("nonzero")(nb::handle(positional[0])).release().ptr();
    const OpInfo& info = operations()[static_cast<std::size_t>(op)];
    const Options options = read_options(info, positional, keywords);
    if ((op == Op::real || op == Op::imag) && is_array(positional[0]) && options.out.is_none())
      return PyObject_GetAttrString(positional[0], op == Op::real ? "real" : "imag");
    return apply_with(info, positional.first(info.arity), options).release().ptr();
  });
}

}  // namespace cutwater::python
