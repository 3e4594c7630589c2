#include "stand_ins/session/transfers.hpp"

#include <cstring>

#include "backend/cpu/cpu.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "stand_ins/session/memory.hpp"

namespace cutwater::stand_in {
namespace {

using backend::cpu::hexadecimal;

bool is_empty(const Box& size) { return size.x == 0 || size.y == 0 || size.z == 0; }
void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }
MemoryType type_of(const Place& place) { return allocation_at(place.address).type; }

/// Calls `visit` with the position of each row.
template <class Visit>
void for_each_row(const Box& size, const Visit& visit) {
  for (std::size_t z = 0; z < size.z; ++z) {
    for (std::size_t y = 0; y < size.y; ++y) visit(Box{0, y, z});
  }
}

Region reach_of(const Place& place, const Box& size) {
  return {place.address, place.moved({size.x, size.y - 1, size.z - 1}).address - place.address};
}

void check(const Place& place, const Box& size, const char* role) {
  if (size.y > 1 && size.x > place.pitch) {
    refuse(Call::symbol().face == Face::runtime ? Status::invalid_pitch : Status::invalid_value,
           cat("The ", role, "'s rows have ", size.x, " bytes, which is more than its pitch of ", place.pitch,
               '.'));
  }
  if (place.address == 0) refuse(Status::invalid_value, cat("The ", role, " is a null pointer."));
  const Allocation found = allocation_at(place.address);
  if (found.type == MemoryType::unregistered) {
    if (!place.is_on_device && !backend::cpu::is_hidden(device(), place.address)) return;
    refuse(Status::invalid_value,
           cat("The ", role, ", at ", hexadecimal(place.address),
               ", is in no live allocation of the device. Check the direction and the pointer."));
  }
  const std::size_t room = found.region.address + found.region.bytes - place.address;
  if (const std::size_t needed = reach_of(place, size).bytes; needed > room)
    refuse(Status::invalid_value, cat("The ", role, " needs ", needed, " bytes, but its allocation has only ",
                                      room, " from there on."));
}

void add_rows(Footprint& footprint, const Place& place, const Box& size, Footprint::Touch touch) {
  if (type_of(place) == MemoryType::unregistered) return;
  for_each_row(size, [&](const Box& row) { footprint.add({{place.moved(row).address, size.x}, touch}); });
}

void watch(Stream& stream, const std::string& name, const Place& target, const Place& source,
           const Box& size) {
  const auto observe = stream.watch(name);
  if (!observe) return;
  Footprint footprint;
  add_rows(footprint, target, size, Footprint::write);
  add_rows(footprint, source, size, Footprint::read);
  stream.queue->call([=] { observe(footprint); });
}

/// Part of a buffer may be unwritten with good reason, but to fetch one of which nothing is written is a
/// mistake.
void report_if_unwritten(Stream& stream, const std::string& name, Region source) {
  stream.queue->call([name, source, context = stream.context] {
    if (!backend::cpu::is_unwritten(device(), source)) return;
    context->note(
        KernelFault(cat(name, " fetched ", source.bytes, " bytes at ", hexadecimal(source.address),
                        ", none of which has been written. Check that the kernel ran, and on this buffer."),
                    {"unwritten", name}));
  });
}

void enqueue(Stream& stream, const std::string& name, const Copy& copy) {
  const MemoryType to = type_of(copy.target);
  const MemoryType from = type_of(copy.source);
  if (is_checked() && from == MemoryType::device && to != MemoryType::device)
    report_if_unwritten(stream, name, reach_of(copy.source, copy.size));
  for_each_row(copy.size, [&, bytes = copy.size.x](const Box& row) {
    const Address target = copy.target.moved(row).address;
    const Address source = copy.source.moved(row).address;
    if (to != MemoryType::unregistered && from != MemoryType::unregistered) {
      stream.queue->copy(target, source, bytes);
    } else if (to != MemoryType::unregistered) {
      stream.queue->upload(target, pointer_to(source), bytes);
    } else if (from != MemoryType::unregistered) {
      stream.queue->download(pointer_to(target), source, bytes);
    } else {
      stream.queue->call([=] { std::memmove(pointer_to(target), pointer_to(source), bytes); });
    }
  });
  watch(stream, name, copy.target, copy.source, copy.size);
}

/// The program may change pageable memory as soon as the call returns.
void upload_staged(Stream& stream, Copy copy) {
  const Box& size = copy.size;
  const auto staged = std::make_shared<std::vector<std::byte>>(size.x * size.y * size.z);
  const Place dense{reinterpret_cast<Address>(staged->data()), false, size.x, size.x * size.y};
  for_each_row(size, [&](const Box& row) {
    std::memcpy(pointer_to(dense.moved(row).address), pointer_to(copy.source.moved(row).address), size.x);
  });
  copy.source = dense;
  stream.submit(work_of(copy));
  stream.queue->call([staged] {});
}

}  // namespace

Work work_of(const Copy& copy) {
  if (is_empty(copy.size)) return {WorkType::copy};
  const auto check_both = [copy] {
    check(copy.target, copy.size, "destination");
    check(copy.source, copy.size, "source");
  };
  check_both();
  return {WorkType::copy, [=, name = std::string(Call::symbol().name)](Stream& stream) {
            check_both();  // A graph may outlive its memory.
            enqueue(stream, name, copy);
          }};
}

Work work_of(const Fill& fill) {
  if (is_empty(fill.size)) return {WorkType::fill};
  check(fill.target, fill.size, "destination");
  if ((fill.target.address | fill.target.pitch) % fill.value_bytes != 0)
    refuse(Status::invalid_value, cat("The destination must be aligned to ", fill.value_bytes, " bytes."));
  return {WorkType::fill, [fill, name = std::string(Call::symbol().name)](Stream& stream) {
            for_each_row(fill.size, [&](const Box& row) {
              stream.queue->fill(fill.target.moved(row).address,
                                 std::as_bytes(std::span(&fill.value, 1)).first(fill.value_bytes),
                                 fill.size.x / fill.value_bytes);
            });
            watch(stream, name, fill.target, {}, fill.size);
          }};
}

void transfer(const Copy& copy, std::optional<Handle<Stream>> handle) {
  const std::shared_ptr<Stream> stream = stream_of(handle.value_or(Handle<Stream>{}));
  if (is_empty(copy.size)) return;
  const Work work = work_of(copy);
  const MemoryType to = type_of(copy.target);
  const MemoryType from = type_of(copy.source);
  const bool waits = handle ? to == MemoryType::unregistered && !stream->capture
                            : to != MemoryType::device || from != MemoryType::device;
  if (!waits && from == MemoryType::unregistered && !stream->capture) return upload_staged(*stream, copy);
  stream->submit(work);
  if (waits) stream->synchronize();
}

void transfer(const Fill& fill, std::optional<Handle<Stream>> handle) {
  const std::shared_ptr<Stream> stream = stream_of(handle.value_or(Handle<Stream>{}));
  if (is_empty(fill.size)) return;
  stream->submit(work_of(fill));
  if (!handle && type_of(fill.target) != MemoryType::device) stream->synchronize();
}

}  // namespace cutwater::stand_in
