#include "cutwater/copies.hpp"

#include "bindings.hpp"

namespace cutwater::python {
namespace {

nb::object convert(nb::handle object, DType dtype, bool copy, const std::optional<AnyDevice>& device) {
  const Array& array = expect_array(object);
  const Device target = device ? Device(*device) : array.device();
  if (!copy && dtype == array.dtype() && target == array.device()) return nb::borrow(object);
  return nb::steal(new_array([&] { return to_device(astype(array, dtype), target); }));
}

Array move(const Array& array, const AnyDevice& device, const std::optional<Stream>& stream) {
  std::optional<StreamScope> scope;
  if (stream) scope.emplace(*stream);
  return to_device(array, device);
}

void copy_block(const Array& dst, const Array& src, std::int64_t rows, std::int64_t columns,
                std::int64_t dst_stride, std::int64_t src_stride, std::int64_t dst_offset,
                std::int64_t src_offset) {
  copy2d(dst, src, {rows, columns, dst_stride, src_stride, dst_offset, src_offset});
}

}  // namespace

void bind_copies(nb::module_& module) {
  module.def("copy", copy, "x"_a, as_call, "A row-major copy, deferred.");
  module.def("astype", convert, "x"_a, "dtype"_a, nb::kw_only(), "copy"_a = true, "device"_a = nb::none(),
             "A deferred copy as another type. With copy=False, an array that suits is returned as it is.");
  module.def(
      "concat",
      [](const std::vector<Array>& arrays, std::optional<std::int64_t> axis) { return concat(arrays, axis); },
      "arrays"_a, "axis"_a.none() = 0, as_call, "Joins arrays along an axis, or flattened if it is None.");
  module.def(
      "stack", [](const std::vector<Array>& arrays, std::int64_t axis) { return stack(arrays, axis); },
      "arrays"_a, "axis"_a = 0, as_call, "Joins arrays of one shape along a new axis.");
  module.def("copy2d", copy_block, "dst"_a, "src"_a, "rows"_a, "columns"_a, nb::kw_only(), "dst_stride"_a,
             "src_stride"_a, "dst_offset"_a = 0, "src_offset"_a = 0, as_call,
             "Copies a block of rows between two contiguous arrays of one type, in one launch.\n\n"
             "Strides and offsets count elements. Raises IndexError if the block reaches outside either.");

  also_as_method(module, "copy");
  also_as_method(module, "astype");
  def_method("to_device", move, "device"_a, nb::kw_only(), "stream"_a = nb::none(), as_call,
             "A view of this array if it is on `device`, else a copy there.");
  def_method("__copy__", copy, as_call);
  def_method(
      "__deepcopy__", [](const Array& array, nb::handle /*memo*/) { return copy(array); }, as_call);
}

}  // namespace cutwater::python
