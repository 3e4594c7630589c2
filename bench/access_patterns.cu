// Common ways to touch memory, good and bad, for comparing `cutwater exec --report` with a GPU's own
// counters. README.md has the two commands.

constexpr int side = 256;
constexpr int count = side * side;
constexpr int tile = 32;

__device__ int position() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void shifted(float* out, const float* in) { out[position()] = in[position() + 3]; }

__global__ void strided(double* out, const double* in) { out[position()] = in[position() * 3]; }

__global__ void gathered(float* out, const float* in) {
  out[position()] = in[(position() * 2654435761U >> 9) % 1024];
}

__global__ void lengths(float* out, const float3* in) {
  const float3 point = in[position()];
  out[position()] = point.x * point.x + point.y * point.y + point.z * point.z;
}

__global__ void stencil(float* out, const float* in) {
  const int x = blockIdx.x * tile + threadIdx.x;
  const int y = blockIdx.y * tile + threadIdx.y;
  if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return;
  const float* middle = in + y * side + x;
  out[y * side + x] = middle[-side] + middle[-1] + middle[1] + middle[side];
}

__global__ void transposed(float* out, const float* in) {
  const int x = blockIdx.x * tile + threadIdx.x;
  const int y = blockIdx.y * tile + threadIdx.y;
  out[x * side + y] = in[y * side + x];
}

template <class T, int padding>
__global__ void transposed_by_tiles(T* out, const T* in) {
  __shared__ T held[tile][tile + padding];
  held[threadIdx.y][threadIdx.x] =
      in[(blockIdx.y * tile + threadIdx.y) * side + blockIdx.x * tile + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * tile + threadIdx.y) * side + blockIdx.y * tile + threadIdx.x] =
      held[threadIdx.x][threadIdx.y];
}

__global__ void interleaved_sum(float* out, const float* in) {
  __shared__ float sums[256];
  sums[threadIdx.x] = in[position()];
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const unsigned i = 2 * step * threadIdx.x;
    if (i < blockDim.x) sums[i] += sums[i + step];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

__global__ void product_by_tiles(float* out, const float* in) {
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile];
  const int x = blockIdx.x * tile + threadIdx.x;
  const int y = blockIdx.y * tile + threadIdx.y;
  float sum = 0;
  for (int start = 0; start < side; start += tile) {
    left[threadIdx.y][threadIdx.x] = in[y * side + start + threadIdx.x];
    right[threadIdx.x][threadIdx.y] = in[(start + threadIdx.y) * side + x];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += left[threadIdx.y][k] * right[threadIdx.x][k];
    __syncthreads();
  }
  out[y * side + x] = sum;
}

template <class T>
T* zeros() {
  T* memory = nullptr;
  cudaMalloc(&memory, 4 * count * sizeof(T));
  cudaMemset(memory, 0, 4 * count * sizeof(T));
  return memory;
}

int main() {
  const dim3 tiles(side / tile, side / tile);
  const dim3 square(tile, tile);
  shifted<<<side, side>>>(zeros<float>(), zeros<float>());
  strided<<<side, side>>>(zeros<double>(), zeros<double>());
  gathered<<<side, side>>>(zeros<float>(), zeros<float>());
  lengths<<<side, side>>>(zeros<float>(), zeros<float3>());
  stencil<<<tiles, square>>>(zeros<float>(), zeros<float>());
  transposed<<<tiles, square>>>(zeros<float>(), zeros<float>());
  transposed_by_tiles<float, 0><<<tiles, square>>>(zeros<float>(), zeros<float>());
  transposed_by_tiles<float, 1><<<tiles, square>>>(zeros<float>(), zeros<float>());
  transposed_by_tiles<double, 2><<<tiles, square>>>(zeros<double>(), zeros<double>());
  interleaved_sum<<<side, side>>>(zeros<float>(), zeros<float>());
  product_by_tiles<<<tiles, square>>>(zeros<float>(), zeros<float>());
  return cudaDeviceSynchronize();
}
