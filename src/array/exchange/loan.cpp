#include "array/exchange/loan.hpp"

#include <bit>
#include <optional>
#include <utility>

#include "array/allocation.hpp"
#include "array/trace/fuse_scope.hpp"
#include "array/trace/node.hpp"
#include "core/best_effort.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/disposal.hpp"
#include "runtime/index_checks.hpp"
#include "runtime/memory/host_visible.hpp"
#include "runtime/operation.hpp"
#include "runtime/stream/foreign_stream.hpp"

namespace cutwater::detail {
namespace {

/// Where a loan's end could not be marked by an event, its memory is neither reused nor released until the
/// host has waited for the whole GPU. A new loan does that once this many have ended so.
constexpr std::uint64_t most_unmarked_loans = 16;

/// Gives the storage its values, evaluates what still reads them, and orders `stream` after all of that.
void expose(Storage& storage, StreamState& stream) {
  const StorageAccess accesses[] = {{&storage, false}, {&storage, !storage.read_only}};
  const Operation operation(stream, accesses);
  if (std::exchange(storage.shared, true)) return;
  storage.is_anchored = storage.is_visible = true;
  ++storage.exposures;
  if (storage.bytes() == 0 || storage.device().kind() != DeviceKind::cpu) return;
  // The checker will not see the borrower's writes. It stops looking for unwritten bytes in attached memory.
  const backend::Region region{storage.address, storage.bytes()};
  storage.device().backend().attach(region);
  storage.device().backend().detach(region);
}

/// Orders the storage's later uses after the borrower's work so far. It needs the device's lock.
void take_back(Storage& storage, const Borrower& borrower, bool writes) {
  StreamState& stand_in = storage.device().stand_in();
  bool is_marked = false;
  if (borrower.stream_lasts)
    best_effort([&] { is_marked = ForeignStream(storage.device(), borrower.stream).try_precede(stand_in); });
  storage.history->order(stand_in, writes);
  storage.history->record(is_marked ? stand_in.count_operation() : stand_in.count_unmarked(), writes);
}

}  // namespace

Loan::Loan(Array array, const Stream& stream, Borrower borrower)
    : array_(std::move(array)), borrower_(std::move(borrower)) {
  if (stream.device() != array_.device()) {
    throw ValueError(cat("The array is on ", array_.device().name(), ", but the stream is on ",
                         stream.device().name(), ". Use a stream of the array's device."));
  }
  settle_aliases(ArrayInternals::storage(array_));
  hand_over(Internals::state(stream));
}

void Loan::hand_over(StreamState& stream) {
  Storage& storage = ArrayInternals::storage(array_);
  DeviceState& device = storage.device();
  std::optional<ForeignStream> theirs;
  if (borrower_.kind == Borrower::Kind::stream) theirs.emplace(device, borrower_.stream);

  if (stream.recording() != nullptr || (theirs && theirs->is_capturing())) {
    // The graph keeps the memory, and its replays have an order of their own, so nothing is to be taken back.
    const Borrower::Kind kind = std::exchange(borrower_.kind, Borrower::Kind::unordered);
    if (kind == Borrower::Kind::unordered || (theirs && theirs->is_behind(stream)))
      return expose(storage, stream);
    if (stream.recording() == nullptr) {
      const Stream adopted = Stream::adopt(std::bit_cast<void*>(borrower_.stream), array_.device());
      return expose(storage, Internals::state(adopted));
    }
    refuse_to_capture("A hand-over to the host or to another stream", "Export the array before the capture.");
  }

  const std::lock_guard lock(device.lock);
  device.wait_for_unmarked_borrowers(most_unmarked_loans);
  // One who orders its own work cannot know of work that only this export enqueues.
  const bool enqueues = is_pending(storage) || has_pending_readers(storage);
  expose(storage, stream);
  if (theirs) return theirs->follow(stream);
  if (borrower_.kind == Borrower::Kind::unordered && !enqueues) return;
  stream.wait_all();  // The whole stream, since that reports a fault even in work that was seen to end.
  IndexChecks::vouch_for(storage);
  require_unpoisoned(storage);
  if (borrower_.kind == Borrower::Kind::host) admit_host(storage);
}

Loan::~Loan() {
  if (borrower_.kind != Borrower::Kind::stream) return;
  best_effort([this] {
    dispose_at_once(device_of(array_).lock, [array = array_, borrower = borrower_, writes = !is_read_only()] {
      best_effort([&] { take_back(ArrayInternals::storage(array), borrower, writes); });
    });
  });
}

std::uintptr_t Loan::address() const noexcept {
  return array_.size() == 0 ? 0 : ArrayInternals::storage(array_).address + ArrayInternals::offset(array_);
}

std::uintptr_t Loan::host_address() const noexcept {
  const Storage& storage = ArrayInternals::storage(array_);
  if (storage.kind == MemoryKind::device || array_.size() == 0) return address();
  return std::bit_cast<std::uintptr_t>(static_cast<const ForeignStorage&>(storage).host +
                                       ArrayInternals::offset(array_));
}

bool Loan::is_read_only() const noexcept {
  return ArrayInternals::storage(array_).read_only ||
         (array_.size() != 0 && distinct_elements(array_.shape(), array_.strides()) != array_.size());
}

}  // namespace cutwater::detail
