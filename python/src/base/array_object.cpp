#include "base/array_object.hpp"

#include <structmember.h>

#include <algorithm>
#include <cstddef>

#include "base/conversions.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater::python {

PyTypeObject* array_type = nullptr;

namespace {

PyObject* construct(PyTypeObject* /*type*/, PyObject* arguments, PyObject* keywords) noexcept {
  return as_slot([&] {
    if (PyTuple_GET_SIZE(arguments) > 2 || (PyTuple_GET_SIZE(arguments) == 0 && keywords == nullptr)) {
      throw TypeError(
          "Array takes a shape and a `dtype`, and its other arguments by name. For an array over memory that "
          "you have, use asarray or from_dlpack.");
    }
    const nb::object empty = nb::module_::import_("cutwater._core").attr("empty");
    return PyObject_Call(empty.ptr(), arguments, keywords);
  });
}

void destroy(PyObject* self) noexcept {
  auto* object = reinterpret_cast<ArrayObject*>(self);
  if (object->unsettled) forget_masked(*object);
  if (object->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  object->array.~Array();
  if (!spare_arrays.keep(self)) PyObject_Free(self);
  Py_DECREF(array_type);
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

[[gnu::cold]] PyObject* convert_to_contiguous(PyObject* module, PyObject* const* arguments, Py_ssize_t count,
                                              PyObject* keywords) {
  const Py_ssize_t named = keywords == nullptr ? 0 : PyTuple_GET_SIZE(keywords);
  if (count == 0 || count + named != 2 ||
      (named == 1 && PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(keywords, 0), "dtype") != 0)) {
    throw TypeError("ascontiguousarray takes an Array, and optionally a `dtype`.");
  }
  expect_array(arguments[0]);
  return nb::handle(module)
      .attr("asarray")(nb::handle(arguments[0]), nb::handle(arguments[1]), "C")
      .release()
      .ptr();
}

PyObject* make_contiguous(PyObject* module, PyObject* const* arguments, Py_ssize_t count,
                          PyObject* keywords) noexcept {
  return as_slot([&] {
    if (count != 1 || keywords != nullptr) [[unlikely]] {
      return convert_to_contiguous(module, arguments, count, keywords);
    }
    const Array& array = expect_array(arguments[0]);
    return array.is_contiguous() ? Py_NewRef(arguments[0])
                                 : new_array([&] { return ascontiguousarray(array); });
  });
}

template <auto get>
PyObject* property(PyObject* self, void* /*closure*/) noexcept {
  return as_slot([&] { return nb::cast(get(array_in(self))).release().ptr(); });
}

nb::object shape(const Array& array) { return to_tuple(array.shape()); }
nb::object strides(const Array& array) { return to_tuple(array.strides()); }
DType dtype(const Array& array) { return array.dtype(); }
Device device(const Array& array) { return array.device(); }
std::size_t ndim(const Array& array) { return array.ndim(); }
std::int64_t size(const Array& array) { return array.size(); }
std::size_t itemsize(const Array& array) { return size_of(array.dtype()); }
std::size_t nbytes(const Array& array) { return bytes_of(array.shape(), array.dtype()); }
bool is_contiguous(const Array& array) { return array.is_contiguous(); }

template <Array (*make)(const Array&)>
PyObject* view(PyObject* self, void* /*closure*/) noexcept {
  return as_slot([&] { return new_array([&] { return make(array_in(self)); }); });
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
    reinterpret_cast<ArrayObject*>(self)->array = std::move(*reshaped);
    return 0;
  });
}

PyGetSetDef properties[] = {
    {"shape", property<shape>, set_shape,
     "The length of each axis. Assigning to it reshapes the array in place, where that needs no copy."},
    {"strides", property<strides>, nullptr, "The step along each axis, in elements (NumPy counts bytes)."},
    {"dtype", property<dtype>, nullptr, "The element type."},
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

PyMethodDef functions[] = {
    {"ascontiguousarray", table_entry(make_contiguous), METH_FASTCALL | METH_KEYWORDS,
     "ascontiguousarray($module, x, /, dtype=None)\n--\n\n"
     "The array itself if it is contiguous and of that type, else a deferred row-major copy."},
    {}};

PyMemberDef members[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(ArrayObject, weak_references), READONLY},
                         {}};

}  // namespace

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

void def_property(const char* name, nb::handle get, const char* doc, nb::handle set) {
  nb::handle(array_type).attr(name) = nb::handle(&PyProperty_Type)(get, set, nb::none(), doc);
}

void also_as_method(const nb::module_& module, const char* name) {
  nb::handle(array_type).attr(name) = checked(PyInstanceMethod_New(module.attr(name).ptr()));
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
  array_type = slots.make_type(module, "cutwater.Array", sizeof(ArrayObject));
  if (PyModule_AddFunctions(module.ptr(), functions) != 0) throw nb::python_error();
}

}  // namespace cutwater::python
