// Makes the mistakes that its arguments name, and checks for no error. It skips itself where it finds no GPU.

#include <cstdio>
#include <cstring>

__global__ void set(int* values) { values[threadIdx.x] = 1; }
__global__ void copy(int* target, const int* source) { target[threadIdx.x] = source[threadIdx.x]; }

int main(int count, char** words) {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess) return 0;
  int* first = nullptr;
  int* second = nullptr;
  int* managed = nullptr;
  int host[64] = {};
  cudaStream_t one = nullptr;
  cudaStream_t other = nullptr;
  cudaMalloc(&first, 128);
  cudaMalloc(&second, 128);
  cudaMallocManaged(&managed, 128);
  cudaMemset(first, 0, 128);  // Whichever side of a race comes first, it reads nothing unwritten.
  cudaDeviceSynchronize();
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  for (int i = 1; i < count; ++i) {
    const auto is = [&](const char* name) { return std::strcmp(words[i], name) == 0; };
    if (is("block")) set<<<1, 2048>>>(first);
    if (is("overrun")) set<<<1, 33>>>(first);
    if (is("long_copy")) cudaMemcpy(first, host, 256, cudaMemcpyHostToDevice);
    if (is("null_copy")) cudaMemcpy(first, nullptr, 128, cudaMemcpyHostToDevice);
    if (is("double_free")) cudaFree(second), cudaFree(second);
    if (is("stale_stream")) cudaStreamDestroy(one), cudaStreamSynchronize(one);
    if (is("wait_in_capture"))
      cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal), cudaStreamSynchronize(one);
    if (is("texture")) cudaDestroyTextureObject(1);
    if (is("host_reads_device")) std::printf("%d", *first);
    if (is("unwritten")) cudaMemcpy(host, second, 128, cudaMemcpyDeviceToHost);
    if (is("streams")) set<<<1, 32, 0, one>>>(first), copy<<<1, 32, 0, other>>>(second, first);
    if (is("copy_beside_kernel")) set<<<1, 32, 0, one>>>(first), cudaMemset(first, 0, 4);
    if (is("managed")) set<<<1, 32>>>(managed), std::printf("%d", *managed);
    if (is("managed_elsewhere")) set<<<1, 8>>>(managed), std::printf("%d", managed[20]);
  }
  return 0;
}
