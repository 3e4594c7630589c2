// Moves data through buffers and a kernel, all in order on one stream.

#include <cutwater/cutwater.hpp>

#include <cstdio>
#include <vector>

namespace cw = cutwater;

constexpr const char* source = R"(
extern "C" __global__ void fill(float* out, float value, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = value;
})";

int main() try {
  const cw::Stream stream;  // On the first GPU, or else on the CPU.

  const auto uploaded = cw::Buffer<float>::from_host(std::vector<float>(1000, 1.0F), stream);
  const auto copied = cw::Buffer<float>::uninitialized(1000, stream);
  copied.copy_from(uploaded, stream);
  const auto zeroed = cw::Buffer<float>::zeros(1000, stream);

  // The launch is checked against the kernel's signature: the double becomes a float, the size_t an int.
  const cw::Kernel fill = cw::compile(source).kernel("fill");
  fill({.grid = 4, .block = 256, .stream = stream}, uploaded, 3.14, uploaded.size());

  // Only downloads wait.
  std::printf("copied %g, zeroed %g, filled %g\n", copied.to_vector(stream).back(),
              zeroed.to_vector(stream).back(), uploaded.to_vector(stream).back());

  // A buffer may be dropped while work on it is queued: its memory is reused only after that work.
  fill({.threads = 1000, .stream = stream}, cw::Buffer<float>::uninitialized(1000, stream), 2.5, 1000);
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
