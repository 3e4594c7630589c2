#pragma once

// One block runs a table of small lines, one after another, with a barrier between them. A line then costs a
// trip to the cache, and not a launch.

#include "commands.hpp"
#include "gather.cuh"
#include "reduction.cuh"

namespace cutwater::kernels {

CUTWATER_INLINE u64 address_in(const CommandOperand& operand, u32 row, u32 column) {
  return operand.address +
         (static_cast<int>(row) * operand.row_step + static_cast<int>(column) * operand.column_step);
}

/// It has no branch, so that all of a command's loads are in flight together.
template <class T>
CUTWATER_INLINE T input_of(const Command& command, int input, u32 row, u32 column) {
  const CommandOperand& operand = command.inputs[input];
  const bool is_number = (command.numbers >> input & 1) != 0;
  return *reinterpret_cast<const T*>(is_number ? reinterpret_cast<u64>(&operand)
                                               : address_in(operand, row, column));
}

/// The second input is a number of 16 bytes, with the axis's length and its stride. The third is the report.
template <class T>
CUTWATER_INLINE i64 located(const Command& command, T index) {
  const auto axis = input_of<Pair<u64, i64>>(command, 1, 0, 0);
  return checked_offset(index, true, axis.first, axis.second, command.inputs[2].address);
}

/// The first input's element, moved by the offset in the second. One that is `nowhere` reads nothing.
template <class T>
CUTWATER_INLINE T gathered(const Command& command, u32 row, u32 column) {
  const auto offset = input_of<i64>(command, 1, row, column);
  if (offset < nowhere / 2) return T{};
  return *global_pointer<const T>(address_in(command.inputs[0], row, column) + offset * sizeof(T));
}

template <class T, class Value>
CUTWATER_INLINE void output(const Command& command, u32 row, u32 column, Value value) {
  *global_pointer<T>(address_in(command.output, row, column)) = cast<T>(value);
}

/// `value(row, column)` is an element of the output. Unrolling this doubles the time to compile, and gains
/// little, since the host takes longer to record a line than the block takes to run it.
template <class T, class Value>
CUTWATER_INLINE void run_map(const Command& command, const Value& value) {
  const u32 columns = command.columns;
  const u32 count = command.rows * columns;
#pragma unroll 1
  for (u32 number = threadIdx.x; number < count; number += blockDim.x) {
    const u32 row = command.rows == 1 ? 0 : number / columns;
    const u32 column = number - row * columns;
    output<T>(command, row, column, value(row, column));
  }
}

template <class R>
CUTWATER_INLINE typename R::State combine_warp(typename R::State state) {
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2)
    state = R::combine(state, from_lane(state, threadIdx.x % 32 ^ distance));
  return state;
}

/// A warp takes each row, unless there is only one, and that is long.
template <class T, class R, class Value>
CUTWATER_INLINE void run_reduction(const Command& command, const Value& value) {
  __shared__ typename R::State of_warps[most_command_threads / 32];
  constexpr int batch = 4;
  const u32 lane = threadIdx.x % 32;
  const u32 warp = threadIdx.x / 32;
  const bool is_shared = command.rows == 1 && command.columns > 64;
#pragma unroll 1
  for (u32 row = is_shared ? 0 : warp; row < command.rows; row += blockDim.x / 32) {
    typename R::Running running;
    const u32 step = is_shared ? blockDim.x : 32;
#pragma unroll 1
    for (u32 first = is_shared ? threadIdx.x : lane; first < command.columns; first += batch * step) {
      typename R::Input inputs[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) inputs[k] = value(row, min(first + k * step, command.columns - 1));
      running.add(R::template batch<batch>([&](int k) { return inputs[k]; },
                                           [&](int k) { return first + k * step < command.columns; }));
    }
    typename R::State state = combine_warp<R>(running.total());
    if (is_shared) {
      if (lane == 0) of_warps[warp] = state;
      __syncthreads();
      if (warp != 0) return;
      state = combine_warp<R>(lane < blockDim.x / 32 ? of_warps[lane] : R::identity());
    }
    if (lane == 0) output<T>(command, row, 0, R::result(state));
  }
}

/// `run` runs one command.
template <class Run>
CUTWATER_INLINE void run_commands(const CommandTable& table, const Run& run) {
  // Each first read of a parameter waits for memory, so the block reads them all at once.
  __shared__ alignas(16) Command commands[CommandTable::capacity];
  const auto count = static_cast<int>(table.count);
  for (int k = threadIdx.x; k < count * (sizeof(Command) / 8); k += blockDim.x)
    reinterpret_cast<u64*>(commands)[k] = reinterpret_cast<const u64*>(table.commands)[k];
#pragma unroll 1
  for (int k = 0; k < count; ++k) {
    __syncthreads();
    run(commands[k]);
  }
}

}  // namespace cutwater::kernels
