#pragma once

// Operations among the threads of a warp. Each has two halves: the threads leave what they offer in the
// block's exchange, and take their results from it once all the members have come. The last source of
// each names the members.

#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

/// The sources are the value, and the lane to take it from. PTX leaves the value of an absent lane open;
/// here it is zero.
void shuffle(Block& block, const Op& op);
void finish_shuffle(Block& block, const Op& op);

/// Offers each source but the last, in the row of the exchange with its number.
void offer(Block& block, const Op& op);

/// The lanes, among the members, that offered a true predicate; and the members that have not exited.
void finish_ballot(Block& block, const Op& op);

/// The lanes that offered the same value as this one; and the members that have not exited.
void finish_match(Block& block, const Op& op);

/// Combines what the members offered with `op.formula`.
void finish_reduction(Block& block, const Op& op);

void read_active_mask(Block& block, const Op& op);

}  // namespace cutwater::backend::cpu
