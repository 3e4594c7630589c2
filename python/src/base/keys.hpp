#pragma once

#include <list>
#include <optional>
#include <span>
#include <vector>

#include "base/numpy.hpp"
#include "cutwater/indexing.hpp"

// What stands between the brackets of `array[...]`.

namespace cutwater::python {

using BasicIndices = detail::SmallVector<Index, 8>;

/// Fills `indices`, and says whether the key has only integers, slices, None and `...`.
bool read_basic_key(PyObject* key, BasicIndices& indices);

/// Any index of an array. It keeps the host's indices that it refers to.
class Key {
 public:
  explicit Key(const Array& array) : array_(array) {}
  Key(const Array& array, nb::handle key);

  /// Throws IndexError if the object is no index. A tuple is an array here.
  void add(nb::handle object);

  std::span<const ArrayIndex> indices() const noexcept { return indices_; }

 private:
  void add_host_array(nb::handle object);

  const Array& array_;
  std::vector<ArrayIndex> indices_;
  std::list<HostBytes> host_arrays_;
};

}  // namespace cutwater::python
