// The solver of a GPU: cuSOLVER, with cuBLAS for stacks of small systems.

#include <algorithm>
#include <bit>
#include <memory>

#include "array/allocation.hpp"
#include "array/libraries/cusolver.hpp"
#include "array/linalg/solver.hpp"
#include "core/best_effort.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {
namespace {

using namespace cusolver;
using cublas::type_of;
using Parts = StackCall::Parts;

/// Beyond this side, one matrix at a time occupies the GPU better than the batched routines do.
constexpr Size longest_batched_side = 256;

/// cuSOLVER's limit for a batched SVD.
constexpr Size longest_jacobi_side = 32;

/// A batched routine is given this many matrices at a time, which bounds its grid and its workspace.
constexpr Size largest_batch = 1 << 14;
constexpr Size largest_eigen_batch = 1 << 10;  // Each matrix takes 280 KB or more.

bool is_batched(const Matrices& a, Size longest_side = longest_batched_side) {
  return a.count() > 1 && std::max(a.rows(), a.columns()) <= longest_side;
}

int narrow(Size size) { return static_cast<int>(size); }

struct Workspace {
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  void* device = nullptr;
  void* host = nullptr;
};

class GpuSolver final : public Solver {
 public:
  explicit GpuSolver(StreamState& stream) : stream_(stream) {}
  GpuSolver(const GpuSolver&) = delete;
  GpuSolver& operator=(const GpuSolver&) = delete;
  ~GpuSolver() override {
    best_effort([this] { api_.give_back(session_); });
  }

  Pivoting getrf(const Matrices& a) override {
    const Size n = a.rows();
    const Type type = type_of(a.dtype());
    const Array pivots = allocate_array(stream_, is_batched(a) ? DType::int32 : DType::int64, {a.count(), n});
    StackCall call(stream_, "cusolver_getrf", a.count());
    const Parts x = call.parts(a);
    const Parts p = call.parts(pivots);
    if (is_batched(a)) {
      const Parts table = table_of(call, x, a.count());
      return {pivots,
              run_in_cublas(call, a.count(),
                            [&](const cublas::Library& blas, cublas::Handle handle, Size i, int count) {
                              return blas.getrf_batched[a.dtype()](handle, narrow(n), table[i], narrow(n),
                                                                   p[i], call.infos() + i, count);
                            })};
    }
    const Workspace w = workspace(call, [&](std::size_t* device, std::size_t* host) {
      return api_.getrf_size(handle_, options_, n, n, type, x[0], n, type, device, host);
    });
    return {pivots, run(call, a.count(), [&](Size i) {
              return api_.getrf(handle_, options_, n, n, type, x[i], n, p[i], type, w.device, w.device_bytes,
                                w.host, w.host_bytes, call.infos() + i);
            })};
  }

  void getrs(const Matrices& a, const Array& pivots, const Matrices& b) override {
    const Size n = a.rows();
    const Type type = type_of(a.dtype());
    StackCall call(stream_, "cusolver_getrs", a.count());
    const Parts x = call.parts(a);
    const Parts p = call.parts(pivots);
    const Parts y = call.parts(b);
    if (is_batched(a)) {
      const Parts xs = table_of(call, x, a.count());
      const Parts ys = table_of(call, y, a.count());
      run_in_cublas(
          call, a.count(), [&](const cublas::Library& blas, cublas::Handle handle, Size i, int count) {
            int refused = 0;  // The status says so too.
            return blas.getrs_batched[a.dtype()](handle, Transpose::no, narrow(n), narrow(b.columns()), xs[i],
                                                 narrow(n), p[i], ys[i], narrow(n), &refused, count);
          });
      return;
    }
    run(call, a.count(), [&](Size i) {
      return api_.getrs(handle_, options_, Transpose::no, n, b.columns(), type, x[i], n, p[i], type, y[i], n,
                        call.infos() + i);
    });
  }

