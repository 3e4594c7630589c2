// The driver's contexts, and the runtime's current device, which is a primary context.

#include "backend/cpu/cpu.hpp"
#include "stand_ins/calls/entry.hpp"
#include "stand_ins/session/code.hpp"

namespace cutwater::stand_in {
namespace {

std::shared_ptr<Context> context_of(Handle<Context> handle) {
  if (!handle) return current_context();
  if (std::shared_ptr<Context> context = find(handle)) return context;
  answer(has_started() ? Status::invalid_context : Status::not_initialized);
}

/// Frees all that the context has, and makes it as new.
void reset(Context& context) {
  destroy_streams(context);
  std::erase_if(all<Event>(), [&](const auto& entry) { return entry.second->context == context.handle; });
  unload_modules(context);
  release_all(context);
  context = {.device = context.device,
             .is_primary = context.is_primary,
             .is_active = false,
             .retains = context.retains,
             .handle = context.handle};
}

void retain_primary(Handle<Context>* result, int number) {
  Context& context = *primary_context(number);
  required(result) = context.handle;
  ++context.retains;
  context.is_active = true;
}

// The runtime has no count, and keeps the context that it has used.
void release_primary(int number) {
  Context& context = *primary_context(number);
  if (context.retains == 0) answer(Status::invalid_context);
  if (--context.retains == 0 && registered().empty()) reset(context);
}

void reset_primary(int number) { reset(*primary_context(number)); }
void reset_device() { reset_primary(current_context()->device); }
void set_primary_flags(int number, unsigned flags) { primary_context(number)->flags = flags; }

void give_primary_state(int number, unsigned* flags, int* is_active) {
  required(flags) = primary_context(number)->flags;
  required(is_active) = primary_context(number)->is_active ? 1 : 0;
}

void create_context(Handle<Context>* result, unsigned flags, int number) {
  required(result) = add(Context{.device = checked_device(number), .flags = flags})->handle;
  this_thread.push(*result);
}

void create_with_affinity(Handle<Context>* result, const void* /*shares*/, int /*count*/, unsigned flags,
                          int number) {
  create_context(result, flags, number);
}

void create_with_options(Handle<Context>* result, const void* /*options*/, unsigned flags, int number) {
  create_context(result, flags, number);
}

void destroy_context(Handle<Context> handle) {
  const std::shared_ptr<Context> context = get(handle);
  if (context->is_primary)
    refuse(Status::invalid_context, "The context is a primary one. Release it instead.");
  reset(*context);
  destroy(handle);
  if (this_thread.current() == handle) this_thread.set_current({});
}

void give_current(Handle<Context>* result) {
  device_count();
  required(result) = this_thread.current();
}

void set_current(Handle<Context> handle) {
  this_thread.set_current(handle ? context_of(handle)->handle : handle);
}
void push_current(Handle<Context> handle) { this_thread.push(context_of(handle)->handle); }

void pop_current(Handle<Context>* result) {
  if (!this_thread.current()) answer(Status::invalid_context);
  give_if_wanted(result, this_thread.current());
  this_thread.set_current({});
}

void set_device(int number) { this_thread.set_current(primary_context(number)->handle); }
void initialize_device(int number) { primary_context(number)->is_active = true; }
void give_device_of(int* number, Handle<Context> handle) { required(number) = context_of(handle)->device; }
void give_current_device(int* number) { give_device_of(number, {}); }
void give_id(Handle<Context> handle, std::uint64_t* id) { required(id) = context_of(handle)->handle.number; }
void give_flags(unsigned* flags) { required(flags) = current_context()->flags; }
void set_flags(unsigned flags) { current_context()->flags = flags; }
void give_cache_preference(int* choice) { required(choice) = current_context()->cache_preference; }
void set_cache_preference(int choice) { current_context()->cache_preference = choice; }
void give_bank_size(int* choice) { required(choice) = 1; }

void give_api_version(Handle<Context> handle, unsigned* version) {
  context_of(handle);
  required(version) = 3020;
}

void synchronize_context(Handle<Context> handle) {
  const std::shared_ptr<Context> context = context_of(handle);
  refuse_in_capture(context.get());
  await_all(context.get());
  context->require_sound();
}

void synchronize_current() { synchronize_context({}); }

std::size_t& limit_of(int limit) {
  auto& limits = current_context()->limits;
  if (limit < 0 || limit >= std::ssize(limits)) answer(Status::unsupported_limit);
  return limits[limit];
}

void give_limit(std::size_t* value, int limit) { required(value) = limit_of(limit); }

void set_limit(int limit, std::size_t value) {
  constexpr int heap = 2;
  limit_of(limit) = value;
  if (limit == heap) backend::cpu::set_heap_limit(device(), value);
}

void give_priorities(int* least, int* greatest) {
  give_if_wanted(least, 0);
  give_if_wanted(greatest, device().create_stream(INT32_MIN)->priority());
}

void enable_peer_device(int peer) {
  if (checked_device(peer) == current_context()->device) answer(Status::peer_access_unsupported);
  if (!current_context()->peers.insert(peer).second) answer(Status::peer_access_already_enabled);
}

void disable_peer_device(int peer) {
  if (current_context()->peers.erase(checked_device(peer)) == 0) answer(Status::peer_access_not_enabled);
}

void enable_peer(Handle<Context> peer) { enable_peer_device(context_of(peer)->device); }
void disable_peer(Handle<Context> peer) { disable_peer_device(context_of(peer)->device); }

}  // namespace

CUTWATER_DRIVER(cuDevicePrimaryCtxRetain, retain_primary);
CUTWATER_DRIVER(cuDevicePrimaryCtxRelease, release_primary);
CUTWATER_DRIVER(cuDevicePrimaryCtxRelease_v2, release_primary);
CUTWATER_DRIVER(cuDevicePrimaryCtxReset, reset_primary);
CUTWATER_DRIVER(cuDevicePrimaryCtxReset_v2, reset_primary);
CUTWATER_RUNTIME(cudaDeviceReset, reset_device);
CUTWATER_DRIVER(cuDevicePrimaryCtxSetFlags, set_primary_flags);
CUTWATER_DRIVER(cuDevicePrimaryCtxSetFlags_v2, set_primary_flags);
CUTWATER_DRIVER(cuDevicePrimaryCtxGetState, give_primary_state);
CUTWATER_DRIVER(cuCtxCreate_v2, create_context);
CUTWATER_DRIVER(cuCtxCreate_v3, create_with_affinity);
CUTWATER_DRIVER(cuCtxCreate_v4, create_with_options);
CUTWATER_DRIVER(cuCtxDestroy_v2, destroy_context);
CUTWATER_DRIVER(cuCtxDetach, destroy_context);
CUTWATER_DRIVER(cuCtxGetCurrent, give_current);
CUTWATER_DRIVER(cuCtxSetCurrent, set_current);
CUTWATER_DRIVER(cuCtxPushCurrent_v2, push_current);
CUTWATER_DRIVER(cuCtxPopCurrent_v2, pop_current);
CUTWATER_RUNTIME(cudaSetDevice, set_device);
CUTWATER_RUNTIME(cudaInitDevice, initialize_device);
CUTWATER_BOTH(cuCtxGetDevice, cudaGetDevice, give_current_device);
CUTWATER_DRIVER(cuCtxGetDevice_v2, give_device_of);
CUTWATER_DRIVER(cuCtxGetId, give_id);
CUTWATER_DRIVER(cuCtxGetApiVersion, give_api_version);
CUTWATER_BOTH(cuCtxGetFlags, cudaGetDeviceFlags, give_flags);
CUTWATER_BOTH(cuCtxSetFlags, cudaSetDeviceFlags, set_flags);
CUTWATER_BOTH(cuCtxGetCacheConfig, cudaDeviceGetCacheConfig, give_cache_preference);
CUTWATER_BOTH(cuCtxSetCacheConfig, cudaDeviceSetCacheConfig, set_cache_preference);
CUTWATER_BOTH(cuCtxGetSharedMemConfig, cudaDeviceGetSharedMemConfig, give_bank_size);
CUTWATER_BOTH(cuCtxSetSharedMemConfig, cudaDeviceSetSharedMemConfig, do_nothing);
CUTWATER_BOTH(cuCtxResetPersistingL2Cache, cudaCtxResetPersistingL2Cache, do_nothing);
CUTWATER_BOTH(cuCtxSynchronize, cudaDeviceSynchronize, synchronize_current);
CUTWATER_DRIVER(cuCtxSynchronize_v2, synchronize_context);
CUTWATER_BOTH(cuCtxGetLimit, cudaDeviceGetLimit, give_limit);
CUTWATER_BOTH(cuCtxSetLimit, cudaDeviceSetLimit, set_limit);
CUTWATER_BOTH(cuCtxGetStreamPriorityRange, cudaDeviceGetStreamPriorityRange, give_priorities);
CUTWATER_DRIVER(cuCtxEnablePeerAccess, enable_peer);
CUTWATER_DRIVER(cuCtxDisablePeerAccess, disable_peer);
CUTWATER_RUNTIME(cudaDeviceEnablePeerAccess, enable_peer_device);
CUTWATER_RUNTIME(cudaDeviceDisablePeerAccess, disable_peer_device);

}  // namespace cutwater::stand_in
