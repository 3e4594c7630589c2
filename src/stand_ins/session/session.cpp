#include "stand_ins/session/session.hpp"

#include <utility>
#include <vector>

#include "backend/cpu/cpu.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::stand_in {
namespace {

struct Session {
  const bool is_checked = settings().check;
  const bool keeps_going = settings().keep_going;
  std::unique_ptr<backend::Device> device = backend::cpu::create_device();
  std::vector<std::shared_ptr<Context>> primaries;
};

std::mutex session_mutex;
std::atomic<Session*> started{nullptr};  // It is never destroyed.
thread_local Call* open_call = nullptr;

Session& session() {
  if (started == nullptr) answer(Status::not_initialized);
  return *started;
}

Status status_of(const KernelFault& error) {
  const std::string& kind = error.site().kind;
  if (kind == "out_of_bounds" || kind == "use_after_free") return Status::illegal_address;
  if (kind == "misaligned") return Status::misaligned_address;
  if (kind == "time_limit") return Status::launch_timeout;
  return kind == "assert" ? Status::failed_assertion : Status::launch_failure;
}

}  // namespace

Call::Call(const Symbol& called)
    : symbol_(called), outer_(std::exchange(open_call, this)), lock_(session_mutex) {}
Call::~Call() { open_call = outer_; }
const Symbol& Call::symbol() { return open_call->symbol_; }

Call::Unlocked::Unlocked() { open_call->lock_.unlock(); }
Call::Unlocked::~Unlocked() { open_call->lock_.lock(); }

// The faults after the first are most often its consequences.
void Context::note(const KernelFault& error) const {
  if (*fault == Status::success && report(Failure::fault, error.site(), error.what()) &&
      !session().keeps_going)
    *fault = status_of(error);
}

void Context::require_sound() const {
  if (*fault != Status::success) answer(*fault);
}

void ThreadState::push(Handle<Context> context) {
  if (depth == contexts.size())
    refuse(Status::invalid_value, cat("The thread has pushed ", depth, " contexts. Pop each after its use."));
  contexts[depth++] = context;
}

void ThreadState::set_current(Handle<Context> context) {
  if (depth != 0) --depth;
  if (context) push(context);
}

void start_session(void (*finish_work)()) {
  if (started != nullptr) return;
  auto fresh = std::make_unique<Session>();
  for (int number = 0; number < settings().cpu_devices; ++number)
    fresh->primaries.push_back(add(Context{.device = number, .is_primary = true, .is_active = false}));
  judge_at_exit(finish_work);
  started = fresh.release();
}

bool has_started() { return started != nullptr; }
backend::Device& device() { return *session().device; }
int device_count() { return static_cast<int>(session().primaries.size()); }
bool is_checked() { return session().is_checked; }

int checked_device(int number) {
  if (number < 0 || number >= device_count()) answer(Status::invalid_device);
  return number;
}

std::shared_ptr<Context> primary_context(int device) { return session().primaries[checked_device(device)]; }

std::shared_ptr<Context> current_context() {
  const std::shared_ptr<Context> first = primary_context(0);
  if (!this_thread.current()) {
    if (Call::symbol().face == Face::driver) answer(Status::invalid_context);
    this_thread.set_current(first->handle);
  }
  std::shared_ptr<Context> context = find(this_thread.current());
  if (!context) answer(Status::context_is_destroyed);
  context->is_active = context->is_active || Call::symbol().face != Face::driver;
  return context;
}

std::shared_ptr<Context> sound_context() {
  std::shared_ptr<Context> context = current_context();
  context->require_sound();
  return context;
}

}  // namespace cutwater::stand_in
