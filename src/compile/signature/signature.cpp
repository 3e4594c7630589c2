#include "compile/signature/signature.hpp"

#include <algorithm>

#include "compile/signature/spelling.hpp"
#include "core/formats/demangle.hpp"
#include "core/text.hpp"

namespace cutwater::compiler {
namespace {

using Kind = Parameter::Kind;

/// Each level of a pointer to pointers holds its own copy of the type. A deeper one is taken as `uint64_t*`.
constexpr int deepest_pointer = 8;

struct Spelling {
  std::string_view name;
  DType dtype;
};

constexpr Spelling scalars[] = {
    {"bool", DType::bool_},
    {"char", dtype_of<char>},
    {"signed char", DType::int8},
    {"unsigned char", DType::uint8},
    {"char8_t", DType::uint8},
    {"short", DType::int16},
    {"unsigned short", DType::uint16},
    {"char16_t", DType::uint16},
    {"int", DType::int32},
    {"unsigned int", DType::uint32},
    {"char32_t", DType::uint32},
    {"long", dtype_of<long>},
    {"unsigned long", dtype_of<unsigned long>},
    {"long long", DType::int64},
    {"unsigned long long", DType::uint64},
    {"float", DType::float32},
    {"double", DType::float64},
    {"__half", DType::float16},
    {"__nv_bfloat16", DType::bfloat16},
};

/// What comes before the length in the name of a vector type, such as `uchar4`.
constexpr Spelling vector_stems[] = {
    {"char", DType::int8},      {"uchar", DType::uint8},
    {"short", DType::int16},    {"ushort", DType::uint16},
    {"int", DType::int32},      {"uint", DType::uint32},
    {"long", dtype_of<long>},   {"ulong", dtype_of<unsigned long>},
    {"longlong", DType::int64}, {"ulonglong", DType::uint64},
    {"float", DType::float32},  {"double", DType::float64},
    {"__half", DType::float16}, {"__nv_bfloat16", DType::bfloat16},
};

template <class Table>
std::optional<DType> look_up(const Table& table, std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Spelling::name);
  return found != std::end(table) ? std::optional(found->dtype) : std::nullopt;
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// Removes the qualifiers that end a demangled type, and says whether `const` was one.
bool remove_qualifiers(std::string_view& type) {
  remove_suffix(type, " restrict");
  remove_suffix(type, " volatile");
  return remove_suffix(type, " const");
}

/// A vector or a complex number: `length` elements side by side.
struct Bundle {
  std::optional<DType> dtype;
  std::size_t length = 1;
  std::size_t alignment = 0;
  bool is_complex = false;
};

/// The arguments of `type`, if it is an instance of the template `name`.
std::vector<std::string_view> arguments_of(std::string_view type, std::string_view name) {
  const std::size_t open = type.ends_with('>') ? find_opener(type) : std::string_view::npos;
  if (open == std::string_view::npos || !type.substr(0, open).ends_with(name)) return {};
  return split_list(type.substr(open + 1, type.size() - open - 2));
}

Bundle read_bundle(std::string_view type) {
  if (const auto parts = arguments_of(type, "::complex");
      parts.size() == 1 && (type.starts_with("cuda::std::") || type.starts_with("thrust::"))) {
    return {.dtype = look_up(scalars, parts[0]), .length = 2, .is_complex = true};
  }
  Bundle bundle;
  bundle.alignment = remove_suffix(type, "_32a") ? 32 : remove_suffix(type, "_16a") ? 16 : 0;
  bundle.length = type.empty() ? 0 : static_cast<std::size_t>(type.back() - '0');
  if (bundle.length >= 1 && bundle.length <= 4)
    bundle.dtype = look_up(vector_stems, type.substr(0, type.size() - 1));
  return bundle;
}

std::ptrdiff_t pointer_depth(std::string_view type) {
  const std::string_view tail = type.substr(type.find_last_of(">)") + 1);
  return std::ranges::count(tail, '*');
}

void read_pointee(Parameter& pointer, std::string_view type) {
  pointer.pointee_is_const = remove_qualifiers(type);
  pointer.pointee_is_char = type == "char";
  if (type == "void") return;
  Bundle bundle{type.ends_with('*') ? DType::uint64 : look_up(scalars, type)};
  if (type.ends_with('*') && pointer_depth(type) < deepest_pointer)
    set_type(pointer.members.emplace_back(Parameter{.bytes = 8}), type);
  if (!bundle.dtype) bundle = read_bundle(type);
  pointer.dtype = bundle.dtype;
  pointer.is_opaque = !pointer.dtype;
  if (pointer.is_opaque) return;
  const std::size_t element = size_of(*pointer.dtype);
  pointer.pointee_bytes = bundle.length * element;
  const std::size_t natural = bundle.length == 3 ? element : std::min<std::size_t>(pointer.pointee_bytes, 16);
  pointer.pointee_alignment = bundle.alignment != 0 ? bundle.alignment : natural;
}

/// Describes a vector, a complex number or a View, which their names alone settle.
bool read_known_record(Parameter& record, std::string_view type) {
  if (const auto parts = arguments_of(type, "cutwater::View"); parts.size() == 2 && record.bytes % 16 == 8) {
    record.kind = Kind::view;
    record.rank = record.bytes / 16;
    read_pointee(record, parts[0]);
    record.is_opaque = false;
    return true;
  }
  const Bundle bundle = read_bundle(type == "dim3" ? "uint3" : type);
  if (!bundle.dtype || bundle.length * size_of(*bundle.dtype) != record.bytes) return false;
  record.kind = Kind::record;
  record.is_complex = bundle.is_complex;
  constexpr const char* names[] = {"x", "y", "z", "w", "real", "imag"};
  for (std::size_t i = 0; i < bundle.length; ++i) {
    const std::size_t bytes = size_of(*bundle.dtype);
    record.members.push_back({.kind = Kind::number,
                              .offset = i * bytes,
                              .bytes = bytes,
                              .name = names[bundle.is_complex ? 4 + i : i],
                              .dtype = bundle.dtype});
  }
  return true;
}

/// "float const*" as people write it.
std::string with_const_first(std::string_view type) {
  const std::size_t at = type.rfind(" const");
  const std::size_t closer = type.rfind('>');
  if (at == std::string_view::npos || (closer != std::string_view::npos && closer > at) ||
      type.find_first_of("*(", closer + 1) < at) {
    return std::string(type);
  }
  return cat("const ", type.substr(0, at), type.substr(at + 6));
}

}  // namespace

bool set_type(Parameter& parameter, std::string_view type) {
  parameter = {.kind = parameter.kind, .offset = parameter.offset, .bytes = parameter.bytes};
  remove_qualifiers(type);
  parameter.type = with_const_first(type);
  if (remove_suffix(type, "*") || remove_suffix(type, "&")) {
    parameter.kind = Kind::pointer;
    read_pointee(parameter, type);
  } else if (const std::size_t array = type.find(" (*) [");
             array != std::string_view::npos && type.ends_with(']')) {
    parameter.kind = Kind::pointer;
    read_pointee(parameter, type.substr(0, array));
  } else if (parameter.dtype = look_up(scalars, type); parameter.dtype) {
    parameter.kind = Kind::number;
    return parameter.bytes == size_of(*parameter.dtype);
  } else {
    parameter.is_opaque = !read_known_record(parameter, type);
    return true;
  }
  return parameter.bytes == 8;
}

bool set_types(Signature& kernel, const std::vector<std::string_view>& types) {
  if (types.size() != kernel.parameters.size()) return false;
  std::vector<Parameter> parameters = kernel.parameters;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (!set_type(parameters[i], types[i])) return false;
    // A template's name may leave a type as `Traits<float>::type`, of which the image knows more.
    if (parameters[i].is_opaque && parameters[i].kind == Kind::number) {
      parameters[i].dtype = kernel.parameters[i].dtype;
    }
  }
  kernel.parameters = std::move(parameters);
  kernel.has_types = true;
  return true;
}

