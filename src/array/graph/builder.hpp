#pragma once

#include <cstdint>
#include <mutex>
#include <string_view>

#include "array/allocation.hpp"
#include "array/graph/node.hpp"

namespace cutwater::detail {

/// Adds one node to a device's graph, holding the device's lock meanwhile. The result must have elements.
class NodeBuilder {
 public:
  /// `shape` is what the inputs are viewed over, and `bytes` is the result's.
  NodeBuilder(StreamState& stream, Node::Kind kind, DType dtype, const Shape& shape, std::size_t bytes);

  Node& node() const noexcept { return *node_; }

  Input& add(const Array& array, DType read_as) { return add(array, read_as, node_->shape); }
  Input& add(const Array& array, DType read_as, const Shape& shape);
  void add_number(const Scalar& number, DType dtype);

  /// The result, which is deferred unless it reads exposed storage or its graph has grown too large.
  Array finish() { return finish(node_->shape); }
  Array finish(const Shape& shape);

 private:
  void prepare_to_record(const Recording& recording);

  std::lock_guard<DeviceLock> lock_;
  Ref<Node> node_;
  bool at_once_ = false;
};

/// Each element's own row-major number, as deferred int64.
Array positions(StreamState& stream, const Shape& shape);

}  // namespace cutwater::detail