  Failure potrf(const Matrices& a) override {
    const Size n = a.rows();
    const Type type = type_of(a.dtype());
    StackCall call(stream_, "cusolver_potrf", a.count());
    const Parts x = call.parts(a);
    if (is_batched(a)) {
      const Parts table = table_of(call, x, a.count());
      return run_batches(call, a.count(), largest_batch, [&](Size i, int count) {
        return api_.potrf_batched[a.dtype()](handle_, Triangle::lower, narrow(n), table[i], narrow(n),
                                             call.infos() + i, count);
      });
    }
    const Workspace w = workspace(call, [&](std::size_t* device, std::size_t* host) {
      return api_.potrf_size(handle_, options_, Triangle::lower, n, type, x[0], n, type, device, host);
    });
    return run(call, a.count(), [&](Size i) {
      return api_.potrf(handle_, options_, Triangle::lower, n, type, x[i], n, type, w.device, w.device_bytes,
                        w.host, w.host_bytes, call.infos() + i);
    });
  }

  void geqrf(const Matrices& a, const Array& scales) override {
    const Size m = a.rows();
    const Size n = a.columns();
    const Type type = type_of(a.dtype());
    StackCall call(stream_, "cusolver_geqrf", a.count());
    const Parts x = call.parts(a);
    const Parts tau = call.parts(scales);
    const Workspace w = workspace(call, [&](std::size_t* device, std::size_t* host) {
      return api_.geqrf_size(handle_, options_, m, n, type, x[0], m, type, tau[0], type, device, host);
    });
    run(call, a.count(), [&](Size i) {
      return api_.geqrf(handle_, options_, m, n, type, x[i], m, type, tau[i], type, w.device, w.device_bytes,
                        w.host, w.host_bytes, call.infos() + i);
    });
  }

  void orgqr(const Matrices& a, const Array& scales) override {
    const int m = narrow(a.rows());
    const int n = narrow(a.columns());
    const int k = narrow(scales.shape()[1]);
    StackCall call(stream_, "cusolver_orgqr", a.count());
    const Parts x = call.parts(a);
    const Parts tau = call.parts(scales);
    int length = 0;
    ask([&] { return api_.orgqr_size[a.dtype()](handle_, m, n, k, x[0], m, tau[0], &length); });
    void* const work = call.workspace(length * size_of(a.dtype()));
    run(call, a.count(), [&](Size i) {
      return api_.orgqr[a.dtype()](handle_, m, n, k, x[i], m, tau[i], work, length, call.infos() + i);
    });
  }

  Failure syevd(const Matrices& a, const Array& values, bool vectors) override {
    const Size n = a.rows();
    const Type type = type_of(a.dtype());
    const Type real = type_of(values.dtype());
    const Vectors job = vectors ? Vectors::yes : Vectors::no;
    StackCall call(stream_, "cusolver_syevd", a.count());
    const Parts x = call.parts(a);
    const Parts v = call.parts(values);
    if (is_batched(a) && api_.syev_batched != nullptr) {
      const Workspace w = workspace(call, [&](std::size_t* device, std::size_t* host) {
        return api_.syev_batched_size(handle_, options_, job, Triangle::lower, n, type, x[0], n, real, v[0],
                                      type, device, host, std::min(a.count(), largest_eigen_batch));
      });
      return run_batches(call, a.count(), largest_eigen_batch, [&](Size i, int count) {
        return api_.syev_batched(handle_, options_, job, Triangle::lower, n, type, x[i], n, real, v[i], type,
                                 w.device, w.device_bytes, w.host, w.host_bytes, call.infos() + i, count);
      });
    }
    const Workspace w = workspace(call, [&](std::size_t* device, std::size_t* host) {
      return api_.syevd_size(handle_, options_, job, Triangle::lower, n, type, x[0], n, real, v[0], type,
                             device, host);
    });
    return run(call, a.count(), [&](Size i) {
      return api_.syevd(handle_, options_, job, Triangle::lower, n, type, x[i], n, real, v[i], type, w.device,
                        w.device_bytes, w.host, w.host_bytes, call.infos() + i);
    });
  }

