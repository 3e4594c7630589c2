#include "array/routines/sorted_search.hpp"

#include <array>

#include "array/allocation.hpp"
#include "array/codegen/routine.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/type_rules.hpp"
#include "array/plan/words.hpp"
#include "array/routines/row_sort.hpp"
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
  Array results = allocate_array(stream, gives_places ? DType::int64 : DType::bool_, values.shape());
  if (values.size() == 0) return results;
  const Array dense_sorted = as_dense(sorted, dtype);
  const Array dense_values = as_dense(values, dtype);
  Routine routine(stream, "routines/search.cuh",
                  cat("Search<", size_of(real_type(dtype)), ", ", is_complex(dtype) ? 2 : 1, '>'));
  routine.launch({divide_up(values.size(), kernels::search_threads), kernels::search_threads},
                 kernels::SearchParameters{.sorted = routine.reads(dense_sorted),
                                           .values = routine.reads(dense_values),
                                           .results = routine.writes(results),
                                           .coding = key_coding(dtype),
                                           .length = sorted.size(),
                                           .count = values.size(),
                                           .sought = sought});
  return results;
}

}  // namespace cutwater::detail
