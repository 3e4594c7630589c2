#include "compile/compiler.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "compile/cache.hpp"
#include "compile/digest.hpp"
#include "compile/nvrtc.hpp"
#include "core/log.hpp"
#include "core/system/address_limit.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "cutwater/error.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::compiler {
namespace {

/// NVRTC's libraries take 120 MB of addresses, and a thread's heap 128 MB while it is being made.
constexpr std::size_t room_for_first_compile = std::size_t{320} << 20;
constexpr std::size_t room_for_later_compile = std::size_t{160} << 20;

std::atomic<std::uint64_t> compiles{0};

void append_list(std::string& key, const std::vector<std::string>& list) {
  append_field(key, std::to_string(list.size()));
  for (const std::string& item : list) append_field(key, item);
}

/// Asking for a kernel's types takes a variable template, which came with C++14.
void raise_dialect(std::string& option) {
  const bool is_dialect =
      option.starts_with("-std") || option.starts_with("--std") || option.starts_with("c++");
  if (is_dialect && (option.ends_with("c++03") || option.ends_with("c++11")))
    option.replace(option.size() - 2, 2, "14");
}

bool lacks_cudas_header(std::string_view log) {
  constexpr std::string_view starts[] = {"cuda/",       "cuda_",   "crt/",           "nv/",
                                         "cub/",        "thrust/", "mma.h",          "cooperative_groups",
                                         "cuComplex.h", "curand_", "vector_types.h", "math_constants.h"};
  return std::ranges::any_of(starts,
                             [&](auto start) { return log.find(cat("open source file \"", start)) != npos; });
}

std::string architecture_option(bool cubin, int architecture) {
  return cat("--gpu-architecture=", cubin ? "sm_" : "compute_", architecture);
}

/// NVRTC has no machine code for a GPU that is newer than itself, but that GPU's driver assembles older PTX.
void fall_back_to_ptx(Job& job, const Target& target, const Toolkit& toolkit) {
  if (job.product != Product::cubin || target.driver_version == 0) return;
  const int nearest = nearest_architecture(toolkit, target.architecture);
  const auto ours = std::ranges::find(job.options, architecture_option(true, target.architecture));
  if (nearest == target.architecture || nearest == 0 || ours == job.options.end()) return;
  job.product = Product::ptx;
  *ours = architecture_option(false, nearest);
}

Output compile_for(const Target& target, const Toolkit& toolkit, Job job, const Includes& includes) {
  std::vector<Header> headers(job.headers.begin(), job.headers.end());
  for (const auto& [name, text] : includes.stand_ins) headers.push_back({name, text});
  job.headers = headers;
  fall_back_to_ptx(job, target, toolkit);
  return run_nvrtc(toolkit, job);
}

}  // namespace

std::uint64_t compile_count() noexcept { return compiles.load(std::memory_order_relaxed); }

void begin_compile(std::string_view name) {
  if (settings().cache_only) {
    throw CompileError(
        cat(name, " is not in the kernel cache (", Cache().folder(),
            "), and the cache_only setting (CUTWATER_CACHE_ONLY) forbids compiling it. Warm the "
            "cache with this work, the same NVRTC and the same kind of GPU, or clear the setting."));
  }
  // Not every part of the compiler survives an allocation that fails.
  require_addresses(compile_count() == 0 ? room_for_first_compile : room_for_later_compile,
                    cat("compile ", name));
  ++compiles;
}

Compiler::Compiler(const Target& target, Reach reach)
    : target_(target), reach_(reach), toolkit_(find_toolkit(target)) {
  if (reach == Reach::disk) include_folders_ = find_include_folders(toolkit_);
}

