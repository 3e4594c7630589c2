#include "capi/invocation.hpp"

#include "core/text.hpp"

namespace cutwater::capi {
namespace {

std::optional<std::int64_t> slice_part(const Invocation& call, std::span<const cw_value> parts,
                                       std::size_t at) {
  if (at >= parts.size() || parts[at].kind == CW_VALUE_NULL) return {};
  return call.integer(parts[at]);
}

ArrayIndex to_index(Invocation& call, const cw_value& item) {
  switch (item.kind) {
    case CW_VALUE_NULL: return new_axis;
    case CW_VALUE_ARRAY: return call.array(item);
    case CW_VALUE_INTEGERS: return HostIndices{to_integers(item), {item.detail}};
    case CW_VALUE_TEXT:
      if (to_text(item) != "...") call.refuse("no text but \"...\"", item);
      return ellipsis;
    case CW_VALUE_LIST: {
      const auto parts = to_items(item);
      if (parts.size() > 3) call.refuse("slices of at most start, stop and step", item);
      return Slice{slice_part(call, parts, 0), slice_part(call, parts, 1),
                   slice_part(call, parts, 2).value_or(1)};
    }
    default: return call.integer(item);
  }
}

}  // namespace

const cw_value& Invocation::peek() {
  if (position_ >= parameters_.size()) throw Error("Its row of functions.def lacks a parameter.");
  const Parameter& parameter = parameters_[position_];
  latest_ = parameter.name;
  if (position_ < values_.size() && values_[position_].kind != CW_VALUE_NULL) return values_[position_];
  if (!parameter.fallback) throw ValueError(cat('`', latest_, "` has no default. Give it a value."));
  return *parameter.fallback;
}

const cw_value& Invocation::next() {
  const cw_value& value = peek();
  ++position_;
  return value;
}

void Invocation::refuse(const char* wanted, const cw_value& got) const {
  throw TypeError(cat('`', latest_, "` wants ", wanted, ", got ", kind_of(got), '.'));
}

const Array& Invocation::array(const cw_value& value) {
  if (value.kind != CW_VALUE_ARRAY) refuse("an array", value);
  auto found = get(value.as.array);
  if (device_ && found->device() != *device_) {
    throw ValueError(cat('`', latest_, "` is on ", found->device().name(), ", but the stream is on ",
                         device_->name(), ". Move it with to_device, or give a stream of its device."));
  }
  const Array& kept = *found;
  held_.push_back(std::move(found));
  return kept;
}

Operand Invocation::operand(const cw_value& value) {
  if (value.kind == CW_VALUE_ARRAY) return array(value);
  if (!is_number(value)) refuse("an array or a number", value);
  return to_number(value);
}

Scalar Invocation::number(const cw_value& value) const {
  if (!is_number(value)) refuse("a number", value);
  return to_number(value);
}

std::int64_t Invocation::integer(const cw_value& value) const {
  if (value.kind != CW_VALUE_INTEGER && value.kind != CW_VALUE_UNSIGNED) refuse("an integer", value);
  if (value.kind == CW_VALUE_INTEGER) return value.as.integer;
  if (value.as.unsigned_integer > INT64_MAX)
    throw OverflowError(cat('`', latest_, "` must fit int64, got ", value.as.unsigned_integer, '.'));
  return static_cast<std::int64_t>(value.as.unsigned_integer);
}

std::span<const cw_value> Invocation::items(const cw_value& value, const char* wanted) const {
  if (value.kind != CW_VALUE_LIST) refuse(wanted, value);
  return to_items(value);
}

random::Generator& Invocation::generator() {
  const cw_value& value = next();
  if (value.kind != CW_VALUE_GENERATOR) refuse("a generator", value);
  const auto found = get(value.as.generator);
  held_.push_back(found);
  return found->generator;
}

std::size_t Invocation::position_among(std::initializer_list<std::string_view> words) {
  const std::string_view word = next<std::string_view>();
  return choose(word, words, cat('`', latest_, '`'));
}

Array read(Invocation& call, As<Array>) { return call.array(call.next()); }
Operand read(Invocation& call, As<Operand>) { return call.operand(call.next()); }
Scalar read(Invocation& call, As<Scalar>) { return call.number(call.next()); }
std::int64_t read(Invocation& call, As<std::int64_t>) { return call.integer(call.next()); }

double read(Invocation& call, As<double>) {
  const cw_value& value = call.next();
  if (!is_number(value) || value.kind == CW_VALUE_COMPLEX) call.refuse("a real number", value);
  return to_number(value).to_double();
}

bool read(Invocation& call, As<bool>) {
  const cw_value& value = call.next();
  const bool bit = value.kind == CW_VALUE_INTEGER && (value.as.integer == 0 || value.as.integer == 1);
  if (value.kind != CW_VALUE_BOOL && !bit) call.refuse("a bool, 0 or 1", value);
  return value.as.integer != 0;
}

DType read(Invocation& call, As<DType>) {
  const cw_value& value = call.next();
  if (value.kind != CW_VALUE_TEXT) return to_dtype(call.integer(value));
  for (int number = 0; number < dtype_count; ++number) {
    if (name_of(to_dtype(number)) == to_text(value)) return to_dtype(number);
  }
  throw TypeError(cat("There is no type \"", to_text(value), "\". Give a name such as \"float32\"."));
}

std::string_view read(Invocation& call, As<std::string_view>) {
  const cw_value& value = call.next();
  if (value.kind != CW_VALUE_TEXT) call.refuse("text", value);
  return to_text(value);
}

std::vector<std::int64_t> read(Invocation& call, As<std::span<const std::int64_t>>) {
  const cw_value& value = call.next();
  if (value.kind == CW_VALUE_INTEGERS) {
    const auto integers = to_integers(value);
    return {integers.begin(), integers.end()};
  }
  if (value.kind != CW_VALUE_LIST) return {call.integer(value)};
  std::vector<std::int64_t> integers;
  for (const cw_value& item : to_items(value)) integers.push_back(call.integer(item));
  return integers;
}

Shape read(Invocation& call, As<Shape>) {
  const auto integers = call.next<std::span<const std::int64_t>>();
  return to_shape(integers.data(), integers.size());
}

Over read(Invocation& call, As<Over>) { return {call.next<std::optional<Axes>>(), call.next<bool>()}; }

std::vector<Array> read(Invocation& call, As<std::span<const Array>>) {
  std::vector<Array> arrays;
  for (const cw_value& item : call.items(call.next(), "a list of arrays")) arrays.push_back(call.array(item));
  return arrays;
}

std::vector<Operand> read(Invocation& call, As<std::span<const Operand>>) {
  std::vector<Operand> operands;
  for (const cw_value& item : call.items(call.next(), "a list of arrays and numbers"))
    operands.push_back(call.operand(item));
  return operands;
}

std::vector<Scalar> read(Invocation& call, As<std::span<const Scalar>>) {
  const cw_value& value = call.next();
  if (value.kind == CW_VALUE_INTEGERS) {
    const auto integers = to_integers(value);
    return {integers.begin(), integers.end()};
  }
  if (value.kind != CW_VALUE_LIST) return {call.number(value)};
  std::vector<Scalar> numbers;
  for (const cw_value& item : to_items(value)) numbers.push_back(call.number(item));
  return numbers;
}

std::vector<ArrayIndex> read(Invocation& call, As<std::span<const ArrayIndex>>) {
  std::vector<ArrayIndex> indices;
  for (const cw_value& item : call.items(call.next(), "a list of indices"))
    indices.push_back(to_index(call, item));
  return indices;
}

}  // namespace cutwater::capi
