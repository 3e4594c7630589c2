#include "cutwater/array.hpp"

#include "array/allocation.hpp"
#include "array/trace/scheduler.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "runtime/transfer/transfer.hpp"

namespace cutwater {

using detail::Internals;

namespace {

detail::ElementReader& element_reader_of(detail::DeviceState& device) {
  const std::lock_guard lock(device.lock);
  return detail::Scheduler::of(device).element_reader();
}

}  // namespace

Array::Array(const Memory& memory, DType dtype, Shape shape) : shape_(std::move(shape)), dtype_(dtype) {
  const std::size_t bytes = checked_bytes(shape_, dtype);
  if (memory.bytes() != bytes) {
    throw ValueError(cat("An array of ", dtype, " and shape ", shape_, " takes ", bytes,
                         " bytes, but the memory has ", memory.bytes(), '.'));
  }
  const Memory placed = Internals::storage(memory) != nullptr ? memory : Memory::allocate(0);
  storage_ = detail::Ref<detail::Storage>::share(Internals::storage(placed));
  offset_ = static_cast<std::int64_t>(Internals::offset(placed));
  strides_ = dense_strides(shape_);
  // The memory may be seen as another type here, which an expression pushed down through it would not be.
  eval();
  if (bytes != 0 && (storage_->address + offset_) % size_of(dtype) != 0) {
    throw ValueError(cat("An array of ", dtype, " must start at a multiple of ", size_of(dtype),
                         " bytes. Move the start, or copy the memory."));
  }
}

std::int64_t Array::size() const noexcept { return element_count(shape_); }

Device Array::device() const noexcept { return Internals::handle(storage_->device()); }

bool Array::is_contiguous() const noexcept { return is_dense(shape_, strides_); }

const Array& Array::eval() const {
  const std::lock_guard lock(storage_->device().lock);
  if (is_pending(*storage_)) detail::Scheduler::of(storage_->device()).evaluate(*storage_);
  storage_->device().backlog.send();
  return *this;
}

const Array& Array::eval(const Stream& stream) const {
  detail::DeviceState& device = storage_->device();
  if (stream.device() != this->device()) {
    throw ValueError(
        cat("eval: the array is on ", device.name(), " but the stream is on ", stream.device().name(), '.'));
  }
  const std::lock_guard lock(device.lock);
  if (is_pending(*storage_))
    detail::Scheduler::of(device).evaluate(*storage_,
                                           {.has_guests = false, .stream = &Internals::state(stream)});
  device.backlog.send();
  return *this;
}

HostMemory Array::to_host() const {
  const Memory dense = dense_memory(dtype_);
  if (dense.bytes() == 0) return std::make_unique<std::byte[]>(1);
  return download(detail::stream_for(*this), *Internals::storage(dense), Internals::offset(dense),
                  dense.bytes());
}

Scalar Array::item() const {
  if (size() != 1)
    throw ValueError(cat("An array of shape ", shape_, " is not a single number. Index or reduce it first."));
  ElementBits bits{};
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(bits)).first(size_of(dtype_));
  if (!element_reader_of(storage_->device()).try_read(detail::stream_for(*this), *storage_, offset_, bytes)) {
    const Memory element = dense_memory(dtype_);
    element.copy_to(bytes, element.current_stream());
  }
  return from_element(bits, dtype_);
}

Memory Array::memory() const {
  if (!is_contiguous()) {
    throw ValueError(cat("An array of shape ", shape_, " and strides ", strides_,
                         " is not contiguous. Copy it with ascontiguousarray."));
  }
  return Internals::handle(storage_, offset_, size() * size_of(dtype_));
}

Memory Array::dense_memory(DType expected) const {
  if (expected != dtype_)
    throw TypeError(cat("The array holds ", dtype_, ", not ", expected, ". Convert it with astype."));
  // A copy of a small part of a deferred array computes only that part.
  bool is_part_of_deferred = false;
  if (size() * size_of(dtype_) < storage_->bytes() / 2) {
    const std::lock_guard lock(storage_->device().lock);
    is_part_of_deferred = is_pending(*storage_);
  }
  return is_contiguous() && !is_part_of_deferred ? memory() : copy(*this).memory();
}

Array::operator Argument() const {
  return Argument(Argument::View{.storage = storage_.get(),
                                 .offset = static_cast<std::size_t>(offset_),
                                 .bytes = size() * size_of(dtype_),
                                 .dtype = dtype_,
                                 .shape = shape_,
                                 .strides = strides_,
                                 .dense = is_contiguous()});
}

}  // namespace cutwater
