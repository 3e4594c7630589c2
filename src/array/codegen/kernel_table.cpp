#include "array/codegen/kernel_table.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

#include "array/codegen/kernel_files.hpp"
#include "compile/compile.hpp"
#include "core/system/threads.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "core/threads/side_by_side.hpp"
#include "cutwater/error.hpp"
#include "runtime/launch/target.hpp"
#include "runtime/memory/room.hpp"

namespace cutwater::detail {
namespace {

bool is_in_flight(const GeneratedKernel& kernel) { return kernel.compiling_in == fork_generation(); }

/// Marks kernels as being built by this thread, for as long as it exists.
class Claims {
 public:
  explicit Claims(std::span<const KernelTable::Order> all) {
    orders.reserve(all.size());
    for (const KernelTable::Order& order : all) {
      if (order.kernel->is_loaded() || is_in_flight(*order.kernel)) continue;
      order.kernel->compiling_in = fork_generation();
      orders.push_back(&order);
    }
  }
  Claims(const Claims&) = delete;
  Claims& operator=(const Claims&) = delete;
  ~Claims() {
    for (const KernelTable::Order* order : orders) order->kernel->compiling_in.reset();
  }

  std::vector<const KernelTable::Order*> orders;
};

}  // namespace

std::shared_ptr<GeneratedKernel> KernelTable::find(const std::string& key) {
  std::shared_ptr<GeneratedKernel>& kernel = kernels_[key];
  if (!kernel) kernel = std::make_shared<GeneratedKernel>();
  touch(*kernel);
  return kernel;
}

void KernelTable::build(std::span<const Order> orders) {
  const std::uint64_t started = clock_;
  {
    const Claims claims(orders);
    std::vector<std::string> images(claims.orders.size());
    {
      const Unlocked unlocked(device_.lock);
      run_side_by_side(images.size(), [&](std::size_t number) {
        const Order& order = *claims.orders[number];
        images[number] = compiler::compile_generated(order.entry + ".cu", order.source, kernel_files(),
                                                     target_of(device_));
      });
    }
    for (std::size_t number = 0; number < images.size(); ++number)
      load(*claims.orders[number], images[number]);
  }
  if (loaded_ > capacity_) unload_oldest(started);
  while (std::ranges::any_of(orders, [](const Order& order) { return is_in_flight(*order.kernel); })) {
    const Unlocked unlocked(device_.lock);
    sleep_briefly(std::chrono::milliseconds(1));
    poll_interrupt();
  }
}

void KernelTable::load(const Order& order, const std::string& image) {
  std::shared_ptr<backend::Module> module;
  backend::Function* function = nullptr;
  {
    const Unlocked unlocked(device_.lock);
    function = with_room(device_, [&] {
      const ForkGuard guard;
      module = device_.backend().load(image);
      return module->function(order.entry);
    });
  }
  if (function == nullptr) throw LoadError(cat("The generated source defines no kernel ", order.entry, '.'));
  order.kernel->code = ForeignStorage::create(device_, {}, {}, [module] {});
  order.kernel->function = function;
  touch(*order.kernel);
  ++loaded_;
}

/// It takes a quarter at a time, so that looking for them costs each load little.
void KernelTable::unload_oldest(std::uint64_t before) {
  std::vector<std::uint64_t> times;
  for (const auto& [key, kernel] : kernels_) {
    if (kernel->is_loaded()) times.push_back(kernel->used_at);
  }
  const auto oldest_kept = times.end() - static_cast<std::ptrdiff_t>(capacity_ - capacity_ / 4);
  std::ranges::nth_element(times, oldest_kept);
  const std::uint64_t limit = std::min(*oldest_kept, before);
  std::erase_if(kernels_, [&](const auto& entry) {
    GeneratedKernel& kernel = *entry.second;
    if (!kernel.is_loaded() || kernel.used_at >= limit) return false;
    kernel.function = nullptr;
    kernel.code = {};
    --loaded_;
    return true;
  });
}

}  // namespace cutwater::detail
