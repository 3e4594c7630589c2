// Assigns or adds through arrays of indices. Where indices repeat, the last one wins: each first claims its
// place (claims.hpp), and only the winners store. An assignment through one mask is a `where` instead, if its
// value is the same for all that the mask selects.

#include "routines/scatter.hpp"

#include <algorithm>
#include <bit>

#include "array/codegen/type_name.hpp"
#include "array/indexing/claims.hpp"
#include "array/indexing/places.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/primitives/assign.hpp"
#include "array/plan/words.hpp"
#include "array/trace/builder.hpp"
#include "array/trace/fuse_scope.hpp"
#include "array/trace/task.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::Places;
using detail::Selection;
using detail::TaskBuffer;
using detail::TaskRun;
using kernels::ScatterAxis;
using kernels::ScatterParameters;

namespace {

constexpr std::string_view file = "routines/scatter.cuh";

/// Values of at most this many bytes for each index may fill no sector of the target, which must then be read
/// to be written. So they are fetched in the target's order.
constexpr std::int64_t most_fetched_bytes = 32;

/// The value as an array of the target's type.
Array as_array(const Operand& value, const Array& target) {
  const Array* array = value.array();
  if (array == nullptr) return full({}, value.number(), target.dtype(), Stream::current(target.device()));
  detail::expect_one_device("assignment", target, *array);
  return detail::as_type(*array, target.dtype());
}

/// One task that takes each of the values to its place.
class Scatter {
 public:
  Scatter(const Places& places, const Array& value)
      : places_(places),
        values_(detail::fitted(value, shape())),
        task_(detail::stream_for(value), places.origin),
        claims_(task_, places) {
    if (is_empty()) return;
    if (detail::may_share_memory(value, places.origin)) values_ = detail::fitted(copy(value), shape());
    const Strides index_strides = places.spread_offsets().strides();
    const auto size = static_cast<std::int64_t>(size_of(value.dtype()));
    // A complex number is two parts, which may be added, or stored as one wider piece.
    piece_ = static_cast<std::int64_t>(size_of(real_type(value.dtype())));
    add_axis({{size / piece_, 0, 0}, piece_, piece_, 0});
    for (std::size_t axis = shape().size(); axis-- > 0;) {
      add_axis({{shape()[axis], 0, 0},
                places.origin.strides()[axis] * size,
                values_.strides()[axis] * size,
                index_strides[axis]});
    }
  }

  /// If `may_repeat`, it first finds the last index for each place, and stores only that one's values.
  void store(bool may_repeat) {
    if (is_empty()) return;
    const bool values_differ = std::ranges::any_of(
        axes_, [](const ScatterAxis& axis) { return axis.index != 0 && axis.value != 0; });
    if (may_repeat && values_differ) claims_.claim(task_, places_);
    widen_pieces();
    launch(try_to_count_places() ? cat("FetchClaimed<", piece_, '>') : cat("Scatter<Store<", piece_, ">>"));
  }

  void add() {
    if (is_empty()) return;
    const DType part = real_type(values_.dtype());
    launch(cat("Scatter<Add<",
               detail::type_name(is_floating(part) ? part
                                 : piece_ == 4     ? DType::uint32
                                                   : DType::uint64),
               ">>"));
  }

 private:
  const Shape& shape() const noexcept { return places_.origin.shape(); }
  bool is_empty() const noexcept { return places_.origin.size() == 0; }

  /// Adds the next slower axis, or merges it.
  void add_axis(const ScatterAxis& axis) {
    if (axis.length.value == 1) return;
    if (!axes_.empty()) {
      ScatterAxis& inner = axes_.back();
      const std::int64_t length = inner.length.value;
      if (axis.target == inner.target * length && axis.value == inner.value * length &&
          axis.index == inner.index * length) {
        inner.length.value *= axis.length.value;
        return;
      }
    }
    axes_.push_back(axis);
  }

  /// Moves dense runs in the widest pieces that are aligned in the target and in the values.
  void widen_pieces() {
    if (axes_.empty() || axes_[0].target != piece_ || axes_[0].value != piece_ || axes_[0].index != 0) return;
    ScatterAxis& run = axes_[0];
    std::uint64_t bits = 16 | detail::alignment_bits(places_.origin) | detail::alignment_bits(values_) |
                         (run.length.value * piece_) | (places_.step * size_of(values_.dtype()));
    for (const ScatterAxis& axis : std::span(axes_).subspan(1)) bits |= axis.target | axis.value;
    const std::int64_t wider = std::int64_t{1} << std::countr_zero(bits);
    run.length.value /= wider / piece_;
    run.target = run.value = piece_ = wider;
  }

  /// Turns the axis that counts the indices into one that counts the places, if that is the faster way.
  bool try_to_count_places() {
    const std::optional<std::int64_t> slots = claims_.direct_slots();
    const std::int64_t count = places_.offsets.size();
    const auto size = static_cast<std::int64_t>(size_of(values_.dtype()));
    const auto axis = std::ranges::find(axes_, 1, &ScatterAxis::index);
    if (!slots || axis == axes_.end() || axis->length.value != count ||
        values_.size() / count * size > most_fetched_bytes)
      return false;
    value_step_ = axis->value;
    *axis = {{*slots, 0, 0}, places_.step * size, 0, 1};
    return true;
  }

