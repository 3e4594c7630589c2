#include "capi/conversions.hpp"
#include "core/text.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

AccessMode to_mode(int32_t mode) {
  if (mode != CW_READ && mode != CW_WRITE)
    throw ValueError(cat("`mode` wants CW_READ or CW_WRITE, got ", mode, '.'));
  return mode == CW_READ ? AccessMode::read : AccessMode::write;
}

}  // namespace

cw_status cw_memory_allocate(uint64_t bytes, cw_stream stream, cw_memory* memory) {
  return giving(memory, [&] { return make<cw_memory>(Memory::allocate(bytes, to_stream(stream))); });
}

cw_status cw_memory_borrow(void* pointer, uint64_t bytes, void (*release)(void* context), void* context,
                           cw_stream stream, cw_memory* memory) {
  const auto call_release = [release, context] {
    if (release != nullptr) release(context);
  };
  return giving(memory, [&] {
    return make<cw_memory>(Memory::borrow(pointer, bytes, call_release, to_stream(stream)));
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
