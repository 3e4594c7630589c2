// `inspect.signature` knows nothing of nanobind's functions, so their types gain a `__signature__`.

#include "base/bindings.hpp"

namespace cutwater::python {
namespace {

/// `is_bound` is null unless the first parameter is already taken.
PyObject* signature(PyObject* function, void* is_bound) noexcept {
  return as_slot([&] {
    const nb::object read = nb::module_::import_("cutwater._signatures").attr("signature_of");
    return read(nb::handle(function), is_bound != nullptr).release().ptr();
  });
}

PyGetSetDef of_function = {"__signature__", signature, nullptr, nullptr, nullptr};
PyGetSetDef of_bound_method = {"__signature__", signature, nullptr, nullptr, &of_function};

/// The types are immutable to Python, and belong to this extension's domain alone.
void add_to_type_of(nb::handle example, PyGetSetDef& property) {
  PyTypeObject* type = Py_TYPE(example.ptr());
  nb::handle(type->tp_dict)[property.name] = checked(PyDescr_NewGetSet(type, &property));
  PyType_Modified(type);
}

}  // namespace

void bind_signatures(nb::module_& module) {
  const nb::object dtype = module.attr("float32");
  add_to_type_of(module.attr("devices"), of_function);
  add_to_type_of(dtype.type().attr("__call__"), of_function);
  add_to_type_of(dtype.attr("__call__"), of_bound_method);
}

}  // namespace cutwater::python
