// `cutwater exec`: runs a command with the stand-ins in place of NVIDIA's libraries, and judges the run.

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "core/system/environment.hpp"
#include "core/system/files.hpp"
#include "core/system/linux/programs.hpp"
#include "core/text.hpp"
#include "cutwater/settings.hpp"
#include "stand_ins/session/verdict.hpp"

namespace cutwater::stand_in {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view usage = R"(Usage: cutwater exec [OPTION...] COMMAND [ARGUMENT...]

Runs a command and its children with the CPU device as their GPU. It serves CUDA's driver, runtime and cuBLAS.
Build programs with `nvcc -cudart shared -arch=compute_80 -lineinfo`.

  --check               Also find races and reads of unwritten memory
  --keep-going          Go on after a report, and list them all
  --ignore KINDS        Make no reports of these kinds, such as misuse,race
  --suppressions FILE   Nor those that the file names
  --devices N           Present this many GPUs
  --report[=FOLDER]     Print what each line of the kernels costs, and write index.html and coverage.info
                        to the folder (cutwater-report)

The exit status is 5 if a kernel faulted, 4 if a call was misused, 3 if the CPU device lacks something, and
otherwise the command's.
)";

constexpr const char* library_file = "libcudart.so.13";

/// The library's other names. The loader sees that they are one file, so they share a session.
constexpr const char* library_names[] = {"libcuda.so.1",      "libcuda.so",      library_file,
                                         "libcudart.so",      "libcublas.so.13", "libcublas.so",
                                         "libnvJitLink.so.13"};

struct UsageError {};

struct Options {
  std::vector<std::string> command;
  std::string report_folder;
};

/// Each option but `--report` sets a variable, which the children inherit.
Options take_options(std::vector<std::string> words) {
  constexpr std::pair<std::string_view, const char*> switches[] = {{"--check", "CUTWATER_CHECK"},
                                                                   {"--keep-going", "CUTWATER_KEEP_GOING"}};
  constexpr std::pair<std::string_view, const char*> valued[] = {{"--ignore", "CUTWATER_IGNORE"},
                                                                 {"--suppressions", "CUTWATER_SUPPRESSIONS"},
                                                                 {"--devices", "CUTWATER_CPU_DEVICES"}};
  constexpr auto by_name = &std::pair<std::string_view, const char*>::first;
  Options options;
  auto word = words.begin();
  for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
    const std::size_t equals = word->find('=');
    const std::string name = word->substr(0, equals);
    if (name == "--report") {
      options.report_folder = equals != npos ? word->substr(equals + 1) : "cutwater-report";
    } else if (const auto* plain = std::ranges::find(switches, *word, by_name); plain != std::end(switches)) {
      set_environment_variable(plain->second, "1");
    } else if (const auto* other = std::ranges::find(valued, name, by_name); other != std::end(valued)) {
      if (equals == npos && ++word == words.end()) throw UsageError{};
      set_environment_variable(other->second, word->substr(equals + 1));
    } else {
      throw UsageError{};
    }
  }
  options.command.assign(word != words.end() && *word == "--" ? word + 1 : word, words.end());
  if (options.command.empty()) throw UsageError{};
  return options;
}

void point_children_at(const std::string& folder) {
  const std::string library = cat(parent_folder(own_binary()), '/', library_file);
  for (const char* name : library_names) fs::create_symlink(library, cat(folder, '/', name));
  fs::create_symlink(own_binary(), folder + "/ptxas");
  if (folder.find_first_of(" :") != npos)
    throw Error(
        cat("The system cannot preload from ", folder, ". Set TMPDIR to a path with no space or colon."));
  const std::string search_path = environment_variable("LD_LIBRARY_PATH");
  set_environment_variable("LD_LIBRARY_PATH", search_path.empty() ? folder : cat(folder, ':', search_path));
  set_environment_variable("LD_PRELOAD",
                           cat(environment_variable("LD_PRELOAD"), ' ', folder, '/', library_file));
  set_environment_variable(RunFolder::variable, folder);
  if (const std::string file = settings().suppressions; !file.empty())
    set_environment_variable("CUTWATER_SUPPRESSIONS", fs::absolute(file));
  // The documented ways to have clients hand over PTX, and find this driver.
  set_environment_variable("CUDA_FORCE_PTX_JIT", "1");
  set_environment_variable("TRITON_PTXAS_PATH", folder + "/ptxas");
  set_environment_variable("TRITON_LIBCUDA_PATH", folder);
}

void write_report(const RunFolder& run, const std::string& folder) {
  KernelReport counted;
  run.read_counts(counted);
  replace_file(folder + "/index.html", [&](const ByteSink& sink) { sink(counted.html()); });
  replace_file(folder + "/coverage.info", [&](const ByteSink& sink) { sink(counted.lcov()); });
  std::cerr << counted.table() << "See " << folder << "/index.html.\n";
}

int run(const Options& options) {
  settings();  // A bad one is reported here, and not as a failed call.
  if (!options.report_folder.empty()) fs::create_directories(options.report_folder);
  const TemporaryFolder folder("cutwater-exec-");
  const RunFolder run(folder.path(), !options.report_folder.empty());
  point_children_at(folder.path());
  const int status = run_process(options.command);
  const int verdict = run.read_verdict();
  if (!options.report_folder.empty()) write_report(run, options.report_folder);
  return verdict != 0 ? verdict : status;
}

/// Under the name `ptxas`, it passes PTX on in place of a cubin. The input is the argument that ends in .ptx.
int pass_ptx_on(const std::vector<std::string>& words) {
  const auto input =
      std::ranges::find_if(words, [](const std::string& word) { return word.ends_with(".ptx"); });
  const auto output = std::ranges::find(words, "-o");
  if (input == words.end() || words.end() - output < 2) {
    std::cout << "cutwater's stand-in for ptxas, which keeps PTX as it is, release 13.0, V13.0.0\n";
  } else {
    fs::copy_file(*input, output[1], fs::copy_options::overwrite_existing);
  }
  return 0;
}

int main(std::string_view name, const std::vector<std::string>& words) {
  try {
    return name.ends_with("/ptxas") ? pass_ptx_on(words) : run(take_options(words));
  } catch (const UsageError&) {
    const bool asked = !words.empty() && (words[0] == "--help" || words[0] == "-h");
    (asked ? std::cout : std::cerr) << usage;
    return asked ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "cutwater: " << error.what() << '\n';
    return 3;
  }
}

}  // namespace
}  // namespace cutwater::stand_in

int main(int count, char** words) { return cutwater::stand_in::main(words[0], {words + 1, words + count}); }
