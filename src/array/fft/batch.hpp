#pragma once

#include <cstdint>

#include "array/trace/task.hpp"

namespace cutwater::detail {

enum class TransformKind : std::uint8_t { forward, inverse, from_real, to_real };

constexpr bool has_real_side(TransformKind kind) {
  return kind == TransformKind::from_real || kind == TransformKind::to_real;
}

constexpr bool is_forward(TransformKind kind) {
  return kind == TransformKind::forward || kind == TransformKind::from_real;
}

/// Unscaled transforms of one size, from one dense array to another: what one plan of cuFFT does.
struct TransformBatch {
  static constexpr std::size_t most_axes = 3;

  /// The lengths of the complex side, whose last axis is halved if the other side is real.
  Shape spectrum() const {
    Shape shape = lengths;
    if (has_real_side(kind)) shape.back() = shape.back() / 2 + 1;
    return shape;
  }

  friend bool operator==(const TransformBatch&, const TransformBatch&) = default;

  TransformKind kind{};
  bool is_double = false;
  Shape lengths;  ///< Of a signal. Each is 2 or more.
  std::int64_t count = 1;
  /// The batch is the innermost axis, and not the outermost. Neither side is real.
  bool interleaved = false;
};

/// Each adds the batch to a task, as its result. The input is aligned as complex elements are. That of
/// `to_real` must have a real signal's symmetry, and is overwritten.
void transform_on_gpu(TaskBuilder& task, const TransformBatch& batch, TaskBuffer input);
void transform_on_host(TaskBuilder& task, const TransformBatch& batch, TaskBuffer input,
                       std::size_t result_bytes);

}  // namespace cutwater::detail
