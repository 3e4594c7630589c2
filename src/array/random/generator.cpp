#include <random>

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

}  // namespace

Generator::Generator() {
  std::random_device entropy;
  state_.key = std::uniform_int_distribution<std::uint64_t>()(entropy);
}

Generator::Generator(std::span<const std::uint64_t> seed) {
  if (seed.empty()) throw ValueError("A seed needs at least one number. Leave it out for a random one.");
  state_.key = seed[0];
  for (const std::uint64_t word : seed.subspan(1))
    state_.key = derive_key(state_.key, word, Purpose::seeding);
}

Generator& Generator::operator=(const Generator& other) {
  if (this != &other) set_state(other.state());
  return *this;
}

Generator::State Generator::state() const {
  const ForkSafeLock lock(mutex_);
  return state_;
}

void Generator::set_state(const State& state) {
  const ForkSafeLock lock(mutex_);
  state_ = state;
}

std::vector<Generator> Generator::spawn(std::int64_t count) {
  std::vector<Generator> children;
  if (static_cast<std::uint64_t>(count) > children.max_size())
    throw ValueError(cat("spawn: cannot make ", count, " generators."));
  children.reserve(count);
  const ForkSafeLock lock(mutex_);
  while (std::ssize(children) < count)
    children.emplace_back(derive_key(state_.key, state_.children++, Purpose::spawning));
  return children;
}

}  // namespace cutwater::random
