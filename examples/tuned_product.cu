// c = a b, for square row-major matrices.
// A block computes a tile of c, and each thread `rows` of the tile's elements.
template <int tile, int rows>
__global__ void product(float* c, const float* a, const float* b, int n) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const int x = threadIdx.x;
  const int first_y = threadIdx.y * rows;
  const int top = blockIdx.y * tile;
  const int column = blockIdx.x * tile + x;
  float sums[rows] = {};

  for (int start = 0; start < n; start += tile) {
    for (int y = first_y; y < first_y + rows; ++y) {
      a_tile[y][x] = top + y < n && start + x < n ? a[(top + y) * n + start + x] : 0;
      b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
    }
    __syncthreads();
    for (int k = 0; k < tile; ++k) {
      for (int i = 0; i < rows; ++i) sums[i] += a_tile[first_y + i][k] * b_tile[k][x];
    }
    __syncthreads();
  }

  for (int i = 0; i < rows; ++i) {
    const int row = top + first_y + i;
    if (row < n && column < n) c[row * n + column] = sums[i];
  }
}
