#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "compile/compile.hpp"
#include "cutwater/module.hpp"
#include "runtime/launch/kernel_state.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

/// What a Module and its Kernels share.
///
/// A template's instance needs a new image. Usually that is loaded beside the first. But each image has its
/// own copy of the source's variables, so where there are any, one image with every instance so far takes
/// over: the variables' values are copied to it, and kernels and symbols are pointed at it.
class ModuleState {
 public:
  struct Symbol {
    std::string name;
    Ref<Storage> storage;
  };

  /// With `source`, the module can compile templates' instances on demand.
  static Module create(DeviceState& device, compiler::Image image,
                       std::optional<compiler::Source> source = {}, const backend::Assembly& assembly = {});

  ModuleState(DeviceState& device, compiler::Image image, std::optional<compiler::Source> source,
              const backend::Assembly& assembly);

  DeviceState& device() const noexcept { return device_; }

  const KernelState& kernel(std::string_view name);
  Memory symbol(std::string_view name, std::optional<std::size_t> wanted);
  std::string log();
  std::string image(bool cubin, std::optional<int> architecture);
  void close();

  // The rest needs the device's lock.

  /// Stands for the module's code. Each launch reads it, so its history holds all of the module's work.
  Storage& code() const noexcept { return *code_; }

  /// The variables that have been taken.
  const std::vector<Symbol>& symbols() const noexcept { return symbols_; }

  void require_open() const {
    if (code_->closed) refuse_closed();
  }

 private:
  struct Part {
    compiler::Image image;
    backend::Module* module;
  };

  /// The code's storage and each symbol's share these, so that they outlast both handles and queued work.
  using Loaded = std::vector<std::unique_ptr<backend::Module>>;

  class Lock;

  [[noreturn]] static void refuse_closed();
  Lock enter();
  Part load(compiler::Image image, const backend::Assembly& assembly = {});
  Ref<Storage> make_storage(backend::Region region, const History& earlier) const;
  KernelState* find(std::string_view name);
  void instantiate(const compiler::Source& source, const std::string& name);
  void move_to(Part part, const std::string& instance);
  bool begin_closing();
  void set_closed(bool closed);

  DeviceState& device_;
  const std::optional<compiler::Source> source_;
  const std::shared_ptr<Loaded> loaded_ = std::make_shared<Loaded>();
  const Ref<Storage> code_;

  std::recursive_mutex mutex_;  // Taken before the device's lock. It guards all that follows.
  std::vector<Part> parts_;     // The first has the variables.
  std::vector<std::string> instances_;
  std::map<std::string, KernelState> kernels_;
  std::vector<Symbol> symbols_;  // Changing it needs both locks.
};

}  // namespace cutwater::detail
