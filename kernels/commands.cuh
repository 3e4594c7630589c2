#pragma once

// One block runs a table of small lines, one after another, with a barrier between them. A line then costs a
// trip to the cache, and not a launch.

#include "commands.hpp"
#include "reduction.cuh"

namespace cutwater::kernels {

template <class T>
CUTWATER_INLINE T& element_of(const CommandOperand& operand, u32 row, u32 column) {
  const int offset = static_cast<int>(row) * operand.row_step + static_cast<int>(column) * operand.column_step;
  return *global_pointer<T>(operand.address + offset);
}

template <class T>
CUTWATER_INLINE T input_of(const Command& command, int input, u32 row, u32 column) {
  const CommandOperand& operand = command.inputs[input];
  if ((command.numbers >> input & 1) == 0) return element_of<T>(operand, row, column);
  T number;
  memcpy(&number, &operand, sizeof number);
  return number;
}

/// `value(row, column)` is an element of the output.
template <class T, class Value>
CUTWATER_INLINE void run_map(const Command& command, const Value& value) {
  const u32 columns = command.columns;
  const u32 count = command.rows * columns;
#pragma unroll 1
  for (u32 number = threadIdx.x; number < count; number += blockDim.x) {
    const u32 row = number < columns ? 0 : number / columns;
    const u32 column = number - row * columns;
    element_of<T>(command.output, row, column) = cast<T>(value(row, column));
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
  const u32 lane = threadIdx.x % 32;
  const u32 warp = threadIdx.x / 32;
  const bool is_shared = command.rows == 1 && command.columns > 64;
#pragma unroll 1
  for (u32 row = is_shared ? 0 : warp; row < command.rows; row += blockDim.x / 32) {
    typename R::Running running;
#pragma unroll 1
    for (u32 column = is_shared ? threadIdx.x : lane; column < command.columns; column += is_shared ? blockDim.x : 32) {
      const auto input = value(row, column);
      running.add(R::template batch<1>([&](int) { return input; }, [](int) { return true; }));
    }
    typename R::State state = combine_warp<R>(running.total());
    if (is_shared) {
      if (lane == 0) of_warps[warp] = state;
      __syncthreads();
      if (warp != 0) return;
      state = combine_warp<R>(lane < blockDim.x / 32 ? of_warps[lane] : R::identity());
    }
    if (lane == 0) element_of<T>(command.output, row, 0) = cast<T>(R::result(state));
  }
}

/// `run` runs one command.
template <class Run>
CUTWATER_INLINE void run_commands(const CommandTable& table, const Run& run) {
  // Each first read of a parameter waits for memory, so the block reads them all at once.
  __shared__ Command commands[CommandTable::capacity];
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
