#pragma once

#include <span>
#include <string_view>

#include "array/trace/builder.hpp"
#include "runtime/device/scopes.hpp"

namespace cutwater::detail {

/// The operands of an element-wise operation, with the shape and the stream that they agree on.
class Broadcast {
 public:
  /// Throws ValueError, naming `operation`, if their shapes or devices do not agree.
  Broadcast(std::string_view operation, std::span<const Operand> operands) : operands_(operands) {
    const Array* first = nullptr;
    for (const Operand& operand : operands) {
      const Array* array = operand.array();
      if (array == nullptr) continue;
      if (first == nullptr) {
        first = array;
        shape_ = array->shape();
        continue;
      }
      expect_one_device(operation, *first, *array);
      if (array->shape() != shape_) shape_ = common_shape(operation, shape_, array->shape());
    }
    stream_ = first != nullptr ? &stream_for(*first) : &current_stream(current_device());
  }

  StreamState& stream() const noexcept { return *stream_; }

  /// A deferred result, from the operands taken as `types`. `describe` says what its node computes.
  template <class Describe>
  Array defer(std::span<const DType> types, DType result, const Describe& describe) const {
    const std::size_t bytes = checked_bytes(shape_, result);
    if (bytes == 0) return allocate_array(*stream_, result, shape_);
    NodeBuilder builder(*stream_, NodeKind::apply, result, shape_, bytes);
    describe(builder.node());
    for (std::size_t i = 0; i < operands_.size(); ++i) builder.add(operands_[i], types[i]);
    return builder.finish();
  }

 private:
  std::span<const Operand> operands_;
  Shape shape_;
  StreamState* stream_;
};

}  // namespace cutwater::detail
