#include "array/routines/sorted_search.hpp"

#include <array>

#include "array/allocation.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/type_rules.hpp"
#include "array/routines/row_sort.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"

namespace cutwater::detail {

Compared as_arrays(std::string_view operation, const Operand& first, const Operand& second) {
  const Array* any = first.array() != nullptr ? first.array() : second.array();
  const Stream stream = any != nullptr ? Stream::current(any->device()) : Stream::current();
  const DType common = common_type(std::array{first, second});
  const auto as_array = [&](const Operand& operand) {
    if (const Array* array = operand.array()) {
      expect_one_device(operation, *any, *array);
      return *array;
    }
    const Scalar& number = operand.number();
    const bool is_weak = !number.dtype() && (!is_integer(common) || number.to_bits(common));
    return full({}, number, is_weak ? common : own_type(number), stream);
  };
  return {as_array(first), as_array(second)};
}

Array search_sorted(const Array& sorted, const Array& values, DType dtype, kernels::Sought sought) {
  StreamState& stream = stream_for(sorted);
  const bool gives_places = sought == kernels::Sought::left || sought == kernels::Sought::right;
  const DType result = gives_places ? DType::int64 : DType::bool_;
  if (values.size() == 0) return allocate_array(stream, result, values.shape());
  TaskBuilder task(stream);
  const TaskBuffer table = task.reads(as_dense(sorted, dtype));
  const TaskBuffer keys = task.reads(as_dense(values, dtype));
  task.launch("routines/search.cuh",
              cat("Search<", size_of(real_type(dtype)), ", ", is_complex(dtype) ? 2 : 1, '>'),
              {divide_up(values.size(), kernels::search_threads), kernels::search_threads},
              [=, length = sorted.size(), count = values.size()](const TaskRun& at) {
                return kernels::SearchParameters{.sorted = at[table],
                                                 .values = at[keys],
                                                 .results = at[TaskBuffer::result],
                                                 .coding = key_coding(dtype),
                                                 .length = length,
                                                 .count = count,
                                                 .sought = sought};
              });
  return task.finish(result, values.shape());
}

}  // namespace cutwater::detail
