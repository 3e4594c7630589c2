#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "array/codegen/recipe.hpp"
#include "array/schedule/dataflow.hpp"

namespace cutwater::detail {

/// A stored value that a step reads.
struct Read {
  Slot slot = 0;
  std::uint32_t outputs = ~0U;  ///< A bit for each of the kernel's outputs that it goes into.
};

/// A value that a kernel computes on the way to its outputs.
struct Inlined {
  Slot slot = 0;
  double share = 0;  ///< How many elements it computes, over how many the value has.
};

/// What a run adds to the 64 bits at `offset` of a kernel's parameters.
struct Patch {
  enum class With : std::uint8_t {
    address,  ///< That of the aligned word in which slot `index` starts.
    number,   ///< Word `index` of the numbers.
  };

  With with{};
  std::uint32_t index = 0;
  std::uint32_t offset = 0;
};

/// A planned kernel, which lacks only addresses and numbers.
struct KernelLaunch {
  Recipe recipe;
  std::int64_t blocks = 0;
  int threads = 0;
  std::size_t shared = 0;
  std::vector<std::byte> parameters;
  std::vector<Patch> patches;
  std::size_t geometry_offset = 0;  ///< As in Plan, and so is the next.
  std::size_t partial_bytes = 0;
  Shape shape;                    ///< With its axes merged.
  std::uint64_t bytes_named = 0;  ///< Of all its operands.
  std::vector<std::pair<Slot, Slot>>
      in_place_pairs;  ///< Outputs, each with an input that may share its memory.
};

}  // namespace cutwater::detail
