#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "backend/cpu/check/checker.hpp"
#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

template <class T>
u64 update(const Formula& formula, std::byte* memory, bool contended, u64* arguments) {
  const std::atomic_ref<T> cell(*reinterpret_cast<T*>(memory));
  T old = cell.load();
  for (;;) {
    arguments[0] = old;
    const auto updated = static_cast<T>(formula.scalar(arguments));
    if (!contended) cell.store(updated, std::memory_order_relaxed);
    if (!contended || cell.compare_exchange_weak(old, updated)) return old;
  }
}

}  // namespace

void update_atomically(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const auto update_one = op.bytes == 2 ? update<u16> : op.bytes == 4 ? update<u32> : update<u64>;
  if (op.results != 0) block.note_poll();
  if (block.barriers().in_use()) block.barriers().note_store(block, op);
  if (const Outputs& written = block.grid().outputs(); written.are_watched())
    written.note(block, op, Intent::update);
  Span span;
  int warp = -1;
  registers.for_each_thread([&](int thread) {
    const Address address = address_of(registers, op, thread);
    if (!span.holds(address, op.bytes) || (address & (op.bytes - 1)) != 0) {
      span = resolve(block, op, thread, {op.space, address, op.bytes, Intent::update});
      if (span.space == Space::global) block.grid().outputs().note_store();
    }
    if (span.space == Space::local) {
      fail(block, op, thread,
           {"invalid_address_space", "used an atomic on a local variable",
            "Atomics take global or shared memory."});
    }
    const u64 offset = address - span.address;
    if (BlockChecker* checker = block.checker()) {
      if (span.space == Space::global && std::exchange(warp, thread / warp_size) != thread / warp_size)
        checker->prefetch_updates(op, span, warp);
      checker->update(op, span, {thread, 1, offset, op.bytes});
    }
    u64 arguments[most_sources];
    for (int i = 1; i < op.sources(); ++i) arguments[i] = registers[op.source(i)].at(thread);
    const u64 old = update_one(*op.formula, span.data + offset, span.space != Space::shared, arguments);
    if (op.results != 0) registers.put(op.result(), thread, old);
  });
}

void fence(Block& block, const Op& op) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (block.checker() != nullptr && op.mode != only_acquires) block.checker()->publish(op);
}

void commit_copies(Block& block, const Op& /*op*/) {
  if (block.checker() != nullptr) block.checker()->unwritten().commit_copies();
}

void wait_for_copies(Block& block, const Op& op) {
  if (block.checker() != nullptr) block.checker()->unwritten().wait_for_copies(op.mode);
}

void load_or_zero(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const u64 size = u64{op.bytes} * op.elements;
  registers.for_each_thread([&](int thread) {
    const Address address = address_of(registers, op, thread);
    const u64 wanted = registers[op.source(1)].at(thread);
    if (wanted > size || (wanted != 0 && address % size != 0)) {
      fail(block, op, thread,
           {wanted > size ? "out_of_bounds" : "misaligned",
            cat("read ", count_bytes(wanted), " at ", hexadecimal(address), " for a copy of ", size),
            cat("The source must be aligned to ", size, " bytes, and no longer than that.")});
    }
    u32 words[4] = {};
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(words));
    for (u64 done = 0, part = 0; done < wanted; done += part) {
      part = std::bit_floor(wanted - done);
      read_memory(block, op, thread, op.space, address + done, bytes.subspan(done, part));
    }
    for (int i = 0; i < op.elements; ++i) registers.put(op.result(i), thread, words[i]);
  });
}

}  // namespace cutwater::backend::cpu