  Failure geev(const Matrices& a, const Array& values, const Matrices* vectors) override {
    if (api_.geev == nullptr) {
      throw LoadError(
          "eig and eigvals need the cuSOLVER of CUDA 12.6 or later. Upgrade it, or use the CPU device.");
    }
    const Size n = a.rows();
    const Type type = type_of(a.dtype());
    const Type complex = type_of(values.dtype());
    const Vectors job = vectors != nullptr ? Vectors::yes : Vectors::no;
    StackCall call(stream_, "cusolver_geev", a.count());
    const Parts x = call.parts(a);
    const Parts v = call.parts(values);
    const Parts right = vectors != nullptr ? call.parts(*vectors) : Parts{};
    const Workspace w = workspace(call, [&](std::size_t* device, std::size_t* host) {
      return api_.geev_size(handle_, options_, Vectors::no, job, n, type, x[0], n, complex, v[0], type,
                            nullptr, n, type, right[0], n, type, device, host);
    });
    return run(call, a.count(), [&](Size i) {
      return api_.geev(handle_, options_, Vectors::no, job, n, type, x[i], n, complex, v[i], type, nullptr, n,
                       type, right[i], n, type, w.device, w.device_bytes, w.host, w.host_bytes,
                       call.infos() + i);
    });
  }

  Failure gesvd(const Matrices& a, const Array& values, const SingularVectors* vectors) override {
    if (is_batched(a, longest_jacobi_side) && !jacobi_svd({copy(a.transposed)}, values, vectors)) return {};
    if (a.rows() >= a.columns()) return tall_svd(a, values, vectors);
    // The transpose has the same factors, transposed and swapped.
    const Matrices tall{copy(a.view())};
    if (vectors == nullptr) return tall_svd(tall, values, nullptr);
    const SingularVectors swapped{unset(a, a.columns(), vectors->vh.rows()), unset(a, a.rows(), a.rows())};
    const Failure failure = tall_svd(tall, values, &swapped);
    vectors->u.transposed.assign(swapped.vh.view());
    vectors->vh.transposed.assign(swapped.u.view());
    return failure;
  }

 private:
  Failure tall_svd(const Matrices& a, const Array& values, const SingularVectors* vectors) {
    const Size m = a.rows();
    const Size n = a.columns();
    const Type type = type_of(a.dtype());
    const Type real = type_of(values.dtype());
    const signed char job = vectors == nullptr ? 'N' : vectors->u.columns() == m ? 'A' : 'S';
    StackCall call(stream_, "cusolver_gesvd", a.count());
    const Parts x = call.parts(a);
    const Parts s = call.parts(values);
    const Parts u = vectors != nullptr ? call.parts(vectors->u) : Parts{};
    const Parts vh = vectors != nullptr ? call.parts(vectors->vh) : Parts{};
    const Workspace w = workspace(call, [&](std::size_t* device, std::size_t* host) {
      return api_.gesvd_size(handle_, options_, job, job, m, n, type, x[0], m, real, s[0], type, u[0], m,
                             type, vh[0], n, type, device, host);
    });
    return run(call, a.count(), [&](Size i) {
      return api_.gesvd(handle_, options_, job, job, m, n, type, x[i], m, real, s[i], type, u[i], m, type,
                        vh[i], n, type, w.device, w.device_bytes, w.host, w.host_bytes, call.infos() + i);
    });
  }