  void launch(const std::string& instance) {
    if (axes_.size() > ScatterParameters::most_axes) {
      throw ValueError(cat("An assignment by index over the shape ", shape(), " has more than ",
                           ScatterParameters::most_axes,
                           " axes that do not merge. Make the arrays contiguous."));
    }
    ScatterParameters unbound{
        .count = 1, .element_size = static_cast<int>(size_of(values_.dtype())), .value_step = value_step_};
    for (ScatterAxis axis : axes_) {
      unbound.count *= axis.length.value;
      axis.length = detail::make_divisor(axis.length.value, true);
      unbound.axes[unbound.rank++] = axis;
    }
    constexpr int threads = ScatterParameters::threads;
    const std::int64_t blocks = divide_up(unbound.count, std::int64_t{threads} * ScatterParameters::unroll);
    task_.launch(file, instance, {blocks, threads},
                 [unbound, claims = claims_, values = task_.reads(values_)](const TaskRun& at) {
                   ScatterParameters parameters = unbound;
                   parameters.claims = claims.bind(at);
                   parameters.target = at[TaskBuffer::result];
                   parameters.values = at[values];
                   return parameters;
                 });
    task_.finish();
  }

  const Places& places_;
  Array values_;
  detail::TaskBuilder task_;
  detail::ClaimTable claims_;
  std::int64_t piece_ = 0;  // The bytes that a thread moves at once.
  detail::SmallVector<ScatterAxis, 4> axes_;
  std::int64_t value_step_ = 0;
};

/// The value over the selection's view, if it is the same for all that the mask selects.
std::optional<Array> spread_over_mask(const Array& value, const Selection& selection,
                                      const detail::Term& mask) {
  const Array& view = selection.view;
  Shape shape;  // Of the result, if the mask selected one element.
  Axes masked;
  for (std::size_t axis = 0; axis < view.ndim(); ++axis) {
    if (axis >= mask.axis && axis < mask.axis + mask.array.ndim()) {
      masked.push_back(static_cast<std::int64_t>(axis));
    } else {
      shape.push_back(view.shape()[axis]);
    }
  }
  shape.insert(shape.begin() + selection.position, 1);
  const std::size_t from_end = shape.size() - selection.position;
  if (value.ndim() >= from_end && value.shape()[value.ndim() - from_end] != 1) return std::nullopt;
  const Axes selected{static_cast<std::int64_t>(selection.position)};
  return expand_dims(squeeze(detail::fitted(value, shape), selected), masked);
}

/// Assigns as a `where`, which needs neither the count of what is selected nor a wait, if the value allows.
bool try_blend(const Selection& selection, const detail::Term& mask, const Operand& value) {
  const Array& view = selection.view;
  FuseScope scope;  // So that an exposed target needs no temporary.
  std::optional<Array> values;
  if (value.array() != nullptr) {
    values = spread_over_mask(as_array(value, view), selection, mask);
    if (!values) return false;
  }
  Shape shape = mask.array.shape();
  shape.resize(view.ndim() - mask.axis, 1);
  {
    const Array chosen = reshape(mask.array, shape);
    const Operand operands[] = {chosen,
                                values ? Operand(*values) : Operand(value.number().typed(view.dtype()))};
    const detail::AtomicUpdate update(view, operands);
    view.assign(where(operands[0], operands[1], view));
  }
  values.reset();
  scope.end();
  return true;
}

/// The sum is taken in the values' type, and then cast.
void add_atomically(const Array& target, const Array& values) {
  detail::update(target, std::array{Operand(values)},
                 [&] { target.assign(detail::as_type(target, values.dtype()) + values); });
}

}  // namespace

void scatter(const Array& array, std::span<const ArrayIndex> indices, const Operand& value) {
  const Selection selection = detail::select(array, indices);
  if (selection.terms.empty()) return selection.view.assign(value);
  detail::expect_writable(selection.view);
  const detail::Term* mask = selection.lone_mask();
  if (mask != nullptr && try_blend(selection, *mask, value)) return;
  const Array values = as_array(value, array);
  Scatter(find_places(selection), values).store(mask == nullptr);
}

void scatter_add(const Array& array, std::span<const ArrayIndex> indices, const Operand& value) {
  Selection selection = detail::select(array, indices);
  const Array view = selection.view;
  detail::expect_writable(view);
  const Array values = as_array(value, array);
  if (selection.terms.empty()) return add_atomically(view, detail::fitted(values, view.shape()));
  if (size_of(array.dtype()) >= 4) return Scatter(find_places(selection), values).add();
  // There are no atomics for single bytes, and halves would round after each addition. Adding -0 changes
  // nothing.
  const DType wider = is_floating(array.dtype()) ? DType::float32 : DType::int32;
  selection.view = full(view.shape(), is_floating(wider) ? Scalar(-0.0) : Scalar(0), wider,
                        Stream::current(view.device()));
  Scatter(find_places(selection), astype(values, wider)).add();
  add_atomically(view, selection.view);
}

}  // namespace cutwater
