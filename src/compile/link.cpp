#include "compile/link.hpp"

#include <algorithm>
#include <atomic>
#include <exception>

#include "compile/cache.hpp"
#include "compile/compiler.hpp"
#include "compile/signature/notes.hpp"
#include "core/system/shared_library.hpp"
#include "core/text.hpp"
#include "core/threads/deep_stack.hpp"
#include "core/threads/exit_guard.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"

namespace cutwater::compiler {
namespace {

/// An `nvJitLinkInputType`.
constexpr int lto_ir_input = 3;

struct LinkJob {
  std::vector<std::string> options;
  std::vector<std::pair<std::string, std::string>> inputs;  // Names and bytes.
  bool cubin = true;
};

/// One link. It must begin and end on one thread, since nvJitLink keeps its memory by thread.
class NvJitLink {
 public:
  NvJitLink(const std::string& path, int version) : library_(open(path)), version_(version) {}
  NvJitLink(const NvJitLink&) = delete;
  NvJitLink& operator=(const NvJitLink&) = delete;
  ~NvJitLink() {
    if (handle_ != nullptr) destroy_(&handle_);
  }

  std::string run(const LinkJob& job) {
    std::vector<const char*> options(job.options.size());
    std::ranges::transform(job.options, options.begin(), &std::string::c_str);
    check(call("Create", &handle_, static_cast<std::uint32_t>(options.size()), options.data()));
    for (const auto& [name, bytes] : job.inputs) {
      check(call("AddData", handle_, lto_ir_input, static_cast<const void*>(bytes.data()), bytes.size(),
                 name.c_str()));
    }
    check(call("Complete", handle_));
    return fetch(job.cubin ? "GetLinkedCubin" : "GetLinkedPtx");
  }

 private:
  using Handle = struct OpaqueLink*;

  static SharedLibrary open(const std::string& path) {
    std::string reason;
    if (const auto library = SharedLibrary::open(path, reason)) return *library;
    throw CompileError(cat("nvJitLink could not be opened (", reason, "). Install it again."));
  }

  /// Every minor version keeps the entry points of the first.
  template <class... Parameters>
  auto find(std::string_view name) const -> int (*)(Parameters...) {
    const std::string symbol = cat("__nvJitLink", name, '_', version_, "_0");
    if (auto* function = library_.find<int(Parameters...)>(symbol.c_str())) return function;
    throw CompileError(cat(library_.path(), " has no ", symbol, ". Install nvJitLink ", version_, '.'));
  }

  template <class... Arguments>
  int call(std::string_view name, Arguments... arguments) const {
    return find<Arguments...>(name)(arguments...);
  }

  std::string fetch(const std::string& name) const {
    std::size_t size = 0;
    if (handle_ == nullptr || call(name + "Size", handle_, &size) != 0 || size == 0) return "";
    std::string bytes(size, '\0');
    if (call(name, handle_, bytes.data()) != 0) return "";
    if (name != "GetLinkedCubin") bytes.erase(bytes.find_last_not_of('\0') + 1);
    return bytes;
  }

  void check(int result) const {
    if (result == 0) return;
    throw CompileError(cat("The sources did not link (nvJitLink error ", result, "):\n", fetch("GetErrorLog"),
                           "\nDefine each function and variable once, and keep nvJitLink as new as NVRTC."));
  }

  SharedLibrary library_;
  int version_;
  int (*destroy_)(Handle*) = find<Handle*>("Destroy");
  Handle handle_ = nullptr;
};

std::string find_or_link(const LinkJob& job, const std::string& linker, int version) {
  std::string key = cat("link 1 ", identify_library(linker), ' ', join(job.options));
  for (const auto& input : job.inputs) append_field(key, input.second);
  const Cache cache;
  if (std::optional<Output> found = cache.find(key)) return std::move(found->image);

  begin_compile("The link of " + job.inputs.front().first);
  static std::atomic_flag used;
  const ForkGuard no_fork;
  const ExitGuard no_exit(!used.test_and_set());
  Output output{.compiled = true};
  std::exception_ptr failure;
  run_on_deep_stack([&] {
    try {
      output.image = NvJitLink(linker, version).run(job);
    } catch (...) {
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
  cache.store(key, output);
  return output.image;
}

}  // namespace

std::string link_to_ptx(const std::string& linker, std::vector<std::string> options,
                        std::vector<std::pair<std::string, std::string>> inputs) {
  for (const char* option : {"-lto", "-ptx", "-lineinfo", "-no-cache"}) {
    if (std::ranges::count(options, option) == 0) options.emplace_back(option);
  }
  return find_or_link({std::move(options), std::move(inputs), false}, linker, 13);
}

Image link_sources(const std::vector<Source>& sources, const Target& target) {
  if (sources.empty()) throw CompileError("There are no sources to link. Pass at least one.");
  LinkJob job{{cat("-arch=sm_", target.architecture), "-lto"}};
  const Toolkit& toolkit = find_toolkit(target);
  if (toolkit.major_version > 12) job.options.emplace_back("-no-cache");  // It would start the driver.

  Target portable = target;
  portable.cubin = false;
  std::vector<Image> units;
  for (Source source : sources) {
    source.options.emplace_back("--relocatable-device-code=true");
    units.push_back(compile_source(source, {}, portable));
    source.options.emplace_back("--dlink-time-opt");
    job.inputs.emplace_back(source.name, compile_bare(source, {}, target, Product::lto_ir));
  }
  // Only a link that goes as far as a cubin finds what is undefined.
  std::string linked = find_or_link(job, find_linker(toolkit), toolkit.major_version);
  if (!target.cubin) {
    job.options.insert(job.options.end(), {"-ptx", "-lineinfo"});
    job.cubin = false;
    linked = find_or_link(job, find_linker(toolkit), toolkit.major_version);
  }
  Image image = read_own_image(std::move(linked));
  for (const Image& unit : units) {
    if (!unit.log.empty()) image.log += cat(image.log.empty() ? "" : "\n", unit.log);
    // The linked image has the layout, and each source's own has the types and names.
    for (Signature& kernel : image.kernels) {
      const auto twin = std::ranges::find(unit.kernels, kernel.linker_name, &Signature::linker_name);
      if (twin != unit.kernels.end()) take_types(kernel, *twin);
    }
  }
  image.bytes = with_notes(image.bytes, image.kernels);
  return image;
}

}  // namespace cutwater::compiler