Includes Compiler::prepare(Job& job) const {
  about_to_block();
  if (job.product != Product::lto_ir) job.product = target_.cubin ? Product::cubin : Product::ptx;
  // A user's own architecture, such as sm_90a, stands. NVRTC would take it anyway, but with a warning.
  bool has_architecture = false;
  bool has_lines = false;
  for (std::string& option : job.options) {
    raise_dialect(option);
    has_architecture |= option.starts_with("-arch") || option.starts_with("--gpu-architecture");
    has_lines |= option == "-G" || option == "--device-debug";
  }
  if (!has_architecture) job.options.push_back(architecture_option(target_.cubin, target_.architecture));
  if (!target_.cubin && !has_lines) job.options.emplace_back("--generate-line-info");
  if (reach_ == Reach::memory) job.options.emplace_back("--no-source-include");
  for (const std::string& folder : include_folders_) job.options.push_back("--include-path=" + folder);
  return includes_of(job);
}

Includes Compiler::includes_of(const Job& job) const {
  return reach_ == Reach::disk ? find_includes(job, include_folders_) : Includes{};
}

Output Compiler::run(const Job& job, const Includes& includes) const {
  Output output = find_or_compile(job, includes, false);
  if (!output.compiled) refuse(job, output);
  return output;
}

void Compiler::refuse(const Job& job, const Output& failure) const {
  std::string message = cat(job.name, " did not compile:\n", failure.log);
  if (reach_ == Reach::disk && lacks_cudas_header(failure.log)) {
    message += cat("\nCUDA's headers were not all found. Get them with ",
                   install_command(toolkit_.major_version), ", or with the CUDA toolkit.");
  }
  throw CompileError(message);
}

Output Compiler::attempt(const Job& job, const Includes& includes) const {
  return find_or_compile(job, includes, true);
}

// So that a cache can move to a machine that has the same toolkit in another place.
std::string Compiler::without_toolkit_folder(std::string text) const {
  for (std::size_t i = include_folders_.size(); i-- > 0;) {
    const std::size_t at = text.find(include_folders_[i]);
    if (at != std::string::npos) return text.replace(at, include_folders_[i].size(), cat('\0', i));
  }
  return text;
}

std::optional<std::string> Compiler::key_for(const Job& job, const Includes& includes) const {
  if (!includes.complete) return std::nullopt;
  std::string key;
  append_list(key, {"cutwater 1", toolkit_.identity, std::to_string(static_cast<int>(job.product)), job.name,
                    job.source});
  append_field(key, std::to_string(job.options.size()));
  for (const std::string& option : job.options) append_field(key, without_toolkit_folder(option));
  append_list(key, job.expressions);
  append_field(key, std::to_string(job.headers.size()));
  for (const Header& header : job.headers) {
    append_field(key, header.name);
    append_field(key, header.text);
  }
  for (const Includes::File& file : includes.files) {
    append_field(key, without_toolkit_folder(file.path));
    append_field(key, file.is_toolkits ? digest(file.text) : file.text);  // The toolkit's run to megabytes.
  }
  return key;
}

Output Compiler::find_or_compile(const Job& job, const Includes& includes, bool keeps_failure) const {
  if (logs(LogTopic::source)) log_line(cat("source of ", job.name, ":\n", job.source));
  const Cache cache;
  const auto key = key_for(job, includes);
  if (auto found = key ? cache.find(*key) : std::nullopt; found && (found->compiled || keeps_failure)) {
    if (logs(LogTopic::compiles)) log_line(cat("found ", job.name, " in the cache"));
    return std::move(*found);
  }

  const auto start = std::chrono::steady_clock::now();
  begin_compile(job.name);
  Output output = compile_for(target_, toolkit_, job, includes);
  if (logs(LogTopic::compiles)) {
    const auto time = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
    log_line(cat(output.compiled ? "compiled " : "failed to compile ", job.name, " for ",
                 target_.cubin ? "sm_" : "compute_", target_.architecture, " in ", time, " ms",
                 output.log.empty() ? "" : ":\n", output.log));
  }
  // A header that was edited during the compile would leave the new code under the old key.
  if (key && (output.compiled || keeps_failure) && key == key_for(job, includes_of(job))) {
    cache.store(*key, output);
  }
  return output;
}

}  // namespace cutwater::compiler
