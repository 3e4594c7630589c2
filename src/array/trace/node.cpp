#include "array/trace/node.hpp"

#include "array/trace/task.hpp"

namespace cutwater::detail {

Node::Node() = default;

Node::~Node() = default;

void Node::reserve_inputs(std::size_t count) {
  if (count > first_inputs_.size()) more_inputs_ = std::make_unique<Input[]>(count);
}

void Node::clear_inputs() noexcept {
  input_count_ = 0;
  more_inputs_.reset();
  task.reset();
}

}  // namespace cutwater::detail
