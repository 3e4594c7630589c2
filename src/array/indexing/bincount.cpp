#include "routines/bincount.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "array/codegen/type_name.hpp"
#include "array/routines/compaction.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/numbers/scalar_bits.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "cutwater/indexing.hpp"
#include "cutwater/reductions.hpp"

namespace cutwater {

using detail::TaskBuffer;
using detail::TaskBuilder;
using detail::TaskRun;
using detail::type_name;
using kernels::BinParameters;

namespace {

constexpr std::string_view bincount_file = "routines/bincount.cuh";

/// Either kind of bins then fills 32 KiB of shared memory.
constexpr std::int64_t most_counted_bins = 8192;
constexpr std::int64_t most_weighed_bins = 1024;

constexpr std::int64_t blocks_per_multiprocessor = 12;

/// One more than the greatest label.
std::int64_t count_bins(const Array& labels) {
  if (labels.size() == 0) return 0;
  // As unsigned, a negative label is the greatest, so one reduction finds either.
  const std::uint64_t greatest = bits_as(max(astype(labels, DType::uint64)).item(), DType::uint64);
  if (greatest >> 62 == 0) return static_cast<std::int64_t>(greatest) + 1;
  throw ValueError(
      is_signed_integer(labels.dtype()) && greatest >> 63 != 0
          ? cat("bincount: ", static_cast<std::int64_t>(greatest), " is negative, so it has no bin.")
          : cat("bincount: ", greatest, " would need more bins than an array can have."));
}

/// Enough to fill the device, while each has several elements for each bin that it must write out. No block
/// has as many as a 32-bit count can hold.
std::int64_t choose_blocks(const Array& labels, std::int64_t bins) {
  const std::int64_t batch = std::max(std::int64_t{BinParameters::threads} * BinParameters::unroll, 4 * bins);
  const std::int64_t wanted =
      detail::device_of(labels).properties().multiprocessors * blocks_per_multiprocessor;
  return std::min(divide_up(labels.size(), batch), wanted + (labels.size() >> 31));
}

/// The totals are the task's result.
void launch_over(TaskBuilder& task, const std::string& instance, const Array& labels,
                 const std::optional<Array>& weights, std::int64_t bins, std::size_t shared) {
  const BinParameters sizes{.label_step = labels.strides()[0],
                            .weight_step = weights ? weights->strides()[0] : 0,
                            .count = labels.size(),
                            .bins = static_cast<int>(bins)};
  const TaskBuffer label_buffer = task.reads(labels);
  const auto weight_buffer = weights ? std::optional(task.reads(*weights)) : std::nullopt;
  task.launch(bincount_file, instance, {choose_blocks(labels, bins), BinParameters::threads, shared},
              [=](const TaskRun& at) {
                BinParameters parameters = sizes;
                parameters.labels = at[label_buffer];
                parameters.weights = at[weight_buffer];
                parameters.totals = at[TaskBuffer::result];
                return parameters;
              });
}

void count_into(const Array& totals, const Array& labels, std::int64_t bins) {
  TaskBuilder task(detail::stream_for(labels), totals);
  launch_over(task, cat("CountBins<", type_name(labels.dtype()), '>'), labels, std::nullopt, bins,
              bins * sizeof(std::uint32_t));
  task.finish();
}

Array weigh(const Array& labels, const Array& any_weights, std::int64_t bins) {
  const bool is_ready = any_weights.dtype() == DType::float32 || any_weights.dtype() == DType::float64;
  const Array weights = is_ready ? any_weights : astype(any_weights, DType::float64);
  TaskBuilder task(detail::stream_for(labels));
  launch_over(task, cat("WeighBins<", type_name(labels.dtype()), ", ", type_name(weights.dtype()), '>'),
              labels, weights, bins, BinParameters::threads / 32 * bins * sizeof(double));
  return sum(task.finish(DType::float64, {choose_blocks(labels, bins), bins}), {.axes = Axes{0}});
}

void check(const Array& labels, const std::optional<Array>& weights, std::int64_t minlength) {
  if (labels.ndim() != 1)
    throw ValueError(cat("bincount: the shape ", labels.shape(), " is not 1-d. Flatten the array."));
  if (is_inexact(labels.dtype()))
    throw TypeError(cat("bincount: the array holds ", labels.dtype(), ". Convert it to integers."));
  if (minlength < 0) throw ValueError(cat("bincount: minlength is ", minlength, ". It cannot be negative."));
  if (!weights) return;
  detail::expect_one_device("bincount", labels, *weights);
  if (is_complex(weights->dtype()))
    throw TypeError("bincount: the weights are complex. Sum their real and imaginary parts apart.");
  if (weights->shape() != labels.shape()) {
    throw ValueError(cat("bincount: the weights have the shape ", weights->shape(), " and the array ",
                         labels.shape(), ". They must be equal."));
  }
}

}  // namespace

Array bincount(const Array& array, const std::optional<Array>& weights, std::int64_t minlength) {
  check(array, weights, minlength);
  detail::expect_to_wait_for_size("bincount", array);
  const Array labels = array.dtype() == DType::bool_ ? astype(array, DType::uint8) : array;
  const std::int64_t bins = count_bins(labels.eval());
  const std::int64_t length = std::max(bins, minlength);
  if (weights && bins != 0 && length <= most_weighed_bins) return weigh(labels, *weights, length);
  Array totals = zeros({length}, weights ? DType::float64 : DType::int64, Stream::current(array.device()));
  if (bins == 0) return totals;
  if (weights || bins > most_counted_bins) {
    scatter_add(totals, {labels}, weights ? Operand(*weights) : Operand(1));
  } else {
    count_into(totals, labels, bins);
  }
  return totals;
}

}  // namespace cutwater
