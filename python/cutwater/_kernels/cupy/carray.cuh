#pragma once

// The types that the code of an ElementwiseKernel or a ReductionKernel sees.

#include <cutwater/view.cuh>

/// Stored in 16 bits, and computed with as a float.
class float16 {
 public:
  float16() = default;

  template <class T>
  __device__ float16(T value) {
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits_) : "d"(static_cast<double>(value)));
  }

  __device__ operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits_));
    return value;
  }

  __device__ float16& operator+=(float other) { return *this = *this + other; }
  __device__ float16& operator-=(float other) { return *this = *this - other; }
  __device__ float16& operator*=(float other) { return *this = *this * other; }
  __device__ float16& operator/=(float other) { return *this = *this / other; }

 private:
  unsigned short bits_;
};

/// A `raw` array of `N` axes. One index counts its elements in row-major order; an array of them is
/// coordinates.
template <class T, int N>
class CArray {
 public:
  static constexpr int ndim = N;
  static constexpr int axes = N == 0 ? 1 : N;

  __device__ CArray(cutwater::View<T, axes> view, bool is_contiguous)
      : view_(view), is_contiguous_(is_contiguous) {
    for (int axis = 0; axis < axes; ++axis) {
      shape_[axis] = view.shape(axis);
      strides_[axis] = view.stride(axis) * static_cast<long long>(sizeof(T));
    }
  }

  __device__ long long size() const { return view_.size(); }
  __device__ const long long* shape() const { return shape_; }
  __device__ const long long* strides() const { return strides_; }
  __device__ T* data() const { return view_.data(); }

  __device__ T& operator[](long long index) const { return is_contiguous_ ? data()[index] : view_[index]; }

  template <class Integer>
  __device__ T& operator[](const Integer* coordinates) const {
    long long offset = 0;
    for (int axis = 0; axis < N; ++axis) offset += coordinates[axis] * view_.stride(axis);
    return data()[offset];
  }

 private:
  cutwater::View<T, axes> view_;
  bool is_contiguous_;
  long long shape_[axes];
  long long strides_[axes];
};

/// The space that a kernel runs over, and the current element's place in it.
template <int N>
class CIndexer {
 public:
  static constexpr int ndim = N;

  __device__ explicit CIndexer(const long long* shape) : shape_(shape) {}

  __device__ long long size() const {
    long long count = 1;
    for (int axis = 0; axis < N; ++axis) count *= shape_[axis];
    return count;
  }

  __device__ void set(long long index) {
    for (int axis = N - 1; axis > 0; --axis) {
      coordinates_[axis] = index % shape_[axis];
      index /= shape_[axis];
    }
    coordinates_[0] = index;
  }

  __device__ const long long* get() const { return coordinates_; }

  /// The current element of a view that has this shape.
  template <class T>
  __device__ T& of(const cutwater::View<T, N>& view) const {
    long long offset = 0;
    for (int axis = 0; axis < N; ++axis) offset += coordinates_[axis] * view.stride(axis);
    return view.data()[offset];
  }

 private:
  const long long* shape_;
  long long coordinates_[N];
};

template <int N>
struct CShape {
  long long lengths[N];
};
