#include "core/fork.hpp"

#include <pthread.h>

namespace cutwater::detail {

std::atomic<unsigned> forks_survived{0};

namespace {
[[maybe_unused]] const int counting = pthread_atfork(nullptr, nullptr, [] { ++forks_survived; });
}

}  // namespace cutwater::detail
