#pragma once

#include <algorithm>
#include <span>

#include "stand_ins/session/refusal.hpp"

namespace cutwater::stand_in {

/// The logs among a call's `CUjit_option`s. The other options tune machine code, of which there is none.
class JitLogs {
 public:
  JitLogs() = default;
  JitLogs(unsigned count, const int* options, void** values) {
    enum Option { info_log = 3, info_log_bytes, error_log, error_log_bytes };
    const auto log_at = [&](int text, int size) {
      const auto value = [&](int option) {
        const int* found = std::find(options, options + count, option);
        return found != options + count ? values[found - options] : nullptr;
      };
      const auto bytes = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(value(size)));
      return std::span(static_cast<char*>(value(text)), value(text) != nullptr ? bytes : 0);
    };
    errors_ = log_at(error_log, error_log_bytes);
    write(log_at(info_log, info_log_bytes), "");
    write(errors_, "");
  }

  /// Runs `step`, and logs why it was refused.
  template <class Step>
  void watch(const Step& step) const {
    try {
      step();
    } catch (const Refusal& refusal) {
      write(errors_, refusal.reason);
      throw;
    }
  }

 private:
  static void write(std::span<char> log, const std::string& text) {
    if (!log.empty()) log[text.copy(log.data(), log.size() - 1)] = '\0';
  }

  std::span<char> errors_;
};

}  // namespace cutwater::stand_in
