#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <vector>

namespace cutwater::detail {

/// The host's discrete Fourier transform of one length, in O(n log n) for any n: mixed-radix passes where its
/// factors are small, and otherwise Bluestein's convolution. One thread may use it at a time.
class RowTransform {
 public:
  using Number = std::complex<double>;

  explicit RowTransform(std::size_t length);

  /// Each works in place on `length` numbers, and does not scale them.
  void forward(Number* row);
  void inverse(Number* row);

 private:
  void pass(std::size_t radix, std::size_t stride, const Number* from, Number* to) const;
  void convolve(Number* row);

  std::size_t length_;
  std::vector<std::size_t> radices_;
  std::vector<Number> roots_;  // Of unity; for a convolution, the chirp.
  std::vector<Number> scratch_;
  std::unique_ptr<RowTransform> padded_;  // For a convolution, as is the next.
  std::vector<Number> filter_;
};

}  // namespace cutwater::detail
