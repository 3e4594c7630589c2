#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/call.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {

/// An array that cannot be exchanged as asked.
class BufferError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// Sets the Python exception that stands for `error`: a class of `cutwater.errors`, if the error is ours.
void set_python_error(const std::exception_ptr& error) noexcept;

/// Runs the body of a CPython slot, which reports failure by returning null or -1.
template <class Function, class Result = std::invoke_result_t<Function>>
Result as_slot(const Function& body) noexcept {
  try {
    return body();
  } catch (...) {
    set_python_error(std::current_exception());
  }
  if constexpr (std::is_pointer_v<Result>) {
    return nullptr;
  } else {
    return -1;
  }
}

/// Takes over the result of a CPython function, and throws if it failed.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// What a message calls an object's kind, such as "a host array" or "an object of type str".
std::string describe(nb::handle object);

/// Throws TypeError unless the object can be called. `what` is such as "borrow: `release`".
void expect_function(nb::handle object, std::string_view what);

/// A `str` of text that may quote a file or a path which is not UTF-8.
inline nb::object decode(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

void bind_errors();

}  // namespace cutwater::python
