#include "array/routines/images.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "array/allocation.hpp"
#include "array/codegen/type_name.hpp"
#include "array/plan/words.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "routines/stencil.hpp"

namespace cutwater::detail {
namespace {

constexpr std::array<std::string_view, 6> method_names{"sum",     "sparse_sum", "even_sum",
                                                       "odd_sum", "mean",       "rank"};

/// In the order of `kernels::Border`.
constexpr std::array<std::string_view, 5> border_names{"constant", "edge", "reflect", "symmetric", "wrap"};

/// The kernels count along an axis in 32 bits, up to a few times its length.
constexpr std::int64_t longest_image_side = std::int64_t{1} << 28;

/// With more, too few blocks share a multiprocessor, and two passes are faster than one.
constexpr std::size_t most_paired_bytes = 72 << 10;

bool suits_image_kernels(DType dtype, const Shape& shape, std::size_t rank) {
  return (dtype == DType::float32 || dtype == DType::float64) && shape.size() == rank &&
         std::ranges::all_of(shape,
                             [](std::int64_t side) { return side >= 1 && side <= longest_image_side; });
}

/// For one filter, or two that run in one kernel.
std::size_t tile_bytes_for(std::span<const PlaneFilter> filters, DType dtype) {
  std::size_t bytes = 0;
  int height = 1;
  int width = 1;
  int left = 0;
  // A filter reads a tile with its own margins, and those of the filter after it.
  for (const PlaneFilter& filter : std::views::reverse(filters)) {
    height += filter.shape[0] - 1;
    width += filter.shape[1] - 1;
    left += filter.before[1];
    bytes += std::size_t{16} * (kernels::stencil_rows + height - 1) *
             kernels::words_with_margins(static_cast<int>(size_of(dtype)), width, left);
  }
  return bytes;
}

/// Whether one kernel can run both. It gives the second, beyond the edges, what the first makes of the
/// border.
bool run_as_pair(const Array& image, std::span<const PlaneFilter, 2> filters, double beyond) {
  const auto runs_along = [&](int number, int axis) {
    return filters[number].shape[axis] > 1 && filters[number].shape[1 - axis] == 1;
  };
  const bool keeps_border = filters[1].border != "constant" || beyond == 0 || filters[0].method == "rank";
  return ((runs_along(0, 0) && runs_along(1, 1)) || (runs_along(0, 1) && runs_along(1, 0))) && keeps_border &&
         tile_bytes_for(filters, image.dtype()) <=
             std::min<std::size_t>(most_paired_bytes, device_of(image).properties().max_shared_per_block);
}

template <class T>
Array run_stencil(const Array& image, std::span<const PlaneFilter> filters, double beyond) {
  const Shape& shape = image.shape();
  const std::int64_t down = divide_up(shape[1], kernels::stencil_rows);
  const std::int64_t across = divide_up(shape[2], std::int64_t{16 / sizeof(T)} * kernels::stencil_words);
  kernels::StencilParameters<T> sizes{.tiles_across = make_divisor(across),
                                      .tiles_down = make_divisor(down),
                                      .height = static_cast<int>(shape[1]),
                                      .width = static_cast<int>(shape[2]),
                                      .beyond = static_cast<T>(beyond)};
  std::string instance = cat("Stencil<", type_name(image.dtype()));
  for (std::size_t number = 0; number < filters.size(); ++number) {
    const PlaneFilter& filter = filters[number];
    instance += cat(", Filter<Method::", filter.method, ", ", filter.shape[0], ", ", filter.shape[1], ", ",
                    filter.before[1], ", ", filter.rank, '>');
    sizes.top += filter.before[0];
    const auto border =
        static_cast<kernels::Border>(std::ranges::find(border_names, filter.border) - border_names.begin());
    if (filter.shape[0] > 1) sizes.row_border = border;
    if (filter.shape[1] > 1) sizes.column_border = border;
    std::ranges::transform(filter.weights, sizes.weights[number],
                           [](double weight) { return static_cast<T>(weight); });
  }
  TaskBuilder task(stream_for(image));
  const TaskBuffer source = task.reads(ascontiguousarray(image));
  task.launch("routines/stencil.cuh", instance + '>',
              {shape[0] * down * across, kernels::stencil_threads, tile_bytes_for(filters, image.dtype())},
              [=](const TaskRun& at) {
                kernels::StencilParameters<T> parameters = sizes;
                parameters.source = at[source];
                parameters.results = at[TaskBuffer::result];
                return parameters;
              });
  return task.finish(image.dtype(), shape);
}

bool is_plane_filter(const PlaneFilter& filter) {
  for (const int axis : {0, 1}) {
    if (filter.before[axis] < 0 || filter.before[axis] >= filter.shape[axis] ||
        filter.shape[axis] > kernels::longest_stencil_side)
      return false;
  }
  const int taps = filter.shape[0] * filter.shape[1];
  if (taps > kernels::most_stencil_weights || std::ranges::count(method_names, filter.method) == 0 ||
      std::ranges::count(border_names, filter.border) == 0)
    return false;
  if (filter.method != "rank" && filter.method != "mean") return std::ssize(filter.weights) == taps;
  const bool is_extreme = filter.rank == 0 || filter.rank == taps - 1;
  return filter.weights.empty() && filter.rank >= 0 && filter.rank < taps &&
         (is_extreme || taps <= kernels::most_ranked_elements);
}

}  // namespace

std::optional<Array> filter_planes(const Array& image, std::span<const PlaneFilter> filters, double beyond) {
  if (!suits_image_kernels(image.dtype(), image.shape(), 3) || !std::ranges::all_of(filters, is_plane_filter))
    return std::nullopt;
  Array result = image;
  while (!filters.empty()) {
    const std::size_t count = filters.size() > 1 && run_as_pair(image, filters.first<2>(), beyond) ? 2 : 1;
    result = (image.dtype() == DType::float32 ? run_stencil<float>
                                              : run_stencil<double>)(result, filters.first(count), beyond);
    filters = filters.subspan(count);
  }
  return result;
}

std::optional<Array> resample(const Array& image, const std::array<std::array<double, 3>, 2>& map,
                              const Shape& shape, int order, double beyond) {
  if (!suits_image_kernels(image.dtype(), image.shape(), 2) ||
      !suits_image_kernels(image.dtype(), shape, 2) || (order != 1 && order != 3) ||
      image.size() > std::numeric_limits<int>::max())
    return std::nullopt;
  const std::int64_t across = divide_up(shape[1], kernels::resample_side);
  kernels::ResampleParameters sizes{
      .tiles_across = make_divisor(across),
      .beyond = beyond,
      .source_shape = {static_cast<int>(image.shape()[0]), static_cast<int>(image.shape()[1])},
      .shape = {static_cast<int>(shape[0]), static_cast<int>(shape[1])}};
  for (const int axis : {0, 1}) std::ranges::copy(map[axis], sizes.map[axis]);
  TaskBuilder task(stream_for(image));
  const TaskBuffer source = task.reads(ascontiguousarray(image));
  task.launch("routines/resample.cuh", cat("Resample<", type_name(image.dtype()), ", ", order, '>'),
              {divide_up(shape[0], kernels::resample_side) * across, kernels::resample_threads},
              [=](const TaskRun& at) {
                kernels::ResampleParameters parameters = sizes;
                parameters.source = at[source];
                parameters.results = at[TaskBuffer::result];
                return parameters;
              });
  return task.finish(image.dtype(), shape);
}

}  // namespace cutwater::detail
