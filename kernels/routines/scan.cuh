#pragma once

// Cumulative sums and products. The order of the operations depends only on the shape, so each run gives the
// same bits.

#include "reduction.cuh"
#include "routines/blocks.cuh"
#include "routines/scan.hpp"
#include "scaled_reducers.cuh"

namespace cutwater::kernels {

/// How elements of the type `Out` are combined by the reducer `R`, through totals of the type `T`.
template <template <class> class R, class Out>
struct Accumulation {
  using Element = decltype(widen(Out{}));
  using T = typename R<Element>::State;

  template <class In>
  static CUTWATER_INLINE Element convert(In value) {
    return widen(cast<Out>(value));
  }

  static CUTWATER_INLINE T total_of(Element element) {
    return R<Element>::template batch<1>([&](int) { return element; }, [](int) { return true; });
  }

  static CUTWATER_INLINE T combine(T a, T b) { return R<Element>::combine(a, b); }
  static CUTWATER_INLINE Element value_of(T total) { return R<Element>::result(total); }

  /// Adding +0 would turn -0 into +0.
  static CUTWATER_INLINE T identity() {
    if constexpr (is_same<R<Element>, Sum<Element>>) {
      return op::negative(R<Element>::identity());
    } else {
      return R<Element>::identity();
    }
  }
};

/// The totals of tiles, of groups of 32 tiles, of groups of 32 groups and so on, as blocks publish them. What
/// precedes a tile is at most 31 nodes of each level, so no block waits on a long chain of others, and the
/// order of combining does not depend on which came first.
///
/// A node's total covers only the row that its last element is in.
template <class A>
struct TotalsTree {
  using T = typename A::T;
  static constexpr int words = Pieces<T>::count;

  u64 address;
  u32 own_tile;
  u32 first_tile;  ///< The one in which this tile's first row starts.

  CUTWATER_INLINE u64 node(int level, u32 number) const {
    for (int below = 0; below < level; ++below) number += gridDim.x >> 5 * below;
    return address + u64{number} * words * 8;
  }

  /// Each word carries its own mark, so none needs a fence.
  static CUTWATER_INLINE void write(u64 node, T total) {
    const Pieces<T> pieces(total);
#pragma unroll
    for (int k = 0; k < words; ++k) element_at<volatile u64>(node, k) = u64{1} << 32 | pieces.bits[k];
  }

  static CUTWATER_INLINE T await(u64 node) {
    Pieces<T> pieces;
    for (u32 marks = 0; marks != words;) {
      marks = 0;
#pragma unroll
      for (int k = 0; k < words; ++k) {
        const u64 word = element_at<volatile u64>(node, k);
        pieces.bits[k] = word;
        marks += word >> 32;
      }
    }
    return pieces.state();
  }

  /// A warp combines the nodes that come before this tile's in its group at `level`.
  CUTWATER_INLINE T earlier_siblings(int level) const {
    const u32 own = own_tile >> 5 * level;
    const u32 sibling = (own & ~31U) + lane_number();
    T total = A::identity();
    if (sibling < own && sibling >= first_tile >> 5 * level) total = await(node(level, sibling));
    __syncwarp();
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
      total = A::combine(total, from_lane(total, lane_number() ^ distance));
    }
    return total;
  }

  /// A warp publishes the tile's total, and that of each group that the tile completes.
  CUTWATER_INLINE void publish(T total, bool starts_row) const {
    for (int level = 0;; ++level) {
      const u32 own = own_tile >> 5 * level;
      if (lane_number() == 0) write(node(level, own), total);
      if (own % 32 != 31) return;
      if (!starts_row) total = A::combine(earlier_siblings(level), total);
    }
  }
};

/// Scans dense rows of any length in one pass, as one sequence that starts afresh at each row.
template <template <class> class R, class In, class Out>
struct ScanRows {
  using Parameters = RowScanParameters;
  using A = Accumulation<R, Out>;
  using T = typename A::T;
  using Element = typename A::Element;
  static constexpr int threads = scan_threads;
  static constexpr int warps = threads / 32;
  static constexpr int items = scan_items(sizeof(Element));
  static constexpr int tile = threads * items;

  /// Some neighbouring elements, and the total of those in the last row among them.
  struct Stretch {
    T total;
    bool starts_row;

    CUTWATER_INLINE T after(T earlier) const { return starts_row ? total : A::combine(earlier, total); }
  };

  /// One bit for each of a thread's elements, set where a row starts.
  static CUTWATER_INLINE u32 row_starts(i64 first, const Divisor& length) {
    divide(first, length);
    const int step = min(length.value, i64{items});
    u32 starts = 0;
    for (int k = first == 0 ? 0 : min(length.value - first, i64{items}); k < items; k += step)
      starts |= 1U << k;
    return starts;
  }

  /// The total that reaches this tile from those before it. One warp publishes, and each other takes a level.
  static CUTWATER_INLINE T carry_into_tile(const Parameters& p, u32 number,
                                           const Stretch (&of_warps)[warps]) {
    __shared__ T of_levels[warps - 1];
    const i64 first = i64{number} * tile;
    i64 into_row = first;
    divide(into_row, p.length);
    const TotalsTree<A> tree{p.tree, number, static_cast<u32>((first - into_row) / tile)};
    const int levels = (36 - __clz(number)) / 5;
    if (const int level = warp_number(); level < levels) {
      const T total = tree.earlier_siblings(level);
      if (lane_number() == 0) of_levels[level] = total;
    } else if (level == warps - 1 && number + 1 < gridDim.x) {
      Stretch all = of_warps[0];
#pragma unroll
      for (int warp = 1; warp < warps; ++warp) {
        all = {of_warps[warp].after(all.total), all.starts_row || of_warps[warp].starts_row};
      }
      tree.publish(all.total, all.starts_row);
    }
    __syncthreads();
    T carry = A::identity();
    for (int level = 0; level < levels; ++level) carry = A::combine(of_levels[level], carry);
    return carry;
  }

