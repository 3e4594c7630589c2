#pragma once

#include <optional>

#include "cutwater/array.hpp"

/// As `dlpack.h` 1.x defines it.
struct DLManagedTensorVersioned;

namespace cutwater {

/// Takes over a tensor whose pending work is on `stream`, by default the current one of its device. Host
/// memory goes to the CPU device. If this throws, the tensor stays the caller's. Otherwise its deleter runs
/// once, under none of the library's locks, after the last view has gone and our work on it has ended.
///
/// The result shares the memory, and refuses writes if the tensor is read-only. It is a copy where `copy`
/// asks for one, or where the elements are misaligned and `copy` does not forbid it.
Array from_dlpack(DLManagedTensorVersioned* tensor, const std::optional<Stream>& stream = {},
                  std::optional<bool> copy = {});

/// Lends the array, ready for work on `stream`, until any thread calls the tensor's deleter. Our later work
/// on the memory waits for what `stream` holds then. The host has no stream, so on the CPU device this waits.
DLManagedTensorVersioned* to_dlpack(const Array& array, const std::optional<Stream>& stream = {});

}  // namespace cutwater
