// Copies, element-wise operations and reductions.

#include <vector>

#include "capi/conversions.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/element_function.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/reductions.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

/// `held` keeps what the operand refers to.
Operand to_operand(const cw_value& value, std::shared_ptr<const Array>& held) {
  if (value.kind != CW_VALUE_ARRAY) return to_number(value);
  held = get(value.as.array);
  return *held;
}

Array apply_values(cw_op op, const cw_value* values, uint64_t count) {
  if (op < 0 || op >= std::ssize(operations())) throw ValueError(cat(op, " is no cw_op. See cw_op_find."));
  const OpInfo& info = operations()[static_cast<std::size_t>(op)];
  if (count != info.arity)
    throw ValueError(cat(info.name, " takes ", info.arity, " operand(s), got ", count, '.'));
  std::shared_ptr<const Array> held[3];
  Operand operands[] = {false, false, false};
  for (std::size_t index = 0; index < count; ++index) {
    operands[index] = to_operand(required(values, "the operands")[index], held[index]);
  }
  return cutwater::apply(info.op, std::span(operands, count));
}

Array reduce(cw_reduction reduction, const Array& array, const Over& over) {
  switch (reduction) {
    case CW_SUM: return sum(array, over);
    case CW_PROD: return prod(array, over);
    case CW_MIN: return min(array, over);
    case CW_MAX: return max(array, over);
    case CW_ARGMIN: return argmin(array, over);
    case CW_ARGMAX: return argmax(array, over);
    case CW_ANY: return any(array, over);
    case CW_ALL: return all(array, over);
    case CW_MEAN: return mean(array, over);
    case CW_VAR: return var(array, over);
    case CW_STD: return stddev(array, over);
    default: throw ValueError(cat(reduction, " is no cw_reduction. Choose one from CW_SUM to CW_STD."));
  }
}

}  // namespace

cw_status cw_array_assign(cw_array target, cw_value value) {
  return guarded([&] {
    std::shared_ptr<const Array> held;
    get(target)->assign(to_operand(value, held));
  });
}

cw_status cw_array_astype(cw_array array, cw_dtype dtype, cw_array* result) {
  return giving_array(result, [&] { return astype(*get(array), to_dtype(dtype)); });
}

cw_status cw_array_ascontiguousarray(cw_array array, cw_array* result) {
  return giving_array(result, [&] { return ascontiguousarray(*get(array)); });
}

cw_status cw_array_to_device(cw_array array, cw_device device, cw_array* result) {
  return giving_array(result, [&] { return to_device(*get(array), device_at(device)); });
}

cw_status cw_array_concat(const cw_array* arrays, uint64_t count, int64_t axis, cw_array* result) {
  return giving_array(result, [&] {
    std::vector<Array> parts;
    for (cw_array part : to_span(arrays, count, "the arrays")) parts.push_back(*get(part));
    return concat(parts, axis);
  });
}

cw_status cw_array_copy2d(cw_array dst, cw_array src, int64_t rows, int64_t columns, int64_t dst_stride,
                          int64_t src_stride, int64_t dst_offset, int64_t src_offset) {
  return guarded([&] {
    copy2d(*get(dst), *get(src), {rows, columns, dst_stride, src_stride, dst_offset, src_offset});
  });
}

cw_status cw_op_find(const char* name, cw_op* op) {
  return giving(op, [&] { return static_cast<cw_op>(operation_named(required(name, "the name")).op); });
}

cw_status cw_array_apply(cw_op op, const cw_value* operands, uint64_t count, cw_array* result) {
  return giving_array(result, [&] { return apply_values(op, operands, count); });
}

cw_status cw_array_elementwise(const char* code, const cw_value* operands, uint64_t count, cw_array* result) {
  return giving_array(result, [&] {
    if (count > ElementFunction::most_operands)
      throw ValueError(cat("No element function takes ", count, " operands."));
    std::shared_ptr<const Array> held[ElementFunction::most_operands];
    std::vector<Operand> all;
    for (const cw_value& value : to_span(operands, count, "the operands"))
      all.push_back(to_operand(value, held[all.size()]));
    return elementwise(required(code, "the code")).apply(all);
  });
}

cw_status cw_array_reduce(cw_reduction reduction, cw_array array, const int64_t* axes, uint64_t count,
                          int32_t keepdims, cw_array* result) {
  return giving_array(result, [&] {
    Over over{.keepdims = keepdims != 0};
    if (axes != nullptr) over.axes = to_shape(axes, count);
    return reduce(reduction, *get(array), over);
  });
}
