// The solver of the CPU device.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "array/allocation.hpp"
#include "array/linalg/solver.hpp"
#include "blas/lapack.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {
namespace {

using Size = std::int64_t;
using Parts = StackCall::Parts;

/// Scratch memory, with room for `count` elements of any real or integer type.
std::vector<double> scratch(Size count) { return std::vector<double>(std::max<Size>(count, 1)); }

void check_size(const Lapack& lapack, Size elements) {
  if (lapack.integer_type() == DType::int64 || elements <= std::numeric_limits<std::int32_t>::max()) return;
  throw ValueError(cat("The installed LAPACK has 32-bit integers, which cannot count ", elements,
                       " elements. Get one that can with `pip install scipy-openblas64`."));
}

/// Runs `routine(work, length)` to learn the length of workspace that it wants, and then with that.
template <class Routine>
int with_workspace(DType dtype, const Routine& routine) {
  std::vector<double> work = scratch(2);
  if (const int info = routine(work.data(), Size{-1}); info != 0) return info;
  double wanted = work[0];
  if (real_type(dtype) == DType::float32) {
    float rounded = 0;
    std::memcpy(&rounded, work.data(), sizeof rounded);
    wanted = rounded * (1 + double{std::numeric_limits<float>::epsilon()});
  }
  const Size length = std::max<Size>(1, static_cast<Size>(std::ceil(wanted)));
  check_size(Lapack::get(), length);
  work = scratch((length * static_cast<Size>(size_of(dtype)) + 7) / 8);
  return routine(work.data(), length);
}

class LapackSolver final : public Solver {
 public:
  explicit LapackSolver(StreamState& stream) : stream_(stream) {}

  Pivoting getrf(const Matrices& a) override {
    const Array pivots = allocate_array(stream_, lapack_.integer_type(), {a.count(), a.rows()});
    StackCall call(stream_, "lapack_getrf", a.count());
    return {pivots, run(call, a,
                        [routine = lapack_.routine(a.dtype(), "getrf"), n = a.rows(), x = call.parts(a),
                         p = call.parts(pivots)](Size i) { return routine(n, n, x[i], n, p[i]); })};
  }

  void getrs(const Matrices& a, const Array& pivots, const Matrices& b) override {
    StackCall call(stream_, "lapack_getrs", a.count());
    run(call, b,
        [routine = lapack_.routine(a.dtype(), "getrs"), n = a.rows(), columns = b.columns(),
         x = call.parts(a), p = call.parts(pivots),
         y = call.parts(b)](Size i) { return routine('N', n, columns, x[i], n, p[i], y[i], n); });
  }

  Failure potrf(const Matrices& a) override {
    StackCall call(stream_, "lapack_potrf", a.count());
    return run(call, a,
               [routine = lapack_.routine(a.dtype(), "potrf"), n = a.rows(), x = call.parts(a)](Size i) {
                 return routine('L', n, x[i], n);
               });
  }

  void geqrf(const Matrices& a, const Array& scales) override {
    const LapackRoutine routine = lapack_.routine(a.dtype(), "geqrf");
    StackCall call(stream_, "lapack_geqrf", a.count());
    const Parts x = call.parts(a);
    const Parts tau = call.parts(scales);
    run(call, a, [=, dtype = a.dtype(), m = a.rows(), n = a.columns()](Size i) {
      return with_workspace(
          dtype, [&](void* work, Size length) { return routine(m, n, x[i], m, tau[i], work, length); });
    });
  }

  void orgqr(const Matrices& a, const Array& scales) override {
    const LapackRoutine routine = lapack_.routine(a.dtype(), "orgqr", "ungqr");
    StackCall call(stream_, "lapack_orgqr", a.count());
    const Parts x = call.parts(a);
    const Parts tau = call.parts(scales);
    run(call, a, [=, dtype = a.dtype(), m = a.rows(), n = a.columns(), k = scales.shape()[1]](Size i) {
      return with_workspace(
          dtype, [&](void* work, Size length) { return routine(m, n, k, x[i], m, tau[i], work, length); });
    });
  }

