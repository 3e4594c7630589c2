#pragma once

// A stable sort of rows that fit in shared memory, several to a block. Each thread sorts a few elements in
// registers, and then runs are merged in pairs, with each thread making a few elements of a merged run.

#include "routines/keys.cuh"

namespace cutwater::kernels {

template <int size>
struct MergeSort {
  using Parameters = MergeSortParameters;
  using Element = typename Keys<size>::Element;
  using Key = typename Keys<size>::Key;
  static constexpr int threads = merge_threads;
  static constexpr int items = merge_items;

  /// A row in shared memory: its keys, and the position that each came from.
  struct Row {
    Key* keys;
    u16* origins;
  };

  /// A thread's part of a row.
  struct Part {
    int first;
    int count;
    Key keys[items];
    u32 origins[items];

    /// Swapping only neighbours keeps equal keys in order, and so leaves the padding at the end.
    CUTWATER_INLINE void load_and_sort(const Row& row) {
#pragma unroll
      for (int k = 0; k < items; ++k) {
        keys[k] = k < count ? row.keys[first + k] : Keys<size>::last;
        origins[k] = first + k;
      }
#pragma unroll
      for (int round = 0; round < items; ++round) {
#pragma unroll
        for (int k = round % 2; k + 1 < items; k += 2) {
          const Key left = keys[k];
          const u32 origin = origins[k];
          const bool swaps = keys[k + 1] < left;
          keys[k] = swaps ? keys[k + 1] : left;
          keys[k + 1] = swaps ? left : keys[k + 1];
          origins[k] = swaps ? origins[k + 1] : origin;
          origins[k + 1] = swaps ? origin : origins[k + 1];
        }
      }
    }

    /// Takes this part of the merge of the runs from `start` to `middle`, and from there to `end`.
    CUTWATER_INLINE void merge(const Row& row, int start, int middle, int end) {
      // Find how far along each run the elements before this part reach.
      int left = max(start, first + middle - end);
      for (int limit = min(first, middle); left < limit;) {
        const int probe = (left + limit) / 2;
        if (row.keys[probe] <= row.keys[first + middle - probe - 1]) {
          left = probe + 1;
        } else {
          limit = probe;
        }
      }
      int right = first + middle - left;
      Key left_key = row.keys[min(left, end - 1)];
      Key right_key = row.keys[min(right, end - 1)];
#pragma unroll
      for (int k = 0; k < items; ++k) {
        const bool from_right = right < end && (left >= middle || right_key < left_key);
        const int taken = from_right ? right++ : left++;
        keys[k] = from_right ? right_key : left_key;
        origins[k] = row.origins[min(taken, end - 1)];
        const Key next = row.keys[min(taken + 1, end - 1)];
        left_key = from_right ? left_key : next;
        right_key = from_right ? next : right_key;
      }
    }

    CUTWATER_INLINE void store(const Row& row) const {
#pragma unroll
      for (int k = 0; k < items; ++k) {
        if (k < count) row.keys[first + k] = keys[k], row.origins[first + k] = origins[k];
      }
    }
  };

  static CUTWATER_INLINE void run(const Parameters& p) {
    extern __shared__ u64 shared[];
    Key* const keys = reinterpret_cast<Key*>(shared);
    u16* const origins = reinterpret_cast<u16*>(keys + p.per_block);
    const i64 first = i64{blockIdx.x} * p.per_block;
    const u64 source = p.source + first * size;
    const int count = min(p.size - first, i64{p.per_block});
    const int length = p.length.value;
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      keys[i] = Keys<size>::of(element_at<const Element>(source, i), p.coding);
    }
    __syncthreads();

    int lane = threadIdx.x;
    const int row_start = divide(lane, p.lanes) * length;
    const Row row{keys + row_start, origins + row_start};
    Part part{lane * items, row_start < count ? min(length - lane * items, items) : 0};
    part.load_and_sort(row);
    part.store(row);
    __syncthreads();
    for (int lanes = 1; lanes * items < length; lanes *= 2) {
      const int start = (lane & -2 * lanes) * items;
      const int middle = min(start + lanes * items, length);
      if (part.count != 0) part.merge(row, start, middle, min(middle + lanes * items, length));
      __syncthreads();
      part.store(row);
      __syncthreads();
    }

    // A key does not tell the sign of a zero or the bits of a NaN, so the elements are read again.
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      int column = i;
      const int origin = divide(column, p.length) * length + origins[i];
      if (p.sorted != 0) element_at<Element>(p.sorted, first + i) = element_at<const Element>(source, origin);
      if (p.positions != 0) element_at<i64>(p.positions, first + i) = origins[i];
    }
  }
};

}  // namespace cutwater::kernels
