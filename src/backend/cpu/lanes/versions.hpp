#pragma once

// Loops over lanes are plain C++. Each is compiled once for each instruction set, and a launch picks one.

#include <array>
#include <cstdint>
#include <string_view>

#ifdef __clang__
#define CUTWATER_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define CUTWATER_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace cutwater::backend::cpu {

enum InstructionSet : std::uint8_t { portable, avx2, avx512 };

/// The widest set that this processor has, up to the one that the `cpu_vectors` setting names.
InstructionSet choose_instruction_set(std::string_view setting);

template <class Signature>
using Versions = std::array<Signature*, 3>;

template <auto body, class Pointer = decltype(body)>
struct Compiled;

template <auto body, class Result, class... Arguments>
struct Compiled<body, Result (*)(Arguments...)> {
  [[gnu::flatten]] static Result for_any(Arguments... arguments) { return body(arguments...); }

  // A sanitizer's checks keep loops from vectorising, so its builds would only repeat the portable one.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  [[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2,lzcnt,popcnt")]] static Result for_avx2(
      Arguments... arguments) {
    return body(arguments...);
  }

  [[gnu::flatten,
    gnu::target("avx512f,avx512dq,avx512bw,avx512vl,avx512cd,fma,bmi,bmi2,lzcnt,popcnt")]] static Result
  for_avx512(Arguments... arguments) {
    return body(arguments...);
  }

  static constexpr Versions<Result(Arguments...)> versions{for_any, for_avx2, for_avx512};
#else
  static constexpr Versions<Result(Arguments...)> versions{for_any, for_any, for_any};
#endif
};

template <auto body>
constexpr auto versions_of = Compiled<body>::versions;

}  // namespace cutwater::backend::cpu
