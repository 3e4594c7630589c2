#pragma once

#include <memory>
#include <new>
#include <vector>

#include "base/errors.hpp"
#include "core/spare_objects.hpp"
#include "cutwater/array.hpp"

// `cw.Array` is a plain CPython type, since an operator's whole budget is a few hundred nanoseconds. The
// package gives it NumPy's methods, which are written in Python.

namespace cutwater::python {

struct Unsettled;

struct ArrayObject {
  PyObject base;
  PyObject* weak_references;
  PyObject* owner;  ///< Of a view, the array that it was first taken from: NumPy's `base`. Else null.
  std::shared_ptr<Unsettled>
      unsettled;  ///< If not null, `array` is not its value yet. See masked_arrays.hpp.
  Array array;
};

/// Waits for the length of an unsettled object, and gives it its value.
void settle(ArrayObject& object);
void forget_masked(ArrayObject& object) noexcept;

extern PyTypeObject* array_type;
inline SpareObjects spare_arrays;  ///< The GIL guards it.

inline bool is_array(nb::handle object) noexcept {
  PyTypeObject* const type = Py_TYPE(object.ptr());
  return type == array_type ||
         (PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) != 0 && PyType_IsSubtype(type, array_type) != 0);
}

inline const Array& array_in(nb::handle handle) {
  auto& object = *reinterpret_cast<ArrayObject*>(handle.ptr());
  if (object.unsettled) [[unlikely]] {
    settle(object);
  }
  return object.array;
}

/// Throws TypeError unless the object is an Array.
const Array& expect_array(nb::handle object);

/// A new object around the Array that `make` returns, which is built in place. `make` runs in a Call.
template <class Function, class... Tag>
PyObject* new_array(const Function& make, Tag... tag) {
  void* const spare = spare_arrays.take();
  auto* object = static_cast<ArrayObject*>(spare != nullptr ? spare : PyObject_Malloc(sizeof(ArrayObject)));
  if (object == nullptr) throw std::bad_alloc();
  try {
    const Call call{tag...};
    new (&object->array) Array(make());
  } catch (...) {
    PyObject_Free(object);
    throw;
  }
  object->weak_references = nullptr;
  object->owner = nullptr;
  new (&object->unsettled) std::shared_ptr<Unsettled>();
  return PyObject_Init(&object->base, array_type);
}

/// Gives a new object its owner, if it shares the memory of `source`. It passes `result` on, which may be
/// null.
PyObject* note_owner(PyObject* result, PyObject* source) noexcept;

/// For a bound function whose result may be a view of its first argument.
struct ViewOfFirst {
  static void precall(PyObject** /*arguments*/, std::size_t /*count*/,
                      nb::detail::cleanup_list* /*cleanup*/) {}
  static void postcall(PyObject** arguments, std::size_t /*count*/, nb::handle result) {
    note_owner(result.ptr(), arguments[0]);
  }
};
inline constexpr nb::call_policy<ViewOfFirst> as_view;

/// Collects the slots of a CPython type.
class Slots {
 public:
  template <class T>
  void add(int slot, T* value) {
    slots_.push_back({slot, const_cast<void*>(reinterpret_cast<const void*>(value))});
  }

  /// Makes the type and adds it to the module. Python code can instantiate it only if it has `Py_tp_new`.
  PyTypeObject* make_type(nb::module_& module, const char* name, std::size_t size, unsigned long flags = 0);

 private:
  std::vector<PyType_Slot> slots_;
};

/// CPython's tables hold functions of several signatures under one type.
template <class Function>
PyCFunction table_entry(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

/// Adds a method to Array.
template <class Function, class... Extra>
void def_method(const char* name, Function function, const Extra&... extra) {
  nb::cpp_function_def(function, nb::scope(nb::handle(array_type)), nb::name(name), nb::is_method(),
                       extra...);
}

/// Adds a property to Array. `get` is a Python function.
void def_property(const char* name, nb::handle get, const char* doc);

void add_operator_slots(Slots& slots);
void add_product_slots(Slots& slots);
void add_indexing_slots(Slots& slots);
void bind_array(nb::module_& module);

}  // namespace cutwater::python
