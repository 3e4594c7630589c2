#include "base/numpy.hpp"

#include <array>

#include "base/conversions.hpp"
#include "base/dtypes.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

/// The GIL guards these, and they are never released. A function's static would hold a lock across the
/// import.
struct {
  nb::handle module, ndarray, generic, asarray, row_major, dtype_attribute;
} cached;

/// An object can be NumPy's only if someone has imported it.
bool numpy_is_in_use() {
  if (!cached.module && PyDict_GetItemString(PyImport_GetModuleDict(), "numpy") != nullptr) numpy();
  return cached.module.is_valid();
}

bool is_instance(nb::handle object, nb::handle type) {
  return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr())) != 0;
}

/// Owns the memory under a downloaded ndarray.
struct Download {
  HostMemory memory;
  Py_ssize_t bytes;
};

int lend_download(PyObject* self, Py_buffer* view, int flags) {
  const Download& owner = *nb::inst_ptr<Download>(self);
  return PyBuffer_FillInfo(view, self, owner.memory.get(), owner.bytes, 0, flags);
}

}  // namespace

nb::handle numpy() {
  if (!cached.module) {
    nb::module_ module = nb::module_::import_("numpy");
    cached.ndarray = nb::getattr(module, "ndarray").release();
    cached.generic = nb::getattr(module, "generic").release();
    cached.asarray = nb::getattr(module, "asarray").release();
    cached.row_major = checked(PyUnicode_InternFromString("C")).release();
    cached.dtype_attribute = checked(PyUnicode_InternFromString("dtype")).release();
    cached.module = module.release();
  }
  return cached.module;
}

bool is_host_array(nb::handle object) { return numpy_is_in_use() && is_instance(object, cached.ndarray); }

bool is_numpy_scalar(nb::handle object) { return numpy_is_in_use() && is_instance(object, cached.generic); }

Array upload(nb::handle values, std::optional<DType> dtype, const Stream& stream) {
  numpy();
  // The device converts to bfloat16, since ml_dtypes would round twice.
  const nb::handle wanted = dtype && dtype != DType::bfloat16 ? numpy_dtype(*dtype) : nb::handle(Py_None);
  const nb::object any_layout = call_python(cached.asarray, std::array{values.ptr(), wanted.ptr()});
  const nb::object host_dtype = nb::getattr(any_layout, cached.dtype_attribute);
  const std::optional<DType> held = from_numpy_dtype(host_dtype);
  if (!held) {
    throw TypeError(cat("asarray: NumPy reads ", describe(values), " as ", nb::str(host_dtype).c_str(),
                        ", which an Array cannot hold. Convert it to one of: ", dtype_names(), '.'));
  }
  const HostBytes dense(call_python(
      cached.asarray, std::array{any_layout.ptr(), numpy_dtype(*held).ptr(), cached.row_major.ptr()}));
  return in_call([&] {
    Array result = asarray(dense.bytes(), *held, dense.shape(), stream);
    return dtype && dtype != held ? astype(result, *dtype) : result;
  });
}

nb::object download(const Array& array) {
  return wrap_host_memory(in_call([&] { return array.to_host(); }), array);
}

nb::object wrap_host_memory(HostMemory memory, const Array& array) {
  numpy();
  const nb::handle dtype = numpy_dtype(array.dtype());
  const auto bytes = static_cast<Py_ssize_t>(bytes_of(array.shape(), array.dtype()));
  const nb::object owner = nb::cast(Download{std::move(memory), bytes});
  const nb::object shape = to_tuple(array.shape());
  return call_python(cached.ndarray, std::array{shape.ptr(), dtype.ptr(), owner.ptr()});
}

HostBytes::HostBytes(nb::handle object) {
  if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_ND) != 0) throw nb::python_error();
}

std::span<const std::byte> HostBytes::bytes() const noexcept {
  return {static_cast<const std::byte*>(view_.buf), static_cast<std::size_t>(view_.len)};
}

Shape HostBytes::shape() const {
  Shape shape;
  for (int axis = 0; axis < view_.ndim; ++axis) shape.push_back(view_.shape[axis]);
  return shape;
}

void bind_downloads(nb::module_& module) {
  static PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(lend_download)}, {}};
  const nb::class_<Download> type(module, "_Download", nb::type_slots(slots));
}

}  // namespace cutwater::python
