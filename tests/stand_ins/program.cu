// An ordinary CUDA program. Its argument chooses a mistake, which it makes without checking for errors.

#include <cooperative_groups.h>

#include <cstdio>
#include <string>

__constant__ int scale;
__managed__ int total;

__global__ void count_up(int* values) { values[threadIdx.x] = scale * threadIdx.x; }

__global__ void add_up(const int* values) { total += values[threadIdx.x]; }

__global__ void reverse(int* values, int* reversed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] += 1;
  cooperative_groups::this_grid().sync();
  reversed[i] = values[63 - i];
}

int main(int count, char** words) {
  const std::string mistake = count > 1 ? words[1] : "";
  int* values = nullptr;
  int* reversed = nullptr;
  const int three = 3;
  cudaMalloc(&values, 64 * sizeof(int));
  cudaMallocManaged(&reversed, 64 * sizeof(int));
  cudaMemcpyToSymbol(scale, &three, sizeof(three));
  count_up<<<1, mistake == "overrun" ? 65 : 64>>>(values);
  if (mistake == "race") add_up<<<1, 64>>>(values);
  if (!mistake.empty()) return 0;

  void* arguments[] = {&values, &reversed};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(reverse), 8, 8, arguments);
  add_up<<<1, 1>>>(reversed);
  int last = 0;
  cudaMemcpy(&last, values + 63, sizeof(last), cudaMemcpyDefault);
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  count_up<<<1, 2000>>>(values);
  std::printf("%d %d %d sm_%d%d %s\n", last, reversed[1], total, properties.major, properties.minor,
              cudaGetErrorName(cudaGetLastError()));
  return cudaFree(values);
}
