#include "backend/cpu/lanes/versions.hpp"

#include <algorithm>

namespace cutwater::backend::cpu {
namespace {

InstructionSet widest_present() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return portable;
  }
  const bool has_avx512 = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd");
  return has_avx512 ? avx512 : avx2;
#else
  return portable;
#endif
}

}  // namespace

InstructionSet choose_instruction_set(std::string_view setting) {
  if (setting == "portable") return portable;
  return std::min(widest_present(), setting == "avx2" ? avx2 : avx512);
}

}  // namespace cutwater::backend::cpu
