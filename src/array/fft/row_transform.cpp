#include "array/fft/row_transform.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace cutwater::detail {
namespace {

using Number = RowTransform::Number;

/// A pass costs its radix for each element. Beyond this, two transforms of twice the length cost less.
constexpr std::size_t largest_radix = 61;

/// The standard product calls a function to recover infinities.
Number times(Number a, Number b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

Number times_minus_i(Number z) { return {z.imag(), -z.real()}; }

/// exp(-2 pi i k / n). Whole quarter turns are taken exactly, which leaves a small angle to round.
Number root_of_unity(std::size_t k, std::size_t n) {
  const std::size_t quarters = (4 * k + n / 2) / n;
  const auto rest = static_cast<double>(static_cast<std::int64_t>(4 * k - quarters * n));
  const double angle = std::numbers::pi / 2 * rest / static_cast<double>(n);
  Number root(std::cos(angle), -std::sin(angle));
  for (std::size_t turn = 0; turn < quarters; ++turn) root = times_minus_i(root);
  return root;
}

/// Empty if a prime factor is too large.
std::vector<std::size_t> radices_of(std::size_t length) {
  std::vector<std::size_t> radices;
  for (; length % 4 == 0; length /= 4) radices.push_back(4);
  for (std::size_t radix = 2; radix <= largest_radix; ++radix) {
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  }
  if (length != 1) radices.clear();
  return radices;
}

/// The transform of `radix` numbers that lie `step` apart. `roots` has those of unity, `step` apart too.
void butterfly(std::size_t radix, const Number* x, std::size_t step, const Number* roots, Number* y) {
  if (radix == 2) {
    y[0] = x[0] + x[step];
    y[1] = x[0] - x[step];
  } else if (radix == 4) {
    const Number even[] = {x[0] + x[2 * step], x[0] - x[2 * step]};
    const Number odd[] = {x[step] + x[3 * step], times_minus_i(x[step] - x[3 * step])};
    for (std::size_t k = 0; k < 2; ++k) {
      y[k] = even[k] + odd[k];
      y[k + 2] = even[k] - odd[k];
    }
  } else {
    for (std::size_t k = 0; k < radix; ++k) {
      y[k] = x[0];
      for (std::size_t j = 1, turn = k; j < radix; ++j, turn += turn + k < radix ? k : k - radix)
        y[k] += times(x[j * step], roots[turn * step]);
    }
  }
}

}  // namespace

RowTransform::RowTransform(std::size_t length)
    : length_(length), radices_(radices_of(length)), roots_(length) {
  if (!radices_.empty()) {
    for (std::size_t k = 0; k < length; ++k) roots_[k] = root_of_unity(k, length);
    scratch_.resize(length);
    return;
  }
  // Since 2jk = j^2 + k^2 - (k - j)^2, the transform is a convolution between two products with a chirp.
  const std::size_t padded = std::bit_ceil(2 * length - 1);
  padded_ = std::make_unique<RowTransform>(padded);
  scratch_.resize(padded);
  filter_.resize(padded);
  for (std::size_t k = 0, square = 0; k < length; square = (square + 2 * k + 1) % (2 * length), ++k) {
    roots_[k] = root_of_unity(square, 2 * length);
    filter_[k] = filter_[(padded - k) % padded] = std::conj(roots_[k]) / static_cast<double>(padded);
  }
  padded_->forward(filter_.data());
}

void RowTransform::forward(Number* row) {
  if (padded_) return convolve(row);
  Number* from = row;
  Number* to = scratch_.data();
  std::size_t stride = 1;
  for (const std::size_t radix : radices_) {
    pass(radix, stride, from, to);
    std::swap(from, to);
    stride *= radix;
  }
  if (from != row) std::copy_n(from, length_, row);
}

void RowTransform::inverse(Number* row) {
  forward(row);
  std::reverse(row + 1, row + length_);
}

/// Stockham's arrangement: `stride` interleaved transforms become `radix` times as many, which need no
/// reordering at the end.
void RowTransform::pass(std::size_t radix, std::size_t stride, const Number* from, Number* to) const {
  const std::size_t step = length_ / radix;
  const Number* roots = roots_.data();
  Number y[largest_radix];
  for (std::size_t start = 0; start < step; start += stride) {
    for (std::size_t lane = 0; lane < stride; ++lane) {
      butterfly(radix, from + start + lane, step, roots, y);
      Number* out = to + radix * start + lane;
      out[0] = y[0];
      for (std::size_t k = 1; k < radix; ++k) out[k * stride] = times(y[k], roots[k * start]);
    }
  }
}

void RowTransform::convolve(Number* row) {
  std::fill(std::transform(row, row + length_, roots_.begin(), scratch_.begin(), times), scratch_.end(), 0);
  padded_->forward(scratch_.data());
  std::ranges::transform(scratch_, filter_, scratch_.begin(), times);
  padded_->inverse(scratch_.data());
  std::ranges::transform(roots_, scratch_, row, times);
}

}  // namespace cutwater::detail
