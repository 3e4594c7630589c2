// Events, and every way to wait for an event or a stream.

#include <chrono>
#include <thread>

#include "backend/cuda/stream.hpp"
#include "core/settings.hpp"
#include "core/system/threads.hpp"
#include "core/threads/blocking.hpp"

namespace cutwater::backend::cuda {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// The driver's own waits cannot be interrupted, so ours poll: without a pause for this long, and
// then as the wait policy says.
constexpr auto spin_time = 20ms;

template <class Handle>
bool query(Context& context, Status (*function)(Handle), Handle handle) {
  const Context::RelaxedScope scope(context);
  const Status status = function(handle);
  if (status == Status::not_ready) {
    context.check_time_limit();
    return false;
  }
  context.check(status, "finish its work");
  return true;
}

/// Whether `done()` came true within `spin_time`, or at once where the policy is to block.
template <class Predicate>
bool spin_until(const Predicate& done) {
  if (done()) return true;
  about_to_block();
  const WaitPolicy policy = wait_policy();
  if (policy == WaitPolicy::block) return false;
  const auto end = Clock::now() + spin_time;
  do {
    // Each query takes a lock in the driver, which other threads' launches need too.
    const auto next = Clock::now() + 300ns;
    while (Clock::now() < next) {
      if (policy == WaitPolicy::yield) std::this_thread::yield();
    }
    if (done()) return true;
  } while (Clock::now() < end);
  return false;
}

void wait_at_length(Event& event) {
  if (const WaitPolicy policy = wait_policy(); policy == WaitPolicy::spin || policy == WaitPolicy::yield) {
    while (!spin_until([&event] { return event.done(); })) poll_interrupt();
    return;
  }
  for (int round = 0; !event.done(); ++round) {
    if (round % 128 == 0) poll_interrupt();
    sleep_briefly(100us);
  }
}

EventHandle handle_of(Event& event) { return static_cast<GpuEvent&>(event).handle(); }

}  // namespace

GpuEvent::GpuEvent(Context& context, bool timed) : context_(context) {
  context.call("create an event", context.driver().event_create, &handle_, timed ? 0 : event_disable_timing);
}

GpuEvent::~GpuEvent() { context_.release(context_.driver().event_destroy, handle_); }

bool GpuEvent::done() { return query(context_, context_.driver().event_query, handle_); }

void GpuEvent::synchronize() {
  if (!spin_until([this] { return done(); })) wait_at_length(*this);
}

double GpuEvent::seconds_since(Event& start) {
  float milliseconds = 0;
  context_.call_relaxed("time two events", context_.driver().event_elapsed, &milliseconds, handle_of(start),
                        handle_);
  return static_cast<double>(milliseconds) / 1000;
}

void GpuStream::record(Event& event) {
  context_.call("record an event", driver_.event_record, handle_of(event), queue());
}

void GpuStream::wait(Event& event) {
  context_.call("wait for an event", driver_.stream_wait, queue(), handle_of(event), 0U);
}

bool GpuStream::done() { return query(context_, driver_.stream_query, queue()); }

void GpuStream::synchronize() {
  if (spin_until([this] { return done(); })) return;
  // A stream that other threads keep feeding is never idle, so a long wait is for a fixed point in it.
  GpuEvent end(context_, false);
  record(end);
  wait_at_length(end);
}

bool GpuStream::drains_soon() {
  const Context::RelaxedScope scope(context_);
  const auto end = Clock::now() + 10us;  // An empty kernel ends about 6 µs after its launch.
  Status status{};
  do {
    status = driver_.stream_query(queue());
  } while (status == Status::not_ready && Clock::now() < end);
  return status == Status::success;
}

}  // namespace cutwater::backend::cuda
