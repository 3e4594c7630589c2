// A ReductionKernel over one row, as the operation of an ElementwiseKernel. Names in capitals, and each
// `#include`, are replaced by the user's.

{
  typedef _TOTAL _type_reduce;
  const auto* const _raw__INPUT = &_rows[i * _length];
  const CIndexer<1> _in_ind(&_length);
  _type_reduce a = _type_reduce(
#include "identity"
  );
  for (long long _j = 0; _j < _length; ++_j) {
    const auto _INPUT = _raw__INPUT[_j];
    const _type_reduce b = (
#include "map_expr"
    );
    if (_j == 0 && !_HAS_IDENTITY) {
      a = b;
      continue;
    }
    a = (
#include "reduce_expr"
    );
  }
#include "post_map_expr"
  ;
}
