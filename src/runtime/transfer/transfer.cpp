#include "runtime/transfer/transfer.hpp"

#include <algorithm>

#include "core/parallel_copy.hpp"
#include "runtime/operation.hpp"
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
    operation->download(lease.memory(), storage.address + offset, bytes);
  }
  lease.note_use(stream);
  return stream.latest().ticket;
}

void wait_until(StreamState& stream, std::uint64_t ticket) {
  const std::lock_guard lock(stream.device().lock);
  stream.wait_until(ticket);
  stream.device().release_retired();
}

}  // namespace

void upload(StreamState& stream, Storage& storage, std::size_t offset, std::span<const std::byte> source) {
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
      operation->upload(storage.address + offset + done, lease.memory(), bytes);
    }
    lease.note_use(stream);
    lease.reset();
  }
}

void download(StreamState& stream, Storage& storage, std::size_t offset, std::span<std::byte> target) {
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
    wait_until(stream, ticket);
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

}  // namespace cutwater::detail
