#include "array/trace/task.hpp"

#include <algorithm>
#include <array>

#include "array/trace/builder.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {

std::string Task::description() const {
  std::vector<std::string_view> names;
  for (const Action& action : actions) {
    if (!action.name.empty() && std::ranges::count(names, action.name) == 0) names.emplace_back(action.name);
  }
  return join(names);
}

TaskBuilder::TaskBuilder(StreamState& stream) : stream_(stream), task_(std::make_unique<Task>()) { add({}); }

TaskBuilder::TaskBuilder(StreamState& stream, const Array& target)
    : stream_(stream), task_(std::make_unique<Task>()) {
  add(target, true);
}

TaskBuffer TaskBuilder::add(const Task::Buffer& buffer) {
  task_->buffers.push_back(buffer);
  return static_cast<TaskBuffer>(task_->buffers.size() - 1);
}

TaskBuffer TaskBuilder::add(const Array& array, bool is_written) {
  inputs_.push_back(array);
  return add({.input = static_cast<int>(inputs_.size() - 1), .is_written = is_written});
}

TaskBuffer TaskBuilder::scratch(std::size_t bytes) {
  return add({.scratch_bytes = std::max<std::size_t>(bytes, 1)});
}

TaskBuffer TaskBuilder::zeroed_scratch(std::size_t bytes) {
  const TaskBuffer buffer = scratch(bytes);
  zero(buffer, bytes);
  return buffer;
}

void TaskBuilder::zero(TaskBuffer buffer, std::size_t bytes) {
  add_action({.enqueue = [=](const TaskRun& run) {
    run.operation.time([&] { return Activity{"fill", bytes}; });
    run.operation.in_turn([=, address = run[buffer]](backend::Stream& stream) {
      stream.fill(address, std::array<std::byte, 1>{}, bytes);
    });
  }});
}

void TaskBuilder::check(const std::string& instance, const Geometry& geometry) const {
  const Dim3& grid = geometry.grid;
  const Dim3& most = stream_.device().properties().max_grid;
  if (grid.x <= most.x && grid.y <= most.y && grid.z <= most.z) return;
  throw ValueError(
      cat(instance, " needs a grid of ", grid, ", more than a launch can have. Work in smaller pieces."));
}

void TaskBuilder::launch_bytes(const TaskRun& run, const std::string& instance, const Geometry& geometry,
                               std::span<const std::byte> parameters) {
  if (logs(LogTopic::launches)) {
    log_line(cat(instance, " on ", run.stream.device().name(), ": a grid of ", geometry.grid, ", ",
                 geometry.threads, " threads, ", geometry.shared, " shared bytes"));
  }
  run.operation.time([&] {
    return Activity{cat("cutwater_", instance), 0, geometry.grid, geometry.threads};
  });
  run.kernel->launch(run.operation, {.grid = geometry.grid,
                                     .block = geometry.threads,
                                     .shared = geometry.shared,
                                     .parameters = parameters});
}

Array TaskBuilder::finish(DType dtype, const Shape& shape) {
  NodeBuilder builder(stream_, NodeKind::task, dtype, {}, checked_bytes(shape, dtype));
  builder.node().reserve_inputs(inputs_.size());
  for (const Array& input : inputs_) builder.add_memory(input);
  builder.node().task = std::move(task_);
  return builder.finish(shape);
}

void TaskBuilder::finish() {
  Storage& target = ArrayInternals::storage(inputs_[0]);
  NodeBuilder builder(stream_, NodeKind::task, inputs_[0].dtype(), {}, target.bytes());
  builder.node().op = 1;
  for (const Array& input : inputs_) builder.add_memory(input);
  builder.node().task = std::move(task_);
  builder.finish_in(target);
}

}  // namespace cutwater::detail
