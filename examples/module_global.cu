__constant__ int my_constant = 314;

extern "C" __global__ void read_constant(int* out) { *out = my_constant; }
