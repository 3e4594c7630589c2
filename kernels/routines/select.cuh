#pragma once

// Finds the elements that sorting would put at some ranks of a row, one digit of their keys after another,
// from the highest. A pass counts the next digit of the candidates, which are the elements that begin with
// the digits found so far. The counts say which digit the rank falls in, and its rank among those with it.
//
// A block always reads the same piece of the row. Once its candidates fit in its room it copies them there,
// and later passes read only those. So most rows are read twice, whatever their type.
//
// A row of one piece takes all its passes in one launch. Otherwise a launch is a pass: the blocks add up
// their counts, and the last to arrive chooses the digits. Only counts decide a result, so runs repeat.

#include "routines/elements.cuh"
#include "routines/select.hpp"

namespace cutwater::kernels {

/// Unlike the keys of a sort, these give their elements back: only NaNs share one, which is the last.
template <int size, bool floating>
struct ExactKeys {
  using Key = Bits<size>;
  static constexpr Key sign = Key{1} << (8 * size - 1);
  static constexpr Key last = sign | (sign - 1);

  static CUTWATER_INLINE Key of(Key bits, const KeyCoding& coding) {
    if constexpr (!floating) return bits ^ static_cast<Key>(coding.flip);
    const Key key = bits ^ (bits >= sign ? last : sign);
    return (bits & (sign - 1)) > static_cast<Key>(coding.infinity) ? last : key;
  }

  static CUTWATER_INLINE Key element_of(Key key, const KeyCoding& coding) {
    return key ^ (floating ? (key >= sign ? sign : last) : static_cast<Key>(coding.flip));
  }
};

/// Each lane has a count. Gives the lane whose count `rank` falls in, and leaves in it the rank within that.
CUTWATER_INLINE int lane_with_rank(u32 count, u32& rank) {
  u32 through = count;
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const u32 earlier = __shfl_up_sync(whole_warp, through, distance);
    if (lane_number() >= distance) through += earlier;
  }
  const int lane = min(__popc(__ballot_sync(whole_warp, through <= rank)), 31);
  rank -= __shfl_sync(whole_warp, through - count, lane);
  return lane;
}

/// Likewise for a table with a count for each value of a digit, which a whole warp searches.
CUTWATER_INLINE int digit_with_rank(const u32* counts, u32& rank) {
  constexpr int run = select_digit_values / 32;
  static_assert(run == 2 * 32);
  const auto* const words = reinterpret_cast<const uint4*>(counts + run * lane_number());
  u32 total = 0;
#pragma unroll
  for (int k = 0; k < run / 4; ++k) {
    const uint4 word = words[(k + lane_number()) % (run / 4)];  // Neighbours start in different banks.
    total += word.x + word.y + word.z + word.w;
  }
  int digit = run * lane_with_rank(total, rank);
  digit +=
      2 * lane_with_rank(counts[digit + 2 * lane_number()] + counts[digit + 2 * lane_number() + 1], rank);
  if (rank < counts[digit]) return digit;
  rank -= counts[digit];
  return digit + 1;
}

template <int size, bool floating>
struct Select {
  using Parameters = SelectParameters;
  using Keys = ExactKeys<size, floating>;
  using Key = Bits<size>;
  static constexpr int block = select_threads;
  static constexpr int threads = 4 * block;  ///< Limits the registers, so that four blocks are resident.
  static constexpr int passes = select_passes(size);

  struct Shared {
    Key prefixes[most_batched_ranks];
    u32 ranks[most_batched_ranks];
    u32 copied;
  };

  const Parameters& p;
  Shared& shared;
  u32* tables;  ///< One for each rank. Ranks with one prefix share that of the first.
  int search;   ///< The number of the row and batch.
  int rank_count;
  u64 source;
  int count;
  bool has_candidates;  ///< Whether `source` is now the block's copy.

  /// The bits below those that the passes before this one found.
  static CUTWATER_INLINE int unknown_bits(int pass) { return max(8 * size - select_digit_bits * pass, 0); }

  CUTWATER_INLINE u64 own_room() const { return p.candidates + i64{blockIdx.x} * p.room * size; }
  CUTWATER_INLINE Selection& selection() const { return element_at<Selection>(p.selections, search); }

  CUTWATER_INLINE int table_of(int rank) const {
    int first = 0;
    while (shared.prefixes[first] != shared.prefixes[rank]) ++first;
    return first;
  }

  /// Calls `visit` with the place of each count that is in use, for one thread each.
  template <class Visit>
  CUTWATER_INLINE void for_each_count(const Visit& visit) const {
#pragma unroll 1
    for (int rank = 0; rank < rank_count; ++rank) {
      if (table_of(rank) != rank) continue;
#pragma unroll
      for (int k = 0; k < select_digit_values; k += block)
        visit(rank * select_digit_values + k + threadIdx.x);
    }
  }

  /// Says whether this thread met a NaN.
  CUTWATER_INLINE bool count_first_digits() const {
    Key greatest = 0;
    visit_elements<size, block>(source, count, [&](Key bits) {
      const Key key = Keys::of(bits, p.coding);
      greatest = max(greatest, key);
      atomicAdd(&tables[key >> unknown_bits(1)], 1);
    });
    return floating && greatest == Keys::last;
  }

