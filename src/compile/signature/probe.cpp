#include "compile/signature/probe.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "compile/signature/spelling.hpp"
#include "core/formats/demangle.hpp"
#include "core/text.hpp"

namespace cutwater::compiler {
namespace {

// It follows the user's source, so it uses only names that no macro may take. A measure describes a value, or
// what a pointer points to: its size from bit 16 up, its alignment from bit 2, then two flags for an enum.
constexpr std::string_view probe_source = R"(

namespace __cutwater {
template <class _Tp, bool = __is_enum(_Tp)> struct __flags { enum : unsigned long long { __value = 0 }; };
template <class _Tp> struct __flags<_Tp, true> {
  enum : unsigned long long { __value = 2 + (static_cast<double>(static_cast<__underlying_type(_Tp)>(-1)) < 0) };
};
template <class _Tp, class = char> struct __extent { enum : unsigned long long { __value = 0 }; };
template <class _Tp> struct __extent<_Tp, decltype(char(sizeof(_Tp)))> {
  enum : unsigned long long { __value = sizeof(_Tp) << 16 | alignof(_Tp) << 2 | __flags<_Tp>::__value };
};
template <class _Tp> struct __measure : __extent<_Tp> {};
template <class _Tp> struct __measure<_Tp*> : __extent<_Tp> {};
template <class... _Tp> struct __types;
template <unsigned long long... _Np> struct __numbers;
template <class... _Tp> __device__ __types<_Tp...>* __types_of(void (*)(_Tp...));
template <class... _Tp> __device__ __numbers<__measure<_Tp>::__value...>* __measures_of(void (*)(_Tp...));
template <class... _Tp> __device__ auto __pointer_to(void (*__kernel)(_Tp...)) -> decltype(__kernel);
template <class _Tp> __device__ char __probe;
}
)";

constexpr std::uint64_t enum_flag = 2;
constexpr std::uint64_t signed_flag = 1;

/// The cast tells a kernel from the device functions that share its name, such as `max`.
std::array<std::string, probes_per_kernel> expressions_for(const std::string& kernel) {
  return {cat("(decltype(__cutwater::__pointer_to(", kernel, ")))(", kernel, ')'),
          cat("&__cutwater::__probe<decltype(__cutwater::__types_of(", kernel, "))>"),
          cat("&__cutwater::__probe<decltype(__cutwater::__measures_of(", kernel, "))>")};
}

/// The literals in a linker name, each of which is written as "Ly42E".
std::vector<std::uint64_t> read_numbers(std::string_view name) {
  std::vector<std::uint64_t> numbers;
  for (std::size_t at = 0; (at = name.find("Ly", at)) != std::string_view::npos;) {
    at += 2;
    std::from_chars(name.data() + at, name.data() + name.size(), numbers.emplace_back());
  }
  return numbers;
}

std::optional<DType> integer_dtype(std::uint64_t bytes, bool is_signed) {
  for (int number = 0; number < dtype_count; ++number) {
    const auto dtype = static_cast<DType>(number);
    if (is_integer(dtype) && size_of(dtype) == bytes && is_signed_integer(dtype) == is_signed) return dtype;
  }
  return std::nullopt;
}

}  // namespace

void apply_measure(Parameter& parameter, std::uint64_t measure) {
  const std::uint64_t bytes = measure >> 16;
  const std::size_t alignment = std::max<std::size_t>((measure & 0xffff) >> 2, 1);
  if ((measure & enum_flag) != 0) parameter.dtype = integer_dtype(bytes, (measure & signed_flag) != 0);
  if (parameter.kind == Parameter::Kind::view) return;
  if (parameter.kind != Parameter::Kind::pointer) {
    parameter.kind = parameter.dtype ? Parameter::Kind::number : Parameter::Kind::record;
    parameter.alignment = alignment;
  } else if (bytes != 0) {
    parameter.pointee_bytes = bytes;
    parameter.pointee_alignment = alignment;
  }
  parameter.is_opaque = false;
}

Job with_probes(Job job, const std::vector<std::string>& kernels) {
  job.source += probe_source;
  job.expressions.clear();
  for (const std::string& kernel : kernels) {
    std::ranges::move(expressions_for(kernel), std::back_inserter(job.expressions));
  }
  return job;
}

void apply_probes(Signature& kernel, const Output& output, std::size_t index) {
  constexpr std::string_view opening = "__types<";
  const std::string text = demangle(output.linker_names.at(index * probes_per_kernel + 1));
  const std::size_t start = text.find(opening);
  const std::size_t end = text.rfind(">*");
  if (start == std::string::npos || end == std::string::npos || end < start + opening.size()) return;
  const std::string_view types = std::string_view(text).substr(0, end).substr(start + opening.size());
  const std::vector<std::uint64_t> measures =
      read_numbers(output.linker_names.at(index * probes_per_kernel + 2));
  if (measures.size() != kernel.parameters.size() || !set_types(kernel, split_list(types))) return;
  for (std::size_t i = 0; i < measures.size(); ++i) apply_measure(kernel.parameters[i], measures[i]);
}

bool probes_failed(const Output& output, const std::string& kernel) {
  // An error quotes its expression.
  return std::ranges::any_of(expressions_for(kernel), [&](const std::string& expression) {
    return output.log.find(expression) != std::string::npos;
  });
}

bool is_probe(std::string_view linker_name) { return linker_name.starts_with("_ZN10__cutwater7__probe"); }

}  // namespace cutwater::compiler
