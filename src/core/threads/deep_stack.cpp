#include "core/threads/deep_stack.hpp"

#include <pthread.h>

#include <cstddef>

namespace cutwater {

void run_on_deep_stack(std::function<void()> work) {
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{256} << 20);  // Only the pages that it touches cost.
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
