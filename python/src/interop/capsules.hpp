#pragma once

// DLPack as Python carries it: tensors in capsules, and places as pairs.

#include <memory>

#include "array/exchange/dlpack.hpp"
#include "base/call.hpp"

namespace cutwater::python {

/// A capsule that calls the tensor's deleter, unless a consumer takes the tensor over.
nb::object to_capsule(dlpack::Tensor* tensor);
nb::object to_capsule(dlpack::LegacyTensor* tensor);

/// A tensor that has been taken out of its capsule.
struct TakenTensor {
  dlpack::Tensor tensor;  ///< A copy, without the deleter.

  /// Once any thread has dropped this, the deleter runs with the GIL, so that it need not wait for it.
  std::shared_ptr<PyObject> owner;
};

/// Marks the capsule as used. Throws BufferError unless it is an unused one of DLPack's.
TakenTensor open_capsule(nb::handle capsule);

dlpack::Place to_place(nb::handle pair);

}  // namespace cutwater::python
