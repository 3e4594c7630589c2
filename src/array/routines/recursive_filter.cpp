#include "array/routines/recursive_filter.hpp"

#include "array/allocation.hpp"
#include "array/codegen/type_name.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/type_rules.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"
#include "routines/recurrence.hpp"

namespace cutwater::detail {
namespace {

/// A thread holds three elements for each, in at most 48 KiB of local memory.
constexpr std::int64_t highest_order = 1023;

std::int64_t checked_order(const Array& signals, const Array& coefficients, const Array& delays) {
  expect_one_device("recursive filter", signals, coefficients);
  expect_one_device("recursive filter", signals, delays);
  const std::int64_t order = coefficients.size() / 2 - 1;
  if (signals.ndim() != 2 || order < 1 || coefficients.shape() != Shape{2, order + 1} ||
      delays.shape() != Shape{signals.shape()[0], order}) {
    throw ValueError(cat("recursive filter: signals of shape ", signals.shape(), ", coefficients of ",
                         coefficients.shape(), " and delays of ", delays.shape(),
                         " do not belong together."));
  }
  if (order > highest_order) {
    throw ValueError(cat("A recursive filter's order is at most ", highest_order, ", got ", order,
                         ". Split it into second-order sections."));
  }
  return order;
}

}  // namespace

Array recursive_filter(const Array& signals, const Array& coefficients, const Array& delays) {
  using kernels::RecurrenceParameters;
  const std::int64_t order = checked_order(signals, coefficients, delays);
  const DType dtype = accumulator_for(
      inexact_type(promote_types(promote_types(signals.dtype(), coefficients.dtype()), delays.dtype())));
  const Array samples = as_type(signals, dtype);
  const Array state = as_type(delays, dtype);
  if (signals.size() == 0) return concat(std::array{samples, state}, 1);

  const RecurrenceParameters sizes{.sample_steps = {samples.strides()[0], samples.strides()[1]},
                                   .delay_steps = {state.strides()[0], state.strides()[1]},
                                   .signals = samples.shape()[0],
                                   .length = samples.shape()[1]};
  const Array table = ascontiguousarray(as_type(coefficients, dtype));
  TaskBuilder task(stream_for(signals));
  const std::array inputs{task.reads(samples), task.reads(state), task.reads(table)};
  constexpr int threads = RecurrenceParameters::threads;
  task.launch("routines/recurrence.cuh", cat("Recurrence<", type_name(dtype), ", ", order, '>'),
              {divide_up(sizes.signals, threads), threads}, [=](const TaskRun& at) {
                RecurrenceParameters parameters = sizes;
                parameters.samples = at[inputs[0]];
                parameters.delays = at[inputs[1]];
                parameters.coefficients = at[inputs[2]];
                parameters.result = at[TaskBuffer::result];
                return parameters;
              });
  return transpose(task.finish(dtype, {sizes.length + order, sizes.signals}));
}

}  // namespace cutwater::detail
