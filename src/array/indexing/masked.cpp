#include "array/indexing/masked.hpp"

#include <algorithm>
#include <cmath>

#include "array/allocation.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/primitives/assign.hpp"
#include "array/trace/builder.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/searching.hpp"
#include "cutwater/statistics.hpp"
#include "cutwater/views.hpp"

namespace cutwater::detail {
namespace {

/// A longer computation may gain more from leaving the other places out than the wait costs.
constexpr int most_lines = 64;

/// A mask over wide rows may select so few that touching them all costs more than the wait. These bytes of a
/// row are one sector, and those of an array take an H100 about as long as a wait.
constexpr std::int64_t most_row_bytes = 32;
constexpr std::int64_t most_bytes_in_wide_rows = 16 << 20;

/// A deferred copy that is computed only if it is itself needed.
Array standby_copy(const Array& array) {
  Array result = copy(array);
  const std::lock_guard lock(device_of(result).lock);
  ArrayInternals::storage(result).is_standby = true;
  return result;
}

/// Whether nothing has been written to `original` since the copy's line. It says no once the copy is stored.
bool is_still_copy_of(const Array& copy, const Array& original) {
  const std::lock_guard lock(device_of(copy).lock);
  const Node* const node = version_of(ArrayInternals::storage(copy));
  return node != nullptr && node->kind == NodeKind::copy &&
         node->inputs()[0].source == version_of(ArrayInternals::storage(original));
}

bool is_deferrable(const Array& array) {
  const std::lock_guard lock(device_of(array).lock);
  const Storage& storage = ArrayInternals::storage(array);
  return storage.exposures == 0 && !storage.is_visible;
}

/// Whether an input of the array's shape looks at its source as the array does at its storage.
bool has_layout_of(const Input& input, const Array& array) {
  return input.offset == ArrayInternals::offset(array) && input.dtype == array.dtype() &&
         (input.dense ? array.is_contiguous() : input.strides == array.strides());
}

/// Whether they are one value, or the same operators on the same values, as the two masks of `x[x > 0] =
/// f(x[x > 0])` are. It compares at most `lines` pairs.
bool are_equal(const Node* a, const Node* b, int& lines) {
  if (a == b) return a != nullptr;
  if (a == nullptr || b == nullptr || --lines < 0) return false;
  const auto reads_alike = [&](const Input& x, const Input& y) {
    if (x.dtype != y.dtype || x.read_as != y.read_as) return false;
    if (x.source == nullptr) return y.source == nullptr && x.number == y.number;
    return x.offset == y.offset && x.dense == y.dense && (x.dense || x.strides == y.strides) &&
           are_equal(x.source, y.source, lines);
  };
  return (a->kind == NodeKind::apply || a->kind == NodeKind::copy) && a->kind == b->kind && a->op == b->op &&
         a->dtype == b->dtype && a->shape == b->shape &&
         std::ranges::equal(a->inputs(), b->inputs(), reads_alike);
}

Shape padded(Shape shape, std::size_t axes) {
  shape.resize(axes, 1);
  return shape;
}

}  // namespace

Masked::Masked(const Array& array, const Array& mask)
    : values_(standby_copy(array)),
      mask_(reshape(standby_copy(mask), padded(mask.shape(), array.ndim()))),
      given_mask_(mask),
      given_values_(array) {}

std::optional<Masked> Masked::select(const Array& array, const Array& mask) {
  if (mask.dtype() != DType::bool_ || mask.ndim() == 0 || mask.ndim() > array.ndim() || array.size() == 0 ||
      !std::equal(mask.shape().begin(), mask.shape().end(), array.shape().begin()) ||
      &device_of(array) != &device_of(mask))
    return {};
  const auto bytes = static_cast<std::int64_t>(checked_bytes(array.shape(), array.dtype()));
  if ((bytes / mask.size() > most_row_bytes && bytes > most_bytes_in_wide_rows) ||
      stream_for(array).recording() != nullptr || !is_deferrable(array) || !is_deferrable(mask))
    return {};
  return Masked(array, mask);
}

bool Masked::has_mask(const Array& mask) const {
  if (&device_of(mask) != &device_of(mask_) || mask.shape() != given_mask_.shape()) return false;
  const std::lock_guard lock(device_of(mask).lock);
  const Node* const copy = version_of(ArrayInternals::storage(mask_));
  int lines = most_lines;
  return copy != nullptr && copy->kind == NodeKind::copy && has_layout_of(copy->inputs()[0], mask) &&
         are_equal(copy->inputs()[0].source, version_of(ArrayInternals::storage(mask)), lines);
}

bool Masked::shares_mask_with(const Masked& other) const {
  if (&device_of(other.mask_) != &device_of(mask_) || given_mask_.shape() != other.given_mask_.shape())
    return false;
  const std::lock_guard lock(device_of(mask_).lock);
  int lines = most_lines;
  return are_equal(version_of(ArrayInternals::storage(mask_)),
                   version_of(ArrayInternals::storage(other.mask_)), lines);
}

/// Whether an array broadcasts to one selected row.
bool Masked::fits(const Array& plain) const {
  const Shape& shape = plain.shape();
  return shape.size() <= values_.ndim() - given_mask_.ndim() && is_deferrable(plain) &&
         std::equal(shape.begin(), shape.end(), values_.shape().end() - shape.size(),
                    [](std::int64_t own, std::int64_t wanted) { return own == 1 || own == wanted; });
}

std::optional<Masked> Masked::apply(Op op, std::span<const Operand> operands,
                                    std::span<const Masked* const> masked) {
  const Masked& first = **std::ranges::find_if(masked, [](const Masked* each) { return each != nullptr; });
  int lines = 1;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (const Masked* const other = masked[i]) {
      if (!first.shares_mask_with(*other) || other->values_.shape() != first.values_.shape()) return {};
      lines += other->lines_;
    } else if (operands[i].array() != nullptr && !first.fits(*operands[i].array())) {
      return {};
    }
  }
  if (lines > most_lines) return {};
  Masked result = first;
  result.values_ = cutwater::apply(op, operands);
  result.given_values_.reset();
  result.lines_ = lines;
  return result;
}

