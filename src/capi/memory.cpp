#include "capi/conversions.hpp"
#include "core/text.hpp"
#include "cutwater/memory_pool.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

AccessMode to_mode(int32_t mode) {
  if (mode != CW_READ && mode != CW_WRITE)
    throw ValueError(cat("`mode` wants CW_READ or CW_WRITE, got ", mode, '.'));
  return mode == CW_READ ? AccessMode::read : AccessMode::write;
}

std::function<void()> to_release(void (*release)(void* context), void* context) {
  if (release == nullptr) return {};
  return [release, context] { release(context); };
}

}  // namespace

cw_status cw_pool_usage(cw_device device, uint64_t* in_use, uint64_t* reserved, uint64_t* peak) {
  return guarded([&] {
    clear_optional(in_use, reserved, peak);
    const MemoryUsage usage = MemoryPool::of(device_at(device)).usage();
    set_optional(in_use, usage.in_use);
    set_optional(reserved, usage.reserved);
    set_optional(peak, usage.peak);
  });
}

cw_status cw_pool_set_limit(cw_device device, uint64_t bytes) {
  return guarded([&] { MemoryPool::of(device_at(device)).set_limit(bytes); });
}

cw_status cw_pool_trim(cw_device device, uint64_t keep) {
  return guarded([&] { MemoryPool::of(device_at(device)).trim(keep); });
}

cw_status cw_pool_reset_peak(cw_device device) {
  return guarded([&] { MemoryPool::of(device_at(device)).reset_peak(); });
}

cw_status cw_pool_set_allocator(cw_device device,
                                void* (*allocate)(void* context, uint64_t bytes, void* native_stream),
                                void (*release)(void* context, void* pointer), void* context) {
  return guarded([&] {
    std::optional<Allocator> allocator;
    if (allocate != nullptr) {
      required(release, "`release`");
      allocator = {[=](std::size_t bytes, const Stream& stream) {
                     return allocate(context, bytes, stream.native_handle());
                   },
                   [=](void* pointer) { release(context, pointer); }};
    }
    MemoryPool::of(device_at(device)).set_allocator(std::move(allocator));
  });
}

cw_status cw_memory_allocate(uint64_t bytes, cw_stream stream, cw_memory* memory) {
  return giving(memory, [&] { return make<cw_memory>(Memory::allocate(bytes, to_stream(stream))); });
}

cw_status cw_memory_allocate_pinned(uint64_t bytes, cw_stream stream, cw_memory* memory) {
  return giving(memory, [&] {
    return make<cw_memory>(Memory::allocate(bytes, MemoryKind::pinned, to_stream(stream)));
  });
}

cw_status cw_memory_allocate_managed(uint64_t bytes, cw_stream stream, cw_memory* memory) {
  return giving(memory, [&] {
    return make<cw_memory>(Memory::allocate(bytes, MemoryKind::managed, to_stream(stream)));
  });
}

cw_status cw_memory_pin(void* host, uint64_t bytes, void (*release)(void* context), void* context,
                        cw_stream stream, cw_memory* memory) {
  return giving(memory, [&] {
    return make<cw_memory>(
        Memory::pin(to_writable_bytes(host, bytes), to_release(release, context), to_stream(stream)));
  });
}

cw_status cw_memory_host_view(cw_memory memory, void** host) {
  return giving(host, [&] { return get(memory)->host_view().data(); });
}

cw_status cw_memory_borrow(void* pointer, uint64_t bytes, void (*release)(void* context), void* context,
                           cw_stream stream, cw_memory* memory) {
  return giving(memory, [&] {
    return make<cw_memory>(Memory::borrow(pointer, bytes, to_release(release, context), to_stream(stream)));
  });
}

cw_status cw_memory_slice(cw_memory memory, uint64_t offset, uint64_t bytes, cw_memory* part) {
  return giving(part, [&] { return make<cw_memory>(get(memory)->slice(offset, bytes)); });
}

cw_status cw_memory_bytes(cw_memory memory, uint64_t* bytes) {
  return giving(bytes, [&] { return get(memory)->bytes(); });
}

cw_status cw_memory_upload(cw_memory target, const void* source, uint64_t bytes, cw_stream stream) {
  return guarded([&] {
    const auto memory = get(target);
    memory->copy_from(to_bytes(source, bytes), to_stream(stream, memory->device()));
  });
}

cw_status cw_memory_download(cw_memory source, void* target, uint64_t bytes, cw_stream stream) {
  return guarded([&] {
    const auto memory = get(source);
    memory->copy_to(to_writable_bytes(target, bytes), to_stream(stream, memory->device()));
  });
}

cw_status cw_memory_copy(cw_memory target, cw_memory source, cw_stream stream) {
  return guarded([&] {
    const auto memory = get(target);
    memory->copy_from(*get(source), to_stream(stream, memory->device()));
  });
}

cw_status cw_memory_fill(cw_memory memory, const void* pattern, uint64_t bytes, cw_stream stream) {
  return guarded([&] {
    const auto target = get(memory);
    target->fill(to_bytes(pattern, bytes), to_stream(stream, target->device()));
  });
}

cw_status cw_memory_access(cw_memory memory, int32_t mode, cw_stream stream, cw_access* access,
                           void** pointer) {
  clear_optional(pointer);
  return giving(access, [&] {
    required(pointer, "the address");
    const auto lent = get(memory);
    auto* const handle = make<cw_access>(*lent, to_mode(mode), to_stream(stream, lent->device()));
    *pointer = get(handle)->pointer();
    return handle;
  });
}

cw_status cw_access_release(cw_access access) {
  return guarded([&] { release(access); });
}

cw_status cw_memory_release(cw_memory memory) {
  return guarded([&] { release(memory); });
}
