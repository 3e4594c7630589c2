#pragma once

// Finds races between streams, and between a stream and the host, under `check`.
//
// Each stream numbers its work. Earlier work X comes before later work Y if Y's clock has reached X's number,
// through events or the legacy stream, or if the host had waited for X before it enqueued Y. As each piece of
// work ends, what it touched is compared with that of the others that have ended and are not before it. So
// the report is the same however the threads were timed.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "backend/cpu/footprint.hpp"
#include "stand_ins/session/session.hpp"

namespace cutwater::stand_in {

using backend::cpu::Footprint;

/// How far one stream's work has come.
struct Progress {
  std::uint64_t enqueued = 0;
  std::uint64_t awaited = 0;  ///< By the host.
};

/// How much of each stream's work some work comes after.
using Clock = std::map<std::shared_ptr<Progress>, std::uint64_t>;

/// For the latest work of `stream`. Call the result on any thread, once that work has ended.
std::function<void(Footprint)> watch_for_races(const std::shared_ptr<Context>& context,
                                               const std::shared_ptr<Progress>& stream, const Clock& clock,
                                               std::string name);

/// The host has waited for `stream->awaited`.
void note_awaited(const std::shared_ptr<Progress>& stream);

/// The host has touched managed memory. It needs no lock.
void note_host_access(Address address);

}  // namespace cutwater::stand_in
