// Code that nvcc builds, with its own stream and memory, hands a pointer to cutwater and takes one back.
// Nothing is copied, and nothing waits until the end.

#include <cutwater.h>

#include <cstdio>
#include <cstdlib>

__global__ void produce(float* out) { out[threadIdx.x] = threadIdx.x; }

__global__ void consume(float* total, const float* in) { atomicAdd(total, in[threadIdx.x]); }

static void fail(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  std::exit(1);
}

static void check(cw_status status) {
  if (status != CW_OK) fail(cw_last_error());
}

static void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

int main() {
  constexpr int64_t count = 100;
  cw_device gpu;
  check(cw_device_find("cuda:0", &gpu));

  cudaStream_t stream;
  float* values;
  float* total;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&values, count * sizeof(float)));
  check(cudaMalloc(&total, sizeof(float)));
  check(cudaMemsetAsync(total, 0, sizeof(float), stream));
  produce<<<1, count, 0, stream>>>(values);

  // In: cutwater squares the values on a stream of its own, after the work that is pending on ours.
  cw_stream adopted;
  cw_memory borrowed;
  cw_array input, squares;
  check(cw_stream_adopt(stream, gpu, &adopted));
  check(cw_memory_borrow(values, count * sizeof(float), nullptr, nullptr, adopted, &borrowed));
  check(cw_array_from_memory(borrowed, CW_FLOAT32, &count, 1, &input));
  const cw_value operand = cw_value_array(input);
  check(cw_array_apply(CW_OP_square, &operand, 1, &squares));

  // Out: our stream waits for the result, whose memory is not reused until our kernel has read it.
  cw_memory result;
  cw_access access;
  void* pointer;
  check(cw_array_memory(squares, &result));
  check(cw_memory_access(result, CW_READ, adopted, &access, &pointer));
  consume<<<1, count, 0, stream>>>(total, static_cast<const float*>(pointer));
  check(cw_access_release(access));

  check(cw_memory_release(result));
  check(cw_memory_release(borrowed));
  check(cw_array_release(squares));
  check(cw_array_release(input));

  float sum;
  check(cudaMemcpyAsync(&sum, total, sizeof sum, cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  std::printf("the squares add up to %g\n", sum);
}
