#pragma once

// What the exchange protocols leave unsaid about PyTorch, CuPy and JAX. None of them is imported here.

#include <cstdint>
#include <optional>
#include <vector>

#include "array/exchange/loan.hpp"
#include "base/call.hpp"

namespace cutwater::python {

/// A JAX array, whose capsule has no flag to say that it must not be written.
bool is_immutable(nb::handle array);

/// A PyTorch tensor whose gradient is wanted, which it refuses to export.
bool is_tracked(nb::handle array);

/// A flipped CuPy array, whose capsule gives its negative strides as huge ones.
bool has_garbled_capsule(nb::handle array);

/// Whether the Python code that called us is PyTorch's. It knows only plain host and device memory, and a
/// negative stride aborts its process.
bool is_called_by_pytorch();

/// The stream that the array's library will use next on the GPU, if it has a current one.
std::optional<std::uintptr_t> current_stream_of(nb::handle array, const Device& gpu);

/// The legacy stream, and the current streams of those libraries that are using the GPU.
std::vector<std::uintptr_t> likely_streams(const Device& gpu);

/// A borrower that works on the stream, with what is known of that stream's life.
detail::Borrower borrower_on(std::uintptr_t stream, const Device& gpu);

}  // namespace cutwater::python
