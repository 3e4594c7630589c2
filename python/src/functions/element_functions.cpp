// Functions of one element that are written in CUDA C++: the user's, and those of kernels/functions/.

#include <nanobind/stl/vector.h>

#include <utility>

#include "array/operations/primitives/built_ins.hpp"
#include "base/bindings.hpp"
#include "base/operands.hpp"
#include "core/text.hpp"
#include "cutwater/element_function.hpp"

namespace cutwater::python {
namespace {

/// The function `name` of the file `group` in kernels/functions/.
Array call_built_in(std::string_view group, std::string_view name, const nb::tuple& objects,
                    const std::vector<nb::object>& types, DType result) {
  std::vector<Operand> operands;
  std::vector<DType> dtypes;
  for (const nb::handle object : objects) {
    dtypes.push_back(from_python<DType>(types.at(dtypes.size())));
    operands.push_back(expect_operand(name, object, dtypes.back()));
  }
  const std::string file = cat("functions/", group, ".cuh");
  const std::string function = cat(group, "::", name);
  return in_call([&] { return detail::call_built_in(name, {file, function}, operands, dtypes, result); });
}

ElementFunction make_function(std::string_view code, std::vector<std::string> parameters,
                              std::optional<DType> dtype, std::string name) {
  return elementwise(code, {std::move(parameters), std::move(name), dtype});
}

Array call_function(const ElementFunction& self, const nb::args& objects) {
  std::vector<Operand> operands;
  for (const nb::handle object : objects)
    operands.push_back(expect_operand("elementwise", object, DType::bool_));
  return in_call([&] { return self.apply(operands); });
}

}  // namespace

void bind_element_functions(nb::module_& module) {
  module.def("call_built_in", call_built_in, "group"_a, "name"_a, "operands"_a, "types"_a, "result"_a);
  nb::class_<ElementFunction>(module, "ElementFunction", "What `elementwise` gives.")
      .def("__call__", call_function, "A deferred result. Operands are arrays or numbers, and broadcast.");
  module.def(
      "elementwise", make_function, "code"_a, "parameters"_a = nb::tuple(), nb::kw_only(),
      "dtype"_a = nb::none(), "name"_a = "",
      "A function of arrays, from CUDA C++ for one element, which fuses with the operations around it.\n\n"
      "`code` is an expression of `parameters` (by default its single small letters, in the\n"
      "alphabet's order), or defines a function: `name`, or else the last. `dtype` converts the result.");
}

}  // namespace cutwater::python
