// Finding the driver's functions by name, and refusing those who need its undocumented ones.

#include <algorithm>
#include <set>

#include "core/system/files.hpp"
#include "core/system/linux/programs.hpp"
#include "core/system/shared_library.hpp"
#include "stand_ins/calls/entry.hpp"

namespace cutwater::stand_in {
namespace {

/// The versions of CUDA that brought a new form of a call that we have, from cudaTypedefs.h. Any other suffix
/// is older than `cuGetProcAddress`.
constexpr std::pair<std::string_view, int> later_forms[] = {{"cuCtxCreate_v3", 11040},
                                                            {"cuCtxCreate_v4", 12050},
                                                            {"cuCtxGetDevice_v2", 13000},
                                                            {"cuCtxSynchronize_v2", 13000},
                                                            {"cuGetProcAddress_v2", 12000},
                                                            {"cuGraphAddDependencies_v2", 12030},
                                                            {"cuGraphExecUpdate_v2", 12000},
                                                            {"cuStreamGetCaptureInfo_v2", 11030},
                                                            {"cuStreamGetCaptureInfo_v3", 12030},
                                                            {"cuStreamGetCtx_v2", 12050}};

void* find_function(const std::string& name, int version, bool per_thread) {
  static const SharedLibrary own = [] {
    std::string reason;
    return SharedLibrary::open(own_binary(), reason).value();
  }();
  for (const char* suffix : {"_v4", "_v3", "_v2", ""}) {
    const std::string form = name + suffix;
    const auto* const later = std::ranges::find(later_forms, form, &std::pair<std::string_view, int>::first);
    if (!name.starts_with("cu") || (later != std::end(later_forms) && version < later->second)) continue;
    for (const char* twin : {per_thread ? "_ptsz" : "", per_thread ? "_ptds" : "", ""}) {
      if (void* found = own.find<void>((form + twin).c_str())) return found;
    }
  }
  return nullptr;
}

void give_address(const char* name, void** result, int version, std::uint64_t flags, int* outcome) {
  constexpr std::uint64_t asks_per_thread = 2;
  required(result) = find_function(
      &required(name), version, flags == 0 ? Call::symbol().has_stream_per_thread : flags == asks_per_thread);
  give_if_wanted(outcome, *result != nullptr ? 0 : 1);
}

void give_address_or_fail(const char* name, void** result, int version, std::uint64_t flags) {
  give_address(name, result, version, flags, nullptr);
  if (*result == nullptr) answer(Status::not_found);
}

void give_latest_address(const char* name, void** result, std::uint64_t flags, int* outcome) {
  give_address(name, result, cuda_version, flags, outcome);
}

/// NVIDIA's runtime asks for these tables as it starts, and so does each library that holds a copy of it.
/// Without them it finds no GPU, and a test would skip itself. Compilers and bindings ask too, and do
/// without.
void refuse_tables(const void* caller) {
  static auto* const judged = new std::set<std::string>;
  const std::string path = binary_at(caller);
  const std::string name = path.substr(path.rfind('/') + 1);
  if (!judged->insert(path).second || name.starts_with("libnv")) return;
  const std::string program = binary_at(nullptr);
  const bool is_runtime = name.starts_with("libcudart.so");
  if (path != program && !holds_device_code(is_runtime ? program : path)) return;
  const bool is_nvidias =
      name.starts_with("libcu") || name.starts_with("libnpp") || name.starts_with("libnccl");
  report(Failure::unsupported, name,
         is_runtime ? "The program uses this copy of NVIDIA's runtime. Build it with CUDA 13."
         : is_nvidias
             ? "The CPU device cannot run this library of NVIDIA's. Leave that part out, or run it on a GPU."
             : "It holds its own copy of the CUDA runtime. Build it with `nvcc -cudart shared`.");
}

constexpr Symbol export_table{"cuGetExportTable", Face::driver};

}  // namespace

CUTWATER_EXPORTED Status cuGetExportTable() {
  Entry<refuse_tables, export_table>::call(__builtin_return_address(0));
  return Status::not_supported;
}

CUTWATER_DRIVER(cuGetProcAddress, give_address_or_fail);
CUTWATER_DRIVER(cuGetProcAddress_v2, give_address);
CUTWATER_RUNTIME_ON_STREAM(cudaGetDriverEntryPointByVersion, give_address);
CUTWATER_RUNTIME_ON_STREAM(cudaGetDriverEntryPoint, give_latest_address);

}  // namespace cutwater::stand_in
