#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "core/system/environment.hpp"
#include "core/system/files.hpp"
#include "core/system/process.hpp"
#include "core/system/shared_library.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::cudart {
namespace {

constexpr std::string_view usage = R"(Usage: cutwater exec [--check] PROGRAM [ARGUMENT...]

Runs a program built by `nvcc -cudart shared -arch=compute_80 -lineinfo` on the CPU device. With --check it
also finds races and reads of unwritten memory. The exit status is the program's, or 5 if a kernel faulted.
)";

constexpr const char* library_name = "libcudart.so.13";

/// As in a shell, a name without a slash is that of a file in one of the folders of PATH.
std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  std::istringstream folders(environment_variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string path = cat(folder.empty() ? "." : folder, '/', name);
    if (const std::optional<FileStatus> status = file_status(path); status && !status->is_folder) return path;
  }
  throw Error(
      cat("Cannot run ", name, ": it is not on PATH. For a program in this folder, write ./", name, '.'));
}

/// Refuses a program that would not reach the stand-in, or that calls what the stand-in lacks.
void check_program(const std::string& path, const std::string& library_path) {
  const std::optional<Imports> imports = read_imports(path);
  if (!imports) return;  // A script, perhaps, whose own programs inherit the stand-in.
  bool uses_runtime = false;
  for (const std::string& name : imports->libraries) {
    if (!name.starts_with("libcudart.so")) continue;
    if (name != library_name) throw Error(cat(path, " uses ", name, ". Build it with CUDA 13."));
    uses_runtime = true;
  }
  if (!uses_runtime && imports->has_device_code) {
    throw Error(cat(path, " holds its own copy of the CUDA runtime. Build it with `nvcc -cudart shared`."));
  }
  std::string reason;
  const std::optional<SharedLibrary> library = SharedLibrary::open(library_path, reason);
  if (!library) throw Error(cat("The stand-in runtime does not load: ", reason));
  std::vector<std::string> missing;
  for (const std::string& name : imports->symbols) {
    const bool is_call = name.starts_with("cuda") || name.starts_with("__cuda");
    if (uses_runtime && is_call && library->find<void()>(name.c_str()) == nullptr) missing.push_back(name);
  }
  if (!missing.empty()) {
    throw Error(cat(path, " calls ", join(missing),
                    ", which the CPU device lacks. Build it without that part, or run it on a GPU."));
  }
}

int main(std::vector<std::string> words) {
  std::vector<std::pair<std::string, std::string>> variables;
  if (!words.empty() && words[0] == "--check") {
    variables.emplace_back("CUTWATER_CHECK", "1");
    words.erase(words.begin());
  }
  if (words.empty() || words[0].starts_with('-')) {
    const bool asked = !words.empty() && (words[0] == "--help" || words[0] == "-h");
    (asked ? std::cout : std::cerr) << usage;
    return asked ? 0 : 2;
  }
  try {
    settings();  // A bad one is reported here, and not as a failed launch.
    const std::string library = cat(parent_folder(own_binary()), '/', library_name);
    if (library.find_first_of(" :") != std::string::npos) {
      throw Error(cat("The system cannot preload ", library, ". Move it to a path with no space or colon."));
    }
    check_program(find_program(words[0]), library);
    variables.emplace_back("LD_PRELOAD", cat(environment_variable("LD_PRELOAD"), ' ', library));
    throw Error(cat("Cannot run ", words[0], ": ", replace_process(words, variables), '.'));
  } catch (const std::exception& error) {
    std::cerr << "cutwater: " << error.what() << '\n';
    return 3;
  }
}

}  // namespace
}  // namespace cutwater::cudart

int main(int count, char** words) { return cutwater::cudart::main({words + 1, words + count}); }
