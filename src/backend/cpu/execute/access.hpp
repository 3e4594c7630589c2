#pragma once

// In all of these the first source is an address, to which `op.offset` is added.

#include "backend/cpu/execute/registers.hpp"

namespace cutwater::backend::cpu {

inline Address address_of(const Registers& registers, const Op& op, int thread) {
  const Value& base = registers[op.source(0)];
  return base.wrap(base.at(thread) + op.offset);
}

/// There is a result, or a further source, for each element. Narrow elements are extended with zeros.
void load(Block& block, const Op& op);
void store(Block& block, const Op& op);

/// Replaces the value in memory by `op.formula` of it and the other sources. Any result gets the old value.
void update_atomically(Block& block, const Op& op);

/// The `mode` of an exchange. If nobody takes the old value, it may be unwritten.
constexpr u32 only_overwrites = 1;

/// The `mode` of an update that moves a value only one way, as a maximum does.
constexpr u32 monotonic = 2;

void fence(Block& block, const Op& op);

/// The `mode` of a fence that publishes nothing.
constexpr u32 only_acquires = 1;

/// `cp.async.commit_group`, and the wait until at most `mode` groups are in flight. Each copy is in fact made
/// at once, so only the checker minds them.
void commit_copies(Block& block, const Op& op);
void wait_for_copies(Block& block, const Op& op);

/// Reads as many global bytes as the second source says, to `op.elements` words that it fills up with zeros.
void load_or_zero(Block& block, const Op& op);

}  // namespace cutwater::backend::cpu
