// The makers of values, and element types.

#include "capi/conversions.hpp"
#include "cutwater/dtype_info.hpp"

using namespace cutwater;
using namespace cutwater::capi;

cw_value cw_value_bool(int content) { return {CW_VALUE_BOOL, 0, {.integer = content}}; }
cw_value cw_value_integer(int64_t content) { return {CW_VALUE_INTEGER, 0, {.integer = content}}; }
cw_value cw_value_unsigned(uint64_t content) { return {CW_VALUE_UNSIGNED, 0, {.unsigned_integer = content}}; }
cw_value cw_value_real(double content) { return {CW_VALUE_REAL, 0, {.real = content}}; }
cw_value cw_value_array(cw_array content) { return {CW_VALUE_ARRAY, 0, {.array = content}}; }
cw_value cw_value_memory(cw_memory content) { return {CW_VALUE_MEMORY, 0, {.memory = content}}; }
cw_value cw_value_table(cw_table content) { return {CW_VALUE_TABLE, 0, {.table = content}}; }
cw_value cw_value_generator(cw_generator content) { return {CW_VALUE_GENERATOR, 0, {.generator = content}}; }
cw_value cw_value_text(const char* content) { return {CW_VALUE_TEXT, 0, {.text = content}}; }
cw_value cw_value_complex(const double* parts) { return {CW_VALUE_COMPLEX, 0, {.parts = parts}}; }
cw_value cw_value_null() { return {CW_VALUE_NULL, 0, {0}}; }

cw_value cw_value_unchecked(const void* bytes, int32_t count) {
  return {CW_VALUE_BYTES, count, {.bytes = bytes}};
}

cw_value cw_value_integers(const int64_t* integers, int32_t count) {
  return {CW_VALUE_INTEGERS, count, {.integers = integers}};
}

cw_value cw_value_list(const cw_value* items, int32_t count) {
  return {CW_VALUE_LIST, count, {.items = items}};
}

cw_value cw_value_reads(const cw_value* items, int32_t count) {
  return {CW_VALUE_READS, count, {.items = items}};
}

cw_value cw_value_writes(const cw_value* items, int32_t count) {
  return {CW_VALUE_WRITES, count, {.items = items}};
}

cw_value cw_value_typed(cw_value number, cw_dtype dtype) {
  // Anything but a number keeps its count. A bad type must not read as none, so its use is refused.
  if (is_number(number)) number.detail = dtype >= 0 && dtype < INT32_MAX ? dtype + 1 : -1;
  return number;
}

cw_status cw_dtype_describe(cw_dtype dtype, const char** name, uint64_t* bytes) {
  return guarded([&] {
    clear_optional(name, bytes);
    const DType found = to_dtype(dtype);
    set_optional(name,
                 name_of(found).data());  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal.
    set_optional(bytes, size_of(found));
  });
}

cw_status cw_dtype_limit(cw_dtype dtype, const char* name, cw_value* number) {
  return giving(number, [&] {
    required(name, "the name");
    if (!is_inexact(to_dtype(dtype))) {
      const IntegerInfo info = iinfo(to_dtype(dtype));
      const cw_value limits[] = {cw_value_integer(info.bits), cw_value_integer(info.min),
                                 cw_value_unsigned(info.max)};
      return limits[choose(name, {"bits", "min", "max"}, "An integer type's limit")];
    }
    const FloatInfo info = finfo(to_dtype(dtype));
    const cw_value limits[] = {
        cw_value_integer(info.bits),           cw_value_real(info.min), cw_value_real(info.max),
        cw_value_integer(info.fraction_bits),  cw_value_real(info.eps), cw_value_real(info.smallest_normal),
        cw_value_real(info.smallest_subnormal)};
    return limits[choose(
        name, {"bits", "min", "max", "fraction_bits", "eps", "smallest_normal", "smallest_subnormal"},
        "A floating type's limit")];
  });
}

cw_status cw_dtype_promote(cw_dtype a, cw_dtype b, cw_dtype* promoted) {
  return giving(promoted, [&] { return static_cast<cw_dtype>(promote_types(to_dtype(a), to_dtype(b))); });
}

cw_status cw_dtype_can_cast(cw_dtype source, cw_dtype target, const char* casting, int32_t* allowed) {
  return giving(allowed, [&] {
    const auto rule =
        choose(required(casting, "the casting"), {"no", "safe", "same_kind", "unsafe"}, "`casting`");
    return can_cast(to_dtype(source), to_dtype(target), static_cast<Casting>(rule)) ? 1 : 0;
  });
}
