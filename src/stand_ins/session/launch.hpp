#pragma once

#include "stand_ins/session/code.hpp"

namespace cutwater::stand_in {

/// `dim3`.
struct Extents {
  unsigned x;
  unsigned y;
  unsigned z;
};

struct KernelCall {
  Handle<Function> function;
  Extents grid;
  Extents block;
  std::size_t shared = 0;
  void** arguments = nullptr;  ///< A pointer to each.
  void** extra = nullptr;      ///< Or else the driver's list that names one buffer of them all.
  bool is_cooperative = false;
};

/// Copies the arguments.
Work work_of(const KernelCall& call);

/// A host function. It may not call CUDA.
Work work_of(std::function<void()> callback);

}  // namespace cutwater::stand_in
