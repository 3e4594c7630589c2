#include "array/routines/compaction.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "array/operations/conversion.hpp"
#include "array/trace/scheduler.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "routines/compaction.hpp"

namespace cutwater::detail {
namespace {

constexpr std::string_view compaction_file = "routines/compaction.cuh";

/// The host downloads a count for each chunk, and each block adds up those before its own.
constexpr std::int64_t most_chunks = 4096;
constexpr std::int64_t least_chunk = 4096;

Array dense_mask(const char* operation, const Array& mask) {
  expect_to_wait_for_size(operation, mask);
  return as_dense(mask, DType::bool_);
}

Array count_by_chunk(const Array& mask, std::int64_t chunk) {
  const std::int64_t size = mask.size();
  const std::int64_t chunks = divide_up(size, chunk);
  if (size == 0) return allocate_array(stream_for(mask), DType::uint32, {0});
  TaskBuilder task(stream_for(mask));
  const TaskBuffer flags = task.reads(mask);
  task.launch(compaction_file, "CountSelected", {chunks, kernels::compaction_threads},
              [=](const TaskRun& at) {
                return kernels::CompactionParameters{
                    .mask = at[flags], .counts = at[TaskBuffer::result], .size = size, .chunk = chunk};
              });
  return task.finish(DType::uint32, {chunks});
}

std::optional<Contents> contents_of(const Array& dense) {
  return Contents::of(ArrayInternals::storage(dense), ArrayInternals::offset(dense), dense.size());
}

/// One mask often selects from several arrays in turn, as in `x, v = x[alive], v[alive]`. Only the first
/// waits.
std::int64_t total_of(const Array& counts, const Array& mask) {
  DeviceState& device = device_of(mask);
  std::unique_lock lock(device.lock);
  Scheduler::CountedMask& last = Scheduler::of(device).counted_mask();
  const Node* const count = version_of(ArrayInternals::storage(counts));
  const bool reads_as_it_is = count != nullptr && count->is_pending() && count->inputs()[0].source->is_held();
  if (reads_as_it_is && contents_of(mask) == last.mask) return last.count;
  lock.unlock();
  std::int64_t total = 0;
  for (const std::uint32_t each : counts.to_vector<std::uint32_t>()) total += each;
  lock.lock();
  // Another thread may have written the mask since it was counted.
  const std::optional<Contents> now = contents_of(mask);
  const std::optional<Contents> counted = contents_of(counts);
  if (now && counted && now->stream == counted->stream && now->ticket < counted->ticket) last = {*now, total};
  return total;
}

}  // namespace

void expect_to_wait_for_size(const char* operation, const Array& array) {
  if (stream_for(array).recording() == nullptr) return;
  refuse_to_capture(
      operation,
      "The size of its result depends on the values, so it must wait for them. Do it outside the "
      "capture, or keep the size fixed, as `where` with three arguments does.");
}

Compaction::Compaction(const char* operation, const Array& mask)
    : mask_(dense_mask(operation, mask)),
      chunk_(least_chunk * std::max<std::int64_t>(divide_up(mask.size(), most_chunks * least_chunk), 1)),
      counts_(count_by_chunk(mask_, chunk_)),
      count_(total_of(counts_, mask_)) {}

Array Compaction::positions() const { return compact(nullptr); }

Array Compaction::select(const Array& array) const {
  const Array dense = ascontiguousarray(array);
  return compact(&dense);
}

Array Compaction::compact(const Array* source) const {
  const DType dtype = source != nullptr ? source->dtype() : DType::int64;
  if (count_ == 0) return allocate_array(stream_for(mask_), dtype, {0});
  TaskBuilder task(stream_for(mask_));
  const TaskBuffer mask = task.reads(mask_);
  const TaskBuffer counts = task.reads(counts_);
  const auto elements = source != nullptr ? std::optional(task.reads(*source)) : std::nullopt;
  task.launch(compaction_file, cat("Compact<", elements ? size_of(dtype) : 0, '>'),
              {counts_.size(), kernels::compaction_threads},
              [=, size = mask_.size(), chunk = chunk_](const TaskRun& at) {
                return kernels::CompactionParameters{.mask = at[mask],
                                                     .counts = at[counts],
                                                     .source = at[elements],
                                                     .target = at[TaskBuffer::result],
                                                     .size = size,
                                                     .chunk = chunk};
              });
  return task.finish(dtype, {count_});
}

}  // namespace cutwater::detail
