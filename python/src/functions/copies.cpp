#include "cutwater/copies.hpp"

#include "base/bindings.hpp"
#include "base/operands.hpp"
#include "base/orders.hpp"
#include "base/output.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::python {
namespace {

nb::object convert(nb::handle object, DType dtype, OrderName order_name, bool copy, MaybeDevice device) {
  const Array& array = expect_array(object);
  const Order order = memory_order(order_name);
  const Device target = device ? Device(*device) : array.device();
  if (!copy && dtype == array.dtype() && target == array.device() &&
      in_call([&] { return lies_in(array, order); }))
    return nb::borrow(object);
  const auto converted = [&](const Array& source) { return to_device(astype(source, dtype), target); };
  return nb::steal(new_array([&] { return made_like(array, order_name, converted); }));
}

Array copy_in_order(const Array& array, OrderName order) { return made_like(array, order, copy); }

void copy_into(const Array& dst, nb::handle src, nb::handle chosen) {
  const Array* const mask = chosen.is_none() ? nullptr : &expect_array(chosen);
  const Operand value = expect_operand("copyto", src, dst.dtype());
  in_call([&] {
    const DType given =
        value.array() != nullptr ? value.array()->dtype() : promote_types(dst.dtype(), value.number());
    check_kind("copyto", given, "`dst`", dst.dtype());
    if (mask == nullptr) return dst.assign(value);
    if (value.array() == nullptr) return dst.assign(where(*mask, value.number().typed(dst.dtype()), dst));
    dst.assign(where(*mask, astype(*value.array(), dst.dtype()), dst));
  });
}

nb::object concat_into(const std::vector<Array>& arrays, std::optional<std::int64_t> axis, nb::handle out) {
  return deliver("concat", out, [&] { return concat(arrays, axis); });
}

nb::object stack_into(const std::vector<Array>& arrays, std::int64_t axis, nb::handle out) {
  return deliver("stack", out, [&] { return stack(arrays, axis); });
}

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

}  // namespace

void bind_copies(nb::module_& module) {
  const auto order = "order"_a = nb::none();
  const auto out = "out"_a = nb::none();
  module.def(
      "copy", copy_in_order, "x"_a, order, as_call,
      "A deferred copy: row-major, column-major for the order 'F', or for 'K' laid out like the array.");
  module.def(
      "asfortranarray", [](const Array& array) { return laid_out(array, Order::column_major); }, "x"_a,
      as_call, "A view of the array if it is column-major, else a deferred copy that is.");
  module.def("astype", convert, "x"_a, "dtype"_a, order, nb::kw_only(), "copy"_a = true,
             "device"_a = nb::none(),
             "A deferred copy as another type. With copy=False, an array that suits is returned as it is.");
  module.def("concat", concat_into, "arrays"_a, "axis"_a.none() = 0, out,
             "Joins arrays along an axis, or flattened if it is None.");
  module.def("stack", stack_into, "arrays"_a, "axis"_a = 0, out,
             "Joins arrays of one shape along a new axis.");
  module.def("copyto", copy_into, "dst"_a, "src"_a, nb::kw_only(), "where"_a = nb::none(),
             "Writes `src`, broadcast, to `dst`: everywhere, or where a mask holds.");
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
