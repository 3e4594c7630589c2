#pragma once

#include "cudart/session.hpp"

namespace cutwater::cudart {

/// The values of `cudaMemcpyKind`.
enum Direction : int { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

CUTWATER_CUDART Status cudaMalloc(void** result, std::size_t bytes);
CUTWATER_CUDART Status cudaMemcpy(void* target, const void* source, std::size_t bytes, Direction direction);
CUTWATER_CUDART Status cudaMemset(void* target, int value, std::size_t bytes);

}  // namespace cutwater::cudart
