#include "interop/capsules.hpp"

#include <type_traits>

#include "base/conversions.hpp"
#include "core/text.hpp"

namespace cutwater::python {
namespace {

template <class T>
constexpr bool is_versioned = std::is_same_v<T, dlpack::Tensor>;

template <class T>
constexpr const char* fresh_name = is_versioned<T> ? "dltensor_versioned" : "dltensor";

template <class T>
constexpr const char* used_name = is_versioned<T> ? "used_dltensor_versioned" : "used_dltensor";

template <class T>
T* find_tensor(PyObject* capsule) noexcept {
  const bool is_fresh = PyCapsule_IsValid(capsule, fresh_name<T>) != 0;
  return is_fresh ? static_cast<T*>(PyCapsule_GetPointer(capsule, fresh_name<T>)) : nullptr;
}

template <class T>
void delete_if_unused(PyObject* capsule) noexcept {
  const nb::error_scope exception_in_flight;
  if (T* tensor = find_tensor<T>(capsule); tensor != nullptr && tensor->deleter != nullptr)
    tensor->deleter(tensor);
}

template <class T>
nb::object wrap(T* tensor) {
  return checked(PyCapsule_New(tensor, fresh_name<T>, delete_if_unused<T>));
}

template <class T>
std::shared_ptr<PyObject> take_over(nb::handle capsule, T* tensor) {
  const nb::object owner = wrap(tensor);
  PyCapsule_SetName(capsule.ptr(), used_name<T>);
  return share(owner);
}

}  // namespace

nb::object to_capsule(dlpack::Tensor* tensor) { return wrap(tensor); }

nb::object to_capsule(dlpack::LegacyTensor* tensor) { return wrap(tensor); }

TakenTensor open_capsule(nb::handle capsule) {
  if (auto* legacy = find_tensor<dlpack::LegacyTensor>(capsule.ptr())) {
    return {{.view = legacy->view}, take_over(capsule, legacy)};
  }
  auto* tensor = find_tensor<dlpack::Tensor>(capsule.ptr());
  if (tensor == nullptr) {
    throw BufferError(cat("Expected a DLPack capsule that has not been used, got ", nb::repr(capsule).c_str(),
                          ". Export the array again."));
  }
  TakenTensor taken{{.major_version = tensor->major_version}, take_over(capsule, tensor)};
  if (tensor->major_version == 1) taken.tensor = {.flags = tensor->flags, .view = tensor->view};
  return taken;
}

dlpack::Place to_place(nb::handle pair) {
  std::int32_t type = 0;
  std::int32_t index = 0;
  // The type may be a member of an Enum that is no integer.
  if (!PyTuple_Check(pair.ptr()) || nb::len(pair) != 2 || !nb::try_cast(pair[1], index) ||
      !nb::try_cast(nb::getattr(pair[0], "value", pair[0]), type)) {
    throw TypeError(
        cat("A DLPack device is a pair of a type and a number, got ", nb::repr(pair).c_str(), '.'));
  }
  return {static_cast<dlpack::Place::Type>(type), index};
}

}  // namespace cutwater::python
