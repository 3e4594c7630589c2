#include "array/routines/compaction.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "array/codegen/routine.hpp"
#include "array/operations/conversion.hpp"
#include "array/plan/words.hpp"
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
      counts_(allocate_array(stream_for(mask), DType::uint32, {divide_up(mask.size(), chunk_)})) {
  if (mask.size() == 0) return;
  Routine routine(stream_for(mask), compaction_file, "CountSelected");
  routine.launch({counts_.size(), kernels::compaction_threads},
                 kernels::CompactionParameters{.mask = routine.reads(mask_),
                                               .counts = routine.writes(counts_),
                                               .size = mask.size(),
                                               .chunk = chunk_});
  for (const std::uint32_t count : counts_.to_vector<std::uint32_t>()) count_ += count;
}

Array Compaction::positions() const { return compact(nullptr); }

Array Compaction::select(const Array& array) const {
  const Array dense = ascontiguousarray(array);
  return compact(&dense);
}

Array Compaction::compact(const Array* source) const {
  StreamState& stream = stream_for(mask_);
  Array result = allocate_array(stream, source != nullptr ? source->dtype() : DType::int64, {count_});
  if (count_ == 0) return result;
  Routine routine(stream, compaction_file,
                  cat("Compact<", source != nullptr ? size_of(source->dtype()) : 0, '>'));
  routine.launch({counts_.size(), kernels::compaction_threads},
                 kernels::CompactionParameters{.mask = routine.reads(mask_),
                                               .counts = routine.reads(counts_),
                                               .source = source != nullptr ? routine.reads(*source) : 0,
                                               .target = routine.writes(result),
                                               .size = mask_.size(),
                                               .chunk = chunk_});
  return result;
}

}  // namespace cutwater::detail
