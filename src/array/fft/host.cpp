#include <algorithm>
#include <new>

#include "array/fft/batch.hpp"
#include "array/fft/row_transform.hpp"
#include "array/libraries/library_call.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {
namespace {

using Number = RowTransform::Number;

/// Does a batch's signals one by one, each in double precision whatever `Real` is.
template <class Real>
class HostTransform {
 public:
  explicit HostTransform(const TransformBatch& batch)
      : batch_(batch),
        shape_(batch.spectrum()),
        spectrum_(element_count(shape_)),
        signal_(std::ranges::max(batch.lengths)) {
    for (const std::int64_t length : batch.lengths) transforms_.emplace_back(length);
  }

  void run(const void* input, void* output) {
    const std::int64_t points = element_count(batch_.lengths);
    const std::int64_t distance = batch_.interleaved ? 1 : std::ssize(spectrum_);
    for (std::int64_t i = 0; i < batch_.count; ++i) {
      if (batch_.kind == TransformKind::from_real) {
        read_real(static_cast<const Real*>(input) + i * points);
      } else {
        read(static_cast<const Complex*>(input) + i * distance);
      }
      for (std::size_t axis = 0; axis < complex_axes(); ++axis) transform_along(axis);
      if (batch_.kind == TransformKind::to_real) {
        write_real(static_cast<Real*>(output) + i * points);
      } else {
        write(static_cast<Complex*>(output) + i * distance);
      }
    }
  }

 private:
  using Complex = std::complex<Real>;

  std::size_t complex_axes() const { return shape_.size() - (has_real_side(batch_.kind) ? 1 : 0); }

  std::int64_t stride() const { return batch_.interleaved ? batch_.count : 1; }

  void read(const Complex* input) {
    for (std::size_t i = 0; i < spectrum_.size(); ++i) spectrum_[i] = input[i * stride()];
  }

  void write(Complex* output) const {
    for (std::size_t i = 0; i < spectrum_.size(); ++i) output[i * stride()] = Complex(spectrum_[i]);
  }

  void read_real(const Real* input) {
    const std::int64_t length = batch_.lengths.back();
    for (auto row = spectrum_.begin(); row != spectrum_.end(); row += shape_.back(), input += length) {
      std::copy_n(input, length, signal_.begin());
      transforms_.back().forward(signal_.data());
      signal_[0].imag(0);
      if (length % 2 == 0) signal_[length / 2].imag(0);
      std::copy_n(signal_.begin(), shape_.back(), row);
    }
  }

  void write_real(Real* output) {
    const std::int64_t length = batch_.lengths.back();
    for (auto row = spectrum_.begin(); row != spectrum_.end(); row += shape_.back(), output += length) {
      for (std::int64_t k = 0; k < length; ++k)
        signal_[k] = 2 * k <= length ? row[k] : std::conj(row[length - k]);
      transforms_.back().inverse(signal_.data());
      for (std::int64_t k = 0; k < length; ++k) output[k] = static_cast<Real>(signal_[k].real());
    }
  }

  void transform_along(std::size_t axis) {
    const std::int64_t length = shape_[axis];
    const std::int64_t step = dense_strides(shape_)[axis];
    Number* signal = signal_.data();
    for (std::int64_t i = 0; i < std::ssize(spectrum_) / length; ++i) {
      Number* first = &spectrum_[i / step * step * length + i % step];
      for (std::int64_t k = 0; k < length; ++k) signal[k] = first[k * step];
      is_forward(batch_.kind) ? transforms_[axis].forward(signal) : transforms_[axis].inverse(signal);
      for (std::int64_t k = 0; k < length; ++k) first[k * step] = signal[k];
    }
  }

  const TransformBatch& batch_;
  Shape shape_;
  std::vector<Number> spectrum_;
  std::vector<Number> signal_;
  std::vector<RowTransform> transforms_;
};

}  // namespace

void transform_on_host(TaskBuilder& task, const TransformBatch& batch, TaskBuffer input,
                       std::size_t result_bytes) {
  add_host_call(task, "fft", result_bytes, [=](const TaskRun& at) {
    return [batch, from = at.pointer(input), to = at.pointer(TaskBuffer::result)] {
      try {
        batch.is_double ? HostTransform<double>(batch).run(from, to)
                        : HostTransform<float>(batch).run(from, to);
      } catch (const std::bad_alloc&) {
        throw OutOfMemoryError(
            cat("fft: the host has no room to transform a signal of shape ", batch.lengths, '.'));
      }
    };
  });
}

}  // namespace cutwater::detail
