// Sound uses of streams, graphs, devices and separately compiled code. It is linked with other_unit.cu.

#include "expect.hpp"

__device__ int twice(int value);
extern __device__ int base;
__managed__ int managed = 5;

static __device__ __noinline__ int helper(int value) { return value + 1; }

__global__ void linked(int* out) { *out = helper(twice(base++)) + managed++; }
__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
__global__ void raise_flag(volatile int* flag) { *flag = 1; }

__global__ void await_flag(const volatile int* flag) {
  while (*flag == 0) {
  }
}

int* zeros(int count) {
  int* values = nullptr;
  WORKS(cudaMalloc(&values, count * sizeof(int)));
  WORKS(cudaMemset(values, 0, count * sizeof(int)));
  WORKS(cudaDeviceSynchronize());
  return values;
}

int first_of(const int* values) {
  int value = 0;
  WORKS(cudaMemcpy(&value, values, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  WORKS(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

void follow(cudaStream_t later, cudaStream_t earlier) {
  cudaEvent_t event = nullptr;
  WORKS(cudaEventCreate(&event));
  WORKS(cudaEventRecord(event, earlier));
  WORKS(cudaStreamWaitEvent(later, event));
  WORKS(cudaEventDestroy(event));
}

void overlap_and_order_streams() {
  int* values = zeros(64);
  const cudaStream_t first = new_stream();
  const cudaStream_t second = new_stream();
  await_flag<<<1, 1, 0, first>>>(values + 63);
  EXPECT(cudaStreamQuery(first) == cudaErrorNotReady);
  raise_flag<<<1, 1, 0, second>>>(values + 63);
  add<<<1, 16, 0, first>>>(values, 1);
  add<<<1, 16, 0, second>>>(values + 16, 1);
  follow(second, first);
  add<<<1, 32, 0, second>>>(values, 10);
  WORKS(cudaStreamSynchronize(second));
  add<<<1, 32, 0, new_stream(cudaStreamDefault)>>>(values, 100);
  add<<<1, 32>>>(values, 1000);
  EXPECT(first_of(values) == 1111 && first_of(values + 16) == 1111);
}

void stage_pageable_memory() {
  int* values = zeros(2);
  const cudaStream_t stream = new_stream();
  int source = 7;
  await_flag<<<1, 1, 0, stream>>>(values + 1);
  WORKS(cudaMemcpyAsync(values, &source, sizeof source, cudaMemcpyHostToDevice, stream));
  source = 8;
  raise_flag<<<1, 1>>>(values + 1);
  WORKS(cudaStreamSynchronize(stream));
  EXPECT(first_of(values) == 7);
}

cudaGraph_t capture(int* values, int amount, int* calls) {
  const cudaStream_t origin = new_stream();
  const cudaStream_t side = new_stream();
  cudaGraph_t graph = nullptr;
  int* scratch = nullptr;
  WORKS(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  WORKS(cudaMallocAsync(&scratch, sizeof(int), origin));
  follow(side, origin);
  add<<<1, 1, 0, side>>>(values, amount);
  follow(origin, side);
  WORKS(cudaMemcpyAsync(scratch, values, sizeof(int), cudaMemcpyDeviceToDevice, origin));
  WORKS(cudaMemcpyAsync(values + 1, scratch, sizeof(int), cudaMemcpyDeviceToDevice, origin));
  WORKS(cudaFreeAsync(scratch, origin));
  WORKS(cudaLaunchHostFunc(
      origin, [](void* count) { ++*static_cast<int*>(count); }, calls));
  WORKS(cudaStreamEndCapture(origin, &graph));
  return graph;
}

void replay_a_capture() {
  int* values = zeros(2);
  int calls = 0;
  cudaGraphExec_t executable = nullptr;
  cudaGraphExecUpdateResultInfo outcome{};
  const cudaGraph_t graph = capture(values, 1, &calls);
  WORKS(cudaGraphInstantiate(&executable, graph));
  WORKS(cudaGraphDestroy(graph));
  EXPECT(first_of(values) == 0);
  for (int i = 0; i < 3; ++i) WORKS(cudaGraphLaunch(executable, nullptr));
  WORKS(cudaGraphExecUpdate(executable, capture(values, 10, &calls), &outcome));
  WORKS(cudaGraphLaunch(executable, nullptr));
  EXPECT(first_of(values + 1) == 13 && calls == 4);
}

void build_a_graph() {
  int* values = zeros(1);
  int amount = 2;
  void* arguments[] = {&values, &amount};
  const cudaKernelNodeParams launch{reinterpret_cast<void*>(add), 1, 1, 0, arguments};
  const cudaMemsetParams fill{values, 0, 40, 4, 1, 1};
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t first = nullptr;
  cudaGraphNode_t second = nullptr;
  cudaGraphExec_t executable = nullptr;
  WORKS(cudaGraphCreate(&graph, 0));
  WORKS(cudaGraphAddKernelNode(&second, graph, nullptr, 0, &launch));
  WORKS(cudaGraphAddMemsetNode(&first, graph, nullptr, 0, &fill));
  WORKS(cudaGraphAddDependencies(graph, &first, &second, nullptr, 1));
  WORKS(cudaGraphInstantiate(&executable, graph));
  amount = 3;
  WORKS(cudaGraphLaunch(executable, nullptr));
  EXPECT(first_of(values) == 42);
  WORKS(cudaGraphExecKernelNodeSetParams(executable, second, &launch));
  WORKS(cudaGraphLaunch(executable, nullptr));
  EXPECT(first_of(values) == 43);
}

void use_two_devices() {
  int* here = zeros(1);
  add<<<1, 1>>>(here, 9);
  WORKS(cudaDeviceSynchronize());
  WORKS(cudaSetDevice(1));
  int* there = zeros(1);
  cudaPointerAttributes facts{};
  WORKS(cudaPointerGetAttributes(&facts, there));
  WORKS(cudaMemcpyPeer(there, 1, here, 0, sizeof(int)));
  EXPECT(facts.device == 1 && first_of(there) == 9);
  WORKS(cudaSetDevice(0));
}

void start_afresh_after_a_reset() {
  for (int round = 0; round < 2; ++round) {
    int* out = zeros(1);
    linked<<<1, 1>>>(out);
    EXPECT(first_of(out) == 2 * (10 + 1000) + 1 + 5 && managed == 6);
    WORKS(cudaDeviceReset());
    cudaPointerAttributes facts{};
    WORKS(cudaPointerGetAttributes(&facts, out));
    EXPECT(facts.type == cudaMemoryTypeUnregistered);
  }
}

int main() {
  overlap_and_order_streams();
  stage_pageable_memory();
  replay_a_capture();
  build_a_graph();
  use_two_devices();
  start_afresh_after_a_reset();
  WORKS(cudaGetLastError());
  return failures;
}
