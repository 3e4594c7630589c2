#pragma once

// Shortcuts that keep index arithmetic affine. Sums and products wrap, as lanes do. The others hold only
// where a value does not wrap between the first thread and the last.

#include <algorithm>
#include <optional>
#include <type_traits>

#include "backend/cpu/lanes/formula.hpp"

namespace cutwater::backend::cpu::affine {

/// The values of the first and the last thread, if those between lie in order.
template <class T>
std::optional<std::pair<T, T>> ends(const Value& value, Range threads) {
  const auto first = static_cast<T>(value.base + value.step * threads.first);
  const auto step = static_cast<std::make_signed_t<T>>(value.step);
  s64 rise = 0;
  T last{};
  if (__builtin_mul_overflow(step, threads.end - 1 - threads.first, &rise)) return std::nullopt;
  if (__builtin_add_overflow(first, rise, &last)) return std::nullopt;
  return std::pair{first, last};
}

/// The same numbers, in 64 bits.
template <class T>
bool widen_one(const Value& value, Range threads, Affine& result) {
  const auto range = ends<T>(value, threads);
  if (!range) return false;
  result.step = static_cast<std::make_signed_t<T>>(value.step);
  result.base = static_cast<u64>(range->first) - result.step * threads.first;
  return true;
}

inline bool product(Affine a, Affine b, Affine& result) {
  result = {a.base * b.base, a.base * b.step + a.step * b.base};
  return a.step == 0 || b.step == 0;
}

inline Affine of(const Value* value) { return {value->base, value->step}; }

inline bool copy(const Value* const* in, Range /*threads*/, Affine& result) {
  result = of(in[0]);
  return true;
}

inline bool add(const Value* const* in, Range /*threads*/, Affine& result) {
  result = {in[0]->base + in[1]->base, in[0]->step + in[1]->step};
  return true;
}

inline bool subtract(const Value* const* in, Range /*threads*/, Affine& result) {
  result = {in[0]->base - in[1]->base, in[0]->step - in[1]->step};
  return true;
}

inline bool multiply(const Value* const* in, Range /*threads*/, Affine& result) {
  return product(of(in[0]), of(in[1]), result);
}

inline bool multiply_add(const Value* const* in, Range /*threads*/, Affine& result) {
  if (!product(of(in[0]), of(in[1]), result)) return false;
  result = {result.base + in[2]->base, result.step + in[2]->step};
  return true;
}

template <class T>
bool widen(const Value* const* in, Range threads, Affine& result) {
  return widen_one<T>(*in[0], threads, result);
}

template <class T>
bool multiply_wide(const Value* const* in, Range threads, Affine& result) {
  Affine a;
  Affine b;
  return widen_one<T>(*in[0], threads, a) && widen_one<T>(*in[1], threads, b) && product(a, b, result);
}

template <class T>
bool multiply_wide_add(const Value* const* in, Range threads, Affine& result) {
  if (!multiply_wide<T>(in, threads, result)) return false;
  result = {result.base + in[2]->base, result.step + in[2]->step};
  return true;
}

inline bool shift_left(const Value* const* in, Range /*threads*/, Affine& result) {
  if (in[1]->step != 0 || in[1]->base >= 64) return false;
  result = {in[0]->base << in[1]->base, in[0]->step << in[1]->base};
  return true;
}

template <class T>
bool shift_right(const Value* const* in, Range threads, Affine& result) {
  const u64 shift = in[1]->base;
  const auto range = ends<T>(*in[0], threads);
  if (in[1]->step != 0 || shift >= 8 * sizeof(T) || !range) return false;
  const T first = range->first >> shift;
  if (first != range->second >> shift) {
    if (std::countr_zero(in[0]->step) < static_cast<int>(shift)) return false;
    result.step = static_cast<std::make_signed_t<T>>(in[0]->step) >> shift;
  }
  result.base = first - result.step * threads.first;
  return true;
}

/// The bits in which the threads may differ.
template <class T>
T moving_bits(const Value& value, Range threads) {
  if (value.step == 0) return 0;
  const auto range = ends<T>(value, threads);
  if (range && range->first == range->second) return 0;
  const T up_to_highest = ~T{0} >> (range ? std::countl_zero<T>(range->first ^ range->second) : 0);
  return up_to_highest & ~T{0} << std::countr_zero(value.step);
}

/// For `and`, `or` and `xor` with a uniform value that leaves the moving bits alone, or fixes them all.
template <class T, T (*f)(T, T)>
bool bitwise(const Value* const* in, Range threads, Affine& result) {
  if (in[0]->step != 0 && in[1]->step != 0) return false;
  const Value& moving = in[0]->step != 0 ? *in[0] : *in[1];
  const auto fixed = static_cast<T>(in[0]->step != 0 ? in[1]->base : in[0]->base);
  const T bits = moving_bits<T>(moving, threads);
  const T from_zeros = f(0, fixed) & bits;
  const T from_ones = f(~T{0}, fixed) & bits;
  if (from_zeros != from_ones) {
    if (from_zeros != 0 || from_ones != bits) return false;
    result.step = moving.step;
  }
  result.base = f(static_cast<T>(moving.at(threads.first)), fixed) - result.step * threads.first;
  return true;
}

/// For `<` and `<=`: two straight lines that are in the same order at both ends do not cross.
template <class T, bool (*f)(T, T)>
bool order(const Value* const* in, Range threads, Affine& result) {
  const auto a = ends<T>(*in[0], threads);
  const auto b = ends<T>(*in[1], threads);
  if (!a || !b || f(a->first, b->first) != f(a->second, b->second)) return false;
  result.base = f(a->first, b->first) ? 1 : 0;
  return true;
}

/// For `==` and `!=`, where the two never meet.
template <class T, bool when_apart>
bool equality(const Value* const* in, Range threads, Affine& result) {
  const Value difference{.base = in[0]->base - in[1]->base, .step = in[0]->step - in[1]->step};
  const auto range = ends<T>(difference, threads);
  result.base = when_apart ? 1 : 0;
  return range && range->first != 0 && range->second != 0;
}

template <class T, bool larger>
bool extreme(const Value* const* in, Range threads, Affine& result) {
  const auto a = ends<T>(*in[0], threads);
  const auto b = ends<T>(*in[1], threads);
  if (!a || !b || (a->first < b->first) != (a->second < b->second)) return false;
  result = of(in[(a->first < b->first) == larger ? 1 : 0]);
  return true;
}

/// For a quotient or a remainder, where all the threads have the same quotient.
template <class T, bool remainder>
bool divide(const Value* const* in, Range threads, Affine& result) {
  const auto divisor = static_cast<T>(in[1]->base);
  const auto range = ends<T>(*in[0], threads);
  if (in[1]->step != 0 || divisor < 1 || !range) return false;
  const T quotient = range->first / divisor;
  result =
      remainder ? Affine{in[0]->base - quotient * divisor, in[0]->step} : Affine{static_cast<u64>(quotient)};
  return quotient == range->second / divisor;
}

}  // namespace cutwater::backend::cpu::affine
