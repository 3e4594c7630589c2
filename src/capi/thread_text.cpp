#include "capi/thread_text.hpp"

#include <array>
#include <utility>

namespace cutwater::capi {
namespace {

using Texts = std::array<std::string, 3>;

thread_local Texts* thread_texts = nullptr;

/// Texts that are kept after it has run last as long as the process.
struct TextReaper {
  ~TextReaper() { delete std::exchange(thread_texts, nullptr); }
};

}  // namespace

const char* keep_text(Text kind, std::string text) {
  if (thread_texts == nullptr) {
    thread_local const TextReaper reaper;
    thread_texts = new Texts;
  }
  return ((*thread_texts)[static_cast<std::size_t>(kind)] = std::move(text)).c_str();
}

const char* kept_text(Text kind) noexcept {
  return thread_texts != nullptr ? (*thread_texts)[static_cast<std::size_t>(kind)].c_str() : "";
}

}  // namespace cutwater::capi
