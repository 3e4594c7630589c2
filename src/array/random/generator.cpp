#include <random>
#include <utility>

#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "cutwater/random.hpp"
#include "philox.hpp"

namespace cutwater::random {
namespace {

/// High halves of the counter that no draw reaches.
enum class Purpose : std::uint64_t { seeding = ~std::uint64_t{1}, spawning = ~std::uint64_t{0} };

std::uint64_t derive_key(std::uint64_t key, std::uint64_t word, Purpose purpose) {
  return kernels::philox({word, static_cast<std::uint64_t>(purpose)}, key).low;
}

std::uint64_t key_from_entropy() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>()(entropy);
}

}  // namespace

Generator::Generator() : state_{.key = key_from_entropy()}, entropy_generation_(fork_generation()) {}

Generator::Generator(std::span<const std::uint64_t> seed) {
  if (seed.empty()) throw ValueError("A seed needs at least one number. Leave it out for a random one.");
  state_.key = seed[0];
  for (const std::uint64_t word : seed.subspan(1))
    state_.key = derive_key(state_.key, word, Purpose::seeding);
}

Generator& Generator::operator=(const Generator& other) {
  if (this == &other) return *this;
  const auto [state, generation] = [&other] {
    const ForkSafeLock lock(other.mutex_);
    return std::pair(other.state_, other.entropy_generation_);
  }();
  const ForkSafeLock lock(mutex_);
  state_ = state;
  entropy_generation_ = generation;
  return *this;
}

Generator::State& Generator::own_state() const {
  if (entropy_generation_ && *entropy_generation_ != fork_generation()) {
    state_ = {.key = key_from_entropy()};
    entropy_generation_ = fork_generation();
  }
  return state_;
}

Generator::State Generator::state() const {
  const ForkSafeLock lock(mutex_);
  return own_state();
}

void Generator::set_state(const State& state) {
  const ForkSafeLock lock(mutex_);
  state_ = state;
  entropy_generation_.reset();
}

std::vector<Generator> Generator::spawn(std::int64_t count) {
  std::vector<Generator> children;
  if (static_cast<std::uint64_t>(count) > children.max_size())
    throw ValueError(cat("spawn: cannot make ", count, " generators."));
  children.reserve(count);
  const ForkSafeLock lock(mutex_);
  State& state = own_state();
  while (std::ssize(children) < count)
    children.emplace_back(derive_key(state.key, state.children++, Purpose::spawning));
  return children;
}

}  // namespace cutwater::random
