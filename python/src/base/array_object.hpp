#pragma once

#include <memory>
#include <new>
#include <vector>

#include "base/errors.hpp"
#include "core/spare_objects.hpp"
#include "cutwater/array.hpp"

// `cw.Array` is a plain CPython type, since an operator's whole budget is a few hundred nanoseconds.

namespace cutwater::python {

struct Unsettled;

struct ArrayObject {
  PyObject base;
  PyObject* weak_references;
  std::shared_ptr<Unsettled>
      unsettled;  ///< If not null, `array` is not its value yet. See masked_arrays.hpp.
  Array array;
};

/// Waits for the length of an unsettled object, and gives it its value.
void settle(ArrayObject& object);
void forget_masked(ArrayObject& object) noexcept;

extern PyTypeObject* array_type;
inline SpareObjects spare_arrays;  ///< The GIL guards it.

inline bool is_array(nb::handle object) noexcept { return Py_TYPE(object.ptr()) == array_type; }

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
  new (&object->unsettled) std::shared_ptr<Unsettled>();
  return PyObject_Init(&object->base, array_type);
}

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

/// Adds a property to Array. `get` and `set` are Python functions.
void def_property(const char* name, nb::handle get, const char* doc, nb::handle set = Py_None);

/// Makes a function of the module a method of Array as well.
void also_as_method(const nb::module_& module, const char* name);

void add_operator_slots(Slots& slots);
void add_product_slots(Slots& slots);
void add_indexing_slots(Slots& slots);
void bind_array(nb::module_& module);

}  // namespace cutwater::python
