#include "backend/cuda/watchdog.hpp"

#include "backend/cuda/context.hpp"

namespace cutwater::backend::cuda {
namespace {

void destroy_events(const Driver& driver, const Watchdog::Watched& watched) {
  for (EventHandle event : {watched.before, watched.after}) {
    if (event != nullptr) driver.event_destroy(event);
  }
}

bool has_happened(const Driver& driver, EventHandle event) {
  return driver.event_query(event) != Status::not_ready;
}

}  // namespace

Watchdog::Watch::Watch(Context& context, StreamHandle stream, Work work)
    : context_(context), stream_(stream), own_{{std::move(work)}} {
  const Driver& driver = context.driver();
  Watched& watched = own_.front();
  Status status = driver.event_create(&watched.before, event_disable_timing);
  if (status == Status::success) status = driver.event_create(&watched.after, event_disable_timing);
  if (status == Status::success) status = driver.event_record(watched.before, stream);
  if (status != Status::success) destroy_events(driver, watched);
  context.check(status, "time a kernel");
}

Watchdog::Watch::~Watch() {
  const Driver& driver = context_.driver();
  driver.event_record(own_.front().after, stream_);  // If this fails, the work counts as ended.
  Watchdog& owner = context_.watchdog();
  const std::lock_guard lock(owner.mutex_);
  // A program that never waits must not gather events.
  for (; !owner.watched_.empty() && has_happened(driver, owner.watched_.front().after);
       owner.watched_.pop_front())
    destroy_events(driver, owner.watched_.front());
  owner.watched_.splice(owner.watched_.end(), own_);
  owner.is_in_use_ = true;
}

Watchdog::~Watchdog() {
  for (const Watched& watched : watched_) {
    for (EventHandle event : {watched.before, watched.after})
      context_.release(context_.driver().event_destroy, event);
  }
}

std::optional<Watchdog::Work> Watchdog::find_overdue(const Driver& driver) {
  if (!is_in_use_.load(std::memory_order_relaxed)) return std::nullopt;
  const std::lock_guard lock(mutex_);
  for (auto each = watched_.begin(); each != watched_.end();) {
    const auto now = std::chrono::steady_clock::now();
    if (has_happened(driver, each->after)) {
      destroy_events(driver, *each);
      each = watched_.erase(each);
      continue;
    }
    if (each->started && std::chrono::duration<double>(now - *each->started).count() > each->work.seconds)
      return each->work;
    if (!each->started && has_happened(driver, each->before))
      each->started = std::chrono::steady_clock::now();
    ++each;
  }
  is_in_use_ = !watched_.empty();
  return std::nullopt;
}

}  // namespace cutwater::backend::cuda