  Failure syevd(const Matrices& a, const Array& values, bool vectors) override {
    const LapackRoutine routine = lapack_.routine(a.dtype(), "syevd", "heevd");
    const Size n = a.rows();
    const char job = vectors ? 'V' : 'N';
    const Size reals = is_complex(a.dtype()) ? 1 + 5 * n + (vectors ? 2 * n * n : 0) : 0;
    const Size integers = 3 + 5 * n;
    check_size(lapack_, 1 + 6 * n + 2 * n * n);
    StackCall call(stream_, "lapack_syevd", a.count());
    const Parts x = call.parts(a);
    const Parts w = call.parts(values);
    return run(call, a, [=, dtype = a.dtype()](Size i) {
      std::vector<double> rwork = scratch(reals);
      std::vector<double> iwork = scratch(integers);
      return with_workspace(dtype, [&](void* work, Size length) {
        return is_complex(dtype) ? routine(job, 'L', n, x[i], n, w[i], work, length, rwork.data(), reals,
                                           iwork.data(), integers)
                                 : routine(job, 'L', n, x[i], n, w[i], work, length, iwork.data(), integers);
      });
    });
  }

  Failure geev(const Matrices& a, const Array& values, const Matrices* vectors) override {
    const LapackRoutine routine = lapack_.routine(a.dtype(), "geev");
    const char job = vectors != nullptr ? 'V' : 'N';
    StackCall call(stream_, "lapack_geev", a.count());
    const Parts x = call.parts(a);
    const Parts w = call.parts(values);
    const Parts v = vectors != nullptr ? call.parts(*vectors) : Parts{};
    return run(call, a, [=, dtype = a.dtype(), n = a.rows()](Size i) {
      std::vector<double> reals = scratch(2 * n);
      void* const no_left = nullptr;
      if (is_complex(dtype)) {
        return with_workspace(dtype, [&](void* work, Size length) {
          return routine('N', job, n, x[i], n, w[i], no_left, n, v[i], n, work, length, reals.data());
        });
      }
      // The real versions give all the real parts, and then all the imaginary ones.
      const Parts part{reinterpret_cast<std::byte*>(reals.data()), size_of(dtype)};
      const int info = with_workspace(dtype, [&](void* work, Size length) {
        return routine('N', job, n, x[i], n, part[0], part[n], no_left, n, v[i], n, work, length);
      });
      const Parts interleaved{static_cast<std::byte*>(w[i]), part.bytes};
      for (Size k = 0; k < 2 * n; ++k) std::memcpy(interleaved[k], part[k % 2 * n + k / 2], part.bytes);
      return info;
    });
  }

  Failure gesvd(const Matrices& a, const Array& values, const SingularVectors* vectors) override {
    const LapackRoutine routine = lapack_.routine(a.dtype(), "gesdd");
    const Size m = a.rows();
    const Size n = a.columns();
    const Size k = std::min(m, n);
    const Size vh_rows = vectors != nullptr ? vectors->vh.rows() : 1;
    const char job = vectors == nullptr ? 'N' : vectors->u.columns() == m && vh_rows == n ? 'A' : 'S';
    const Size reals = job == 'N' ? 7 * k : k * std::max(5 * k + 7, 2 * (m + n) + 1);
    check_size(lapack_, reals);
    StackCall call(stream_, "lapack_gesdd", a.count());
    const Parts x = call.parts(a);
    const Parts s = call.parts(values);
    const Parts u = vectors != nullptr ? call.parts(vectors->u) : Parts{};
    const Parts vh = vectors != nullptr ? call.parts(vectors->vh) : Parts{};
    return run(call, a, [=, dtype = a.dtype()](Size i) {
      std::vector<double> rwork = scratch(is_complex(dtype) ? reals : 0);
      std::vector<double> iwork = scratch(8 * k);
      return with_workspace(dtype, [&](void* work, Size length) {
        return is_complex(dtype)
                   ? routine(job, m, n, x[i], m, s[i], u[i], m, vh[i], vh_rows, work, length, rwork.data(),
                             iwork.data())
                   : routine(job, m, n, x[i], m, s[i], u[i], m, vh[i], vh_rows, work, length, iwork.data());
      });
    });
  }

 private:
  /// Queues `one` for each of the matrices, and waits.
  Failure run(const StackCall& call, const Matrices& matrices, std::function<int(Size)> one) const {
    check_size(lapack_, matrices.rows() * matrices.columns());
    call.on_host([one = std::move(one), infos = call.infos(), count = matrices.count()] {
      for (Size i = 0; i < count; ++i) infos[i] = one(i);
    });
    return call.outcome();
  }

  StreamState& stream_;
  const Lapack& lapack_ = Lapack::get();
};

}  // namespace

std::unique_ptr<Solver> make_lapack_solver(StreamState& stream) {
  return std::make_unique<LapackSolver>(stream);
}

}  // namespace cutwater::detail
