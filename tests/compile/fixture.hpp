#pragma once

#include <algorithm>

#include "compile/compile.hpp"
#include "compile/compiler.hpp"
#include "cutwater/error.hpp"
#include "cutwater/settings.hpp"
#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace cutwater::compiler {

inline constexpr Target cpu{};
inline constexpr Target hopper{.architecture = 90, .cubin = true, .driver_version = 13000};

inline Image build(std::string text, const Target& target = cpu,
                   const std::vector<std::string>& instances = {}) {
  return compile_source({.name = "kernel.cu", .text = std::move(text)}, instances, target);
}

inline std::vector<std::string> signatures(const Image& image) {
  std::vector<std::string> all(image.kernels.size());
  std::ranges::transform(image.kernels, all.begin(), describe);
  std::ranges::sort(all);
  return all;
}

/// Starts each test with an empty cache.
class EmptyCache : public ::testing::Test {
 protected:
  EmptyCache() { use_cache(scratch / "cache"); }
  ~EmptyCache() override { configure(before_); }

  static void use_cache(const std::string& folder) {
    Settings changed = settings();
    changed.cache_dir = folder;
    configure(changed);
  }

  /// How many times the compiler has run since this was last asked.
  std::uint64_t new_compiles() { return compile_count() - std::exchange(counted_, compile_count()); }

  testing::ScratchFolder scratch;

 private:
  Settings before_ = settings();
  std::uint64_t counted_ = compile_count();
};

}  // namespace cutwater::compiler
