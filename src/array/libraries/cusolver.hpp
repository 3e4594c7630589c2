#pragma once

// The part of cuSOLVER's ABI that we use, declared here so that building needs none of NVIDIA's headers.

#include <mutex>
#include <vector>

#include "array/libraries/cublas.hpp"

namespace cutwater::detail::cusolver {

using cublas::Size;
using cublas::Transpose;
using cublas::Triangle;
using cublas::Type;

using Handle = struct OpaqueSolver*;
using Options = struct OpaqueOptions*;
using JacobiOptions = struct OpaqueJacobiOptions*;

enum class Status : int { success = 0, alloc_failed = 2 };
enum class Vectors : int { no = 0, yes = 1 };

/// As CUTWATER_CUBLAS_FUNCTIONS. A name that ends in `_size` asks how much workspace the next one needs.
#define CUTWATER_CUSOLVER_FUNCTIONS(ROW, TYPED)                                                              \
  ROW(create, cusolverDnCreate, Handle*)                                                                     \
  ROW(create_options, cusolverDnCreateParams, Options*)                                                      \
  ROW(create_jacobi_options, cusolverDnCreateGesvdjInfo, JacobiOptions*)                                     \
  ROW(set_stream, cusolverDnSetStream, Handle, void*)                                                        \
  ROW(getrf_size, cusolverDnXgetrf_bufferSize, Handle, Options, Size, Size, Type, const void*, Size, Type,   \
      std::size_t*, std::size_t*)                                                                            \
  ROW(getrf, cusolverDnXgetrf, Handle, Options, Size, Size, Type, void*, Size, void*, Type, void*,           \
      std::size_t, void*, std::size_t, int*)                                                                 \
  ROW(getrs, cusolverDnXgetrs, Handle, Options, Transpose, Size, Size, Type, const void*, Size, const void*, \
      Type, void*, Size, int*)                                                                               \
  ROW(potrf_size, cusolverDnXpotrf_bufferSize, Handle, Options, Triangle, Size, Type, const void*, Size,     \
      Type, std::size_t*, std::size_t*)                                                                      \
  ROW(potrf, cusolverDnXpotrf, Handle, Options, Triangle, Size, Type, void*, Size, Type, void*, std::size_t, \
      void*, std::size_t, int*)                                                                              \
  TYPED(potrf_batched, cusolverDn, potrfBatched, potrfBatched, Handle, Triangle, int, void*, int, int*, int) \
  ROW(geqrf_size, cusolverDnXgeqrf_bufferSize, Handle, Options, Size, Size, Type, const void*, Size, Type,   \
      const void*, Type, std::size_t*, std::size_t*)                                                         \
  ROW(geqrf, cusolverDnXgeqrf, Handle, Options, Size, Size, Type, void*, Size, Type, void*, Type, void*,     \
      std::size_t, void*, std::size_t, int*)                                                                 \
  TYPED(orgqr_size, cusolverDn, orgqr_bufferSize, ungqr_bufferSize, Handle, int, int, int, const void*, int, \
        const void*, int*)                                                                                   \
  TYPED(orgqr, cusolverDn, orgqr, ungqr, Handle, int, int, int, void*, int, const void*, void*, int, int*)   \
  ROW(syevd_size, cusolverDnXsyevd_bufferSize, Handle, Options, Vectors, Triangle, Size, Type, const void*,  \
      Size, Type, const void*, Type, std::size_t*, std::size_t*)                                             \
  ROW(syevd, cusolverDnXsyevd, Handle, Options, Vectors, Triangle, Size, Type, void*, Size, Type, void*,     \
      Type, void*, std::size_t, void*, std::size_t, int*)                                                    \
  ROW(gesvd_size, cusolverDnXgesvd_bufferSize, Handle, Options, signed char, signed char, Size, Size, Type,  \
      const void*, Size, Type, const void*, Type, const void*, Size, Type, const void*, Size, Type,          \
      std::size_t*, std::size_t*)                                                                            \
  ROW(gesvd, cusolverDnXgesvd, Handle, Options, signed char, signed char, Size, Size, Type, void*, Size,     \
      Type, void*, Type, void*, Size, Type, void*, Size, Type, void*, std::size_t, void*, std::size_t, int*) \
  TYPED(gesvdj_batched_size, cusolverDn, gesvdjBatched_bufferSize, gesvdjBatched_bufferSize, Handle,         \
        Vectors, int, int, const void*, int, const void*, const void*, int, const void*, int, int*,          \
        JacobiOptions, int)                                                                                  \
  TYPED(gesvdj_batched, cusolverDn, gesvdjBatched, gesvdjBatched, Handle, Vectors, int, int, void*, int,     \
        void*, void*, int, void*, int, void*, int, int*, JacobiOptions, int)

/// These came with CUDA 12.6, and are null before it.
#define CUTWATER_CUSOLVER_LATER_FUNCTIONS(ROW)                                                              \
  ROW(syev_batched_size, cusolverDnXsyevBatched_bufferSize, Handle, Options, Vectors, Triangle, Size, Type, \
      const void*, Size, Type, const void*, Type, std::size_t*, std::size_t*, Size)                         \
  ROW(syev_batched, cusolverDnXsyevBatched, Handle, Options, Vectors, Triangle, Size, Type, void*, Size,    \
      Type, void*, Type, void*, std::size_t, void*, std::size_t, int*, Size)                                \
  ROW(geev_size, cusolverDnXgeev_bufferSize, Handle, Options, Vectors, Vectors, Size, Type, const void*,    \
      Size, Type, const void*, Type, const void*, Size, Type, const void*, Size, Type, std::size_t*,        \
      std::size_t*)                                                                                         \
  ROW(geev, cusolverDnXgeev, Handle, Options, Vectors, Vectors, Size, Type, void*, Size, Type, void*, Type, \
      void*, Size, Type, void*, Size, Type, void*, std::size_t, void*, std::size_t, int*)

/// What one thread needs for its calls.
struct Session {
  Handle handle = nullptr;
  Options options = nullptr;
  JacobiOptions jacobi = nullptr;
};

/// cuSOLVER on one GPU. It lives until the process ends.
class Library {
 public:
  /// Opens it on first need, so hold no lock. Throws LoadError if it is not installed.
  static Library& of(DeviceState& gpu);

  /// A session that no other thread has. cuSOLVER waits for the stream, so threads cannot take turns with
  /// one.
  Session borrow();
  void give_back(const Session& session);

  /// Throws unless `status` is success. `action` completes "cuSOLVER could not ...".
  void check(Status status, std::string_view action) const;

  CUTWATER_CUSOLVER_FUNCTIONS(CUTWATER_DECLARE_ROW, CUTWATER_DECLARE_TYPED)
  CUTWATER_CUSOLVER_LATER_FUNCTIONS(CUTWATER_DECLARE_ROW)

 private:
  explicit Library(DeviceState& gpu);

  DeviceState& gpu_;
  std::mutex mutex_;
  std::vector<Session> idle_;
};

}  // namespace cutwater::detail::cusolver
