#pragma once

// Binary search, in the order that sorting gives.

#include "routines/keys.cuh"

namespace cutwater::kernels {

/// An element has `parts` numbers of `size` bytes: two if it is complex.
template <int size, int parts>
struct Search {
  using Parameters = SearchParameters;
  using Key = typename Keys<size>::Key;
  static constexpr int threads = search_threads;

  /// Complex numbers are ordered first by which of their parts are NaN.
  struct Rank {
    int nans = 0;
    Key keys[parts];

    CUTWATER_INLINE Rank(u64 address, i64 index, const KeyCoding& coding) {
#pragma unroll
      for (int k = 0; k < parts; ++k) {
        keys[k] = Keys<size>::of(element_at<const Unsigned<size>>(address, index * parts + k), coding);
        nans = 2 * nans + (coding.infinity != 0 && keys[k] == Keys<size>::last);
      }
    }

    CUTWATER_INLINE bool operator<(const Rank& other) const {
      if (parts > 1 && nans != other.nans) return nans < other.nans;
      return keys[0] != other.keys[0] ? keys[0] < other.keys[0] : keys[parts - 1] < other.keys[parts - 1];
    }
  };

  static CUTWATER_INLINE void run(const Parameters& p) {
    const i64 number = i64{blockIdx.x} * threads + threadIdx.x;
    if (number >= p.count) return;
    const Rank value(p.values, number, p.coding);
    i64 place = 0;
    for (i64 limit = p.length; place < limit;) {
      const i64 probe = (place + limit) >> 1;
      const Rank found(p.sorted, probe, p.coding);
      const bool is_before = p.sought == Sought::right ? !(value < found) : found < value;
      place = is_before ? probe + 1 : place;
      limit = is_before ? limit : probe;
    }
    if (p.sought == Sought::left || p.sought == Sought::right) {
      element_at<i64>(p.results, number) = place;
    } else {
      const bool present = value.nans == 0 && place < p.length && !(value < Rank(p.sorted, place, p.coding));
      element_at<bool>(p.results, number) = present == (p.sought == Sought::presence);
    }
  }
};

}  // namespace cutwater::kernels
