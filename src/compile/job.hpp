#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cutwater::compiler {

/// A header that is held in memory.
struct Header {
  std::string_view name;
  std::string_view text;
};

enum class Product : std::uint8_t { ptx, cubin, lto_ir };

/// One run of the compiler.
struct Job {
  std::string name;  ///< What messages call the source.
  std::string source;
  std::span<const Header> headers;
  std::vector<std::string> options;
  std::vector<std::string> expressions;  ///< Kernels or variables to instantiate and to name.
  Product product = Product::ptx;
};

struct Output {
  bool compiled = false;
  std::string log;
  std::string image;
  std::vector<std::string> linker_names;  ///< One for each of the job's expressions.
};

}  // namespace cutwater::compiler
