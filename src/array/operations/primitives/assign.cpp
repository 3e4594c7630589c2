#include "array/operations/primitives/assign.hpp"

#include "array/operations/type_rules.hpp"
#include "array/trace/builder.hpp"
#include "array/trace/fuse_scope.hpp"
#include "core/numbers/scalar_bits.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::ArrayInternals;

namespace {

bool is_same_view(const Array& a, const Array& b) {
  return &ArrayInternals::storage(a) == &ArrayInternals::storage(b) &&
         ArrayInternals::offset(a) == ArrayInternals::offset(b) && a.strides() == b.strides() &&
         a.dtype() == b.dtype();
}

/// Whether a copy engine can do the assignment, which leaves the multiprocessors to other streams' kernels.
bool is_transfer(const Array& source, const Array& target) {
  const auto is_pinned = [](const Array& array) {
    return ArrayInternals::storage(array).kind == MemoryKind::pinned;
  };
  return is_pinned(source) != is_pinned(target) && source.dtype() == target.dtype() &&
         source.is_contiguous() && target.is_contiguous();
}

/// Whether a write could be enqueued now, without flushing any line.
bool is_idle(const detail::Storage& storage) {
  const std::lock_guard lock(storage.device().lock);
  return !is_pending(storage) && !has_pending_readers(storage);
}

void record_write(const Array& target, const Operand& value) {
  using detail::NodeKind;
  detail::Storage& storage = ArrayInternals::storage(target);
  detail::StreamState& stream = detail::stream_for(target);
  const detail::AtomicUpdate update(target, {&value, 1});
  const bool is_whole = target.is_contiguous() && target.size() * size_of(target.dtype()) == storage.bytes();
  if (is_whole && update.is_replaceable()) {
    detail::NodeBuilder builder(stream, NodeKind::copy, target.dtype(), target.shape(), storage.bytes());
    builder.add(value, target.dtype());
    return builder.finish_in(storage);
  }
  // As a value of its own, the source can be stored first if it turns out to overlap.
  std::optional<Array> apart;
  if (value.array() != nullptr && detail::may_share_memory(*value.array(), target))
    apart = copy(*value.array());
  detail::NodeBuilder builder(stream, NodeKind::update, target.dtype(), target.shape(), storage.bytes());
  builder.add(target, target.dtype());
  builder.add(apart ? Operand(*apart) : value, target.dtype());
  builder.finish_in(storage);
}

}  // namespace

bool detail::may_share_memory(const Array& a, const Array& b) {
  const Storage& first = ArrayInternals::storage(a);
  const Storage& second = ArrayInternals::storage(b);
  const std::lock_guard lock(first.device().lock);
  return &first == &second || (first.is_visible && second.is_visible && share_addresses(first, second));
}

void detail::expect_writable(const Array& target) {
  if (ArrayInternals::storage(target).is_element) refuse_element_write();
  if (target.is_contiguous() || !may_overlap_itself(target.shape(), target.strides())) return;
  throw ValueError(cat("A view of shape ", target.shape(), " and strides ", target.strides(),
                       " may repeat elements, so it cannot be written. Write to its base, or to a copy."));
}

void detail::update(const Array& target, std::span<const Operand> operands,
                    const std::function<void()>& lines) {
  FuseScope scope;
  {
    std::optional<AtomicUpdate> atomic;
    if (!operands.empty()) atomic.emplace(target, operands);
    lines();
  }
  scope.end();
}

Array detail::fitted(const Array& value, const Shape& shape) {
  if (value.shape() == shape) return value;
  Array trimmed = value;
  while (trimmed.ndim() > shape.size() && trimmed.shape()[0] == 1) trimmed = trimmed[{0}];
  if (!broadcast_strides(trimmed.shape(), trimmed.strides(), shape)) {
    throw ValueError(cat("A value of shape ", value.shape(), " does not broadcast to the shape ", shape,
                         " that it is assigned to."));
  }
  return broadcast_to(trimmed, shape);
}

void Array::assign(const Operand& value) const {
  detail::StreamState& stream = detail::stream_for(*this);
  detail::expect_writable(*this);
  std::optional<Array> source;
  if (const Array* array = value.array()) {
    detail::expect_one_device("assignment", *this, *array);
    detail::check_cast(array->dtype(), dtype_);
    source = detail::fitted(*array, shape_);
    if (is_same_view(*source, *this) || size() == 0) return;
    if (is_transfer(*source, *this)) {
      settle_aliases(*storage_);
      return memory().copy_from(source->memory(), detail::Internals::handle(stream));
    }
  } else {
    const ElementBits bits = element_as(value.number(), dtype_);
    if (size() == 0) return;
    if (is_contiguous() && size_of(dtype_) <= 8 && is_idle(*storage_)) {  // A fill needs no kernel.
      settle_aliases(*storage_);
      return memory().fill(std::as_bytes(std::span(bits)).first(size_of(dtype_)),
                           detail::Internals::handle(stream));
    }
  }
  FuseScope scope;  // So that an exposed source needs no temporary.
  record_write(*this, source ? Operand(*source) : value);
  scope.end();
}

}  // namespace cutwater
