// Small kernels with many kinds of declaration, parameter and name.

struct Pair {
  int a;
  double b[2];
};

enum class Mode : short { plain };

template <bool, class T = void>
struct When {};
template <class T>
struct When<true, T> {
  using Type = T;
};
template <class T>
struct IsSmall {
  static constexpr bool value = sizeof(T) <= 4;
};

__constant__ float table[2][2] = {{1, 2.5F}, {-3}};
__device__ int counter = 7;
__device__ int* address = &counter;
__managed__ char word[] = "seed";

namespace ns {
namespace {
__device__ __noinline__ int twice(int x) { return 2 * x; }
__global__ void hidden(const float4* __restrict__ in, int (*rows)[3]) { (*rows)[0] = twice(in->x); }
}  // namespace

template <class T, int N>
__global__ void scale(T** out, Mode mode, int (*function)(int)) {
  __shared__ T tile[N];
  tile[threadIdx.x] = function(static_cast<int>(mode));
  __syncthreads();
  **out = __shfl_down_sync(~0U, tile[0], 1);
}
template __global__ void scale<float, 4>(float**, Mode, int (*)(int));

template <class T, class... Rest>
__global__ typename When<IsSmall<T>::value && sizeof...(Rest) != 0>::Type pack(T* out, Rest... rest) {
  *out = (rest + ...);
}
template __global__ void pack<int, char, long>(int*, char, long);
}  // namespace ns

template <class Function>
__global__ void apply(int* out, Function function) {
  *out = function(*out);
}

template <class T>
void launch(T* out) {
  apply<<<1, 1>>>(out, [=] __device__(T x) { return x + *out; });
  ns::hidden<<<1, 1>>>(nullptr, nullptr);
}
template void launch(int*);

#ifndef LEFT_OUT
extern "C" __global__ void __launch_bounds__(64) k(int* out, Pair pair) {
  *out = pair.b[*out] + table[1][*address];
}
#endif
