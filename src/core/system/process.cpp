#include "core/system/process.hpp"

#include <elf.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "core/system/files.hpp"

namespace cutwater {
namespace {

constexpr std::size_t largest_program = std::size_t{1} << 32;

/// Throws std::out_of_range if the file is too short.
template <class T>
std::vector<T> read_array(std::string_view file, std::size_t offset, std::size_t bytes) {
  const std::string_view part = file.substr(offset, bytes);
  std::vector<T> items(part.size() / sizeof(T));
  part.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
  return items;
}

Imports list_imports(std::string_view file) {
  const auto header = read_array<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr)).at(0);
  const auto sections = read_array<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  const auto text = [&](std::size_t table, std::size_t offset) {
    const std::string_view rest = file.substr(sections.at(table).sh_offset).substr(offset);
    return std::string(rest.substr(0, rest.find('\0')));
  };
  Imports imports;
  for (const Elf64_Shdr& section : sections) {
    if (text(header.e_shstrndx, section.sh_name) == ".nv_fatbin") imports.has_device_code = true;
    if (section.sh_type == SHT_DYNAMIC) {
      for (const Elf64_Dyn& entry : read_array<Elf64_Dyn>(file, section.sh_offset, section.sh_size)) {
        if (entry.d_tag == DT_NEEDED) imports.libraries.push_back(text(section.sh_link, entry.d_un.d_val));
      }
    } else if (section.sh_type == SHT_DYNSYM) {
      for (const Elf64_Sym& symbol : read_array<Elf64_Sym>(file, section.sh_offset, section.sh_size)) {
        if (symbol.st_shndx == SHN_UNDEF) imports.symbols.push_back(text(section.sh_link, symbol.st_name));
      }
    }
  }
  return imports;
}

}  // namespace

std::optional<Imports> read_imports(const std::string& path) {
  std::string reason;
  const std::optional<std::string> file = read_file(path, largest_program, reason);
  if (!file || !file->starts_with(ELFMAG "\2")) return std::nullopt;
  try {
    return list_imports(*file);
  } catch (const std::out_of_range&) {
    return std::nullopt;
  }
}

OutputAsErrors::OutputAsErrors() : output_(dup(STDOUT_FILENO)) {
  std::fflush(stdout);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

OutputAsErrors::~OutputAsErrors() {
  std::fflush(stdout);
  dup2(output_, STDOUT_FILENO);
  close(output_);
}

std::string replace_process(std::vector<std::string> words,
                            const std::vector<std::pair<std::string, std::string>>& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  execvp(arguments[0], arguments.data());
  return std::strerror(errno);
}

}  // namespace cutwater
