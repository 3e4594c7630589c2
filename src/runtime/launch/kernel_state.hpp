#pragma once

#include <string>

#include "backend/backend.hpp"
#include "compile/signature/signature.hpp"
#include "runtime/device/device_state.hpp"

namespace cutwater::detail {

class ModuleState;

/// The most that a GPU takes.
inline constexpr std::size_t most_parameter_bytes = 32764;

/// The threads in a block where a launch does not say.
int usual_block_for(backend::Function& function);

std::vector<std::size_t> offsets_of(const compiler::Signature& signature);

/// One kernel of a module, which owns it.
struct KernelState {
  ModuleState& module;
  DeviceState& device;
  const compiler::Signature signature;
  const std::string description;
  const backend::FunctionAttributes attributes;
  backend::Function* function;  ///< Needs the device's lock.
  const int usual_block = usual_block_for(*function);
  const std::vector<std::size_t> offsets = offsets_of(signature);  ///< Of its parameters.
};

}  // namespace cutwater::detail
