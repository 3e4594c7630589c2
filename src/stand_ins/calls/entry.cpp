#include "stand_ins/calls/entry.hpp"

#include "core/best_effort.hpp"
#include "stand_ins/session/stream.hpp"

namespace cutwater::stand_in {
namespace {

/// A `cublasStatus_t`.
int for_cublas(Status status) {
  switch (status) {
    case Status::success: return 0;
    case Status::invalid_handle: return 1;
    case Status::out_of_memory: return 3;
    case Status::invalid_value: return 7;
    case Status::not_supported: return 15;
    default: return 13;
  }
}

/// An `nvJitLinkResult`.
int for_linker(Status status) {
  if (status == Status::success) return 0;
  return status == Status::invalid_ptx ? 4 : status == Status::unknown ? 6 : 3;
}

Refusal refusal_of_exception() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const OutOfMemoryError&) {
    return {Status::out_of_memory};
  } catch (const std::bad_alloc&) {
    return {Status::out_of_memory};
  } catch (const Error& error) {
    return {Status::invalid_value, Failure::misuse, error.what()};
  } catch (const std::exception& error) {
    return {Status::unknown, Failure::unsupported, error.what()};
  }
}

void finish_work() {
  static constexpr Symbol exit{"exit", Face::driver};
  run_call(
      exit, [](const void* /*closure*/) { await_all(nullptr); }, nullptr);
}

}  // namespace

void start() { start_session(finish_work); }

int run_call(const Symbol& symbol, void (*body)(const void*), const void* closure) noexcept {
  Status status = Status::success;
  try {
    const Call call(symbol);
    if (symbol.face != Face::driver) start();
    body(closure);
  } catch (...) {
    status = Status::unknown;
    best_effort([&] {
      const Refusal refusal = refusal_of_exception();
      status = refusal.status;
      if (refusal.failure) report(*refusal.failure, symbol.name, refusal.reason);
    });
  }
  if (symbol.face == Face::runtime && status != Status::success && status != Status::not_ready)
    this_thread.last_error = status;
  return symbol.face == Face::cublas   ? for_cublas(status)
         : symbol.face == Face::linker ? for_linker(status)
                                       : static_cast<int>(status);
}

int lack_call(const Symbol& symbol) noexcept {
  return run_call(
      symbol,
      [](const void* /*closure*/) {
        lack("The CPU device lacks this call. Leave that part out, or run it on a GPU.");
      },
      nullptr);
}

}  // namespace cutwater::stand_in
