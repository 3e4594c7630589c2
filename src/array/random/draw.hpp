#pragma once

#include <initializer_list>
#include <limits>
#include <string_view>

#include "cutwater/random.hpp"

namespace cutwater::random {

/// The values that a parameter may have.
struct Domain {
  std::string_view wording;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool has_nan = true;  ///< NaN then gives NaN, as in NumPy.
};

/// One call of a Generator. While it exists, the device that it draws on is current.
class Generator::Draw {
 public:
  struct Argument {
    Operand value;
    DType dtype;
  };

  /// Throws unless the parameters are real, share a device and broadcast to `size`.
  Draw(Generator& generator, std::string_view method, const Size& size,
       std::initializer_list<Operand> parameters = {});

  bool is_empty() const noexcept;

  /// Throws ValueError for a value outside the domain. It waits for an array.
  void check(std::string_view name, const Operand& parameter, const Domain& domain) const;

  /// Where the draw starts in the generator's sequence. The first call takes its elements from there.
  std::uint64_t start();

  /// The deferred results of `function`, which is in kernels/distributions.cuh.
  Array of(std::string_view function, DType result, std::initializer_list<Argument> arguments);

 private:
  Generator& generator_;
  std::string_view method_;
  Shape shape_;
  StreamScope scope_;
  std::optional<State> origin_;
};

}  // namespace cutwater::random
