#include "array/graph/node.hpp"

#include "array/graph/graph.hpp"
#include "runtime/device/disposal.hpp"

namespace cutwater::detail {

void Input::view(const Array& array, const Shape& shape) {
  storage = Ref<Storage>::share(&ArrayInternals::storage(array));
  offset = ArrayInternals::offset(array);
  dtype = array.dtype();
  if (array.shape() == shape) {
    strides = array.strides();
  } else {
    strides = broadcast_strides(array.shape(), array.strides(), shape).value();
  }
  dense = is_dense(shape, strides);
}

Node::Node(Graph& owner, std::size_t bytes) noexcept : PooledStorage(owner.device(), bytes), graph(owner) {}

void Node::reserve_inputs(std::size_t count) {
  if (count > inputs_.size()) more_inputs_ = std::make_unique<Input[]>(count);
}

void Node::link_inputs() noexcept {
  for (Input& input : inputs()) {
    if (input.storage) input.link.link(input.storage->readers, this);
  }
}

void Node::drop_inputs() noexcept {
  for (Input& input : inputs()) {
    input.link.unlink();
    input.storage = {};
  }
  input_count_ = 0;
  in_stream.unlink();
}

bool Node::expands() const noexcept {
  constexpr std::size_t negligible_bytes = 1 << 20;
  return bytes() > negligible_bytes &&
         static_cast<std::int64_t>(bytes() / size_of(dtype)) > extent.source_elements;
}

void Node::evaluate() { graph.evaluate(*this, *stream); }

void Node::stop_reading() {
  // Nobody can ask for a value that is not held, so only the held ones above it need computing.
  Node* node = this;
  while (node->readers != nullptr && !is_held(*node)) node = &reader_at(*node->readers);
  if (node->retain_if_alive()) {
    Ref<Node>::adopt(node)->evaluate();
  } else {
    node->drop_inputs();  // Another thread has dropped it, and is waiting for the lock.
  }
}

void Node::dispose() noexcept {
  dispose_under(device().lock, [this] {
    drop_inputs();
    deallocate();
    graph.recycle(*this);
  });
}

bool is_held(const Storage& storage) noexcept {
  std::uint32_t others = storage.references();
  for (const auto* link = storage.readers; link != nullptr && others != 0; link = link->next()) --others;
  return others != 0;
}

}  // namespace cutwater::detail
