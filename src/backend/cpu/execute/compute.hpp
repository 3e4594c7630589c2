#pragma once

#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

/// The handler that applies `op.formula` to that many sources.
Handler* compute_handler(int sources, Rounding rounding);

/// For a copy whose source is never read again.
void move_value(Block& block, const Op& op);

/// For a formula that gives its first source where the third holds, and elsewhere the second.
void compute_selection(Block& block, const Op& op);

/// For the `and` or the `or` of two predicates, whose `mode` says which value decides it.
void compute_logic(Block& block, const Op& op);

/// The `mode` of a computation whose threads often agree although its sources do not, as the quotient of an
/// index does. Noticing that keeps what follows affine.
constexpr u32 often_uniform = 1;

/// The modes of a computation on two sources, either of which fixes the result when it has this value.
constexpr u32 decided_by_zero = 2;
constexpr u32 decided_by_one = 3;

enum class Special : u8 {
  thread_x,
  thread_y,
  thread_z,
  block_size_x,
  block_size_y,
  block_size_z,
  block_x,
  block_y,
  block_z,
  grid_size_x,
  grid_size_y,
  grid_size_z,
  thread,  ///< Its number in the block.
  multiprocessor,
  multiprocessors,
  dynamic_shared,
  total_shared,
  nanoseconds,
  grid_workspace,  ///< The address of the counter behind a cooperative grid's barrier.
  frame,           ///< The local address of the running call's variables.
};

/// Gives the `Special` that `op.mode` names.
void read_special(Block& block, const Op& op);

}  // namespace cutwater::backend::cpu
