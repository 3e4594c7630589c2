#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/device/device_state.hpp"
#include "runtime/operation.hpp"

namespace cutwater::detail {

/// One of the library's own kernels.
struct GeneratedKernel {
  bool is_loaded() const noexcept { return function != nullptr; }

  /// With `may_wait`, its launch may go to the backlog.
  bool is_usable(bool may_wait) const noexcept { return is_loaded() || (may_wait && promise); }

  /// It must be usable.
  void launch(const Operation& operation, backend::Launch own) const {
    own.function = function;
    own.is_array_kernel = true;
    operation.launch_in_turn(own, promise);
  }

  backend::Function* function = nullptr;
  std::shared_ptr<PromisedKernel> promise;  ///< While it is being built in the background.
  bool broke_promise = false;               ///< Then it is built by a caller, who hears what is wrong.
  /// It has no bytes. Each launch reads it, so that queued work and graphs keep the module as they do any
  /// array.
  Ref<Storage> code;
  std::uint64_t used_at = 0;
  std::optional<unsigned> compiling_in;  ///< While a thread is building it: that process's fork generation.
};

/// All the library's own kernels on one device. It needs the device's lock.
class KernelTable {
 public:
  static constexpr std::size_t default_capacity = 1024;

  /// A kernel that is not loaded, and its source.
  struct Order {
    std::shared_ptr<GeneratedKernel> kernel;
    std::string source;
    std::string entry;
  };

  /// Beyond `capacity` loaded kernels, those that have gone unused for longest are unloaded.
  explicit KernelTable(DeviceState& device, std::size_t capacity = default_capacity)
      : device_(device), capacity_(capacity) {}

  /// Starts a piece of work, whose kernels are not unloaded to make room for each other.
  void tick() noexcept {
    ++clock_;
    if (!promised_.empty()) collect();
  }
  void touch(GeneratedKernel& kernel) const noexcept { kernel.used_at = clock_; }

  /// The entry for a key, which may be new. Once it has been unloaded, ask again.
  std::shared_ptr<GeneratedKernel> find(const std::string& key);

  /// Compiles side by side, or waits for the threads that are compiling already, and loads. It lets go of the
  /// lock meanwhile, so look at each kernel again afterwards. Throws CompileError or LoadError.
  void build(std::span<const Order> orders);

  /// The same, except that it only starts on those that can be built in the background, and promises them.
  void promise(std::span<const Order> orders);

  bool has_promises() const noexcept { return !promised_.empty(); }
  std::size_t loaded() const noexcept { return loaded_; }

 private:
  void load(const Order& order, const std::string& image);
  PromisedKernel::Loaded load_image(const std::string& image, const std::string& entry) const;
  std::string compile(const std::string& source, const std::string& entry) const;
  bool may_promise(const GeneratedKernel& kernel) const;
  void collect() noexcept;
  void unload_oldest(std::uint64_t before);

  DeviceState& device_;
  std::size_t capacity_;
  std::size_t loaded_ = 0;
  std::uint64_t clock_ = 0;
  std::unordered_map<std::string, std::shared_ptr<GeneratedKernel>> kernels_;
  std::vector<std::shared_ptr<GeneratedKernel>> promised_;
};

}  // namespace cutwater::detail
