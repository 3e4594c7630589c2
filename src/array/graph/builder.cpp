#include "array/graph/builder.hpp"

#include "array/graph/bounds.hpp"
#include "array/graph/fuse_scope.hpp"
#include "array/graph/graph.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/scopes.hpp"

namespace cutwater::detail {

NodeBuilder::NodeBuilder(StreamState& stream, Node::Kind kind, DType dtype, const Shape& shape,
                         std::size_t bytes)
    : lock_(stream.device().lock), node_(Graph::of(stream.device()).create(bytes)) {
  node_->stream = &stream;
  node_->kind = kind;
  node_->dtype = dtype;
  node_->shape = shape;
}

Input& NodeBuilder::add(const Array& array, DType read_as, const Shape& shape) {
  Input& input = node_->add_input();
  input.view(array, shape);
  input.read_as = read_as;
  // Closed storage is refused by the launch, which must then be on this line.
  if (input.storage->closed || (input.storage->exposures != 0 && !defer_exposed(*input.storage)))
    at_once_ = true;
  return input;
}

void NodeBuilder::add_number(std::uint64_t bits, DType dtype) {
  Input& input = node_->add_input();
  input.offset = static_cast<std::int64_t>(bits);
  input.dtype = input.read_as = dtype;
}

Array NodeBuilder::finish(const Shape& shape) {
  Node& node = *node_;
  node.deferred = true;
  node.link_inputs();
  node.in_stream.link(node.stream->deferred, &node);
  measure(node);
  if (at_once_) node.evaluate();
  keep_in_bounds(node);
  return ArrayInternals::whole(Ref<Storage>::adopt(node_.leak()), node.dtype, shape);
}

StreamState& stream_for(const Array& array) { return current_stream(device_of(array)); }

void refuse_devices(std::string_view operation, const DeviceState& a, const DeviceState& b) {
  throw ValueError(cat(operation, ": one array is on ", a.name(), " and another on ", b.name(),
                       ". Copy one over with to_device."));
}

Array allocate_array(StreamState& stream, DType dtype, const Shape& shape) {
  return ArrayInternals::whole(PooledStorage::create(checked_bytes(shape, dtype), stream), dtype, shape);
}

}  // namespace cutwater::detail
