#pragma once

#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "array/internals.hpp"
#include "runtime/operation.hpp"

namespace cutwater::detail {

/// The arrays that one Operation uses. They must be on its device, and outlive it.
class Accesses {
 public:
  /// Each evaluates the array, and gives the address of the element whose coordinates are all zero.
  backend::Address reads(const Array& array) { return add(array, false); }
  backend::Address writes(const Array& array) { return add(array, true); }

  std::span<const StorageAccess> all() const noexcept { return all_; }

 private:
  backend::Address add(const Array& array, bool writes);

  SmallVector<StorageAccess, 6> all_;
};

/// One launch of a kernel that is written whole, and not generated from an expression. It runs on its line.
///
/// `instance` names a class in `file` of kernels/, such as "Scan<float>". The class has the constant
/// `threads`, the type `Parameters`, and `static void run(const Parameters&)`.
class Routine : public Accesses {
 public:
  /// Compiles the kernel if it is new. Call it with no lock held.
  Routine(StreamState& stream, std::string_view file, std::string instance);

  struct Geometry {
    Dim3 grid;
    int threads = 0;  ///< At most the class's.
    std::size_t shared = 0;
  };

  /// The addresses in `parameters` come from `reads` and `writes`. Throws ValueError if the grid is too
  /// large.
  template <class Parameters>
  void launch(const Geometry& geometry, const Parameters& parameters) const {
    static_assert(std::is_trivially_copyable_v<Parameters>);
    launch_bytes(geometry, std::as_bytes(std::span(&parameters, 1)));
  }

 private:
  void launch_bytes(const Geometry& geometry, std::span<const std::byte> parameters) const;

  StreamState& stream_;
  std::string instance_;
  backend::Function& function_;
};

}  // namespace cutwater::detail
