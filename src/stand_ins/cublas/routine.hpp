#pragma once

// A routine of cuBLAS is a host function in its handle's stream. It finds its operands when it runs, so one
// that leaves its allocation is a fault, as a kernel's access would be.

#include <complex>

#include "blas/lapack.hpp"
#include "stand_ins/calls/entry.hpp"
#include "stand_ins/session/stream.hpp"

namespace cutwater::stand_in {

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

/// A size or a step, which has 64 bits in the calls whose names end in `_64`, and 32 in the others.
using Count = std::int64_t;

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
  T* vector(const char* role, Address start, Footprint::Touch touch, std::size_t count, Count step) {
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
  alignas(16) std::array<std::byte, 5 * sizeof(double)> bytes_{};  // The largest is `rotm`'s matrix.
};

void enqueue_routine(Handle<Blas> blas, std::function<void(Operands&)> routine);

/// Numbers that a routine gives, on the host or on the device as the handle's pointer mode says.
template <class T>
class Result {
 public:
  Result(Handle<Blas> blas, T* pointer, std::size_t count = 1)
      : pointer_(&required(pointer)), count_(count), is_on_device_(get(blas)->scalars_on_device != 0) {}

  T* find(Operands& operands) const {
    this_thread.is_in_callback = true;
    if (!is_on_device_) return pointer_;
    return operands.vector<T>("a result", reinterpret_cast<Address>(pointer_), Footprint::write, count_, 1);
  }

 private:
  T* pointer_;
  std::size_t count_;
  bool is_on_device_;
};

/// For a routine that has a Result. If that goes to the host, it waits.
void enqueue_for_result(Handle<Blas> blas, std::function<void(Operands&)> routine);

/// The type for a `cudaDataType`.
DType dtype_of_code(int code);

detail::LapackRoutine host_routine(DType dtype, std::string_view name);

/// Gives a call that takes each Count as an `int`.
template <auto function>
struct WithInts;

template <class... Parameters, void (*function)(Parameters...)>
struct WithInts<function> {
  static void call(std::conditional_t<std::is_same_v<Parameters, Count>, int, Parameters>... arguments) {
    function(arguments...);
  }
};

}  // namespace cutwater::stand_in

/// Exports a call as `name`, and as `name_64`.
#define CUTWATER_CUBLAS_WIDTHS(name, ...)             \
  CUTWATER_CUBLAS(name, WithInts<__VA_ARGS__>::call); \
  CUTWATER_CUBLAS(name##_64, __VA_ARGS__)

/// Exports a template for cuBLAS's four types, as `cublasSname`, `cublasDname` and so on.
#define CUTWATER_CUBLAS_TYPES(name, function)                    \
  CUTWATER_CUBLAS_WIDTHS(cublasS##name, function<float>);        \
  CUTWATER_CUBLAS_WIDTHS(cublasD##name, function<double>);       \
  CUTWATER_CUBLAS_WIDTHS(cublasC##name, function<ComplexFloat>); \
  CUTWATER_CUBLAS_WIDTHS(cublasZ##name, function<ComplexDouble>)
