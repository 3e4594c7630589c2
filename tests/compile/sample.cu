__constant__ int my_constant = 314;

extern "C" __global__ void offset(float* out, float by) { out[threadIdx.x] = my_constant + by; }

namespace ns {
__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
}  // namespace ns
