#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cutwater/module.hpp"
#include "support/each_device.hpp"

namespace cutwater {

/// Each kernel runs on every device present, so a GPU vouches for the expected values.
class Execution : public testing::EachDevice {
 protected:
  /// Runs `body` as `k(int* out)` after `prelude`, with `t` as the thread's number in the grid, and expects
  /// `out[i]` to be `expected(i)`. It does so with the checks on and off, which take different paths.
  static void expect(const std::string& prelude, const std::string& body, int blocks, Dim3 block, int size,
                     const std::function<int(int)>& expected, const std::vector<std::string>& options = {}) {
    const std::string source =
        prelude +
        "\n__global__ void k(int* out) { const int t = ((blockIdx.x * blockDim.z + threadIdx.z)"
        " * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;\n" +
        body + "}";
    std::vector<int> wanted(size);
    for (int i = 0; i < size; ++i) wanted[i] = expected(i);
    for (const bool check : {false, true}) {
      Settings chosen = settings();
      chosen.check = check;
      configure(chosen);
      const auto out = Buffer<int>::zeros(size);
      compile(source, {.options = options}).kernel("k")({.grid = blocks, .block = block}, out);
      EXPECT_EQ(out.to_vector(), wanted) << "check = " << check;
    }
  }
};

}  // namespace cutwater
