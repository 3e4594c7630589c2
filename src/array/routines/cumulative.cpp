#include "cutwater/cumulative.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "array/codegen/routine.hpp"
#include "array/codegen/source.hpp"
#include "array/operations/parts.hpp"
#include "array/operations/type_rules.hpp"
#include "array/plan/words.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "routines/scan.hpp"

namespace cutwater {

using detail::divide_up;
using detail::make_divisor;
using detail::Routine;

namespace {

/// A column is not cut into pieces shorter than this.
constexpr std::int64_t least_depth = 32;

/// Fewer threads than this on each multiprocessor cannot keep memory busy.
constexpr std::int64_t threads_to_fill = 1024;

/// Launches the kernels of scan.cuh over dense arrays that have elements.
class Scan {
 public:
  Scan(std::string_view reducer, detail::StreamState& stream) : reducer_(reducer), stream_(stream) {}

  void rows(const Array& source, const Array& target, std::int64_t length) const {
    const auto size = static_cast<int>(size_of(detail::accumulator_for(target.dtype())));
    const std::int64_t tiles = divide_up(source.size(), kernels::scan_threads * kernels::scan_items(size));
    std::optional<Array> tree;
    if (tiles > 1)
      tree =
          zeros({tiles + tiles / 31, divide_up(size, 4)}, DType::uint64, detail::Internals::handle(stream_));
    Routine routine = find("ScanRows", source.dtype(), target.dtype());
    routine.launch({tiles, kernels::scan_threads},
                   kernels::RowScanParameters{.source = routine.reads(source),
                                              .target = routine.writes(target),
                                              .tree = tree ? routine.writes(*tree) : 0,
                                              .size = source.size(),
                                              .length = make_divisor(length, true)});
  }

  void columns(const Array& source, const Array& target, std::int64_t length, std::int64_t width) const {
    const std::int64_t count = source.size() / length;
    const std::int64_t enough = threads_to_fill * stream_.device().properties().multiprocessors;
    // Cutting costs a second read, so it waits until there are far too few columns.
    const bool whole = 4 * count >= enough || length <= 2 * least_depth;
    const std::int64_t depth =
        whole ? length : std::max(divide_up(length, divide_up(4 * enough, count)), least_depth);
    const std::int64_t pieces = divide_up(length, depth);
    kernels::ColumnScanParameters parameters{.count = count * pieces,
                                             .length = length,
                                             .depth = depth,
                                             .pieces = make_divisor(pieces, true),
                                             .width = make_divisor(width, true)};
    const Routine::Geometry geometry{divide_up(parameters.count, kernels::scan_threads),
                                     kernels::scan_threads};
    std::optional<Array> totals;
    if (pieces > 1) {
      totals = allocate_array(stream_, detail::accumulator_for(target.dtype()), {parameters.count});
      Routine routine = find("ScanColumns", source.dtype(), target.dtype());
      parameters.source = routine.reads(source);
      parameters.totals = routine.writes(*totals);
      routine.launch(geometry, parameters);
      columns(*totals, *totals, pieces, width);
    }
    Routine routine = find("ScanColumns", source.dtype(), target.dtype());
    parameters.source = routine.reads(source);
    parameters.target = routine.writes(target);
    if (totals) parameters.totals = routine.reads(*totals);
    routine.launch(geometry, parameters);
  }

 private:
  Routine find(std::string_view kernel, DType from, DType to) const {
    return {stream_, "routines/scan.cuh",
            cat(kernel, '<', reducer_, ", ", detail::type_name(from), ", ", detail::type_name(to), '>')};
  }

  std::string_view reducer_;
  detail::StreamState& stream_;
};

Array cumulate(std::string_view name, std::string_view reducer, int initial, const Array& array,
               const Cumulation& how) {
  if (!how.axis && array.ndim() > 1) {
    throw ValueError(
        cat(name, ": an array of shape ", array.shape(), " needs an `axis`. Give one, or flatten it."));
  }
  const DType dtype = how.dtype.value_or(detail::total_type(array.dtype()));
  detail::check_cast(array.dtype(), dtype);
  const Shape shape = array.ndim() == 0 ? Shape{1} : array.shape();
  const std::size_t axis = detail::checked_axis(name, how.axis.value_or(0), shape.size());
  detail::StreamState& stream = detail::stream_for(array);
  const Scan scan(reducer, stream);
  Array result = allocate_array(stream, dtype, shape);
  if (result.size() != 0) {
    const std::int64_t width = result.strides()[axis];
    if (width == 1) {
      scan.rows(ascontiguousarray(array), result, shape[axis]);
    } else {
      scan.columns(ascontiguousarray(array), result, shape[axis], width);
    }
  }
  if (!how.include_initial) return result;
  const Array parts[] = {detail::constant_along(result, axis, 1, initial, dtype), result};
  return concat(parts, axis);
}

}  // namespace

Array cumulative_sum(const Array& array, const Cumulation& how) {
  return cumulate("cumulative_sum", "Sum", 0, array, how);
}

Array cumulative_prod(const Array& array, const Cumulation& how) {
  return cumulate("cumulative_prod", "Product", 1, array, how);
}

}  // namespace cutwater
