#pragma once

// What Thrust's headers expect of the host's library.

// Its algorithms then run in the calling thread. Its CUDA back end needs a host.
#ifndef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#endif

// Its profiler's marks are defined only for the host.
#define _CCCL_NVTX_RANGE_SCOPE(...)
#define _CCCL_NVTX_RANGE_SCOPE_IF(...)

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

namespace std {
template <class _Iterator>
struct iterator_traits : ::cuda::std::iterator_traits<_Iterator> {};

struct exception {};
struct bad_alloc : exception {};
struct runtime_error : exception {
  explicit runtime_error(const char*) {}
};
}  // namespace std
