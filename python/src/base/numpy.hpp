#pragma once

#include <optional>

#include "base/call.hpp"
#include "base/dtypes.hpp"
#include "cutwater/array.hpp"

// NumPy is imported when it is first needed, and reached only through Python and the buffer protocol, so
// one build works with every version of it.

namespace cutwater::python {

nb::handle numpy();

/// These two never import NumPy.
bool is_host_array(nb::handle object);
bool is_numpy_scalar(nb::handle object);

/// Uploads whatever `numpy.asarray` takes.
Array upload(nb::handle values, std::optional<DType> dtype, const Stream& stream);

/// Waits, and gives an ndarray over the memory that the download wrote.
nb::object download(const Array& array);

/// An ndarray of `array`'s shape and type over `memory`, which it keeps.
nb::object wrap_host_memory(HostMemory memory, const Array& array);

/// The bytes of a dense object that has the buffer protocol. It cannot be resized while this exists.
class HostBytes {
 public:
  explicit HostBytes(nb::handle object);
  HostBytes(const HostBytes&) = delete;
  HostBytes& operator=(const HostBytes&) = delete;
  ~HostBytes() { PyBuffer_Release(&view_); }

  std::span<const std::byte> bytes() const noexcept;
  Shape shape() const;

 private:
  Py_buffer view_{};
};

void bind_downloads(nb::module_& module);

}  // namespace cutwater::python
