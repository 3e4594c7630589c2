#include "array/codegen/kernel_table.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

#include "array/codegen/kernel_files.hpp"
#include "compile/compile.hpp"
#include "core/system/address_limit.hpp"
#include "core/system/threads.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "core/threads/side_by_side.hpp"
#include "cutwater/error.hpp"
#include "runtime/launch/target.hpp"
#include "runtime/memory/room.hpp"

namespace cutwater::detail {
namespace {

bool is_in_flight(const GeneratedKernel& kernel) {
  return kernel.compiling_in == fork_generation() || (kernel.promise && kernel.promise->is_building());
}

/// Marks kernels as being built by this thread, for as long as it exists.
class Claims {
 public:
  explicit Claims(std::span<const KernelTable::Order> all) {
    orders.reserve(all.size());
    for (const KernelTable::Order& order : all) {
      if (order.kernel->is_usable(true) || is_in_flight(*order.kernel)) continue;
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
        images[number] = compile(order.source, order.entry);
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

void KernelTable::promise(std::span<const Order> orders) {
  if (loaded_ > capacity_) unload_oldest(clock_);
  {
    const Unlocked unlocked(device_.lock);
    compiler::find_toolkit(target_of(device_));  // Without a compiler, nothing is put off.
  }
  for (std::size_t number = 0; number < orders.size(); ++number) {
    const Order& order = orders[number];
    GeneratedKernel& kernel = *order.kernel;
    if (kernel.is_usable(true)) continue;
    if (!may_promise(kernel)) return build(orders.subspan(number));
    const auto promise = std::make_shared<PromisedKernel>([this, source = order.source, entry = order.entry] {
      return load_image(compile(source, entry), entry);
    });
    kernel.code = ForeignStorage::create(device_, {}, {}, [promise] {});
    promised_.push_back(order.kernel);
    kernel.promise = promise;
    const Unlocked unlocked(device_.lock);
    PromisedKernel::start(promise);
  }
}

/// Each thread takes addresses for a heap of its own.
bool KernelTable::may_promise(const GeneratedKernel& kernel) const {
  return !kernel.broke_promise && !is_in_flight(kernel) && std::ssize(promised_) < usable_cores() &&
         !addresses_left() && device_.backlog.leaves_room();
}

void KernelTable::collect() noexcept {
  std::erase_if(promised_, [this](const std::shared_ptr<GeneratedKernel>& kernel) {
    if (kernel->promise->is_building()) return false;
    kernel->function = kernel->promise->function();
    kernel->promise = nullptr;
    kernel->broke_promise = !kernel->is_loaded();
    if (kernel->broke_promise) kernel->code = {};
    loaded_ += kernel->broke_promise ? 0 : 1;
    return true;
  });
}

std::string KernelTable::compile(const std::string& source, const std::string& entry) const {
  return compiler::compile_generated(entry + ".cu", source, kernel_files(), target_of(device_));
}

PromisedKernel::Loaded KernelTable::load_image(const std::string& image, const std::string& entry) const {
  const ForkGuard guard;
  PromisedKernel::Loaded loaded{device_.backend().load(image)};
  loaded.function = loaded.module->function(entry);
  if (loaded.function == nullptr) throw LoadError(cat("The generated source defines no kernel ", entry, '.'));
  return loaded;
}

void KernelTable::load(const Order& order, const std::string& image) {
  PromisedKernel::Loaded loaded;
  {
    const Unlocked unlocked(device_.lock);
    loaded = with_room(device_, [&] { return load_image(image, order.entry); });
  }
  order.kernel->code = ForeignStorage::create(device_, {}, {}, [module = loaded.module] {});
  order.kernel->function = loaded.function;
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
