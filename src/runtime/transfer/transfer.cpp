#include "runtime/transfer/transfer.hpp"

#include <algorithm>

#include "core/threads/parallel_copy.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/index_checks.hpp"
#include "runtime/transfer/host_memory.hpp"

// A transfer goes in pieces, so that the host copies one to or from pinned memory while the device moves
// another.

namespace cutwater::detail {
namespace {

/// Nothing overlaps the first piece or the last, so there are several; but each costs a few driver calls.
std::size_t piece_bytes(std::size_t total) {
  std::size_t piece = 1 << 20;
  while (piece < Staging::largest_lease && piece * 8 < total) piece *= 2;
  return piece;
}

/// Enqueues the download of a piece into `lease`, and returns its ticket.
std::uint64_t request(StreamState& stream, Storage& storage, std::size_t offset, std::size_t bytes,
                      const Staging::Lease& lease) {
  const std::lock_guard lock(stream.device().lock);
  {
    const StorageAccess access[] = {{&storage, false}};
    const Operation operation(stream, access);
    operation.time([&] { return Activity{"download", bytes}; });
    operation->download(lease.memory(), storage.address + offset, bytes);
  }
  lease.note_use(stream);
  return stream.latest().ticket;
}

void wait_until(StreamState& stream, std::uint64_t ticket, const Storage& source) {
  const std::lock_guard lock(stream.device().lock);
  stream.wait_until(ticket);
  stream.device().release_retired();
  IndexChecks::vouch_for(source);
  require_unpoisoned(source);
}

/// The values go to the device now, into memory that the graph keeps, and each replay copies them from there.
void record_upload(StreamState& recorder, Place target, std::span<const std::byte> source) {
  StreamState& origin = recorder.recording()->origin();
  const Ref<Storage> values = PooledStorage::create(source.size(), origin);
  upload(origin, *values, 0, source);
  const StorageAccess accesses[] = {{values.get(), false}, {&target.storage, true}};
  copy_apart(Operation(recorder, accesses), target, {*values, 0}, source.size());
}

}  // namespace

void upload(StreamState& stream, Storage& storage, std::size_t offset, std::span<const std::byte> source) {
  if (stream.recording() != nullptr) return record_upload(stream, {storage, offset}, source);
  const std::size_t piece = piece_bytes(source.size());
  for (std::size_t done = 0; done < source.size(); done += piece) {
    const std::size_t bytes = std::min(piece, source.size() - done);
    Staging::Lease lease;
    stream.device().staging.take(lease, bytes);
    parallel_copy(lease.memory(), source.data() + done, bytes);

    const std::lock_guard lock(stream.device().lock);
    {
      const StorageAccess access[] = {{&storage, true}};
      const Operation operation(stream, access);
      operation.time([&] { return Activity{"upload", bytes}; });
      operation->upload(storage.address + offset + done, lease.memory(), bytes);
    }
    lease.note_use(stream);
    lease.reset();
  }
}

void download(StreamState& stream, Storage& storage, std::size_t offset, std::span<std::byte> target) {
  if (stream.recording() != nullptr) {
    refuse_to_capture("A download", "Read the values after a replay, or copy them to pinned memory.");
  }
  Staging& staging = stream.device().staging;
  const std::size_t piece = piece_bytes(target.size());
  const auto bytes_at = [&](std::size_t start) { return std::min(piece, target.size() - start); };
  Staging::Lease leases[2];
  std::uint64_t ticket = 0;
  for (std::size_t done = 0; done < target.size(); done += piece) {
    Staging::Lease& lease = leases[done / piece % 2];
    Staging::Lease& next_lease = leases[1 - done / piece % 2];
    if (!lease) {
      staging.take(lease, bytes_at(done));
      ticket = request(stream, storage, offset + done, bytes_at(done), lease);
    }
    wait_until(stream, ticket, storage);
    const std::size_t next = done + piece;
    if (next < target.size() && staging.try_take(next_lease, bytes_at(next))) {
      ticket = request(stream, storage, offset + next, bytes_at(next), next_lease);
    }
    parallel_copy(target.data() + done, lease.memory(), bytes_at(done));
    lease.reset();
  }
}

HostMemory download(StreamState& stream, Storage& storage, std::size_t offset, std::size_t bytes) {
  HostMemory host = allocate_host(bytes);
  download(stream, storage, offset, {host.get(), bytes});
  return host;
}

void copy_apart(const Operation& operation, Place target, Place source, std::size_t bytes) {
  const auto on_device = [](Place place) { return place.storage.address + place.offset; };
  const auto on_host = [](Place place) {
    return static_cast<ForeignStorage&>(place.storage).host + place.offset;
  };
  const bool to_host = target.storage.kind == MemoryKind::pinned;
  if (to_host == (source.storage.kind == MemoryKind::pinned)) {
    operation.time([&] { return Activity{"copy", 2 * bytes}; });
    return operation->copy(on_device(target), on_device(source), bytes);
  }
  operation.time([&] { return Activity{to_host ? "download" : "upload", bytes}; });
  // Unlike a transfer through staging memory, a copy carries poison along.
  if (target.storage.device().kind() == DeviceKind::cpu)
    return operation->copy(on_device(target), on_device(source), bytes);
  if (to_host) return operation->download(on_host(target), on_device(source), bytes);
  operation->upload(on_device(target), on_host(source), bytes);
}

// A history holds only its own device's streams, and no thread holds two devices' locks. So the source's
// stream stands in for the copy: it marks where the values are ready, and then waits for the copy to end.
void copy_from_peer(StreamState& stream, Place target, StreamState& peer, Place source, std::size_t bytes) {
  if (stream.recording() != nullptr || peer.recording() != nullptr) {
    refuse_to_capture("A copy between devices", "Copy before the capture, or after a replay.");
  }
  const std::unique_ptr<backend::Event> ready = peer.device().backend().create_event(false);
  const std::unique_ptr<backend::Event> copied = stream.device().backend().create_event(false);
  const StorageAccess read[] = {{&source.storage, false}};
  const StorageAccess write[] = {{&target.storage, true}};
  backend::Address from = 0;
  {
    // A taint does not pass between devices, so one about the source is settled here.
    const std::lock_guard lock(peer.device().lock);
    while (!Operation::settle(peer.device(), read)) {
    }
    IndexChecks::vouch_for(source.storage);
    const Operation operation(peer, read);
    source.storage.is_anchored = true;  // The copy is enqueued outside its device's lock.
    from = source.storage.address + source.offset;
    operation->record(*ready);
  }
  {
    const Operation operation(stream, write);
    operation->wait(*ready);
    operation.time([&] { return Activity{"copy from " + peer.device().name(), bytes}; });
    operation->copy_from_peer(target.storage.address + target.offset, peer.device().backend(), from, bytes);
    operation->record(*copied);
  }
  Operation(peer, read)->wait(*copied);
}

}  // namespace cutwater::detail
