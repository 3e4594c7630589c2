// Checks the runtime's calls, used well and badly. The statuses are those that NVIDIA's runtime gives.

#include <cstring>
#include <numeric>
#include <vector>

#include "expect.hpp"

#define GIVES(status, ...) expect((__VA_ARGS__) == status && cudaGetLastError() == status, #__VA_ARGS__)
#undef WORKS
#define WORKS(...) GIVES(cudaSuccess, __VA_ARGS__)

__device__ int table[4];

__global__ void __launch_bounds__(64) nothing() {}
__global__ void try_to_allocate(size_t bytes) { table[0] = malloc(bytes) != nullptr; }

void use_the_heap() {
  size_t limit = 0;
  int worked = 0;
  WORKS(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  WORKS(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
  EXPECT(limit == 64 << 20);
  cudaLaunchConfig_t config{.gridDim = 1, .blockDim = 1};
  for (const size_t bytes : {size_t{20} << 20, size_t{80} << 20}) {
    WORKS(cudaLaunchKernelEx(&config, try_to_allocate, bytes));
    WORKS(cudaMemcpyFromSymbol(&worked, table, sizeof(worked)));
    EXPECT(worked == (bytes < limit));
  }
}

void copy_boxes() {
  std::vector<char> host(5 * 4 * 3);
  std::iota(host.begin(), host.end(), 0);
  cudaPitchedPtr box{};
  WORKS(cudaMalloc3D(&box, {5, 4, 3}));
  WORKS(cudaMemset3D(box, 99, {5, 4, 3}));
  const cudaPitchedPtr on_host{host.data(), 5, 5, 4};
  const cudaMemcpy3DParms in{.srcPos = {1, 2, 0},
                             .srcPtr = on_host,
                             .dstPos = {3, 0, 1},
                             .dstPtr = box,
                             .extent = {2, 2, 2},
                             .kind = cudaMemcpyHostToDevice};
  const cudaMemcpy3DParms out{
      .srcPtr = box, .dstPtr = on_host, .extent = {5, 4, 3}, .kind = cudaMemcpyDeviceToHost};
  WORKS(cudaMemcpy3DAsync(&in));
  WORKS(cudaMemcpy3D(&out));
  std::vector<char> expected(host.size(), 99);
  for (const int offset : {0, 1, 5, 6, 20, 21, 25, 26}) expected[23 + offset] = 11 + offset;
  EXPECT(host == expected);
}

void launch_badly() {
  GIVES(cudaErrorInvalidValue, nothing<<<1, 128>>>(), cudaPeekAtLastError());
  GIVES(cudaErrorInvalidValue, nothing<<<0, 1>>>(), cudaPeekAtLastError());
  GIVES(cudaErrorInvalidValue, nothing<<<1, 1, 50000>>>(), cudaPeekAtLastError());
  GIVES(cudaErrorCooperativeLaunchTooLarge, cudaLaunchCooperativeKernel(nothing, 100000, 64, nullptr));
  GIVES(cudaErrorInvalidValue, cudaLaunchKernel(try_to_allocate, 1, 1, nullptr));
  GIVES(cudaErrorInvalidResourceHandle, cudaLaunchKernel(reinterpret_cast<void*>(expect), 1, 1, nullptr));
}

void misuse_memory() {
  int host[64] = {};
  int* device = nullptr;
  GIVES(cudaErrorMemoryAllocation, cudaMalloc(&device, size_t{1} << 50));
  WORKS(cudaMalloc(&device, 128));
  GIVES(cudaErrorInvalidValue, cudaFree(device + 1));
  GIVES(cudaErrorInvalidValue, cudaFreeHost(device));
  GIVES(cudaErrorInvalidValue, cudaMemcpy(device, host, 256, cudaMemcpyHostToDevice));
  GIVES(cudaErrorInvalidValue, cudaMemcpy(host, device, 128, cudaMemcpyHostToDevice));
  GIVES(cudaErrorInvalidPitchValue, cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
  GIVES(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, host, 32));
  GIVES(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(host, host, 4));
  GIVES(cudaErrorInvalidMemcpyDirection, cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  WORKS(cudaHostRegister(host, 256, 0));
  GIVES(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(host, 256, 0));
  WORKS(cudaHostUnregister(host));
  GIVES(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(host));
}

void use_streams_and_events() {
  cudaStream_t stream = nullptr;
  cudaEvent_t timed = nullptr;
  cudaEvent_t untimed = nullptr;
  unsigned flags = 0;
  float milliseconds = -1;
  WORKS(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  WORKS(cudaStreamGetFlags(stream, &flags));
  EXPECT(flags == cudaStreamNonBlocking);
  WORKS(cudaEventCreate(&timed));
  WORKS(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  GIVES(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, timed, timed));
  for (const cudaEvent_t event : {timed, untimed}) WORKS(cudaEventRecord(event, stream));
  WORKS(cudaStreamSynchronize(stream));
  GIVES(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, timed, untimed));
  WORKS(cudaEventElapsedTime(&milliseconds, timed, timed));
  EXPECT(milliseconds == 0);
}

int main() {
  use_the_heap();
  copy_boxes();
  launch_badly();
  misuse_memory();
  use_streams_and_events();
  GIVES(cudaErrorInvalidDevice, cudaSetDevice(99));
  EXPECT(std::strcmp(cudaGetErrorName(cudaErrorInvalidConfiguration), "cudaErrorInvalidConfiguration") == 0);
  return failures;
}
