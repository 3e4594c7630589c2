#include "core/threads/deep_stack.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/system/address_limit.hpp"

namespace cutwater {

void run_on_deep_stack(std::function<void()> work) {
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // Only the pages that it touches cost, unless addresses are limited: then the work needs most of them.
  const std::size_t bytes = std::min(std::size_t{256} << 20, addresses_left().value_or(SIZE_MAX) / 8);
  pthread_attr_setstacksize(&attributes, std::max(bytes, std::size_t{8} << 20));
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, run, &work) == 0;
  pthread_attr_destroy(&attributes);
  if (started) {
    pthread_join(thread, nullptr);
  } else {
    work();
  }
}

}  // namespace cutwater
