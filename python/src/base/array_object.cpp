#include "base/array_object.hpp"

#include <structmember.h>

#include <algorithm>
#include <cstddef>

#include "array/internals.hpp"
#include "base/conversions.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater::python {

PyTypeObject* array_type = nullptr;

namespace {

ArrayObject& object_in(PyObject* self) { return *reinterpret_cast<ArrayObject*>(self); }

PyObject* construct(PyTypeObject* type, PyObject* arguments, PyObject* keywords) noexcept {
  return as_slot([&] {
    return PyObject_Call(nb::getattr(&type->ob_base.ob_base, "_create").ptr(), arguments, keywords);
  });
}

/// An instance of a subclass, over the same elements.
nb::object as_instance(nb::handle source, nb::handle subclass) {
  const Array& array = expect_array(source);
  auto* const type = reinterpret_cast<PyTypeObject*>(subclass.ptr());
  if (!PyType_Check(type) || type == array_type || PyType_IsSubtype(type, array_type) == 0)
    throw TypeError(cat("Expected a subclass of ndarray, got ", nb::repr(subclass).c_str(), '.'));
  nb::object result = checked(type->tp_alloc(type, 0));
  ArrayObject& object = object_in(result.ptr());
  new (&object.unsettled) std::shared_ptr<Unsettled>();
  new (&object.array) Array(array);
  object.owner = Py_XNewRef(object_in(source.ptr()).owner);
  return result;
}

void destroy(PyObject* self) noexcept {
  ArrayObject& object = object_in(self);
  PyTypeObject* const type = Py_TYPE(self);
  if (object.unsettled) forget_masked(object);
  if (object.weak_references != nullptr) PyObject_ClearWeakRefs(self);
  object.array.~Array();
  Py_XDECREF(object.owner);
  if (type != array_type || !spare_arrays.keep(self)) type->tp_free(self);
  Py_DECREF(type);
}

[[gnu::cold]] void eval_on_stream(const Array& array, PyObject* const* arguments, Py_ssize_t count,
                                  PyObject* keywords) {
  const Py_ssize_t named = keywords == nullptr ? 0 : PyTuple_GET_SIZE(keywords);
  if (count + named > 1 ||
      (named == 1 && PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(keywords, 0), "stream") != 0)) {
    throw TypeError("eval takes one optional argument, `stream`.");
  }
  const bool has_stream = count + named == 1 && arguments[0] != Py_None;
  const std::optional<Stream> stream = has_stream ? find_stream(arguments[0]) : std::nullopt;
  if (has_stream && !stream) {
    throw TypeError(cat("eval: `stream` wants a Stream, got ", describe(arguments[0]), '.'));
  }
  in_call([&] { stream ? array.eval(*stream) : array.eval(); });
}

PyObject* eval(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) noexcept {
  return as_slot([&] {
    if (count == 0 && keywords == nullptr) [[likely]] {
      in_call([&] { array_in(self).eval(); });
    } else {
      eval_on_stream(array_in(self), arguments, count, keywords);
    }
    return Py_NewRef(self);
  });
}

template <auto get>
PyObject* property(PyObject* self, void* /*closure*/) noexcept {
  return as_slot([&] { return nb::cast(get(array_in(self))).release().ptr(); });
}

nb::object shape(const Array& array) { return to_tuple(array.shape()); }
nb::object element_strides(const Array& array) { return to_tuple(array.strides()); }
Device device(const Array& array) { return array.device(); }
std::size_t ndim(const Array& array) { return array.ndim(); }
std::int64_t size(const Array& array) { return array.size(); }
std::size_t itemsize(const Array& array) { return size_of(array.dtype()); }
std::size_t nbytes(const Array& array) { return bytes_of(array.shape(), array.dtype()); }
bool is_contiguous(const Array& array) { return array.is_contiguous(); }

nb::object strides(const Array& array) {
  Strides in_bytes = array.strides();
  // As in NumPy, an array that was made without elements has zeros. An empty slice keeps its steps.
  const bool has_memory = array.size() != 0 || detail::ArrayInternals::storage(array).bytes() != 0;
  const auto step = static_cast<std::int64_t>(has_memory ? size_of(array.dtype()) : 0);
  for (std::int64_t& stride : in_bytes) stride *= step;
  return to_tuple(in_bytes);
}

/// A selection by a mask knows this without waiting for its length.
PyObject* dtype(PyObject* self, void* /*closure*/) noexcept {
  return as_slot([&] { return numpy_dtype(object_in(self).array.dtype()).inc_ref().ptr(); });
}

PyObject* owner(PyObject* self, void* /*closure*/) noexcept {
  return Py_NewRef(object_in(self).owner != nullptr ? object_in(self).owner : Py_None);
}

template <Array (*make)(const Array&)>
PyObject* view(PyObject* self, void* /*closure*/) noexcept {
  return as_slot([&] { return note_owner(new_array([&] { return make(array_in(self)); }), self); });
}

