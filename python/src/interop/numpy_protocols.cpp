// The methods by which NumPy and Dask treat an Array as one of their own. Their work is done in Python, and
// imported when it is first needed.

#include "array/internals.hpp"
#include "base/bindings.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::python {
namespace {

void forward(const char* method, const char* module, const char* function) {
  def_method(method, [module, function](nb::handle self, const nb::args& args, const nb::kwargs& kwargs) {
    return nb::module_::import_(module).attr(function)(self, *args, **kwargs);
  });
}

}  // namespace

void bind_numpy_protocols() {
  forward("__array_ufunc__", "cutwater._numpy_dispatch", "call_ufunc");
  forward("__array_function__", "cutwater._numpy_dispatch", "call_function");
  forward("__dask_tokenize__", "cutwater._dask", "tokenize");
  // Only for comparing: unlike a raw pointer, it tells the device of no access.
  def_method(
      "_address",
      [](const Array& array) {
        using detail::ArrayInternals;
        return ArrayInternals::storage(array.eval()).address + ArrayInternals::offset(array);
      },
      as_call);
  // Above NumPy's arrays, below those that wrap them.
  nb::handle(array_type).attr("__array_priority__") = 10.0;
  def_method("__sizeof__",
             [](const Array& array) { return sizeof(ArrayObject) + bytes_of(array.shape(), array.dtype()); });
}

}  // namespace cutwater::python
