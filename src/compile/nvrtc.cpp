#include "compile/nvrtc.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "compile/nvrtc_names.hpp"
#include "core/system/address_limit.hpp"
#include "core/system/files.hpp"
#include "core/system/installations.hpp"
#include "core/system/shared_library.hpp"
#include "core/text.hpp"
#include "core/threads/deep_stack.hpp"
#include "core/threads/exit_guard.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"

namespace cutwater::compiler {
namespace {

using Program = struct OpaqueProgram*;

/// `nvrtcResult`.
enum class Result : int {
  success = 0,
  out_of_memory = 1,
  invalid_option = 5,
  compilation_error = 6,
  builtins_failure = 7
};

/// The two calls that fetch one of a program's products.
struct Getter {
  Result (*size)(Program, std::size_t*) = nullptr;
  Result (*get)(Program, char*) = nullptr;
};

std::vector<const char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers;
  pointers.reserve(strings.size());
  for (const std::string& text : strings) pointers.push_back(text.c_str());
  return pointers;
}

class Nvrtc {
 public:
  explicit Nvrtc(const std::string& path) : path_(path) {
    std::string reason;
    const auto library = SharedLibrary::open(path, reason);
    if (!library) throw CompileError(cat("NVRTC could not be opened (", reason, "). Install it again."));
    const auto resolve = [&]<class Function>(Function*& function, const char* name) {
      function = library->find<Function>(name);
      if (function != nullptr) return;
      throw CompileError(cat(path, " has no ", name, ". Set CUTWATER_NVRTC to a copy of NVRTC 12 or 13."));
    };
    Result (*version)(int*, int*) = nullptr;
    Result (*count_architectures)(int*) = nullptr;
    Result (*list_architectures)(int*) = nullptr;
    resolve(version, "nvrtcVersion");
    resolve(count_architectures, "nvrtcGetNumSupportedArchs");
    resolve(list_architectures, "nvrtcGetSupportedArchs");
    resolve(describe_, "nvrtcGetErrorString");
    resolve(create_, "nvrtcCreateProgram");
    resolve(destroy_, "nvrtcDestroyProgram");
    resolve(add_expression_, "nvrtcAddNameExpression");
    resolve(compile_, "nvrtcCompileProgram");
    resolve(linker_name_, "nvrtcGetLoweredName");
    resolve(log_.size, "nvrtcGetProgramLogSize");
    resolve(log_.get, "nvrtcGetProgramLog");
    resolve(ptx_.size, "nvrtcGetPTXSize");
    resolve(ptx_.get, "nvrtcGetPTX");
    resolve(cubin_.size, "nvrtcGetCUBINSize");
    resolve(cubin_.get, "nvrtcGetCUBIN");
    resolve(lto_ir_.size, "nvrtcGetLTOIRSize");
    resolve(lto_ir_.get, "nvrtcGetLTOIR");

    int major = 0;
    int minor = 0;
    check(version(&major, &minor));
    version_ = cat(major, '.', minor);
    int count = 0;
    check(count_architectures(&count));
    architectures_.resize(static_cast<std::size_t>(count));
    check(list_architectures(architectures_.data()));
    // NVRTC asks the loader for this by its bare name, so it finds the copy beside it only once it is loaded.
    builtins_ = nvrtc_builtins_file(major, minor);
    SharedLibrary::open(cat(parent_folder(path), '/', builtins_), reason);
  }

  int nearest_architecture(int architecture) const {
    const auto later = std::ranges::upper_bound(architectures_, architecture);
    return later == architectures_.begin() ? 0 : *std::prev(later);
  }

  Output run(const Job& job) const {
    // NVRTC's own cache starts the driver, which would ruin a later fork; and it would raise the stack limit
    // of the whole process. Versions that lack these options, or the one that saves time, do without them.
    Job attempt = job;
    attempt.options.insert(attempt.options.begin(), {"--no-cache", "--modify-stack-limit=false"});
    for (;;) {
      Output output;
      const Result result = compile(attempt, output);
      restore_names(job, output);
      if (result == Result::invalid_option && drop_dispensable(attempt.options, output.log)) continue;
      const bool may_be_short = result == Result::compilation_error && addresses_left();
      if (result == Result::out_of_memory ||
          (may_be_short && output.log.find("error: out of memory") != npos))
        throw OutOfMemoryError(cat("There is no room to compile ", job.name, ". ", explain_host_shortage()));
      if (result != Result::compilation_error) check(result, output.log);
      return output;
    }
  }

