#pragma once

// Several steps of a stencil in one pass over memory.
//
// A block loads a tile of each array into shared memory, as planes, and runs the steps there. A cell at the
// tile's rim lacks some neighbours, so what is right shrinks with each step. Tiles overlap by that much, and
// each stores only its own cells:
//
//     . . . . . . . .      . is wrong after one step
//     . - - - - - - .      - is wrong after two
//     . - o o o o - .      o is the tile's own
//
// A wrong cell may hold any bits, and reaches no own cell. Along an axis that wraps, the cells beyond the
// array's end repeat those at its start. Along any other they hold what lies there in memory, if that is
// read.
//
// A period of the loop has one or more phases, which would each have been a kernel. A thread computes a
// phase's results for `P::cells` cells of one column into registers, and writes them when the whole block has
// read. Each cell's arithmetic is that of map.cuh, so the bits are the same.

#include "halo.hpp"
#include "indexing.cuh"

namespace cutwater::kernels {

/// The numbers of one phase in one period.
struct PhaseNumbers {
  const u64* scalars;
};

template <class T>
CUTWATER_INLINE T scalar(PhaseNumbers numbers, int index) {
  return from_bits<T>(numbers.scalars[index]);
}

/// What a generated expression sees: one cell, and the registers for its results.
template <class Tile, class Phase>
struct HaloCell {
  const Tile& tile;
  int cell;
  u64* results;
};

template <class T, int i, class Tile, class Phase>
CUTWATER_INLINE T get(const HaloCell<Tile, Phase>& x) {
  constexpr HaloOperand operand = Phase::operand(i);
  if constexpr (operand.is_position) {
    return x.tile.position(operand.number, x.cell);
  } else {
    return from_bits<T>(
        x.tile.template at<operand.number>(x.cell + operand.distance[0], operand.distance[1]));
  }
}

template <int i, class Tile, class Phase, class T>
CUTWATER_INLINE void put(const HaloCell<Tile, Phase>& x, T value) {
  x.results[i] = to_bits(value);
}

template <class P>
class Halo {
 public:
  static constexpr int threads = P::threads;

  struct Parameters {
    HaloGeometry geometry;
    PlaneMemory planes[P::planes];
    HaloPosition positions[P::positions];
    u64 scalars[P::most_periods][P::scalars];
  };

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    wait_for_kernel_before();
    const Halo tile(parameters);
    for_each<0, P::planes>([&](auto plane) { tile.template load<decltype(plane)::value>(); });
    __syncthreads();
#pragma unroll 1
    for (int period = 0; period < static_cast<int>(parameters.geometry.periods); ++period)
      P::run(tile, parameters.scalars[period]);
    for_each<0, P::planes>([&](auto plane) { tile.template store<decltype(plane)::value>(); });
  }

  template <class Phase>
  CUTWATER_INLINE void run_phase(const u64* scalars) const {
    const Stage<Phase> stage{*this, {scalars}};
    Phase::run(stage);
  }

  /// The element of a plane that lies `columns` to the side of one of this thread's cells.
  template <int plane>
  CUTWATER_INLINE Unsigned<P::plane(plane).size>& at(int cell, int columns = 0) const {
    extern __shared__ uint4 memory[];
    constexpr int start = start_of(plane);
    auto* const cells =
        reinterpret_cast<Unsigned<P::plane(plane).size>*>(reinterpret_cast<char*>(memory) + start);
    return cells[first_cell_ + cell * P::columns + columns];
  }

  CUTWATER_INLINE int position(int number, int cell) const {
    const HaloPosition& position = parameters_.positions[number];
    u32 value = position.start;
#pragma unroll
    for (int axis = first_axis; axis < 2; ++axis) {
      const int shifted = coordinate(axis, cell) + position.shifts[axis];
      value +=
          static_cast<u32>(shifted - (shifted >= extent(axis) ? extent(axis) : 0)) * position.strides[axis];
    }
    return value;
  }

 private:
  static constexpr int rows = P::threads / P::columns * P::cells;

  /// A thread's cells lie along this axis. If it is the only one, a tile's rows follow each other there.
  static constexpr int first_axis = 2 - P::rank;

  template <class Phase>
  struct Stage {
    template <class Expression>
    CUTWATER_INLINE void store(const Expression& expression) const {
      u64 results[P::cells][Phase::outputs];
#pragma unroll
      for (int cell = 0; cell < P::cells; ++cell)
        expression(HaloCell<Halo, Phase>{tile, cell, results[cell]});
      __syncthreads();
      for_each<0, Phase::outputs>([&](auto output) {
        constexpr int plane = Phase::operand(decltype(output)::value).number;
#pragma unroll
        for (int cell = 0; cell < P::cells; ++cell) {
          if (!P::plane(plane).has_edge || tile.is_inside(cell))
            tile.template push<plane>(cell, results[cell][decltype(output)::value]);
        }
      });
      __syncthreads();
    }

    const Halo& tile;
    PhaseNumbers parameters;
  };

