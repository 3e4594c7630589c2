#include <algorithm>
#include <iostream>
#include <new>

#include "commands.hpp"
#include "core/system/address_limit.hpp"
#include "core/system/files.hpp"
#include "core/system/process.hpp"
#include "core/text.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::command {
namespace {

constexpr std::string_view help = R"(Usage: cutwater COMMAND [--json] [--device NAME]

  info                    Devices, the driver and NVRTC, where each was found, and why a GPU is unusable
  run FILE KERNEL ARG...  Compile or load FILE, and launch KERNEL once
  exec [--check] PROGRAM  Run a program that nvcc built on the CPU device; see `cutwater exec --help`
  inspect FILE            Its kernels, with signatures, registers and shared memory, and its variables
  cache [clear]           Where the kernel cache is and how large, or empty it

FILE is CUDA C++, PTX, a cubin or a fatbin. Source takes -DNAME=VALUE, -IFOLDER, -std=... and -arch=...

Each ARG of `run` is one of:
  3  2.5  2.5f  true  null   A number, which converts to its parameter's type if it fits; a null pointer
  x.npy                      An array. It is printed if the kernel changes it; the file stays as it is
  float32:4x8                An array of zeros, which is printed
  y.npy=x.npy                Either kind of array, saved as y.npy afterwards
  y.npy=float32:4x8

Options of `run`:
  --threads N                The default is the size of the first array of zeros or saved one, else of the
  --grid X,Y,Z               largest array
  --block X,Y,Z
  --shared BYTES             Dynamic shared memory
  --time                     Also give the median device time of more launches on the same inputs
  --check                    Run on the CPU device, and find races too

Exit status: 0 done, 2 bad usage, 3 a file did not compile or load, 4 the launch was refused, 5 the kernel
faulted, 6 the device is missing or failed, 1 anything else.
)";

struct Command {
  std::string_view name;
  Report (*run)(Words&);
};

constexpr Command commands[] = {{"info", info}, {"run", run}, {"inspect", inspect}, {"cache", cache}};

template <class Kind>
bool is(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

int exit_status(const std::exception& error) {
  if (is<UsageError>(error)) return 2;
  if (is<CompileError>(error) || is<LoadError>(error)) return 3;
  if (is<ArgumentError>(error)) return 4;
  if (is<KernelFault>(error)) return 5;
  return is<DeviceError>(error) ? 6 : 1;
}

Report dispatch(Words& words, bool as_json) {
  std::optional<OutputAsErrors> diversion;  // A GPU's driver prints a kernel's text itself.
  if (as_json) diversion.emplace();
  if (const std::optional<std::string> device = words.take_value("--device")) {
    Settings chosen = settings();
    chosen.device = *device;
    configure(chosen);
  }
  const std::string name = words.take_command();
  const auto* command = std::ranges::find(commands, name, &Command::name);
  if (command == std::end(commands)) throw UsageError(cat("There is no command \"", name, "\"."));
  return command->run(words);
}

int main(std::vector<std::string> line) {
  if (!line.empty() && line.front() == "exec") return exec(std::move(line));
  Words words(std::move(line));
  const bool as_json = words.take_flag("--json");
  try {
    if (words.take_flag("--help") || words.take_flag("-h")) {
      std::cout << help;
    } else if (words.take_flag("--version")) {
      std::cout << "cutwater " CUTWATER_VERSION "\n";
    } else {
      const Report report = dispatch(words, as_json);
      std::cout << (as_json ? report.json() + '\n' : report.outline());
    }
    if (!std::cout.flush()) throw Error("Cannot write the output.");
    return 0;
  } catch (const std::exception& error) {
    const std::string message =
        is<std::bad_alloc>(error) ? "The host is out of memory. " + explain_host_shortage() : error.what();
    std::cerr << "cutwater: " << message << (is<UsageError>(error) ? " See `cutwater --help`.\n" : "\n");
    if (as_json)
      std::cout << Report::object({{"error", message}, {"status", exit_status(error)}}).json() << '\n';
    return exit_status(error);
  }
}

}  // namespace

std::string beside_this_program(std::string_view relative) {
  return cat(parent_folder(own_binary()), '/', relative);
}

}  // namespace cutwater::command

int main(int count, char** words) {
  return cutwater::command::main(cutwater::program_arguments(count, words));
}
