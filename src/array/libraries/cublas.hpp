#pragma once

// The part of cuBLAS's ABI that we use, declared here so that building needs none of NVIDIA's headers.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "array/libraries/library_call.hpp"
#include "array/libraries/nvidia.hpp"

namespace cutwater::detail::cublas {

using Handle = struct OpaqueBlas*;
using Size = std::int64_t;

enum class Status : int { success = 0, alloc_failed = 3 };
enum class Transpose : int { no = 0, yes = 1 };
enum class Triangle : int { lower = 0 };
enum class Compute : int { float32 = 68, float64 = 70 };
enum class Algorithm : int { chosen_for_us = -1 };
enum class Math : int { full_precision_reductions = 16 };

enum class Type : int { float32 = 0, float64 = 1, float16 = 2, complex64 = 4, complex128 = 5, bfloat16 = 14 };

/// For a floating or complex type.
Type type_of(DType dtype);

/// A function that has a version for each of float32, float64, complex64 and complex128.
template <class Function>
struct Typed {
  std::array<Function*, 4> versions{};

  Function* operator[](DType dtype) const {
    return versions.at(static_cast<std::size_t>(dtype) - static_cast<std::size_t>(DType::float32));
  }
};

template <class Function>
void resolve(Typed<Function>& function, const SharedLibrary& library,
             const std::array<const char*, 4>& symbols) {
  for (std::size_t i = 0; i < symbols.size(); ++i) detail::resolve(function.versions[i], library, symbols[i]);
}

/// ROW(name, symbol, parameters...), and TYPED(name, prefix, real stem, complex stem, parameters...).
#define CUTWATER_CUBLAS_FUNCTIONS(ROW, TYPED)                                                                \
  ROW(create, cublasCreate_v2, Handle*)                                                                      \
  ROW(set_math, cublasSetMathMode, Handle, Math)                                                             \
  ROW(set_stream, cublasSetStream_v2, Handle, void*)                                                         \
  ROW(set_workspace, cublasSetWorkspace_v2, Handle, void*, std::size_t)                                      \
  ROW(gemm, cublasGemmEx_64, Handle, Transpose, Transpose, Size, Size, Size, const void*, const void*, Type, \
      Size, const void*, Type, Size, const void*, void*, Type, Size, Compute, Algorithm)                     \
  ROW(gemm_batched, cublasGemmStridedBatchedEx_64, Handle, Transpose, Transpose, Size, Size, Size,           \
      const void*, const void*, Type, Size, Size, const void*, Type, Size, Size, const void*, void*, Type,   \
      Size, Size, Size, Compute, Algorithm)                                                                  \
  TYPED(getrf_batched, cublas, getrfBatched, getrfBatched, Handle, int, const void*, int, void*, int*, int)  \
  TYPED(getrs_batched, cublas, getrsBatched, getrsBatched, Handle, Transpose, int, int, const void*, int,    \
        const void*, const void*, int, int*, int)

#define CUTWATER_DECLARE_TYPED(name, prefix, real, complex, ...) cublas::Typed<Status(__VA_ARGS__)> name;
#define CUTWATER_RESOLVE_TYPED(name, prefix, real, complex, ...) \
  cublas::resolve(name, library,                                 \
                  {#prefix "S" #real, #prefix "D" #real, #prefix "C" #complex, #prefix "Z" #complex});

/// cuBLAS on one GPU. It lives until the process ends.
class Library {
 public:
  /// Opens it on first need, so hold no lock. Throws LoadError if it is not installed.
  static const Library& of(DeviceState& gpu);

  /// Null where `of` would throw LoadError, and for the CPU device. It searches once. The first time that a
  /// GPU lacks it for a large product, it prints how to get it.
  static const Library* find(DeviceState& device, double multiplications);

  /// Has `enqueue` use the handle, with the call's stream and a workspace from the pool.
  void run(LibraryCall& call, const std::function<void(Handle)>& enqueue) const;

  /// Adds such a use to a task.
  void add_call(TaskBuilder& task, const std::string& name,
                std::function<void(Handle, const TaskRun&)> enqueue) const;

  /// Throws unless `status` is success. `action` completes "cuBLAS could not ...".
  void check(Status status, std::string_view action) const;

  CUTWATER_CUBLAS_FUNCTIONS(CUTWATER_DECLARE_ROW, CUTWATER_DECLARE_TYPED)

 private:
  explicit Library(DeviceState& gpu);

  std::size_t workspace_bytes() const noexcept;
  void bind(void* stream, void* workspace) const;

  DeviceState& gpu_;
  const char* (*describe_)(Status) = nullptr;
  Handle handle_ = nullptr;  // The device's lock guards it.
};

}  // namespace cutwater::detail::cublas