  explicit CUTWATER_INLINE Halo(const Parameters& parameters) : parameters_(parameters) {
    const HaloGeometry& geometry = parameters.geometry;
    int across = blockIdx.x;
    const int down = divide(across, geometry.tiles_across);
    origin_[0] = down * geometry.own[0];
    origin_[1] = across * geometry.own[1];
  }

  /// In bytes. Cells at the rim read beyond their plane, so there is some room before the first.
  static constexpr __device__ int start_of(int plane) {
    return plane == 0 ? P::room : start_of(plane - 1) + P::plane(plane - 1).size * rows * P::columns;
  }

  CUTWATER_INLINE int extent(int axis) const { return parameters_.geometry.extents[axis].value; }

  /// Counted from the tile's first own cell.
  CUTWATER_INLINE int place(int axis, int cell) const {
    const int in_tile = P::rank == 1 ? first_cell_ + cell * P::columns
                        : axis == 0  ? static_cast<int>(threadIdx.x) / P::columns * P::cells + cell
                                     : static_cast<int>(threadIdx.x) % P::columns;
    return in_tile - parameters_.geometry.margin[axis];
  }

  CUTWATER_INLINE int coordinate(int axis, int cell) const {
    int number = origin_[axis] + place(axis, cell);
    if (!(axis == 0 ? P::wraps_rows : P::wraps_columns)) return number;
    number += extent(axis);  // No margin is longer than the axis.
    divide(number, parameters_.geometry.extents[axis]);
    return number;
  }

  CUTWATER_INLINE bool is_inside(int cell) const {
    bool inside = true;
#pragma unroll
    for (int axis = first_axis; axis < 2; ++axis)
      inside &= static_cast<u32>(coordinate(axis, cell)) < static_cast<u32>(extent(axis));
    return inside;
  }

  /// Gives a cell a new value, and hands each earlier one on to an older plane.
  template <int plane>
  CUTWATER_INLINE void push(int cell, u64 bits) const {
    if constexpr (plane + 1 < P::planes) {
      if constexpr (P::plane(plane + 1).age != 0) push<plane + 1>(cell, at<plane>(cell));
    }
    at<plane>(cell) = bits;
  }

  template <int plane>
  CUTWATER_INLINE void load() const {
    constexpr PlaneClass kind = P::plane(plane);
    if constexpr (kind.reads_inside || kind.has_edge) {
      const PlaneMemory& memory = parameters_.planes[plane];
      // A cell that nobody reads takes the nearest element that exists, which spares each load a branch.
      const auto offset_along = [&](int axis, int cell) {
        return max(memory.first[axis], min(coordinate(axis, cell), memory.end[axis] - 1)) *
               memory.strides[axis];
      };
      const int across = P::rank == 1 ? 0 : offset_along(1, 0);
      Unsigned<kind.size> bits[P::cells];
#pragma unroll
      for (int cell = 0; cell < P::cells; ++cell) {
        const auto* const source = element<kind.size>(memory.source, across + offset_along(first_axis, cell));
        bits[cell] = kind.reads_inside || is_edge(memory, cell) ? *source : 0;
      }
#pragma unroll
      for (int cell = 0; cell < P::cells; ++cell) at<plane>(cell) = bits[cell];
    }
  }

  template <int plane>
  CUTWATER_INLINE void store() const {
    constexpr PlaneClass kind = P::plane(plane);
    if constexpr (kind.is_written) {
      const PlaneMemory& memory = parameters_.planes[plane];
      const auto own_cells = [&](int axis) {
        return min(parameters_.geometry.own[axis], extent(axis) - origin_[axis]);
      };
      const bool has_column = P::rank == 1 || static_cast<u32>(place(1, 0)) < static_cast<u32>(own_cells(1));
      const u32 count = has_column && memory.is_stored != 0 ? own_cells(first_axis) : 0;
      const u32 across = P::rank == 1 ? 0 : origin_[1] + place(1, 0);
      const u32 stride = memory.strides[first_axis];
#pragma unroll
      for (int cell = 0; cell < P::cells; ++cell) {
        const u32 number = place(first_axis, cell);
        auto* const target =
            element<kind.size>(memory.target, across + (origin_[first_axis] + number) * stride);
        if (number < count) *target = at<plane>(cell);
      }
    }
  }

  /// Whether the cell is one of those around the space that may be read.
  CUTWATER_INLINE bool is_edge(const PlaneMemory& memory, int cell) const {
    bool exists = true;
#pragma unroll
    for (int axis = first_axis; axis < 2; ++axis)
      exists &= coordinate(axis, cell) >= memory.first[axis] && coordinate(axis, cell) < memory.end[axis];
    return exists && !is_inside(cell);
  }

  template <int size>
  static CUTWATER_INLINE Unsigned<size>* element(u64 address, int offset) {
    return global_pointer<Unsigned<size>>(address + i64{offset} * size);
  }

  const Parameters& parameters_;
  const int first_cell_ = threadIdx.x / P::columns * P::cells * P::columns + threadIdx.x % P::columns;
  int origin_[2];  // The coordinates of the tile's first own cell.
};

}  // namespace cutwater::kernels
