#pragma once

// A reduction of the results of a short inner one, such as the nearest of some centres to each point. One
// thread computes each result. The last axis, which the inner reduction runs along, fits in `P::unroll`
// words, and inputs that do not change along the outer reduction stay in registers.

#include "reduction.cuh"

namespace cutwater::kernels {

/// One element of the outer reduction: a whole inner row of each input.
template <class P>
struct InnerRow : Element<P> {
  const Cursor<P, P::rank - 1> (&cursors)[P::unroll];
  Words<P> (&row)[P::unroll];
};

template <class R, class P, class Expression>
CUTWATER_INLINE auto reduce_inner(const InnerRow<P>& x, const Expression& expression) {
  return R::result(fold_words<R, P::fills_words>(x.cursors, x.row, expression));
}

template <class P>
struct Nested {
  using Index = typename P::Index;
  using Geometry = NestedGeometry;
  using RowCursor = Cursor<P, P::rank - 1>;

  const Parameters<P>& parameters;
  const Geometry& geometry;

  CUTWATER_INLINE Index result_number() const {
    return static_cast<Index>(blockIdx.x) * P::threads + threadIdx.x;
  }
  CUTWATER_INLINE bool active() const { return result_number() < static_cast<Index>(geometry.results); }

  CUTWATER_INLINE Offsets<P> origin() const {
    Offsets<P> offsets = {};
    offsets.template advance<0, P::kept_rank>(parameters, result_number());
    return offsets;
  }

  CUTWATER_INLINE void locate(RowCursor (&cursors)[P::unroll], Index step) const {
    Offsets<P> offsets = origin();
    offsets.template advance<P::kept_rank, P::rank - 1>(parameters, step);
    const auto length = static_cast<int>(parameters.extents[P::rank - 1].value);
#pragma unroll
    for (int k = 0; k < P::unroll; ++k) {
      cursors[k] = {offsets,
                    P::fills_words ? all_lanes<P::width> : live_lanes<P::width>(k * P::width, length)};
      for_each<P::outputs, P::operands>([&](auto number) {
        constexpr int i = decltype(number)::value;
        constexpr bool forward = P::operand(i).mode <= Mode::shifted;  // A known step folds into the address.
        cursors[k].offsets.of[i] +=
            k * P::width * (forward ? 1 : static_cast<Index>(parameters.operands[i].strides[P::rank - 1]));
      });
    }
  }

  template <class R, class Expression>
  CUTWATER_INLINE Results<R, 1> reduce(const Expression& expression) const {
    typename R::Running running;
    if (active()) {
      RowCursor cursors[P::unroll];
      Words<P> words[P::unroll];
      locate(cursors, 0);
      load<Inputs::kept>(parameters, cursors, words);
#pragma unroll 2
      for (Index step = 0; step < static_cast<Index>(geometry.depth); ++step) {
        locate(cursors, step);
        load<Inputs::others>(parameters, cursors, words);
        const auto input = expression(InnerRow<P>{{words[0], 0}, cursors, words});
        running.add(R::template batch<1>([&](int) { return input; }, [](int) { return true; }));
      }
    }
    return {running.total()};
  }

  template <class Expression>
  CUTWATER_INLINE void store_results(const Expression& expression) const {
    write_results<1>(parameters, RowCursor{origin(), active() ? 1U : 0U}, expression);
  }
};

}  // namespace cutwater::kernels
