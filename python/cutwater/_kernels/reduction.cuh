// The kernels of a ReductionKernel that cannot fuse. See elementwise.cuh for the headers in quotes.
//
// The operands' last axes are the reduced ones. Each result's row is cut into `_pieces`, and a group of
// `_lanes` threads reduces a piece. With several pieces to a row, the kernel runs again to combine their
// totals.

#include "types"
// The user's code may use those.
#include "preamble"
// And that may define the type to reduce in.
#include "reduce_type"

static_assert(sizeof(_type_reduce) <= _MOST_BYTES, "The type to reduce in is too large.");

__device__ inline _type_reduce _combine(_type_reduce a, _type_reduce b) {
  return (
#include "reduce_expr"
  );
}

__global__ void __launch_bounds__(_THREADS) _reduction(
#include "parameters"
    const CShape<_RANK> _shape, const long long _rows, const int _lanes, const int _pieces,
    void* const _partial, const bool _combines) {
#include "whole_operands"
  __shared__ __align__(16) unsigned char _bytes[_THREADS * sizeof(_type_reduce)];
  _type_reduce* const _totals = reinterpret_cast<_type_reduce*>(_bytes);
  CIndexer<_RANK> _in_ind(_shape.lengths);
  const CIndexer<1> _out_ind(&_rows);
  const long long _length = _in_ind.size() / _rows;
  const long long _group = (static_cast<long long>(blockIdx.x) * _THREADS + threadIdx.x) / _lanes;
  const int _lane = threadIdx.x % _lanes;
  const int _groups_in_row = _combines ? 1 : _pieces;
  const long long _i = _group / _groups_in_row;

  _type_reduce _total = _type_reduce(
#include "identity"
  );
  // Without an identity, each thread has at least one term, and starts from that.
  bool _has_total = _HAS_IDENTITY;
  const auto _take = [&](_type_reduce _term) {
    _total = _has_total ? _combine(_total, _term) : _term;
    _has_total = true;
  };
  if (_i < _rows && _combines) {
    for (int _piece = _lane; _piece < _pieces; _piece += _lanes)
      _take(static_cast<const _type_reduce*>(_partial)[_i * _pieces + _piece]);
  } else if (_i < _rows) {
    for (long long _J = _group % _pieces * _lanes + _lane; _J < _length; _J += _pieces * _lanes) {
      [[maybe_unused]] const long long _j = _J * _rows + _i;
      _in_ind.set(_i * _length + _J);
#include "inputs"
      _take(static_cast<_type_reduce>((
#include "map_expr"
          )));
    }
  }
  for (int _distance = _lanes / 2; _distance != 0; _distance /= 2) {
    if (_lane < 2 * _distance) _totals[threadIdx.x] = _total;
    __syncthreads();
    if (_lane < _distance) _total = _combine(_total, _totals[threadIdx.x + _distance]);
    __syncthreads();
  }
  if (_i >= _rows || _lane != 0) return;
  if (_groups_in_row != 1) {
    static_cast<_type_reduce*>(_partial)[_group] = _total;
    return;
  }
  {  // An input may be named `a` too.
    [[maybe_unused]] _type_reduce a = _total;
#include "outputs"
#include "post_map_expr"
    ;
  }
}