void read_linker_name(Signature& kernel) {
  const std::string text = demangle(kernel.linker_name);
  kernel.name = kernel.linker_name;
  const std::size_t open = text.ends_with(')') ? find_opener(text) : std::string::npos;
  if (open == std::string::npos) return;
  const std::string_view name = std::string_view(text).substr(0, open);
  kernel.name = without_unnamed_namespaces(without_return_type(name));
  set_types(kernel, split_list(std::string_view(text).substr(open + 1, text.size() - open - 2)));
}

bool is_complete(const Signature& kernel) {
  return kernel.parameters.empty() ||
         (kernel.has_types && std::ranges::none_of(kernel.parameters, &Parameter::is_opaque));
}

std::string parameter_types(const Signature& kernel) {
  std::vector<std::string_view> types(kernel.parameters.size());
  std::ranges::transform(kernel.parameters, types.begin(), &Parameter::type);
  return join(types);
}

std::string describe(const Signature& kernel) {
  std::vector<std::string> parameters(kernel.parameters.size());
  std::ranges::transform(kernel.parameters, parameters.begin(), [](const Parameter& parameter) {
    return parameter.name.empty() ? parameter.type : cat(parameter.type, ' ', parameter.name);
  });
  return cat(kernel.name, '(', join(parameters), ')');
}

}  // namespace cutwater::compiler
