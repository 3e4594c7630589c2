#include "kernel_input.hpp"

#include <array>
#include <charconv>

#include "core/system/files.hpp"
#include "core/text.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/npy.hpp"
#include "words.hpp"

namespace cutwater::command {
namespace {

template <class T>
std::optional<T> parse_as(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// A real number has a type, as in C++, for a parameter of which only the size is known.
std::optional<Scalar> parse_number(std::string_view text) {
  if (text == "true" || text == "false") return Scalar(text == "true");
  if (const auto whole = parse_as<std::int64_t>(text)) return Scalar(*whole);
  if (const auto large = parse_as<std::uint64_t>(text)) return Scalar(*large);
  if (const auto real = parse_as<double>(text)) return Scalar(*real).typed(DType::float64);
  const auto single = text.ends_with('f') ? parse_as<float>(text.substr(0, text.size() - 1)) : std::nullopt;
  return single ? std::optional(Scalar(*single).typed(DType::float32)) : std::nullopt;
}

std::optional<Array> parse_zeros(std::string_view text) {
  for (int number = 0; number < dtype_count; ++number) {
    const auto dtype = static_cast<DType>(number);
    const std::string prefix = cat(dtype, ':');
    if (!text.starts_with(prefix)) continue;
    const Shape shape(to_integers(text.substr(prefix.size()), 'x', "A shape"));
    Array array = empty(shape, dtype);
    // Unlike `zeros`, this needs no compiler.
    array.memory().fill(std::array{std::byte{}}, Stream::current());
    return array;
  }
  return {};
}

}  // namespace

KernelInput parse_input(const std::string& word) {
  if (word == "null") return {};
  if (const std::optional<Scalar> number = parse_number(word)) return {.number = number};

  KernelInput input;
  std::string source = word;
  if (const std::size_t split = word.find(".npy="); split != std::string::npos && !file_status(word)) {
    input.save_as = word.substr(0, split + 4);
    source = word.substr(split + 5);
  }
  input.array = parse_zeros(source);
  input.is_output = input.array || !input.save_as.empty();
  if (input.array) return input;
  if (!source.ends_with(".npy") && !file_status(source)) {
    throw UsageError(
        cat('"', word, "\" is not a number, a .npy file or an array of zeros such as float32:1000."));
  }
  input.array = load_npy(source);
  return input;
}

}  // namespace cutwater::command
