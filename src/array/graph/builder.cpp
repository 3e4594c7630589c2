#include "array/graph/builder.hpp"

#include "array/graph/bounds.hpp"
#include "array/graph/fuse_scope.hpp"
#include "array/graph/graph.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/device/scopes.hpp"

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
  // Storage without contents is refused by the launch, which must then be on this line.
  Storage& storage = *input.storage;
  if (storage.closed || (storage.awaits_replay && node_->stream->recording() == nullptr) ||
      (storage.exposures != 0 && !defer_exposed(storage))) {
    at_once_ = true;
  }
  return input;
}

void NodeBuilder::add_number(const Scalar& number, DType dtype) {
  const ElementBits bits = element_as(number, dtype);
  Input& input = node_->add_input();
  input.number = bits;
  input.dtype = input.read_as = dtype;
}

void NodeBuilder::prepare_to_record(const Recording& recording) {
  // Nobody tells us when someone else's capture ends, so only a FuseScope's end can be waited for.
  bool is_awaited = false;
  for (Input& input : node_->inputs()) {
    if (!input.storage) continue;
    evaluate_if_outside(input, *node_->stream);
    if (recording.is_foreign()) is_awaited |= input.storage->deferred || defer_exposed(*input.storage);
  }
  if (recording.is_foreign() && !is_awaited) at_once_ = true;
}

Array NodeBuilder::finish(const Shape& shape) {
  Node& node = *node_;
  if (const Recording* recording = node.stream->recording()) [[unlikely]] {
    prepare_to_record(*recording);
  }
  node.deferred = true;
  node.link_inputs();
  node.in_stream.link(node.stream->deferred, &node);
  measure(node);
  if (at_once_) node.evaluate();
  keep_in_bounds(node);
  return ArrayInternals::whole(Ref<Storage>::adopt(node_.leak()), node.dtype, shape);
}

Array positions(StreamState& stream, const Shape& shape) {
  const std::size_t bytes = checked_bytes(shape, DType::int64);
  if (bytes == 0) return allocate_array(stream, DType::int64, shape);
  return NodeBuilder(stream, Node::Kind::position, DType::int64, shape, bytes).finish();
}

}  // namespace cutwater::detail
