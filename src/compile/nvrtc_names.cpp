#include "compile/nvrtc_names.hpp"

#include "core/system/installations.hpp"
#include "core/text.hpp"

namespace cutwater::compiler {
namespace {

void replace_all(std::string& text, std::string_view old, std::string_view fresh) {
  for (std::size_t at = 0; (at = text.find(old, at)) != npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
}

/// PTX is ASCII, and writes other bytes in octal.
std::string as_in_ptx(std::string_view name) {
  std::string text;
  for (const unsigned char byte : name) {
    text += byte < 0x80 ? cat(static_cast<char>(byte)) : cat('\\', byte >> 6, byte >> 3 & 7, byte & 7);
  }
  return text;
}

}  // namespace

std::vector<std::string> with_paths_for_nvrtc(std::vector<std::string> options) {
  for (std::size_t index = 0; index < options.size(); ++index) {
    for (const std::string_view spelling : {"--include-path", "-I", "--pre-include", "-include"}) {
      if (!options[index].starts_with(spelling)) continue;
      std::size_t start = options[index].find_first_not_of(" =", spelling.size());
      if (start == npos && ++index == options.size()) break;
      if (start == npos) start = 0;
      options[index].replace(start, npos, path_for_nvrtc(options[index].substr(start)));
      break;
    }
  }
  return options;
}

void restore_names(const Job& job, Output& output) {
  const auto restore = [&](const std::string& name) {
    const std::string alias = name_for_nvrtc(name);
    if (alias == name) return;
    replace_all(output.log, alias, name);
    if (job.product == Product::ptx) replace_all(output.image, alias + '"', as_in_ptx(name) + '"');
  };
  restore(job.name);
  for (const Header& header : job.headers) restore(std::string(header.name));
}

}  // namespace cutwater::compiler
