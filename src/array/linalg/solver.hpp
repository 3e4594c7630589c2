#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "array/libraries/library_call.hpp"

// The one interface between linear algebra and the libraries that factorize matrices.

namespace cutwater::detail {

/// A dense stack of column-major matrices that nobody else can see. Its type is float32, float64 or complex.
struct Matrices {
  /// A copy of the matrices in the array's last two axes. Throws ValueError if a side is beyond 32 bits.
  static Matrices copy_of(const Array& array, DType dtype);
  static Matrices unset(StreamState& stream, DType dtype, std::int64_t count, std::int64_t rows,
                        std::int64_t columns);

  DType dtype() const noexcept { return transposed.dtype(); }
  std::int64_t count() const noexcept { return transposed.shape()[0]; }
  std::int64_t rows() const noexcept { return transposed.shape()[2]; }
  std::int64_t columns() const noexcept { return transposed.shape()[1]; }

  /// With rows before columns, and this shape for the stack.
  Array view(const Shape& stack) const;
  Array view() const { return view({count()}); }

  Array transposed;  ///< Row-major, of shape (count, columns, rows).
};

/// The first matrix of a stack that is singular, is not positive definite or did not converge.
using Failure = std::optional<std::int64_t>;

/// Throws CaptureError if this thread's work on the array's device is being captured.
void expect_to_wait_for_factors(std::string_view operation, const Array& array);

/// LAPACK's routines, on stacks that have elements. Each overwrites `a`, and waits. An Array is dense, with a
/// row for each matrix.
class Solver {
 public:
  /// For one thread, on its current stream of the array's device. Throws CaptureError in a capture, and
  /// LoadError if there is no library.
  static std::unique_ptr<Solver> for_array(std::string_view operation, const Array& array);

  virtual ~Solver() = default;

  struct Pivoting {
    Array rows;  ///< Integers: the row, from 1, that each was swapped with.
    Failure singular;
  };
  virtual Pivoting getrf(const Matrices& a) = 0;

  /// Overwrites `b` with the solution, from what `getrf` gave.
  virtual void getrs(const Matrices& a, const Array& pivots, const Matrices& b) = 0;

  /// Reads and writes the lower triangle.
  virtual Failure potrf(const Matrices& a) = 0;

  /// Leaves R, and below it the reflections that `scales` completes.
  virtual void geqrf(const Matrices& a, const Array& scales) = 0;

  /// Turns those reflections into Q.
  virtual void orgqr(const Matrices& a, const Array& scales) = 0;

  /// Reads the lower triangle. With `vectors`, leaves them in `a`.
  virtual Failure syevd(const Matrices& a, const Array& values, bool vectors) = 0;

  /// `values` is complex. In real `vectors`, a conjugate pair has the first one's real and imaginary parts.
  virtual Failure geev(const Matrices& a, const Array& values, const Matrices* vectors) = 0;

  /// Both are square, or both have as many vectors as there are values.
  struct SingularVectors {
    Matrices u;
    Matrices vh;
  };
  virtual Failure gesvd(const Matrices& a, const Array& values, const SingularVectors* vectors) = 0;
};

std::unique_ptr<Solver> make_lapack_solver(StreamState& stream);
std::unique_ptr<Solver> make_gpu_solver(StreamState& stream);

/// A call that works through a stack, and reports an `info` for each matrix as LAPACK does.
class StackCall : public LibraryCall {
 public:
  /// Where each matrix's part of an array starts.
  struct Parts {
    std::byte* first = nullptr;
    std::size_t bytes = 0;

    void* operator[](std::int64_t matrix) const noexcept { return first + matrix * bytes; }
  };

  StackCall(StreamState& stream, std::string_view name, std::int64_t count);

  Parts parts(const Array& array);
  Parts parts(const Matrices& matrices) { return parts(matrices.transposed); }

  /// Zero until the call sets them.
  int* infos() const noexcept { return first_info_; }

  /// Waits for the call.
  Failure outcome() const;

 private:
  std::string_view name_;
  Array infos_;
  int* first_info_;
};

}  // namespace cutwater::detail
