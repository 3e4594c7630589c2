#include "runtime/launch/generated.hpp"

#include <mutex>
#include <vector>

#include "compile/compile.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "runtime/launch/target.hpp"
#include "runtime/memory/room.hpp"

namespace cutwater::detail {

backend::Function& build_generated(DeviceState& device, const std::string& source,
                                   std::span<const compiler::Header> headers, const std::string& entry) {
  const std::string image = compiler::compile_generated(entry + ".cu", source, headers, target_of(device));
  std::unique_ptr<backend::Module> module;
  backend::Function* function = with_room(device, [&] {
    const ForkGuard guard;
    module = device.backend().load(image);
    return module->function(entry);
  });
  if (function == nullptr) throw LoadError(cat("The generated source defines no kernel ", entry, '.'));

  struct Kept {
    std::mutex mutex;
    std::vector<std::unique_ptr<backend::Module>> modules;
  };
  static auto* const kept = new Kept;  // Never destroyed: work may be in flight at exit.
  const ForkSafeLock lock(kept->mutex);
  kept->modules.push_back(std::move(module));
  return *function;
}

}  // namespace cutwater::detail
