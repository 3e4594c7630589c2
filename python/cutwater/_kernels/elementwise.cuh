// The kernel of an ElementwiseKernel that cannot fuse. Each header in quotes holds some of the user's code,
// or declarations made from the parameters. Our own names start with an underscore, and `i` is CuPy's.

#include "types"
// The user's code may use those.
#include "preamble"

__global__ void _elementwise(
#include "parameters"
    const CShape<_RANK> _shape) {
#include "whole_operands"
  CIndexer<_RANK> _ind(_shape.lengths);
#include "loop_prep"
  const long long _step = static_cast<long long>(blockDim.x) * gridDim.x;
  for (long long i = static_cast<long long>(blockDim.x) * blockIdx.x + threadIdx.x; i < _ind.size();
       i += _step) {
    _ind.set(i);
#include "inputs"
#include "outputs"
    {
#include "operation"
      ;
    }
  }
#include "after_loop"
  ;
}
