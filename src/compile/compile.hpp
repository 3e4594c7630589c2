#pragma once

#include <span>
#include <string>
#include <vector>

#include "compile/image/image.hpp"
#include "compile/job.hpp"
#include "compile/toolkit.hpp"

namespace cutwater::compiler {

/// A user's CUDA C++.
struct Source {
  std::string name;  ///< What messages call it.
  std::string text;
  std::vector<std::pair<std::string, std::string>> headers;  ///< Names and texts.
  std::vector<std::string> options;
};

/// A file's bytes as they are, with its folder on the include path. Throws CompileError.
Source read_source(const std::string& path);

/// Compiles `source`, with the template kernels that `instances` name, or finds it in the cache. The image's
/// signatures have full C++ types. Throws CompileError.
Image compile_source(const Source& source, const std::vector<std::string>& instances, const Target& target);

/// The same, for the image alone. `product` matters only if it is LTO IR: otherwise the target decides.
std::string compile_bare(const Source& source, const std::vector<std::string>& instances,
                         const Target& target, Product product = {});

/// Compiles the library's own source with `headers`, and with no fused multiply-add. It gives the
/// bare image. Throws CompileError.
std::string compile_generated(const std::string& name, const std::string& source,
                              std::span<const Header> headers, const Target& target);

}  // namespace cutwater::compiler
