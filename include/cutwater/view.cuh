#pragma once

// Device code. `compile` supplies this header by itself; nvcc finds it among the installed ones.

#if defined(CUTWATER_CHECK) && !defined(__CUDACC_RTC__)
#include <cassert>
#endif

namespace cutwater {

/// A kernel's parameter that takes any array of `T` with `N` axes, whatever its strides. A view of `const T`
/// counts as a read. With CUTWATER_CHECK defined, an index that is out of range fails an assertion.
template <class T, int N>
class View {
  static_assert(N >= 1, "A View has at least one axis.");

 public:
  /// The element at one index for each axis.
  template <class... Indices>
  __device__ T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == N, "Give a View one index for each axis.");
    const long long all[] = {static_cast<long long>(indices)...};
    long long offset = 0;
#pragma unroll
    for (int axis = 0; axis < N; ++axis) {
      const long long index = all[axis];
#if defined(CUTWATER_CHECK)
      assert(index >= 0 && index < shape(axis));
#endif
      offset += index * strides_[axis];
    }
    return data_[offset];
  }

  /// The element that has this number in row-major order.
  __device__ T& operator[](long long index) const {
#if defined(CUTWATER_CHECK)
    assert(index >= 0 && index < size());
#endif
    long long offset = 0;
#pragma unroll
    for (int axis = N - 1; axis > 0; --axis) {
      offset += index % shape_[axis] * strides_[axis];
      index /= shape_[axis];
    }
    return data_[offset + index * strides_[0]];
  }

  __device__ long long size() const {
    long long count = 1;
#pragma unroll
    for (int axis = 0; axis < N; ++axis) count *= shape_[axis];
    return count;
  }

  __device__ long long shape(int axis) const { return shape_[axis]; }

  /// In elements.
  __device__ long long stride(int axis) const { return strides_[axis]; }

  /// The element whose indices are all zero.
  __device__ T* data() const { return data_; }

 private:
  T* data_;
  long long shape_[N];
  long long strides_[N];
};

}  // namespace cutwater