 private:
  static bool drop_dispensable(std::vector<std::string>& options, const std::string& log) {
    for (const std::string_view name : {"--no-cache", "--modify-stack-limit", "--minimal"}) {
      const auto named = [&](const std::string& option) { return option.starts_with(name); };
      if (log.find(name) != std::string::npos && std::erase_if(options, named) != 0) return true;
    }
    return false;
  }

  Result compile(const Job& job, Output& output) const {
    std::vector<std::string> names;
    std::vector<std::string> texts;
    for (const Header& header : job.headers) {
      names.push_back(name_for_nvrtc(std::string(header.name)));
      texts.emplace_back(header.text);
    }
    Program program = nullptr;
    check(create_(&program, job.source.c_str(), name_for_nvrtc(job.name).c_str(),
                  static_cast<int>(names.size()), pointers_to(texts).data(), pointers_to(names).data()));
    const std::unique_ptr<Program, decltype(destroy_)> owner(&program, destroy_);
    for (const std::string& expression : job.expressions) check(add_expression_(program, expression.c_str()));

    const std::vector<std::string> spelled = with_paths_for_nvrtc(job.options);
    const std::vector<const char*> options = pointers_to(spelled);
    Result result{};
    run_on_deep_stack([&] { result = compile_(program, static_cast<int>(options.size()), options.data()); });
    output.log = fetch(program, log_);
    output.log.erase(output.log.find_last_not_of(std::string_view("\n \0", 3)) + 1);
    if (result != Result::success) return result;

    output.compiled = true;
    output.image = fetch(program, job.product == Product::ptx     ? ptx_
                                  : job.product == Product::cubin ? cubin_
                                                                  : lto_ir_);
    if (job.product == Product::ptx && output.image.ends_with('\0')) output.image.pop_back();
    for (const std::string& expression : job.expressions) {
      const char* name = nullptr;
      check(linker_name_(program, expression.c_str(), &name), output.log);
      output.linker_names.emplace_back(name);
    }
    return result;
  }

  std::string fetch(Program program, const Getter& product) const {
    std::size_t size = 0;
    check(product.size(program, &size));
    std::string bytes(size, '\0');
    if (size != 0) check(product.get(program, bytes.data()));
    return bytes;
  }

  void check(Result result, const std::string& log = {}) const {
    if (result == Result::success) return;
    std::string message = cat("NVRTC ", version_, " (", path_, ") failed with ", describe_(result), '.');
    if (result == Result::builtins_failure) {
      message += cat(" Put ", builtins_, " beside it, or install it again.");
    } else if (result == Result::invalid_option) {
      message += " Correct the option; if it is the architecture, install a newer NVRTC.";
    }
    throw CompileError(log.empty() ? message : cat(message, '\n', log));
  }

  std::string path_;
  std::string version_;
  std::string builtins_;
  std::vector<int> architectures_;  // Ascending.
  const char* (*describe_)(Result) = nullptr;
  Result (*create_)(Program*, const char*, const char*, int, const char* const*,
                    const char* const*) = nullptr;
  Result (*destroy_)(Program*) = nullptr;
  Result (*add_expression_)(Program, const char*) = nullptr;
  Result (*compile_)(Program, int, const char* const*) = nullptr;
  Result (*linker_name_)(Program, const char*, const char**) = nullptr;
  Getter log_;
  Getter ptx_;
  Getter cubin_;
  Getter lto_ir_;
};

const Nvrtc& open(const std::string& path) {
  struct Opened {
    std::mutex mutex;
    std::map<std::string, Nvrtc> by_path;
  };
  static auto* const opened = new Opened;  // Never destroyed: threads may outlive main.
  const std::lock_guard lock(opened->mutex);
  return opened->by_path.try_emplace(path, path).first->second;
}

}  // namespace

Output run_nvrtc(const Toolkit& toolkit, const Job& job) {
  static std::atomic_flag used;
  const ForkGuard no_fork;
  const ExitGuard no_exit(!used.test_and_set());
  return open(toolkit.library).run(job);
}

int nearest_architecture(const Toolkit& toolkit, int architecture) {
  static std::atomic_flag used;
  const ForkGuard no_fork;
  const ExitGuard no_exit(!used.test_and_set());
  return open(toolkit.library).nearest_architecture(architecture);
}

}  // namespace cutwater::compiler
