// The names and texts of statuses.

#include <algorithm>
#include <cctype>
#include <utility>

#include "stand_ins/calls/entry.hpp"

namespace cutwater::stand_in {
namespace {

struct StatusNames {
  int code;
  const char* driver;  // Each is null if its face has no such status.
  const char* runtime;
};

constexpr StatusNames status_names[] = {
#include "stand_ins/names/statuses.inc"
};

const char* name_of(int code, const char* StatusNames::*face) {
  const auto* found = std::ranges::find(status_names, code, &StatusNames::code);
  return found != std::end(status_names) ? found->*face : nullptr;
}

/// "invalid pitch value" for `cudaErrorInvalidPitchValue`.
std::string words_of(std::string_view name) {
  const bool is_drivers = name.starts_with("CUDA_ERROR_");
  std::string words;
  for (const char c : name.substr(is_drivers ? 11 : 9)) {
    if (!is_drivers && std::isupper(c) != 0 && !words.empty()) words += ' ';
    words += c == '_' ? ' ' : static_cast<char>(std::tolower(c));
  }
  return words;
}

/// Programs look for the first few.
const char* text_of(int code) {
  static const auto* const texts = [] {
    auto* all =
        new std::map<int, std::string>{{0, "no error"}, {1, "invalid argument"}, {2, "out of memory"}};
    for (const StatusNames& names : status_names) {
      if (names.code != 0)
        all->try_emplace(names.code, words_of(names.runtime != nullptr ? names.runtime : names.driver));
    }
    return all;
  }();
  const auto found = texts->find(code);
  return found != texts->end() ? found->second.c_str() : nullptr;
}

Status give_text(const char** result, const char* text) {
  give_if_wanted(result, text);
  return result != nullptr && text != nullptr ? Status::success : Status::invalid_value;
}

const char* or_unknown(const char* text) { return text != nullptr ? text : "unrecognized error code"; }

}  // namespace

CUTWATER_EXPORTED Status cuGetErrorName(int code, const char** name) {
  return give_text(name, name_of(code, &StatusNames::driver));
}
CUTWATER_EXPORTED Status cuGetErrorString(int code, const char** text) {
  return give_text(text, text_of(code));
}
CUTWATER_EXPORTED const char* cudaGetErrorName(int code) {
  return or_unknown(name_of(code, &StatusNames::runtime));
}
CUTWATER_EXPORTED const char* cudaGetErrorString(int code) { return or_unknown(text_of(code)); }
CUTWATER_EXPORTED Status cudaGetLastError() { return std::exchange(this_thread.last_error, Status::success); }
CUTWATER_EXPORTED Status cudaPeekAtLastError() { return this_thread.last_error; }

}  // namespace cutwater::stand_in
