#include "core/threads/thread_token.hpp"

namespace cutwater {
namespace {

thread_local bool token_has_ended = false;

struct ThreadToken {
  ~ThreadToken() { token_has_ended = true; }
  std::shared_ptr<void> owner = std::make_shared<char>();
};

}  // namespace

std::weak_ptr<void> thread_token() {
  if (token_has_ended) return {};
  thread_local const ThreadToken token;
  return token.owner;
}

}  // namespace cutwater
