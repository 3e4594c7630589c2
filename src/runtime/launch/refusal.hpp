#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "cutwater/argument.hpp"
#include "runtime/launch/kernel_state.hpp"

namespace cutwater::detail {

/// Why an argument does not suit its parameter.
enum class Mismatch : std::uint8_t {
  none,
  kind,
  value,
  size,
  device,
  density,
  element,
  length,
  alignment,
  read_only,
  element_value
};

/// Each throws an ArgumentError that starts with the kernel's signature.
[[noreturn]] void refuse(const KernelState& kernel, std::string_view problem);
[[noreturn]] void refuse_count(const KernelState& kernel, std::size_t count);
[[noreturn]] void refuse_argument(const KernelState& kernel, const compiler::Parameter& parameter,
                                  std::string_view label, const Argument& argument, Mismatch mismatch);

/// A parameter's name, or else such as "parameter 2". A message has it `quoted`.
std::string label_of(const KernelState& kernel, std::size_t index);
std::string quoted(std::string_view label);

/// Such as "a float64 array of shape (1000,)".
std::string describe(const Argument& argument);

}  // namespace cutwater::detail