  /// The total that reaches this thread, given its own elements'.
  static CUTWATER_INLINE T carry_into_thread(const Parameters& p, u32 number, Stretch own) {
    __shared__ Stretch of_warps[warps];
    const int lane = lane_number();
    const u32 starting = __ballot_sync(whole_warp, own.starts_row);
    const int first_lane = 31 - __clz((starting | 1) & ~0U >> (31 - lane));
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
      const T earlier = from_lane(own.total, lane - distance);
      if (lane - distance >= first_lane) own.total = A::combine(earlier, own.total);
    }
    if (lane == 31) of_warps[warp_number()] = {own.total, starting != 0};
    const Stretch in_warp{from_lane(own.total, lane - 1), (starting & earlier_lanes()) != 0};
    __syncthreads();
    T carry = carry_into_tile(p, number, of_warps);
    for (int warp = 0; warp < warp_number(); ++warp) carry = of_warps[warp].after(carry);
    return lane == 0 ? carry : in_warp.after(carry);
  }

  static CUTWATER_INLINE void run(const Parameters& p) {
    // Memory is read and written a warp's row at a time, but a thread scans neighbours.
    __shared__ Element staged[tile];
    const u32 number = gridDim.x > 1 ? take_ticket(p.tickets) : 0;
    const i64 first = i64{number} * tile;
    const int moved = first_in_warp_order(items);
    const int left = min(p.size - first, i64{tile}) - moved;
    Element* const own = staged + threadIdx.x * items;

    In loaded[items] = {};
#pragma unroll
    for (int k = 0; k < items; ++k) {
      if (32 * k < left) loaded[k] = element_at<const In>(p.source + (first + moved) * sizeof(In), 32 * k);
    }
    const u32 starts = row_starts(first + threadIdx.x * items, p.length);
#pragma unroll
    for (int k = 0; k < items; ++k) staged[moved + 32 * k] = A::convert(loaded[k]);
    __syncwarp();

    const auto item = [&](int k) { return Stretch{A::total_of(own[k]), (starts >> k & 1) != 0}; };
    T total = item(0).total;
#pragma unroll
    for (int k = 1; k < items; ++k) total = item(k).after(total);
    total = carry_into_thread(p, number, {total, starts != 0});
#pragma unroll
    for (int k = 0; k < items; ++k) own[k] = A::value_of(total = item(k).after(total));
    __syncwarp();

#pragma unroll
    for (int k = 0; k < items; ++k) {
      const Out result = cast<Out>(staged[moved + 32 * k]);
      if (32 * k < left) element_at<Out>(p.target + (first + moved) * sizeof(Out), 32 * k) = result;
    }
  }
};

/// Scans down columns, with neighbouring threads on neighbouring columns. Where those are too few to fill the
/// device they are cut into pieces, whose totals an earlier launch finds. With `of_totals`, the source and
/// the target hold such totals.
template <template <class> class R, class In, class Out, bool of_totals>
struct ScanColumns {
  using Parameters = ColumnScanParameters;
  using A = Accumulation<R, Out>;
  using T = typename A::T;
  using Source = typename Choose<of_totals, T, In>::Type;
  static constexpr int threads = scan_threads;
  static constexpr int batch = 8;  ///< Loads in flight.

  static CUTWATER_INLINE T total_of(Source value) {
    if constexpr (of_totals) {
      return value;
    } else {
      return A::total_of(A::convert(value));
    }
  }

  static CUTWATER_INLINE void store(u64 target, i64 offset, T total) {
    if constexpr (of_totals) {
      element_at<T>(target, offset) = total;
    } else {
      element_at<Out>(target, offset) = cast<Out>(A::value_of(total));
    }
  }

  static CUTWATER_INLINE void run(const Parameters& p) {
    const i64 number = i64{blockIdx.x} * threads + threadIdx.x;
    if (number >= p.count) return;
    i64 column = number;
    i64 piece = divide(column, p.width);
    const i64 matrix = divide(piece, p.pieces);
    const i64 width = p.width.value;
    i64 offset = (matrix * p.length + piece * p.depth) * width + column;

    bool fresh = p.target == 0 || piece == 0;
    T total = fresh ? T{} : element_at<const T>(p.totals, number - width);
    for (i64 rest = min(p.depth, p.length - piece * p.depth); rest > 0;
         rest -= batch, offset += batch * width) {
      const int count = min(rest, i64{batch});
      Source loaded[batch] = {};
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (k < count) loaded[k] = element_at<const Source>(p.source, offset + k * width);
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (k < count) total = fresh ? total_of(loaded[k]) : A::combine(total, total_of(loaded[k]));
        if (k < count && p.target != 0) store(p.target, offset + k * width, total);
        fresh = false;
      }
    }
    if (p.target == 0) element_at<T>(p.totals, number) = total;
  }
};

}  // namespace cutwater::kernels
