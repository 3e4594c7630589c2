#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "backend/cuda/context.hpp"
#include "backend/cuda/relauncher.hpp"

namespace cutwater::backend::cuda {

class GpuFunction final : public Function {
 public:
  /// The context must be current.
  GpuFunction(Context& context, FunctionHandle handle, std::string name);
  GpuFunction(const GpuFunction&) = delete;
  GpuFunction& operator=(const GpuFunction&) = delete;
  ~GpuFunction() override { context_.forget_launch(name_); }

  const FunctionAttributes& attributes() const override { return attributes_; }
  Residency residency(int threads, std::size_t shared) override;
  void prefer_shared(int percent) override;

  FunctionHandle handle() const noexcept { return handle_; }
  const std::string& name() const noexcept { return name_; }
  Relauncher& relauncher() noexcept { return relauncher_; }

  /// Opts in to `bytes` of dynamic shared memory, where that is needed. The context must be current.
  void allow_shared(std::size_t bytes) {
    if (bytes > allowed_shared_.load(std::memory_order_acquire)) [[unlikely]] {
      allow_all_shared();
    }
  }

  /// Opts in to clusters of this size, where that is needed. The context must be current.
  void allow_cluster(const Dim3& cluster);

 private:
  void allow_all_shared();

  Context& context_;
  FunctionHandle handle_;
  std::atomic<std::size_t> allowed_shared_{0};
  FunctionAttributes attributes_;
  std::string name_;
  Relauncher relauncher_{context_};
};

class GpuModule final : public Module {
 public:
  GpuModule(Context& context, const std::string& image, const Assembly& assembly);
  GpuModule(const GpuModule&) = delete;
  GpuModule& operator=(const GpuModule&) = delete;
  ~GpuModule() override;

  Function* function(const std::string& name) override;
  std::optional<Region> global(const std::string& name) override;
  void unload() override;

 private:
  Context& context_;
  std::mutex mutex_;
  ModuleHandle handle_ = nullptr;
  std::map<std::string, GpuFunction> functions_;
};

}  // namespace cutwater::backend::cuda
