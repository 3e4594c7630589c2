#include "code_file.hpp"

#include "compile/image/cubin.hpp"
#include "compile/image/fatbin.hpp"
#include "compile/image/ptx.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"
#include "words.hpp"

namespace cutwater::command {

CodeFile read_code_file(const std::string& path, std::vector<std::string> compiler_options) {
  std::string reason;
  std::optional<std::string> text = read_file(path, compiler::largest_image, reason);
  if (!text) throw LoadError(cat("Cannot read ", path, ": ", reason, '.'));

  const bool is_image = compiler::is_elf(*text) || compiler::is_fatbin(*text) || compiler::is_ptx(*text);
  const bool is_source =
      !is_image && (path.ends_with(".cu") || text->find("__global__") != std::string::npos);
  if (is_image && !compiler_options.empty()) {
    throw UsageError(
        cat(path, " is already compiled, so ", compiler_options.front(), " can have no effect."));
  }
  compiler_options.push_back("--include-path=" + parent_folder(real_path(path)));
  // NVRTC looks for a header first in the folder of the source's name, so that must be the whole path.
  return {
      {.name = with_forward_slashes(path), .text = std::move(*text), .options = std::move(compiler_options)},
      is_source};
}

}  // namespace cutwater::command
