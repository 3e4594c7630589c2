#include "capi/conversions.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cutwater::capi {
namespace {

static_assert(CW_COMPLEX128 == static_cast<int>(DType::complex128) &&
              CW_UINT8 == static_cast<int>(DType::uint8));

Scalar weak_number(const cw_value& value) {
  switch (value.kind) {
    case CW_VALUE_BOOL: return value.as.integer != 0;
    case CW_VALUE_INTEGER: return value.as.integer;
    case CW_VALUE_UNSIGNED: return value.as.unsigned_integer;
    case CW_VALUE_REAL: return value.as.real;
    default:
      throw TypeError(cat("A cw_value of kind ", value.kind,
                          " does not suit here. Make one with cw_value_integer, cw_value_real or the like."));
  }
}

}  // namespace

Device device_at(cw_device device) {
  return device == CW_CURRENT_DEVICE ? Device::current() : Device(device);
}

cw_device position_of(const Device& device) {
  const std::vector<Device> all = devices();
  return static_cast<cw_device>(std::ranges::find(all, device) - all.begin());
}

Stream to_stream(cw_stream stream) { return stream != nullptr ? *get(stream) : Stream::current(); }

Stream to_stream(cw_stream stream, const Device& device) {
  return stream != nullptr ? *get(stream) : Stream::current(device);
}

DType to_dtype(cw_dtype dtype) {
  if (dtype < 0 || dtype >= dtype_count) {
    throw TypeError(cat(dtype, " is no cw_dtype. Choose one from CW_BOOL to CW_COMPLEX128."));
  }
  return static_cast<DType>(dtype);
}

Shape to_shape(const std::int64_t* values, std::uint64_t count) {
  if (count > max_rank) throw ValueError(cat("An array has at most ", max_rank, " axes, got ", count, '.'));
  return Shape(to_span(values, count, "a list of lengths, strides or axes"));
}

Scalar to_number(const cw_value& value) {
  const Scalar number = weak_number(value);
  return value.detail == 0 ? number : number.typed(to_dtype(std::max(value.detail, 0) - 1));
}

}  // namespace cutwater::capi
