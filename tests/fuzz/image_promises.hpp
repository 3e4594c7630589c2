#pragma once

#include "compile/image/image.hpp"
#include "harness.hpp"

namespace cutwater::fuzz {

/// What a launch relies on when it lays out its arguments.
inline void check_promises(const compiler::Image& image) {
  for (const compiler::Signature& kernel : image.kernels) {
    std::size_t end = 0;
    for (const compiler::Parameter& parameter : kernel.parameters) {
      require(parameter.offset >= end, "Parameters are in order, and apart.");
      end = parameter.offset + parameter.bytes;
    }
    const Dim3 block = kernel.required_block.value_or(Dim3(1));
    require(block.x * block.y * block.z >= 0, "A block's threads can be counted.");
    require(describe(kernel).starts_with(kernel.name), "A kernel can be described.");
  }
}

}  // namespace cutwater::fuzz
