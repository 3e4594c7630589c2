#pragma once

#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "backend/cpu/memory/address_space.hpp"
#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

class CpuFunction final : public Function {
 public:
  CpuFunction(std::shared_ptr<const Program> program, const FunctionAttributes& attributes)
      : program_(std::move(program)), attributes_(attributes) {}

  const FunctionAttributes& attributes() const override { return attributes_; }
  Residency residency(int threads, std::size_t shared) override;
  void prefer_shared(int /*percent*/) override {}  // There is no cache to split it with.

  const std::shared_ptr<const Program>& program() const { return program_; }

 private:
  std::shared_ptr<const Program> program_;
  FunctionAttributes attributes_;
};

/// Checks the syntax of the whole module and sets up its variables. Each kernel is decoded when first asked
/// for.
std::unique_ptr<Module> load_module(const std::string& text, std::shared_ptr<AddressSpace> memory);

}  // namespace cutwater::backend::cpu