std::optional<Masked> Masked::updated(Op op, const Operand& operand, const Masked* other) const {
  std::optional<Masked> result = apply(op, std::array{Operand(values_), operand}, std::array{this, other});
  // The rules for casting in place are left to the ordinary path.
  return result && result->values_.dtype() == values_.dtype() ? result : std::nullopt;
}

bool Masked::try_assign_to(const Array& target, const Array& mask) const {
  if (target.shape() != values_.shape() || &device_of(target) != &device_of(values_) || !has_mask(mask))
    return false;
  expect_writable(target);
  const Array values = as_type(values_, target.dtype());
  update(target, std::array{Operand(mask_), Operand(values)},
         [&] { target.assign(where(mask_, values, target)); });
  return true;
}

Array Masked::elements() const {
  // The originals serve, with no copy, unless a write comes before they have been read.
  const auto are_intact = [&] {
    return is_still_copy_of(mask_, given_mask_) &&
           (!given_values_ || is_still_copy_of(values_, *given_values_));
  };
  if (are_intact()) {
    Array selected = compress(given_values_.value_or(values_), given_mask_);
    if (are_intact()) return selected;
  }
  return compress(values_, reshape(mask_, given_mask_.shape()));
}

Array Masked::filled_with(const Scalar& number) const { return where(mask_, values_, number); }

Array Masked::sum() const { return cutwater::sum(filled_with(false)); }
Array Masked::prod() const { return cutwater::prod(filled_with(true)); }
Array Masked::any() const { return cutwater::any(filled_with(false)); }
Array Masked::all() const { return cutwater::all(filled_with(true)); }

/// The other places are left out as NaNs, and so would a selected NaN be.
Array Masked::with_nans_kept(const Array& result) const {
  return is_inexact(values_.dtype()) ? where(cutwater::any(mask_ & isnan(values_)), NAN, result) : result;
}

Array Masked::mean() const { return with_nans_kept(nanmean(filled_with(NAN))); }

// Two or more elements with no degree of freedom left have an infinite variance, where `nanvar` gives NaN.
Array Masked::var(double correction) const {
  if (correction > 1) return cutwater::var(elements(), {}, correction);
  return with_nans_kept(nanvar(filled_with(NAN), {}, correction));
}
Array Masked::stddev(double correction) const {
  if (correction > 1) return cutwater::stddev(elements(), {}, correction);
  return with_nans_kept(nanstd(filled_with(NAN), {}, correction));
}

}  // namespace cutwater::detail
