#pragma once

// Each family of instructions has a file, and a table of its opcodes.

#include <span>

#include "backend/cpu/decode/decoder.hpp"
#include "backend/cpu/execute/compute.hpp"

namespace cutwater::backend::cpu {

struct Opcode {
  std::string_view name;
  void (*decode)(Decoder& decoder);
};

std::span<const Opcode> integer_opcodes();
std::span<const Opcode> bit_opcodes();
std::span<const Opcode> byte_opcodes();
std::span<const Opcode> floating_opcodes();  ///< They take over from the integer ones for a floating type.
std::span<const Opcode> comparison_opcodes();
std::span<const Opcode> conversion_opcodes();
std::span<const Opcode> memory_opcodes();
std::span<const Opcode> atomic_opcodes();
std::span<const Opcode> control_opcodes();
std::span<const Opcode> warp_opcodes();
std::span<const Opcode> matrix_opcodes();
std::span<const Opcode> video_opcodes();

// What one family lends to the others. Two operands have the width of the first.

Slot add(Draft& draft, Slot a, Slot b);
Slot multiply(Draft& draft, Slot wide, u64 factor);
Slot shift_right(Draft& draft, Slot value, int bits);

/// A count of bits after `.wrap`, or else after `.clamp`.
Slot bounded_count(Draft& draft, Slot count, bool wraps);

Slot join_halves(Draft& draft, Slot low, Slot high, std::size_t half_bytes);
Slot join_all(Draft& draft, std::vector<Slot> parts, std::size_t part_bytes);
Slot logical_not(Draft& draft, Slot predicate);
Slot are_equal(Draft& draft, Slot a, Slot b);
Slot select(Draft& draft, Slot if_true, Slot if_false, Slot predicate);

enum class Logic : u8 { conjunction, disjunction, difference };
const Formula& logic_formula(Logic logic, bool wide);
const Formula& sum_formula(bool wide);
const Formula& extreme_formula(const Type& type, bool larger);

/// The formula that adds a third source to a widening product. Null for any other.
const Formula* with_addend(const Formula& product);

/// The formula that joins a comparison by `logic` to a `test` for NaN of a third source. Null if there is
/// none.
const Formula* with_nan_test(const Formula& comparison, const Formula& logic, const Formula& test);

/// One half of an f16 or bf16 value, packed or not, as a float; and back, to nearest even.
Slot half_to_float(Draft& draft, Slot value, const Type& type, int half);
Slot float_to_half(Draft& draft, Slot value, const Type& type);
Slot flush_subnormal(Draft& draft, Slot value, const Type& type);
Slot saturate(Draft& draft, Slot value);

Slot special(Draft& draft, Special which, bool wide = false);
bool is_special_vector(std::string_view name);
Slot read_special_register(RoutineScope& scope, const Operand& operand);

/// Moves `count` elements of `bytes` each between memory and values.
std::vector<Slot> emit_load(Draft& draft, const Reference& from, std::size_t bytes, std::size_t count,
                            bool strong = false);
Op& emit_store(Draft& draft, const Reference& to, std::size_t bytes, std::vector<Slot> values,
               bool strong = false);

/// An operation at which threads wait for each other, with new narrow values for its results.
Op& emit_collective(Draft& draft, Handler* start, Handler* finish, std::size_t results,
                    const std::vector<Slot>& sources);

/// Finds the loads in the likes of `if (value > *best) atomicMax(best, value)`. A stale value is harmless
/// there, and where the thread goes on to take the true one from the atomic.
void mark_peeks(Draft& draft, const std::vector<u32>& order);

/// Takes a scope, and says whether it is the block.
bool take_block_scope(Decoder& decoder);

/// `cp.async.wait_all`.
void emit_wait_for_all_copies(Draft& draft);

/// `cp.async.mbarrier.arrive`.
void decode_arrive_after_copies(Decoder& decoder);

/// Copies a function's parameters to the registers that stand for them, and its results back.
void emit_prologue(RoutineScope& scope, const ptx::Body& body);
void emit_return(RoutineScope& scope);

/// Picks the formula for an integer type. A narrow type uses that of 32 bits.
inline const Formula& by_type(const Type& type, const Formula& for_u32, const Formula& for_s32,
                              const Formula& for_u64, const Formula& for_s64) {
  if (is_wide(type)) return is_signed(type) ? for_s64 : for_u64;
  return is_signed(type) ? for_s32 : for_u32;
}

}  // namespace cutwater::backend::cpu
