#pragma once

// The structs in which the driver and the runtime describe work, for a stream or for a node of a graph.

#include "stand_ins/session/launch.hpp"
#include "stand_ins/session/transfers.hpp"

namespace cutwater::stand_in {

/// The values of `cudaMemcpyKind`.
enum Direction : int { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

inline Copy directed(Copy copy, Direction direction) {
  if (direction < host_to_host || direction > inferred)
    refuse(Status::invalid_direction, "The direction is no cudaMemcpyKind.");
  copy.target.is_on_device = direction == host_to_device || direction == device_to_device;
  copy.source.is_on_device = direction == device_to_host || direction == device_to_device;
  return copy;
}

inline Copy linear_copy(Address target, Address source, std::size_t bytes, Direction direction) {
  return directed({{target}, {source}, {bytes, 1, 1}}, direction);
}

inline void refuse_array(const void* array) {
  if (array != nullptr) lack("The CPU device has no CUDA arrays, which serve textures.");
}

/// `cudaPitchedPtr`.
struct PitchedPointer {
  Place place() const { return {start, true, pitch, pitch * height}; }

  Address start;
  std::size_t pitch;
  std::size_t width;
  std::size_t height;
};

/// `cudaMemcpy3DParms`.
struct RuntimeCopy {
  struct Side {
    Place place() const {
      refuse_array(array);
      return memory.place().moved(position);
    }

    const void* array;
    Box position;
    PitchedPointer memory;
  };

  Copy resolved() const { return directed({target.place(), source.place(), size}, direction); }

  Side source;
  Side target;
  Box size;
  Direction direction;
};

/// The part that the driver's copies of two and three dimensions share.
struct DriverPointer {
  Place place(std::size_t pitch, std::size_t height) const {
    enum Type { on_host = 1, on_device, in_array };
    refuse_array(type == in_array ? this : nullptr);
    return {type == on_host ? host : device, type == on_device, pitch, pitch * height};
  }

  int type;
  Address host;
  Address device;
  const void* array;
};

/// `CUDA_MEMCPY2D`.
struct DriverPlaneCopy {
  struct Side {
    Place place() const { return pointer.place(pitch, 0).moved({x, y}); }

    std::size_t x;
    std::size_t y;
    DriverPointer pointer;
    std::size_t pitch;
  };

  Copy resolved() const { return {target.place(), source.place(), {width, height, 1}}; }

  Side source;
  Side target;
  std::size_t width;
  std::size_t height;
};

/// `CUDA_MEMCPY3D` and `CUDA_MEMCPY3D_PEER`.
struct DriverCopy {
  struct Side {
    Place place() const { return pointer.place(pitch, height).moved(position); }

    Box position;
    std::size_t level;
    DriverPointer pointer;
    const void* context;
    std::size_t pitch;
    std::size_t height;
  };

  Copy resolved() const { return {target.place(), source.place(), size}; }

  Side source;
  Side target;
  Box size;
};

/// `CUDA_MEMSET_NODE_PARAMS` and `cudaMemsetParams`.
struct NodeFill {
  Fill resolved() const {
    if (value_bytes != 1 && value_bytes != 2 && value_bytes != 4)
      refuse(Status::invalid_value, "An element has 1, 2 or 4 bytes.");
    return {{target, true, height > 1 ? pitch : 0}, {width * value_bytes, height, 1}, value, value_bytes};
  }

  Address target;
  std::size_t pitch;
  unsigned value;
  unsigned value_bytes;
  std::size_t width;
  std::size_t height;
};

/// `cudaKernelNodeParams`, and the start of `CUDA_KERNEL_NODE_PARAMS`. If its function is null, the driver's
/// goes on with a kernel.
struct NodeLaunch {
  KernelCall resolved() const {
    const bool names_kernel = !function && Call::symbol().face == Face::driver;
    return {names_kernel ? *reinterpret_cast<const Handle<Function>*>(this + 1) : function,
            grid,
            block,
            shared,
            arguments,
            extra};
  }

  Handle<Function> function;
  Extents grid;
  Extents block;
  unsigned shared;
  void** arguments;
  void** extra;
};

/// `CUDA_HOST_NODE_PARAMS` and `cudaHostNodeParams`.
struct NodeCallback {
  std::function<void()> resolved() const {
    return [function = &required(function), data = data] { function(data); };
  }

  void (*function)(void*);
  void* data;
};

}  // namespace cutwater::stand_in
