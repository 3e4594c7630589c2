#include "backend/cuda/module.hpp"

#include <vector>

#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cuda {
namespace {

/// Such as "PTX 9.0", or just "PTX" where the image is a fatbin that holds it compressed.
std::string ptx_version(const std::string& image) {
  constexpr std::string_view directive = ".version";
  const std::size_t found = image.find(directive);
  const std::size_t start = image.find_first_not_of(" \t", found + directive.size());
  if (found == std::string::npos || start == std::string::npos) return "PTX";
  return "PTX " + image.substr(start, image.find_first_not_of("0123456789.", start) - start);
}

/// The assembler takes a preprocessor's line markers anywhere, but the driver knows PTX by the `.version` at
/// its start. So those before it become comments.
std::string hide_leading_markers(std::string image) {
  std::size_t at = image.find(".version");
  if (at >= image.find('\0')) return image;
  while (at-- > 0) {
    if (image[at] == '#' && (at == 0 || image[at - 1] == '\n')) image.insert(at, "//");
  }
  return image;
}

[[noreturn]] void refuse_image(Context& context, Status status, const std::string& image, const char* log) {
  context.check_for_fault(status);
  if (status == Status::out_of_memory) context.check(status, "load a module");
  const Properties& properties = context.properties();
  std::string message =
      cat("cuda:", context.ordinal(), " could not load the module: ", context.driver().describe(status), '.');
  if (status == Status::unsupported_ptx_version) {
    message += cat(" It holds ", ptx_version(image), ", which is too new for this driver, made for CUDA ",
                   version_text(properties.driver_version), ". Update the driver, or load a cubin.");
  } else if (status == Status::no_binary_for_gpu) {
    message += cat(" Compile it for sm_", properties.architecture, ", or include PTX.");
  }
  throw LoadError(*log != '\0' ? cat(message, '\n', log) : message);
}

}  // namespace

GpuFunction::GpuFunction(Context& context, FunctionHandle handle, std::string name)
    : context_(context), handle_(handle), name_(std::move(name)) {
  const auto attribute = [&](FunctionAttribute which) {
    int value = 0;
    context.check(context.driver().function_attribute(&value, which, handle), "describe a kernel");
    return value;
  };
  attributes_.max_threads_per_block = attribute(FunctionAttribute::max_threads_per_block);
  attributes_.registers = attribute(FunctionAttribute::registers);
  attributes_.static_shared = static_cast<std::size_t>(attribute(FunctionAttribute::static_shared));
  allowed_shared_ = static_cast<std::size_t>(attribute(FunctionAttribute::max_dynamic_shared));
  attributes_.local_bytes = static_cast<std::size_t>(attribute(FunctionAttribute::local_bytes));
  if (context.properties().max_cluster > 1 && attribute(FunctionAttribute::cluster_x) > 0) {
    attributes_.cluster =
        Dim3(attribute(FunctionAttribute::cluster_x), attribute(FunctionAttribute::cluster_y),
             attribute(FunctionAttribute::cluster_z));
  }
}

Residency GpuFunction::residency(int threads, std::size_t shared) {
  const Context::Scope scope(context_);
  allow_shared(shared);
  int blocks = 0;
  context_.check(context_.driver().function_occupancy(&blocks, handle_, threads, shared),
                 "find a kernel's occupancy");
  return {blocks, std::int64_t{blocks} * context_.properties().multiprocessors};
}

void GpuFunction::prefer_shared(int percent) {
  context_.call("set a kernel's share of shared memory", context_.driver().function_set_attribute, handle_,
                FunctionAttribute::shared_carveout, percent);
  relauncher_.forget();
}

void GpuFunction::allow_cluster(const Dim3& cluster) {
  constexpr int portable_blocks = 8;
  if (cluster.x * cluster.y * cluster.z <= portable_blocks) return;
  context_.check(
      context_.driver().function_set_attribute(handle_, FunctionAttribute::large_clusters_allowed, 1),
      "allow large clusters");
}

// Asking for all of it at once means that racing launches cannot lower each other's limit.
void GpuFunction::allow_all_shared() {
  const std::size_t most = context_.properties().max_shared_per_block - attributes_.static_shared;
  context_.check(context_.driver().function_set_attribute(handle_, FunctionAttribute::max_dynamic_shared,
                                                          static_cast<int>(most)),
                 "raise a kernel's limit of shared memory");
  allowed_shared_.store(most, std::memory_order_release);
}

GpuModule::GpuModule(Context& context, const std::string& image, const Assembly& assembly)
    : context_(context) {
  about_to_block();  // The driver compiles PTX, and may wait for running kernels.
  const Context::RelaxedScope scope(context);
  char log[8192] = {};
  std::vector<JitOption> options{JitOption::error_log, JitOption::error_log_bytes};
  std::vector<void*> values{log, as_pointer(sizeof log - 1)};
  const auto add = [&](JitOption option, int value) {
    if (value == 0) return;
    options.push_back(option);
    values.push_back(as_pointer(value));
  };
  add(JitOption::max_registers, assembly.max_registers);
  add(JitOption::line_info, assembly.line_info ? 1 : 0);
  const Status status = context.driver().module_load(&handle_, hide_leading_markers(image).c_str(),
                                                     options.size(), options.data(), values.data());
  if (status != Status::success) refuse_image(context, status, image, log);
}

GpuModule::~GpuModule() {
  context_.forget_replays();
  functions_.clear();  // Their graphs name the module's code.
  if (handle_ != nullptr) context_.release(context_.driver().module_unload, handle_);
}

Function* GpuModule::function(const std::string& name) {
  const Context::RelaxedScope scope(context_);
  about_to_block();  // The driver loads a kernel when it is first asked for.
  const std::lock_guard lock(mutex_);
  if (const auto known = functions_.find(name); known != functions_.end()) return &known->second;
  FunctionHandle handle = nullptr;
  const Status status = context_.driver().module_function(&handle, handle_, name.c_str());
  if (status == Status::not_found) return nullptr;
  context_.check(status, "load a kernel");
  return &functions_.try_emplace(name, context_, handle, name).first->second;
}

std::optional<Region> GpuModule::global(const std::string& name) {
  const Context::RelaxedScope scope(context_);
  const std::lock_guard lock(mutex_);
  DevicePointer address = 0;
  std::size_t bytes = 0;
  const Status status = context_.driver().module_global(&address, &bytes, handle_, name.c_str());
  if (status == Status::not_found) return std::nullopt;
  context_.check(status, "find a module's variable");
  return Region{address, bytes};
}

void GpuModule::unload() {
  const Context::RelaxedScope scope(context_);
  const std::lock_guard lock(mutex_);
  if (handle_ == nullptr) return;
  context_.forget_replays();
  for (auto& [name, function] : functions_) function.relauncher().forget();
  context_.check(context_.driver().module_unload(handle_), "unload a module");
  handle_ = nullptr;
  functions_.clear();
}

}  // namespace cutwater::backend::cuda
