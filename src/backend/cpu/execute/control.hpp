#pragma once

#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

void jump(Block& block, const Op& op);

/// To the first target where the source holds, and elsewhere to the second.
void branch(Block& block, const Op& op);

/// To the target that the source numbers.
void branch_by_index(Block& block, const Op& op);

/// Calls the function whose address is the source. `op.mode` indexes `Routine::calls`.
void call(Block& block, const Op& op);

void return_to_caller(Block& block, const Op& op);
void exit_thread(Block& block, const Op& op);
void trap(Block& block, const Op& op);

/// Does nothing but let other threads run soon.
void sleep(Block& block, const Op& op);

}  // namespace cutwater::backend::cpu
