#pragma once

// A routine of cuBLAS is a host function in its handle's stream. It finds its operands when it runs, so one
// that leaves its allocation is a fault, as a kernel's access would be.

#include <complex>

#include "stand_ins/calls/entry.hpp"
#include "stand_ins/session/stream.hpp"

namespace cutwater::stand_in {

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

struct Blas {
  static constexpr const char* noun = "cuBLAS handle";

  Handle<Stream> stream;
  int scalars_on_device = 0;
  int math_mode = 0;
  Handle<Blas> handle;
};

/// Gives a running routine its memory, and notes what it touches.
class Operands {
 public:
  explicit Operands(std::string routine) : routine_(std::move(routine)) {}

  /// `columns` runs of `bytes`, which start `pitch` bytes apart. Throws KernelFault, naming `role`.
  std::byte* find(const char* role, Address start, Footprint::Touch touch, std::size_t bytes,
                  std::size_t columns = 1, std::size_t pitch = 0);

  template <class T>
  T* matrix(const char* role, Address start, Footprint::Touch touch, std::size_t rows, std::size_t columns,
            std::size_t pitch) {
    return reinterpret_cast<T*>(find(role, start, touch, rows * sizeof(T), columns, pitch * sizeof(T)));
  }

  /// The lowest address, whatever the sign of `step`.
  template <class T>
  T* vector(const char* role, Address start, Footprint::Touch touch, std::size_t count, int step) {
    return std::abs(step) == 1 ? matrix<T>(role, start, touch, count, 1, 0)
                               : matrix<T>(role, start, touch, 1, count, std::abs(step));
  }

  Footprint footprint;

 private:
  std::string routine_;
};

/// A factor such as `alpha`. One on the host is read at the call.
class Factor {
 public:
  Factor(Handle<Blas> blas, const void* pointer, std::size_t bytes);

  const std::byte* find(Operands& operands) const {
    return on_device_ != 0 ? operands.find("a factor", on_device_, Footprint::read, size_) : bytes_.data();
  }

  template <class T>
  T value(Operands& operands) const {
    return *reinterpret_cast<const T*>(find(operands));
  }

 private:
  Address on_device_ = 0;
  std::size_t size_;
  alignas(16) std::array<std::byte, 16> bytes_{};
};

void enqueue_routine(Handle<Blas> blas, std::function<void(Operands&)> routine);

/// For a routine that gives a number. If that goes to the host, it waits.
template <class T, class Compute>
void enqueue_for_result(Handle<Blas> blas, T* result, Compute compute) {
  const bool is_on_device = get(blas)->scalars_on_device != 0;
  enqueue_routine(blas, [=, result = &required(result)](Operands& operands) {
    const T value = compute(operands);
    this_thread.is_in_callback = true;
    *(is_on_device
          ? operands.vector<T>("the result", reinterpret_cast<Address>(result), Footprint::write, 1, 1)
          : result) = value;
  });
  if (!is_on_device) stream_of(get(blas)->stream)->synchronize();
}

}  // namespace cutwater::stand_in

/// Exports a template for cuBLAS's four types, as `cublasSname`, `cublasDname` and so on.
#define CUTWATER_CUBLAS_TYPES(name, function)             \
  CUTWATER_CUBLAS(cublasS##name, function<float>);        \
  CUTWATER_CUBLAS(cublasD##name, function<double>);       \
  CUTWATER_CUBLAS(cublasC##name, function<ComplexFloat>); \
  CUTWATER_CUBLAS(cublasZ##name, function<ComplexDouble>)
