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
    case CW_VALUE_COMPLEX: {
      const double* const parts = required(value.as.parts, "a complex number's parts");
      return Scalar::complex(parts[0], parts[1]);
    }
    default:
      throw TypeError(cat("A cw_value of kind ", value.kind,
                          " does not suit here. Make one with cw_value_integer, cw_value_real or the like."));
  }
}

std::uint64_t count_of(const cw_value& value) {
  if (value.detail < 0)
    throw ValueError(cat("The count of ", kind_of(value), " cannot be ", value.detail, '.'));
  return static_cast<std::uint64_t>(value.detail);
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

DType to_dtype(std::int64_t dtype) {
  if (dtype < 0 || dtype >= dtype_count) {
    throw TypeError(cat(dtype, " is no cw_dtype. Choose one from CW_BOOL to CW_COMPLEX128."));
  }
  return static_cast<DType>(dtype);
}

Shape to_shape(const std::int64_t* values, std::uint64_t count) {
  if (count > max_rank) throw ValueError(cat("An array has at most ", max_rank, " axes, got ", count, '.'));
  return Shape(to_span(values, count, "a list of lengths, strides or axes"));
}

const OpInfo& operation_named(std::string_view name) {
  for (const OpInfo& info : operations()) {
    if (info.name == name) return info;
  }
  throw ValueError(cat("There is no operation \"", name, "\". cutwater/operations.def lists them."));
}

std::size_t choose(std::string_view word, std::initializer_list<std::string_view> words,
                   std::string_view what) {
  const auto* const found = std::ranges::find(words, word);
  if (found == words.end())
    throw ValueError(cat(what, " cannot be \"", word, "\". Choose from: ", join(words), '.'));
  return static_cast<std::size_t>(found - words.begin());
}

const char* kind_of(const cw_value& value) {
  constexpr const char* kinds[] = {"null",
                                   "a bool",
                                   "an integer",
                                   "an integer",
                                   "a real number",
                                   "an array",
                                   "memory",
                                   "bytes",
                                   "a complex number",
                                   "text",
                                   "integers",
                                   "a list",
                                   "a table",
                                   "a generator",
                                   "a list of reads",
                                   "a list of writes"};
  static_assert(std::size(kinds) == CW_VALUE_WRITES + 1);
  return value.kind >= 0 && value.kind <= CW_VALUE_WRITES ? kinds[value.kind] : "a value of no known kind";
}

bool is_number(const cw_value& value) {
  return (value.kind >= CW_VALUE_BOOL && value.kind <= CW_VALUE_REAL) || value.kind == CW_VALUE_COMPLEX;
}

std::string_view to_text(const cw_value& value) { return required(value.as.text, "the text"); }

std::span<const std::byte> to_bytes(const cw_value& value) {
  return to_bytes(value.as.bytes, count_of(value));
}

std::span<const std::int64_t> to_integers(const cw_value& value) {
  return to_span(value.as.integers, count_of(value), "the integers");
}

std::span<const cw_value> to_items(const cw_value& value) {
  return to_span(value.as.items, count_of(value), "a list's items");
}

Scalar to_number(const cw_value& value) {
  const Scalar number = weak_number(value);
  return value.detail == 0 ? number : number.typed(to_dtype(std::max(value.detail, 0) - 1));
}

}  // namespace cutwater::capi
