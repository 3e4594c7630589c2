#pragma once

// A task is a line with kernels of its own, which are written whole and not generated from an expression: a
// scan, a sort, a scatter, a product or a transform. It waits in the trace as any other line does. Its inputs
// are stored before it runs, and it has one result.

#include <bit>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "array/codegen/kernel_table.hpp"
#include "array/internals.hpp"
#include "runtime/operation.hpp"

namespace cutwater::detail {

/// One of a task's buffers, whose address is known only when it runs.
enum class TaskBuffer : std::uint8_t { result };

/// What one action of a task is given, under the device's lock. It may enqueue, and must not wait.
struct TaskRun {
  /// For an array, the address of the element whose coordinates are all zero.
  backend::Address operator[](TaskBuffer buffer) const noexcept {
    return addresses[static_cast<int>(buffer)];
  }
  backend::Address operator[](std::optional<TaskBuffer> buffer) const noexcept {
    return buffer ? (*this)[*buffer] : 0;
  }
  std::byte* pointer(TaskBuffer buffer) const noexcept { return std::bit_cast<std::byte*>((*this)[buffer]); }

  const Operation& operation;
  StreamState& stream;
  std::span<const backend::Address> addresses;
  const GeneratedKernel* kernel;  ///< The action's own, if it has one.
};

struct Task {
  struct Buffer {
    int input = -1;  ///< If it is none of the node's, it is the result or scratch memory.
    std::size_t scratch_bytes = 0;
    bool is_written = true;
  };

  struct Action {
    bool calls_library() const noexcept { return file.empty() && !name.empty(); }

    std::string_view file;  ///< In kernels/, if the action has a kernel.
    std::string name;       ///< Of the kernel's class, or of a library's call.
    std::function<void(const TaskRun&)> enqueue;
    std::shared_ptr<GeneratedKernel> kernel;
  };

  /// The names of its kernels and calls.
  std::string description() const;

  std::vector<Buffer> buffers;
  std::vector<Action> actions;
};

/// Records a task. The arrays must be on the stream's device.
class TaskBuilder {
 public:
  struct Geometry {
    Dim3 grid;
    int threads = 0;  ///< At most the class's.
    std::size_t shared = 0;
  };

  /// For a task that makes a new array.
  explicit TaskBuilder(StreamState& stream);

  /// For one that changes `target`, which is then its result. It may read two arrays besides.
  TaskBuilder(StreamState& stream, const Array& target);

  StreamState& stream() const noexcept { return stream_; }

  TaskBuffer reads(const Array& array) { return add(array, false); }

  /// For a copy that was made for this task alone, and that it may write over.
  TaskBuffer consumes(const Array& array) { return add(array, true); }

  /// Memory for this task alone, aligned to 16 bytes.
  TaskBuffer scratch(std::size_t bytes);
  TaskBuffer zeroed_scratch(std::size_t bytes);

  /// Adds the clearing of a buffer's first bytes.
  void zero(TaskBuffer buffer, std::size_t bytes);

  /// Adds a launch of `instance`, a class in `file` of kernels/ such as "Scan<float>". The class has the
  /// constant `threads`, the type `Parameters`, and `static void run(const Parameters&)`. `make_parameters`
  /// is given a TaskRun, and holds what it needs by value. Throws ValueError if the grid is too large.
  template <class MakeParameters>
  void launch(std::string_view file, const std::string& instance, const Geometry& geometry,
              const MakeParameters& make_parameters) {
    check(instance, geometry);
    add_action({file, instance, [=](const TaskRun& run) {
                  const auto parameters = make_parameters(run);
                  static_assert(std::is_trivially_copyable_v<decltype(parameters)>);
                  launch_bytes(run, instance, geometry, std::as_bytes(std::span(&parameters, 1)));
                }});
  }

  void add_action(Task::Action action) { task_->actions.push_back(std::move(action)); }

  /// Each ends the builder. The first gives the result, which has elements; the second is for a target.
  Array finish(DType dtype, const Shape& shape);
  void finish();

 private:
  TaskBuffer add(const Array& array, bool is_written);
  TaskBuffer add(const Task::Buffer& buffer);
  void check(const std::string& instance, const Geometry& geometry) const;
  static void launch_bytes(const TaskRun& run, const std::string& instance, const Geometry& geometry,
                           std::span<const std::byte> parameters);

  StreamState& stream_;
  std::unique_ptr<Task> task_;
  std::vector<Array> inputs_;
};

/// The lowest four bits of the address that the array's first element has, or will have.
inline std::uint64_t alignment_bits(const Array& array) noexcept {
  const Storage& storage = ArrayInternals::storage(array);
  return ((storage.is_ragged ? storage.address : 0) + ArrayInternals::offset(array)) % 16;
}

}  // namespace cutwater::detail
