#include "array/operations/primitives/assign.hpp"

#include "array/allocation.hpp"
#include "array/graph/fuse_scope.hpp"
#include "array/graph/graph.hpp"
#include "array/operations/type_rules.hpp"
#include "core/numbers/scalar_bits.hpp"
#include "core/text.hpp"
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

}  // namespace

void detail::expect_writable(const Array& target) {
  if (target.is_contiguous() || !may_overlap_itself(target.shape(), target.strides())) return;
  throw ValueError(cat("A view of shape ", target.shape(), " and strides ", target.strides(),
                       " may repeat elements, so it cannot be written. Write to its base, or to a copy."));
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
  detail::DeviceState& device = storage_->device();
  detail::StreamState& stream = detail::stream_for(*this);
  const bool dense = is_contiguous();
  if (!dense) detail::expect_writable(*this);
  detail::Input source;
  source.dtype = source.read_as = dtype_;
  if (const Array* array = value.array()) {
    detail::expect_one_device("assignment", *this, *array);
    detail::check_cast(array->dtype(), dtype_);
    const Array view = detail::fitted(*array, shape_);
    if (is_same_view(view, *this)) return;
    if (is_transfer(view, *this)) {
      settle_aliases(*storage_);
      return memory().copy_from(view.memory(), detail::Internals::handle(stream));
    }
    source.view(view, shape_);
  } else {
    source.number = element_as(value.number(), dtype_);
  }
  if (size() == 0) return;
  settle_aliases(*storage_);
  if (dense && !source.storage && size_of(dtype_) <= 8) {
    return memory().fill(std::as_bytes(std::span(source.number)).first(size_of(dtype_)),
                         detail::Internals::handle(stream));
  }
  const std::lock_guard lock(device.lock);
  detail::Graph::of(device).assign(*this, source, stream);
}

}  // namespace cutwater