/// With the error that NumPy and CuPy raise.
int refuse_assignment(const std::string& reason) {
  PyErr_SetString(PyExc_AttributeError, reason.c_str());
  return -1;
}

int set_shape(PyObject* self, PyObject* value, void* /*closure*/) noexcept {
  return as_slot([&] {
    if (value == nullptr) return refuse_assignment("An array's shape cannot be deleted.");
    const auto wanted = from_python<Shape>(value);
    const Array& array = array_in(self);
    std::optional<Array> reshaped = reshaped_view(array, wanted);
    if (!reshaped) {
      return refuse_assignment(cat("An array of shape ", array.shape(), " with strides ", array.strides(),
                                   " cannot take the shape ", wanted,
                                   " in place. Use reshape, which copies."));
    }
    object_in(self).array = std::move(*reshaped);
    return 0;
  });
}

PyGetSetDef properties[] = {
    {"shape", property<shape>, set_shape,
     "The length of each axis. Assigning to it reshapes the array in place, where that needs no copy."},
    {"strides", property<strides>, nullptr, "The step along each axis, in bytes."},
    {"element_strides", property<element_strides>, nullptr, "The step along each axis, in elements."},
    {"dtype", dtype, nullptr, "The element type."},
    {"base", owner, nullptr, "Of a view, the array whose memory it shares. Else None."},
    {"device", property<device>, nullptr, "The device that holds the elements."},
    {"ndim", property<ndim>, nullptr, "The number of axes."},
    {"size", property<size>, nullptr, "The number of elements."},
    {"itemsize", property<itemsize>, nullptr, "The bytes in one element."},
    {"nbytes", property<nbytes>, nullptr, "The bytes in a dense copy."},
    {"is_contiguous", property<is_contiguous>, nullptr, "Whether the elements are row-major with no gaps."},
    {"T", view<transpose>, nullptr, "A view with the axes in reverse order."},
    {"mT", view<matrix_transpose>, nullptr, "A view with the last two axes swapped."},
    {}};

PyMethodDef methods[] = {
    {"eval", table_entry(eval), METH_FASTCALL | METH_KEYWORDS,
     "eval($self, /, stream=None)\n--\n\n"
     "Enqueues the work that this array needs, on the stream of its line or on `stream`, and returns it."},
    {}};

PyMemberDef members[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(ArrayObject, weak_references), READONLY},
                         {}};

}  // namespace

PyObject* note_owner(PyObject* result, PyObject* source) noexcept {
  using detail::ArrayInternals;
  if (result == nullptr || !is_array(result) || !is_array(source)) return result;
  const ArrayObject& from = object_in(source);
  if (&ArrayInternals::storage(object_in(result).array) == &ArrayInternals::storage(from.array))
    object_in(result).owner = Py_NewRef(from.owner != nullptr ? from.owner : source);
  return result;
}

const Array& expect_array(nb::handle object) {
  if (!is_array(object)) [[unlikely]] {
    throw TypeError(cat("Expected an Array, got ", describe(object), ". Make one with cutwater.asarray."));
  }
  return array_in(object);
}

PyTypeObject* Slots::make_type(nb::module_& module, const char* name, std::size_t size, unsigned long flags) {
  if (std::ranges::count(slots_, Py_tp_new, &PyType_Slot::slot) == 0)
    flags |= Py_TPFLAGS_DISALLOW_INSTANTIATION;
  slots_.push_back({});
  PyType_Spec spec{name, static_cast<int>(size), 0, static_cast<unsigned>(flags | Py_TPFLAGS_DEFAULT),
                   slots_.data()};
  auto* type = reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&spec)).release().ptr());
  if (PyModule_AddType(module.ptr(), type) != 0) throw nb::python_error();
  return type;
}

void def_property(const char* name, nb::handle get, const char* doc) {
  nb::handle(array_type).attr(name) = nb::handle(&PyProperty_Type)(get, nb::none(), nb::none(), doc);
}

void bind_array(nb::module_& module) {
  Slots slots;
  slots.add(
      Py_tp_doc,
      "A strided view of device memory. Make one with `asarray`, `zeros` and the like.\n"
      "`Array(shape, dtype)` is an unset one, as from `empty`.\n\n"
      "An operation's result is deferred: it is computed, fused with the operations around it, when its\n"
      "value is needed. It always has the value that it would have had if computed on its own line.");
  slots.add(Py_tp_new, construct);
  slots.add(Py_tp_dealloc, destroy);
  slots.add(Py_tp_getset, properties);
  slots.add(Py_tp_methods, methods);
  slots.add(Py_tp_members, members);
  add_operator_slots(slots);
  add_product_slots(slots);
  add_indexing_slots(slots);
  array_type = slots.make_type(module, "cutwater.Array", sizeof(ArrayObject), Py_TPFLAGS_BASETYPE);
  module.def(
      "as_new", [](const Array& array) { return array; }, nb::arg("x"));
  module.def("as_instance", as_instance, nb::arg("x"), nb::arg("subclass"));
}

}  // namespace cutwater::python
