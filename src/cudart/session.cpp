#include "cudart/session.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "backend/cpu/cpu.hpp"
#include "core/log.hpp"
#include "cutwater/error.hpp"

namespace cutwater::cudart {
namespace {

constexpr int faulted_exit_status = 5;

thread_local Status latest = success;
std::atomic<Status> first_fault{success};

Status status_of(const KernelFault& error) {
  const std::string& kind = error.site().kind;
  if (kind == "out_of_bounds" || kind == "use_after_free") return illegal_address;
  if (kind == "misaligned") return misaligned_address;
  if (kind == "time_limit") return launch_timeout;
  return kind == "assert" ? failed_assertion : launch_failure;
}

void finish() {
  const Status status = guarded([](Session& session) {
    session.queue->synchronize();
    return success;
  });
  if (status == success) return;
  std::fflush(nullptr);
  std::_Exit(faulted_exit_status);
}

}  // namespace

Session::Session() : device(backend::cpu::create_device()), queue(device->create_stream()) {
  std::atexit(finish);
}

Session& Session::get() {
  static auto* const session = new Session;
  return *session;
}

void Session::remember(Address address, const Allocation& allocation) {
  const std::lock_guard lock(mutex_);
  allocations_[address] = allocation;
}

Allocation Session::find(Address address) {
  const std::lock_guard lock(mutex_);
  auto found = allocations_.upper_bound(address);
  if (found == allocations_.begin()) return {};
  --found;
  return address - found->first < found->second.bytes ? found->second : Allocation{};
}

Allocation Session::forget(Address address, bool (*suits)(const Allocation&)) {
  const std::lock_guard lock(mutex_);
  const auto found = allocations_.find(address);
  if (found == allocations_.end() || !suits(found->second)) {
    throw ValueError(
        "A pointer was released that the matching call did not give, or that was released before.");
  }
  return allocations_.extract(found).mapped();
}

Status status_of_exception() noexcept {
  try {
    throw;
  } catch (const OutOfMemoryError&) {
    return out_of_memory;
  } catch (const KernelFault& error) {
    log_line(error.what());
    return first_fault = status_of(error);
  } catch (const LoadError& error) {
    log_line(error.what());
    return first_fault = no_kernel_image;  // A program that ignored this would seem to have run its kernel.
  } catch (const Error& error) {
    log_line(error.what());
    return invalid_value;
  } catch (...) {
    return unknown;
  }
}

Status record(Status status) noexcept {
  if (status != success && status != not_ready) latest = status;
  return status;
}

Status last_error(bool clear) noexcept { return clear ? std::exchange(latest, success) : latest; }

Status fault() noexcept { return first_fault; }

}  // namespace cutwater::cudart
