#include "cutwater/memory.hpp"

#include <algorithm>
#include <bit>

#include "core/best_effort.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/scopes.hpp"
#include "runtime/internals.hpp"
#include "runtime/operation.hpp"
#include "runtime/transfer/transfer.hpp"

namespace cutwater {

using detail::Internals;
using detail::Operation;
using detail::StorageAccess;

namespace {

void require_equal_sizes(std::size_t target, std::size_t source) {
  if (target == source) return;
  throw ValueError(
      cat("Cannot copy ", source, " bytes into ", target, " bytes. Slice the larger side to match."));
}

}  // namespace

Memory Memory::allocate(std::size_t bytes, const Stream& stream) {
  return Internals::handle(detail::PooledStorage::create(bytes, Internals::state(stream)), 0, bytes);
}

Memory Memory::borrow(void* pointer, std::size_t bytes, std::function<void()> release, const Stream& stream) {
  const backend::Region region{reinterpret_cast<backend::Address>(pointer), bytes};
  if (bytes != 0 && (pointer == nullptr || region.address + bytes < bytes || bytes >> 62 != 0)) {
    throw ValueError(cat("Cannot borrow ", bytes, " bytes at address ", region.address,
                         ". Pass a device pointer and the size of the memory behind it."));
  }
  detail::StreamState& queue = Internals::state(stream);
  detail::DeviceState& device = queue.device();
  if (bytes != 0) device.backend().attach(region);
  auto detach_and_release = [&device, region, release = std::move(release)] {
    if (region.bytes != 0) device.backend().detach(region);
    if (release) release();
  };
  const std::lock_guard lock(device.lock);
  detail::History earlier;
  if (queue.recording() == nullptr)
    earlier.record(queue.count_operation(), true);  // The owner's work so far.
  auto storage = detail::ForeignStorage::create(device, region, earlier, std::move(detach_and_release));
  storage->exposures = 1;
  return Internals::handle(std::move(storage), 0, bytes);
}

Device Memory::device() const {
  if (!storage_) throw ValueError("A default-constructed buffer is on no device. Allocate one on a stream.");
  return Internals::handle(storage_->device());
}

Stream Memory::current_stream() const { return storage_ ? Stream::current(device()) : Stream::current(); }

Memory Memory::slice(std::size_t offset, std::size_t bytes) const {
  if (offset > bytes_ || bytes > bytes_ - offset) {
    throw IndexError(
        cat("A slice of ", bytes, " bytes at offset ", offset, " does not fit in ", bytes_, " bytes."));
  }
  return Internals::handle(storage_, offset_ + offset, bytes);
}

void Memory::copy_from(std::span<const std::byte> source, const Stream& stream) const {
  require_equal_sizes(bytes_, source.size());
  if (bytes_ != 0) detail::upload(Internals::state(stream), *storage_, offset_, source);
}

void Memory::copy_to(std::span<std::byte> target, const Stream& stream) const {
  require_equal_sizes(target.size(), bytes_);
  if (bytes_ != 0) detail::download(Internals::state(stream), *storage_, offset_, target);
}

void Memory::copy_from(const Memory& source, const Stream& stream) const {
  require_equal_sizes(bytes_, source.bytes_);
  if (bytes_ == 0) return;
  if (source.device() != device()) {
    const auto stream_for = [&stream](const Memory& side) {
      return stream.device() == side.device() ? stream : side.current_stream();
    };
    if (source.device().kind() == device().kind() && source.kind() == MemoryKind::device &&
        kind() == MemoryKind::device) {
      return detail::copy_from_peer(Internals::state(stream_for(*this)), {*storage_, offset_},
                                    Internals::state(stream_for(source)), {*source.storage_, source.offset_},
                                    bytes_);
    }
    const HostMemory host =
        detail::download(Internals::state(stream_for(source)), *source.storage_, source.offset_, bytes_);
    return copy_from({host.get(), bytes_}, stream_for(*this));
  }
  const auto try_directly = [&] {
    const StorageAccess accesses[] = {{source.storage_.get(), false}, {storage_.get(), true}};
    const Operation operation(Internals::state(stream), accesses);
    const backend::Address to = storage_->address + offset_;
    const backend::Address from = source.storage_->address + source.offset_;
    const bool are_apart = std::max(to, from) - std::min(to, from) >= bytes_;
    if (are_apart)
      detail::copy_apart(operation, {*storage_, offset_}, {*source.storage_, source.offset_}, bytes_);
    return are_apart || to == from;
  };
  if (const std::lock_guard lock(storage_->device().lock); try_directly())
    return Operation::finish_shared_work();
  const Memory between = allocate(bytes_, stream);
  between.copy_from(source, stream);
  copy_from(between, stream);
}

void Memory::fill(std::span<const std::byte> pattern, const Stream& stream) const {
  if (pattern.empty() || bytes_ % pattern.size() != 0) {
    throw ValueError(cat("A pattern of ", pattern.size(), " bytes cannot fill ", bytes_,
                         " bytes. Its size must divide theirs."));
  }
  if (bytes_ == 0) return;
  if (std::ranges::count(pattern, pattern[0]) == std::ssize(pattern)) pattern = pattern.first(1);
  const StorageAccess access[] = {{storage_.get(), true}};
  if (pattern.size() <= 8 && std::has_single_bit(pattern.size())) {
    const Operation operation(Internals::state(stream), access);
    const backend::Address start = storage_->address + offset_;
    if (start % pattern.size() == 0) {
      operation.time([&] { return detail::Activity{"fill", bytes_}; });
      return operation->fill(start, pattern, bytes_ / pattern.size());
    }
  }
  slice(0, pattern.size()).copy_from(pattern, stream);
  const Operation operation(Internals::state(stream), access);
  operation.time([&] { return detail::Activity{"fill", bytes_}; });
  const backend::Address start = storage_->address + offset_;
  for (std::size_t filled = pattern.size(); filled < bytes_; filled *= 2) {
    operation->copy(start + filled, start, std::min(filled, bytes_ - filled));
  }
}

RawAccess::RawAccess(Memory memory, AccessMode mode, Stream stream)
    : memory_(std::move(memory)), mode_(mode), stream_(std::move(stream)) {
  detail::Storage* storage = Internals::storage(memory_);
  if (storage == nullptr) return;
  if (mode_ == AccessMode::write && storage->is_element) detail::refuse_element_write();
  const StorageAccess access[] = {{storage, mode_ == AccessMode::write}};
  detail::StreamState& queue = Internals::state(stream_);
  const Operation operation(queue, access);
  if (queue.recording() != nullptr) stream_ = Internals::handle(queue);
  pointer_ = std::bit_cast<void*>(storage->address + Internals::offset(memory_));
  storage->is_anchored = storage->is_visible = true;
  if (mode_ == AccessMode::write) ++storage->exposures;
}

RawAccess::~RawAccess() {
  detail::Storage* storage = Internals::storage(memory_);
  if (storage == nullptr) return;
  const bool writes = mode_ == AccessMode::write;
  const std::lock_guard lock(storage->device().lock);
  if (writes) --storage->exposures;
  detail::StreamState& queue = Internals::itself(stream_);
  best_effort([&] { queue.notice_capture(); });
  if (queue.recording() != nullptr) return;
  best_effort([&] { storage->history->order(queue, writes); });  // Other streams may have used it meanwhile.
  storage->history->record(queue.count_operation(), writes);
}

}  // namespace cutwater
