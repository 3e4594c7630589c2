#pragma once

#include <cstdint>
#include <mutex>

#include "array/allocation.hpp"
#include "array/trace/scheduler.hpp"

namespace cutwater::detail {

/// Records one line, holding the device's lock meanwhile. Its result must have elements.
///
/// The line stays pending, unless someone else may change what it reads or see what it writes. Making a
/// builder first flushes whatever is overdue, so that a failure there leaves the line undone.
class NodeBuilder {
 public:
  /// `shape` is what the inputs are viewed over, and `bytes` is the result's.
  NodeBuilder(StreamState& stream, NodeKind kind, DType dtype, const Shape& shape, std::size_t bytes);
  NodeBuilder(const NodeBuilder&) = delete;
  NodeBuilder& operator=(const NodeBuilder&) = delete;
  ~NodeBuilder();

  Node& node() const noexcept { return *node_; }

  /// The array must broadcast to the shape, and outlive the builder.
  void add(const Operand& operand, DType read_as);
  Input& add(const Array& array, DType read_as, const Shape& shape);
  void add(Array&&, DType) = delete;
  void add(Array&&, DType, const Shape&) = delete;

  /// For a task, which is given only the address.
  void add_memory(const Array& array);

  void add_number(const Scalar& number, DType dtype);

  /// Gives the result as a new array.
  Array finish() { return finish(node_->shape); }
  Array finish(const Shape& shape);

  /// Makes the result the storage's contents. Unless the node has a base, the storage must be `replaceable`.
  void finish_in(Storage& target);

 private:
  Input& add_storage(const Array& array, DType read_as);
  bool must_run_at_once() const;
  Node& record(bool is_assignment);
  void run_write(Node& write, Storage& target);

  std::lock_guard<DeviceLock> lock_;
  Scheduler& scheduler_;
  Trace& trace_;
  TraceUse use_;
  Node* node_ = nullptr;               // Until it is recorded.
  SmallVector<Storage*, 4> storages_;  // One for each input. A number's is null.
};

/// Makes a read of an array and the write of a value computed from it one step, as in `a += 1`, so that no
/// other thread's write comes between. The lines in between may read no other array that is pending
/// elsewhere, so name those to it.
class AtomicUpdate {
 public:
  AtomicUpdate(const Array& target, std::span<const Operand> operands);
  AtomicUpdate(const AtomicUpdate&) = delete;
  AtomicUpdate& operator=(const AtomicUpdate&) = delete;
  ~AtomicUpdate() { --trace_.open_updates; }

  /// Whether a write of all of the target may give it new memory. It stays true while this exists.
  bool is_replaceable() const noexcept;

 private:
  StreamState& stream_;
  const Storage& target_;
  std::lock_guard<DeviceLock> lock_;
  Trace& trace_;
  TraceUse use_;
};

/// An array whose contents are unset, and that takes no memory until it is needed.
Array unset_array(StreamState& stream, DType dtype, const Shape& shape);

/// Each element's own row-major number, as deferred int64.
Array positions(StreamState& stream, const Shape& shape);

}  // namespace cutwater::detail