  /// It always makes square factors, and V where we want its adjoint.
  Failure jacobi_svd(const Matrices& a, const Array& values, const SingularVectors* vectors) {
    const int m = narrow(a.rows());
    const int n = narrow(a.columns());
    const Vectors job = vectors != nullptr ? Vectors::yes : Vectors::no;
    const Matrices left = unset(a, m, m);
    const Matrices right = unset(a, n, n);
    StackCall call(stream_, "cusolver_gesvdj", a.count());
    const Parts x = call.parts(a);
    const Parts s = call.parts(values);
    const Parts u = call.parts(left);
    const Parts v = call.parts(right);
    int length = 0;
    ask([&] {
      return api_.gesvdj_batched_size[a.dtype()](handle_, job, m, n, x[0], m, s[0], u[0], m, v[0], n, &length,
                                                 session_.jacobi, narrow(std::min(a.count(), largest_batch)));
    });
    void* const work = call.workspace(length * size_of(a.dtype()));
    const Failure failure = run_batches(call, a.count(), largest_batch, [&](Size i, int count) {
      return api_.gesvdj_batched[a.dtype()](handle_, job, m, n, x[i], m, s[i], u[i], m, v[i], n, work, length,
                                            call.infos() + i, session_.jacobi, count);
    });
    if (vectors != nullptr && !failure) {
      vectors->u.transposed.assign(left.transposed[{Slice{}, Slice{0, vectors->u.columns()}}]);
      vectors->vh.view().assign(conj(right.transposed[{Slice{}, Slice{0, vectors->vh.rows()}}]));
    }
    return failure;
  }

  Matrices unset(const Matrices& like, Size rows, Size columns) const {
    return Matrices::unset(stream_, like.dtype(), like.count(), rows, columns);
  }

  /// The addresses of the matrices, in device memory.
  Parts table_of(StackCall& call, const Parts& matrices, Size count) const {
    const Array positions = arange(0, count, 1, DType::int64, Internals::handle(stream_));
    return call.parts(positions * matrices.bytes + std::bit_cast<std::int64_t>(matrices.first));
  }

  void ask(const std::function<Status()>& query) const {
    in_context(stream_.device(), [&] { api_.check(query(), "size its workspace"); });
  }

  Workspace workspace(StackCall& call, const std::function<Status(std::size_t*, std::size_t*)>& query) {
    Workspace result;
    ask([&] { return query(&result.device_bytes, &result.host_bytes); });
    host_workspace_ = std::make_unique_for_overwrite<std::byte[]>(result.host_bytes);
    result.device = call.workspace(result.device_bytes);
    result.host = host_workspace_.get();
    return result;
  }

  Failure run_batches(const StackCall& call, Size count, Size batch,
                      const std::function<Status(Size, int)>& some) const {
    call.on_gpu_waiting([&](void* stream) {
      api_.check(api_.set_stream(handle_, stream), "use a stream");
      for (Size i = 0; i < count; i += batch)
        api_.check(some(i, narrow(std::min(batch, count - i))), "factorize a matrix");
    });
    return call.outcome();
  }

  Failure run(const StackCall& call, Size count, const std::function<Status(Size)>& one) const {
    return run_batches(call, count, 1, [&](Size i, int /*count*/) { return one(i); });
  }

  template <class Some>
  Failure run_in_cublas(StackCall& call, Size count, const Some& some) const {
    const cublas::Library& blas = cublas::Library::of(stream_.device());
    blas.run(call, [&](cublas::Handle handle) {
      for (Size i = 0; i < count; i += largest_batch) {
        blas.check(some(blas, handle, i, narrow(std::min(largest_batch, count - i))),
                   "solve a stack of systems");
      }
    });
    return call.outcome();
  }

  StreamState& stream_;
  Library& api_ = Library::of(stream_.device());
  Session session_ = api_.borrow();
  Handle handle_ = session_.handle;
  Options options_ = session_.options;
  std::unique_ptr<std::byte[]> host_workspace_;
};

}  // namespace

std::unique_ptr<Solver> make_gpu_solver(StreamState& stream) { return std::make_unique<GpuSolver>(stream); }

}  // namespace cutwater::detail
