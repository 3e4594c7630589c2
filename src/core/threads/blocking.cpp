#include "core/threads/blocking.hpp"

#include <utility>

namespace cutwater {
namespace {

thread_local BlockingListener* listener = nullptr;

}  // namespace

BlockingListener::BlockingListener() noexcept : slot_(&listener), outer_(std::exchange(*slot_, this)) {}

BlockingListener::~BlockingListener() { *slot_ = outer_; }

void about_to_block() noexcept {
  if (listener != nullptr) listener->on_block();
}

void poll_interrupt() {
  if (listener != nullptr) listener->on_poll();
}

}  // namespace cutwater
