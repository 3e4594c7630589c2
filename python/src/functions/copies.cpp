#include "cutwater/copies.hpp"

#include <nanobind/stl/vector.h>

#include "base/bindings.hpp"
#include "base/choices.hpp"
#include "base/operands.hpp"
#include "cutwater/arranging.hpp"
#include "cutwater/diagonals.hpp"

namespace cutwater::python {
namespace {

Array joined(const std::vector<Array>& arrays, std::optional<std::int64_t> axis) {
  return concat(arrays, axis);
}

Array stacked(const std::vector<Array>& arrays, std::int64_t axis) { return stack(arrays, axis); }

Array move(const Array& array, const AnyDevice& device, MaybeStream stream) {
  std::optional<StreamScope> scope;
  if (stream) scope.emplace(*stream);
  return to_device(array, device);
}

void copy_block(const Array& dst, const Array& src, std::int64_t rows, std::int64_t columns,
                std::int64_t dst_stride, std::int64_t src_stride, std::int64_t dst_offset,
                std::int64_t src_offset) {
  copy2d(dst, src, {rows, columns, dst_stride, src_stride, dst_offset, src_offset});
}

/// Each axis has a row of two widths and two values.
Array padded(const Array& array, const std::vector<nb::tuple>& rows, std::string_view mode_name) {
  constexpr std::pair<std::string_view, PadMode> modes[] = {{"constant", PadMode::constant},
                                                            {"edge", PadMode::edge},
                                                            {"reflect", PadMode::reflect},
                                                            {"symmetric", PadMode::symmetric},
                                                            {"wrap", PadMode::wrap}};
  const PadMode mode = choose("pad: `mode`", mode_name, modes);
  std::vector<Margin> margins;
  margins.reserve(rows.size());
  for (const nb::handle row : rows) {
    margins.push_back({expect_integer("pad: a width", row[0]), expect_integer("pad: a width", row[1]),
                       expect_number(row[2], array.dtype()), expect_number(row[3], array.dtype())});
  }
  return in_call([&] { return pad(array, margins, mode); });
}

Array repeated(const Array& array, nb::handle counts, std::optional<std::int64_t> axis) {
  if (is_array(counts)) return in_call([&, &each = array_in(counts)] { return repeat(array, each, axis); });
  const std::int64_t count = expect_integer("repeat: `repeats`", counts);
  return in_call([&] { return repeat(array, count, axis); });
}

}  // namespace

void bind_copies(nb::module_& module) {
  const auto x = "x"_a;
  module.def("copy", copy, x, as_call);
  module.def("astype", astype, x, "dtype"_a.none(), as_call);
  module.def("to_device", move, x, "device"_a, "stream"_a.none(), as_call, as_view);
  module.def("concat", joined, "arrays"_a, "axis"_a.none(), as_call);
  module.def("stack", stacked, "arrays"_a, "axis"_a, as_call);
  module.def("roll", roll, x, "shifts"_a, "axes"_a.none(), as_call);
  module.def("tile", tile, x, "counts"_a, as_call);
  module.def("repeat", repeated, x, "counts"_a, "axis"_a.none());
  module.def("pad", padded, x, "margins"_a, "mode"_a);
  module.def("tril", tril, x, "k"_a, as_call);
  module.def("triu", triu, x, "k"_a, as_call);
  module.def("diag", diag, x, "k"_a, as_call, as_view);
  module.def("copy2d", copy_block, "dst"_a, "src"_a, "rows"_a, "columns"_a, nb::kw_only(), "dst_stride"_a,
             "src_stride"_a, "dst_offset"_a = 0, "src_offset"_a = 0, as_call,
             "Copies a block of rows between two contiguous arrays of one type, in one launch.\n\n"
             "Strides and offsets count elements. Raises IndexError if the block reaches outside either.");
}

}  // namespace cutwater::python