  CUTWATER_INLINE void count_later_digits(int pass, bool copies) const {
    Key least = Keys::last;
    Key greatest = 0;
    for (int rank = 0; rank < rank_count; ++rank) {
      least = min(least, shared.prefixes[rank]);
      greatest = max(greatest, shared.prefixes[rank]);
    }
    const Key unknown = (Key{1} << unknown_bits(pass)) - 1;
    const Key span = greatest - least + unknown;
    const int shift = unknown_bits(pass + 1);
    const u64 room = own_room();
    visit_elements<size, block>(source, count, [&](Key bits) {
      const Key key = Keys::of(bits, p.coding);
      if (key - least > span) return;
      int table = 0;
      if (least != greatest) {
#pragma unroll 1
        while (table < rank_count && shared.prefixes[table] != (key & ~unknown)) ++table;
        if (table == rank_count) return;
      }
      atomicAdd(&tables[table * select_digit_values + static_cast<int>((key & unknown) >> shift)], 1);
      if (!copies) return;
      const u32 place = atomicAdd(&shared.copied, 1);
      if (place < p.room) element_at<Unsigned<size>>(room, place) = bits;
    });
  }

  /// Adds the block's counts to the row's. The last block gets the sums, and leaves zeros for the next pass.
  CUTWATER_INLINE bool gather_counts(bool& has_nan) const {
    const u64 sums = p.counts + i64{search} * p.batch_size * select_digit_values * sizeof(u32);
    for_each_count([&](int i) {
      if (tables[i] != 0) atomicAdd(&element_at<u32>(sums, i), tables[i]);
    });
    if (has_nan && threadIdx.x == 0) atomicOr(&selection().has_nan, 1);
    __syncthreads();
    bool is_last = false;
    if (threadIdx.x == 0) {
      const auto most = static_cast<u32>(p.pieces.value - 1);
      __threadfence();
      is_last = atomicInc(&selection().arrivals, most) == most;
      __threadfence();
    }
    if (__syncthreads_or(is_last) == 0) return false;
    for_each_count([&](int i) { tables[i] = atomicExch(&element_at<u32>(sums, i), 0); });
    has_nan = __syncthreads_or(threadIdx.x == 0 && atomicExch(&selection().has_nan, 0) != 0) != 0;
    return true;
  }

  /// Says whether this block has the pass's outcome.
  CUTWATER_INLINE bool take_pass(int pass) {
    for_each_count([&](int i) { tables[i] = 0; });
    if (threadIdx.x == 0) shared.copied = 0;
    __syncthreads();
    const bool copies = !has_candidates && pass != 0 && pass + 1 != passes;
    bool has_nan = false;
    if (pass == 0) {
      has_nan = count_first_digits();
    } else if constexpr (passes > 1) {
      count_later_digits(pass, copies);
    }
    has_nan = __syncthreads_or(has_nan) != 0;
    if (copies && shared.copied <= p.room) {
      source = own_room();
      count = shared.copied;
      has_candidates = true;
      if (p.pieces.value > 1 && threadIdx.x == 0) element_at<u32>(p.kept, blockIdx.x) = count + 1;
    }
    if (p.pieces.value > 1 && !gather_counts(has_nan)) return false;

    const int own = warp_number();
    u32 rank = 0;
    Key digit = 0;
    if (own < rank_count) {
      rank = has_nan && p.nan_wins ? p.length - 1 : shared.ranks[own];
      digit = digit_with_rank(tables + table_of(own) * select_digit_values, rank);
    }
    __syncthreads();
    if (own < rank_count && lane_number() == 0) {
      shared.prefixes[own] |= digit << unknown_bits(pass + 1);
      shared.ranks[own] = rank;
    }
    __syncthreads();
    return true;
  }

  /// `first` is the place of the batch among all the rows' ranks.
  CUTWATER_INLINE void take_passes(i64 first) {
    const int own = threadIdx.x;
    if (own < rank_count && p.first_pass == 0) {
      shared.prefixes[own] = 0;
      shared.ranks[own] = min(max(element_at<const i64>(p.ranks, first + own), i64{0}), i64{p.length - 1});
    } else if (own < rank_count) {
      shared.prefixes[own] = selection().prefixes[own];
      shared.ranks[own] = selection().ranks[own];
    }
    if (const u32 kept = p.first_pass == 0 ? 0 : element_at<u32>(p.kept, blockIdx.x); kept != 0) {
      source = own_room();
      count = kept - 1;
      has_candidates = true;
    }
    __syncthreads();
#pragma unroll 1
    for (int pass = p.first_pass; pass < p.end_pass; ++pass) {
      if (!take_pass(pass)) return;
    }
    if (own >= rank_count) return;
    if (p.end_pass == passes) {
      element_at<Unsigned<size>>(p.results, first + own) = Keys::element_of(shared.prefixes[own], p.coding);
    } else {
      selection().prefixes[own] = shared.prefixes[own];
      selection().ranks[own] = shared.ranks[own];
    }
  }

  static CUTWATER_INLINE void run(const Parameters& p) {
    extern __shared__ uint4 table_words[];
    __shared__ Shared shared;
    int piece = blockIdx.x;
    const int search = divide(piece, p.pieces);
    int batch = search;
    const i64 row = divide(batch, p.batches);
    const int start = piece * p.piece_length;
    Select{p,
           shared,
           reinterpret_cast<u32*>(table_words),
           search,
           min(p.batch_size, p.rank_count - batch * p.batch_size),
           p.source + (row * p.length + start) * size,
           min(p.piece_length, p.length - start),
           false}
        .take_passes(row * p.rank_count + batch * p.batch_size);
  }
};

}  // namespace cutwater::kernels
