#include "array/libraries/cublas.hpp"

#include <atomic>

#include "array/libraries/per_device.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail::cublas {

Type type_of(DType dtype) {
  constexpr std::array types{Type::float16, Type::bfloat16,  Type::float32,
                             Type::float64, Type::complex64, Type::complex128};
  return types.at(static_cast<std::size_t>(dtype) - static_cast<std::size_t>(DType::float16));
}

Library::Library(DeviceState& gpu) : gpu_(gpu) {
  const SharedLibrary library = open_library(NvidiaLibrary::cublas, gpu.properties());
  CUTWATER_CUBLAS_FUNCTIONS(CUTWATER_RESOLVE_ROW, CUTWATER_RESOLVE_TYPED)
  detail::resolve(describe_, library, "cublasGetStatusString");
  in_context(gpu, [&] {
    check(create(&handle_), "start");
    check(set_math(handle_, Math::full_precision_reductions), "start");
  });
}

const Library& Library::of(DeviceState& gpu) {
  return *once_per_device<const Library>(gpu, [&] { return new Library(gpu); });
}

const Library* Library::find(DeviceState& device, double multiplications) {
  if (device.kind() != DeviceKind::cuda) return nullptr;
  const Library* const library = once_per_device<const Library>(device, [&]() -> const Library* {
    try {
      return &of(device);
    } catch (const LoadError&) {
      return nullptr;
    }
  });
  constexpr double large_product = 512.0 * 512 * 512;
  static std::atomic_flag told;
  if (library == nullptr && multiplications >= large_product && !told.test_and_set()) {
    log_line(cat("cuBLAS was not found, so large matrix products on ", device.name(),
                 " run on a slower kernel. ", how_to_get(NvidiaLibrary::cublas, device.properties())));
  }
  return library;
}

// These are the sizes that NVIDIA recommends. With less, some of its faster kernels are not chosen.
std::size_t Library::workspace_bytes() const noexcept {
  return std::size_t{gpu_.properties().architecture >= 90 ? 32U : 4U} << 20;
}

void Library::bind(void* stream, void* workspace) const {
  check(set_stream(handle_, stream), "use a stream");
  check(set_workspace(handle_, workspace, workspace_bytes()), "use a workspace");
}

void Library::run(LibraryCall& call, const std::function<void(Handle)>& enqueue) const {
  void* const workspace = call.workspace(workspace_bytes());
  call.on_gpu([&](void* stream) {
    bind(stream, workspace);
    enqueue(handle_);
  });
}

void Library::add_call(TaskBuilder& task, const std::string& name,
                       std::function<void(Handle, const TaskRun&)> enqueue) const {
  add_gpu_call(task, name,
               [this, workspace = task.scratch(workspace_bytes()), enqueue = std::move(enqueue)](
                   const TaskRun& at, void* stream) {
                 bind(stream, at.pointer(workspace));
                 enqueue(handle_, at);
               });
}

void Library::check(Status status, std::string_view action) const {
  if (status == Status::success) return;
  const std::string message =
      cat("cuBLAS could not ", action, " on ", gpu_.name(), ": ", describe_(status), '.');
  if (status == Status::alloc_failed) throw OutOfMemoryError(cat(message, " Free some device memory."));
  throw DeviceError(message);
}

}  // namespace cutwater::detail::cublas
