#include "array/codegen/routine.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "array/codegen/kernel_files.hpp"
#include "array/graph/fuse_scope.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "runtime/launch/generated.hpp"
#include "runtime/memory/room.hpp"

namespace cutwater::detail {
namespace {

backend::Function& find_or_build(DeviceState& device, std::string_view file, const std::string& instance) {
  struct Known {
    std::mutex mutex;
    std::map<std::pair<const DeviceState*, std::string>, backend::Function*> functions;
  };
  static auto* const known = new Known;  // Never destroyed: threads may outlive main.
  const std::pair key(&device, instance);
  {
    const ForkSafeLock lock(known->mutex);
    if (const auto found = known->functions.find(key); found != known->functions.end()) return *found->second;
  }
  about_to_block();
  const std::string entry = cat("cutwater_", instance.substr(0, instance.find('<')));
  // clang-format off
  const std::string source = cat(
      "#include \"", file, "\"\n"
      "namespace cutwater::kernels {\n"
      "using Kernel = ", instance, ";\n"
      "extern \"C\" __global__ void __launch_bounds__(Kernel::threads) ", entry,
          "(const __grid_constant__ Kernel::Parameters parameters) {\n"
      "  Kernel::run(parameters);\n"
      "}\n"
      "}\n");
  // clang-format on
  backend::Function& function = build_generated(device, source, kernel_files(), entry);
  const ForkSafeLock lock(known->mutex);
  return *known->functions.emplace(key, &function).first->second;
}

}  // namespace

backend::Address Accesses::add(const Array& array, bool writes) {
  Storage& storage = ArrayInternals::storage(array.eval());
  if (writes) settle_aliases(storage);
  all_.push_back({&storage, writes});
  return storage.address + ArrayInternals::offset(array);
}

Routine::Routine(StreamState& stream, std::string_view file, std::string instance)
    : stream_(stream),
      instance_(std::move(instance)),
      function_(find_or_build(stream.device(), file, instance_)) {}

void Routine::launch_bytes(const Geometry& geometry, std::span<const std::byte> parameters) const {
  const Dim3& grid = geometry.grid;
  const Dim3& most = stream_.device().properties().max_grid;
  if (grid.x > most.x || grid.y > most.y || grid.z > most.z) {
    throw ValueError(
        cat(instance_, " needs a grid of ", grid, ", more than a launch can have. Work in smaller pieces."));
  }
  if (logs(LogTopic::launches)) {
    log_line(cat(instance_, " on ", stream_.device().name(), ": a grid of ", grid, ", ", geometry.threads,
                 " threads, ", geometry.shared, " shared bytes"));
  }
  with_room(stream_.device(), [&] {
    const Operation operation(stream_, all());
    operation.time([&] { return Activity{cat("cutwater_", instance_), 0, grid, geometry.threads}; });
    operation.launch({.function = &function_,
                      .grid = grid,
                      .block = geometry.threads,
                      .shared = geometry.shared,
                      .parameters = parameters,
                      .reads_whole_words = true});
  });
}

}  // namespace cutwater::detail
