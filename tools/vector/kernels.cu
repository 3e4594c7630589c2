// The host has checked that each kernel stays within its arrays. Those hold under 4 GB, so indices fit 32
// bits.

namespace {

__device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// Where element `index` of a dense box lies in its array.
__device__ unsigned locate(unsigned index, unsigned rank, const unsigned* starts,
                           const unsigned* dense_strides, const unsigned* strides) {
  unsigned offset = 0;
  for (unsigned axis = 0; axis < rank; ++axis) {
    offset += (starts[axis] + index / dense_strides[axis]) * strides[axis];
    index %= dense_strides[axis];
  }
  return offset;
}

}  // namespace

#define VECTOR_ARRAYS(name, result)                                                                   \
  extern "C" __global__ void Cuda_##name(double* out, const double* x, const double* y, unsigned n) { \
    const unsigned i = thread_number();                                                               \
    if (i >= n) return;                                                                               \
    const double a = x[i], b = y[i];                                                                  \
    out[i] = result;                                                                                  \
  }
#define VECTOR_SCALAR(name, result)                                                            \
  extern "C" __global__ void Cuda_##name(double* out, const double* x, double b, unsigned n) { \
    const unsigned i = thread_number();                                                        \
    if (i >= n) return;                                                                        \
    const double a = x[i];                                                                     \
    out[i] = result;                                                                           \
  }
#define VECTOR_UNARY(name, result)                                                   \
  extern "C" __global__ void Cuda_##name(double* out, const double* x, unsigned n) { \
    const unsigned i = thread_number();                                              \
    if (i >= n) return;                                                              \
    const double a = x[i];                                                           \
    out[i] = result;                                                                 \
  }
#include "functions.def"

// Neighbouring threads take neighbouring columns, so they share a row of `a` and read `b` side by side.
extern "C" __global__ void Cuda_Matmul(double* out, const double* a, const double* b, unsigned rows,
                                       unsigned columns, unsigned inner) {
  const unsigned i = thread_number();
  const unsigned row = i / columns, column = i % columns;
  if (row >= rows) return;
  double sum = 0;
  for (unsigned k = 0; k < inner; ++k) sum += a[row * inner + k] * b[k * columns + column];
  out[i] = sum;
}

extern "C" __global__ void Cuda_Conv2d(double* out, const double* data, const double* mask, unsigned rows,
                                       unsigned columns, unsigned mask_rows, unsigned mask_columns) {
  const unsigned i = thread_number();
  const unsigned width = columns - mask_columns + 1;
  const unsigned row = i / width, column = i % width;
  if (row + mask_rows > rows) return;
  double sum = 0;
  for (unsigned y = 0; y < mask_rows; ++y) {
    for (unsigned x = 0; x < mask_columns; ++x) {
      sum += data[(row + y) * columns + column + x] * mask[y * mask_columns + x];
    }
  }
  out[i] = sum;
}

extern "C" __global__ void Cuda_Get_Slice(double* out, const double* array, const unsigned* starts,
                                          const unsigned* dense_strides, const unsigned* strides,
                                          unsigned rank, unsigned n) {
  const unsigned i = thread_number();
  if (i < n) out[i] = array[locate(i, rank, starts, dense_strides, strides)];
}

extern "C" __global__ void Cuda_Set_Slice(double* array, const double* values, const unsigned* starts,
                                          const unsigned* dense_strides, const unsigned* strides,
                                          unsigned rank, unsigned n) {
  const unsigned i = thread_number();
  if (i < n) array[locate(i, rank, starts, dense_strides, strides)] = values[i];
}
