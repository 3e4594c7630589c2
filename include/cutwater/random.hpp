#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "cutwater/array.hpp"

namespace cutwater::random {

/// A result's shape. Without one, it is what the parameters broadcast to.
using Size = std::optional<Shape>;

/// How `Generator::choice` picks.
struct Choosing {
  bool replace = true;     ///< Whether an item may be picked again.
  std::optional<Array> p;  ///< Each item's probability. By default they are equal.
};

/// A sequence of random numbers, under NumPy's names. Element `i` of it depends on the key and `i` alone
/// (Philox4x32-10), so a draw is deferred and fused like any expression, and integers are the same on every
/// device. Threads may share one. A copy goes on from the same state, independently.
///
/// A draw is made on the device of its array parameters, or else the current one. A parameter outside its
/// domain is a ValueError; checking one that is an array waits for it. A real `dtype` is float32 or float64.
class Generator {
 public:
  struct State {
    std::uint64_t key = 0;
    std::uint64_t position = 0;  ///< How many elements have been drawn.
    std::uint64_t children = 0;  ///< How many generators have been spawned.
  };

  /// Takes its seed from the system's entropy, and another in each forked child, as do its copies.
  Generator();
  explicit Generator(std::uint64_t seed) : state_{.key = seed} {}
  /// A longer seed. One word is the same as that number.
  explicit Generator(std::span<const std::uint64_t> seed);

  Generator(const Generator& other) { *this = other; }
  Generator& operator=(const Generator& other);

  State state() const;
  void set_state(const State& state);

  /// Generators that are independent of this one, of each other and of those from earlier calls.
  std::vector<Generator> spawn(std::int64_t count);

  /// Uniform in [0, 1).
  Array random(const Size& size = {}, DType dtype = DType::float64);
  Array uniform(const Operand& low, const Operand& high, const Size& size = {}, DType dtype = DType::float64);

  /// From `low` up to `high`, which is left out unless `endpoint`. `dtype` is an integer type or bool.
  Array integers(const Operand& low, const Operand& high, const Size& size = {}, DType dtype = DType::int64,
                 bool endpoint = false);

  Array standard_normal(const Size& size = {}, DType dtype = DType::float64);
  Array normal(const Operand& loc, const Operand& scale, const Size& size = {}, DType dtype = DType::float64);
  Array lognormal(const Operand& mean, const Operand& sigma, const Size& size = {},
                  DType dtype = DType::float64);
  Array standard_exponential(const Size& size = {}, DType dtype = DType::float64);
  Array exponential(const Operand& scale, const Size& size = {}, DType dtype = DType::float64);
  Array standard_gamma(const Operand& shape, const Size& size = {}, DType dtype = DType::float64);
  Array gamma(const Operand& shape, const Operand& scale, const Size& size = {},
              DType dtype = DType::float64);
  Array beta(const Operand& a, const Operand& b, const Size& size = {}, DType dtype = DType::float64);
  Array chisquare(const Operand& df, const Size& size = {}, DType dtype = DType::float64);

  /// These give int64.
  Array poisson(const Operand& lam, const Size& size = {});
  Array binomial(const Operand& n, const Operand& p, const Size& size = {});

  /// The numbers below `count`, or the array's slices along `axis`, in a random order.
  Array permutation(std::int64_t count);
  Array permutation(const Array& array, std::int64_t axis = 0);

  /// Permutes the array in place.
  void shuffle(const Array& array, std::int64_t axis = 0);

  /// Picks among the numbers below `count`, or among the array's slices along `axis`, which `size` replaces.
  Array choice(std::int64_t count, const Shape& size = {}, const Choosing& how = {});
  Array choice(const Array& array, const Shape& size = {}, const Choosing& how = {}, std::int64_t axis = 0);

 private:
  class Draw;

  /// The state, with a new seed if a fork has copied one that came from entropy. The mutex must be held.
  State& own_state() const;

  mutable std::mutex mutex_;
  mutable State state_;
  mutable std::optional<unsigned>
      entropy_generation_;  ///< The fork generation that took it, if no seed was given.
};

}  // namespace cutwater::random
