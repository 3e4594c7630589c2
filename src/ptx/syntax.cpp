#include "ptx/syntax.hpp"

#include <utility>

#include "core/numbers/rounding.hpp"

namespace cutwater::ptx {

std::optional<Space> find_space(std::string_view word) {
  static constexpr std::pair<std::string_view, Space> spaces[] = {
      {".reg", Space::reg},       {".global", Space::global},      {".const", Space::constant},
      {".shared", Space::shared}, {".shared::cta", Space::shared}, {".local", Space::local},
      {".param", Space::param},   {".param::entry", Space::param}, {".param::func", Space::param},
      {".tex", Space::texture}};
  for (const auto& [name, space] : spaces) {
    if (name == word) return space;
  }
  return std::nullopt;
}

std::optional<Type> find_type(std::string_view word) {
  using enum Type::Kind;
  static constexpr Type types[] = {
      {"b32", bits, 4},
      {"b64", bits, 8},
      {"b16", bits, 2},
      {"b8", bits, 1},
      {"b128", bits, 16},
      {"u32", unsigned_integer, 4},
      {"u64", unsigned_integer, 8},
      {"u16", unsigned_integer, 2},
      {"u8", unsigned_integer, 1},
      {"s32", signed_integer, 4},
      {"s64", signed_integer, 8},
      {"s16", signed_integer, 2},
      {"s8", signed_integer, 1},
      {"f32", floating, 4},
      {"f64", floating, 8},
      {"f16", floating, 2},
      {"f16x2", floating, 4},
      {"bf16", floating, 2},
      {"bf16x2", floating, 4},
      {"tf32", floating, 4},
      {"pred", predicate, 1},
      {"texref", opaque, 8},
      {"samplerref", opaque, 8},
      {"surfref", opaque, 8},
  };
  if (!word.starts_with('.')) return std::nullopt;
  for (const Type& type : types) {
    if (type.name == word.substr(1)) return type;
  }
  return std::nullopt;
}

std::vector<std::size_t> parameter_offsets(const std::vector<Variable>& parameters) {
  std::vector<std::size_t> offsets;
  std::size_t end = 0;
  for (const Variable& parameter : parameters) {
    offsets.push_back(round_up(end, parameter.alignment));
    end = offsets.back() + parameter.bytes;
  }
  offsets.push_back(end);
  return offsets;
}

}  // namespace cutwater::ptx
