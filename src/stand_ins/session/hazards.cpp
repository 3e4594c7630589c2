#include "stand_ins/session/hazards.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <ranges>

#include "backend/cpu/execute/fault.hpp"

namespace cutwater::stand_in {
namespace {

/// For each stream, and for the host. It bounds the cost of a stream that nobody waits for.
constexpr std::size_t most_remembered = 256;

constexpr std::uint8_t writing = Footprint::write | Footprint::update;

struct Watched {
  std::shared_ptr<Context> context;
  std::string name;
  std::uint64_t number = 0;          // In its stream.
  std::uint64_t serial = 0;          // Among all the work, as the host enqueued it.
  std::uint64_t awaited_at = ~0ULL;  // The latest serial when the host had waited for it.
  Footprint footprint;
};

struct HostAccess {
  Address address;
  std::uint64_t serial;
};

struct Ledger {
  std::mutex mutex;
  std::uint64_t serial = 0;
  std::size_t in_flight = 0;
  std::map<std::shared_ptr<Progress>, std::deque<Watched>> ended;
  std::deque<HostAccess> host_accesses;
};

Ledger& ledger() {
  static auto* const instance = new Ledger;  // Never destroyed: work may end during the exit.
  return *instance;
}

/// Where the two touch the same memory in conflicting ways. One that polls what the other writes is taken to
/// wait for it by a flag.
std::optional<Address> find_conflict(const Footprint& first, const Footprint& second) {
  std::optional<Address> found;
  const auto end_of = [](auto run) { return run->region.address + run->region.bytes; };
  for (auto a = first.runs.begin(), b = second.runs.begin(); a != first.runs.end() && b != second.runs.end();
       ++(end_of(a) < end_of(b) ? a : b)) {
    const Address start = std::max(a->region.address, b->region.address);
    if (start >= std::min(end_of(a), end_of(b))) continue;
    const auto meet = [&](std::uint8_t one, std::uint8_t other) {
      return ((a->touches & one) != 0 && (b->touches & other) != 0) ||
             ((b->touches & one) != 0 && (a->touches & other) != 0);
    };
    if (meet(Footprint::poll, writing)) return std::nullopt;
    if (!found && (meet(Footprint::read, writing) || meet(Footprint::write, writing))) found = start;
  }
  return found;
}

void compare(const Watched& one, const Watched& other) {
  const std::optional<Address> address = find_conflict(one.footprint, other.footprint);
  if (!address) return;
  const auto& [first, second] = std::minmax(one, other, [](auto& a, auto& b) { return a.serial < b.serial; });
  second.context->note(
      KernelFault(cat(second.name, " races with ", first.name, ", which is on another stream. Both touch ",
                      backend::cpu::hexadecimal(*address),
                      ", and one writes there. Have the second stream wait for an event of the first."),
                  {"race", second.name}));
}

void compare(const Watched& work, Address by_host) {
  if (work.footprint.signals || !find_conflict(work.footprint, {{{{by_host, 1}, Footprint::read}}})) return;
  work.context->note(
      KernelFault(cat("The host touched managed memory at ", backend::cpu::hexadecimal(by_host), ", which ",
                      work.name, " writes, without waiting for it. Synchronize first."),
                  {"race", work.name}));
}

void finish(const std::shared_ptr<Progress>& stream, const Clock& clock, Watched work) {
  std::ranges::sort(work.footprint.runs, {}, [](const Footprint::Run& run) { return run.region.address; });
  Ledger& all = ledger();
  const std::lock_guard lock(all.mutex);
  for (const auto& [other, ended] : all.ended) {
    const auto seen = clock.find(other);
    for (const auto& earlier : std::views::reverse(ended)) {
      if (other == stream || (seen != clock.end() && earlier.number <= seen->second) ||
          earlier.awaited_at < work.serial)
        break;
      compare(earlier, work);
    }
  }
  for (const HostAccess& access : all.host_accesses) {
    if (access.serial >= work.serial) compare(work, access.address);
  }
  std::deque<Watched>& own = all.ended[stream];
  if (own.size() == most_remembered) own.pop_front();
  own.push_back(std::move(work));
}

}  // namespace

std::function<void(Footprint)> watch_for_races(const std::shared_ptr<Context>& context,
                                               const std::shared_ptr<Progress>& stream, const Clock& clock,
                                               std::string name) {
  const std::shared_ptr<void> flight(nullptr, [](void*) {
    const std::lock_guard lock(ledger().mutex);
    --ledger().in_flight;
  });
  const std::lock_guard lock(ledger().mutex);
  ++ledger().in_flight;
  return
      [flight, stream, clock, work = Watched{context, std::move(name), stream->enqueued, ++ledger().serial}](
          Footprint footprint) mutable {
        work.footprint = std::move(footprint);
        finish(stream, clock, std::move(work));
      };
}

void note_awaited(const std::shared_ptr<Progress>& stream) {
  Ledger& all = ledger();
  const std::lock_guard lock(all.mutex);
  for (Watched& work : all.ended[stream]) {
    if (work.number <= stream->awaited) work.awaited_at = std::min(work.awaited_at, all.serial);
  }
  if (all.in_flight != 0) return;
  all.host_accesses.clear();
  for (auto& [other, ended] : all.ended) {
    while (!ended.empty() && ended.front().awaited_at <= all.serial) ended.pop_front();
  }
  std::erase_if(all.ended, [](const auto& entry) { return entry.second.empty(); });
}

void note_host_access(Address address) {
  Ledger& all = ledger();
  const std::lock_guard lock(all.mutex);
  for (const auto& [stream, ended] : all.ended) {
    for (const Watched& work : ended) {
      if (work.awaited_at > all.serial) compare(work, address);
    }
  }
  if (all.host_accesses.size() == most_remembered) all.host_accesses.pop_front();
  all.host_accesses.push_back({address, all.serial});
}

}  // namespace cutwater::stand_in
