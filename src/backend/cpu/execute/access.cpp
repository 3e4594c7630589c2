#include "backend/cpu/execute/access.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>

#include "backend/cpu/check/checker.hpp"
#include "backend/cpu/execute/block.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr int most_elements = 4;
constexpr u64 least_bytes_to_prefetch = u64{1} << 19;
constexpr u64 half_window = u64{1} << 30;

u64 access_bytes(const Op& op) { return u64{op.bytes} * op.elements; }

/// An operation mostly touches what it touched last time.
const Span& resolve_for(Block& block, const Op& op, int thread, Intent intent) {
  const Address address = address_of(block.registers(), op, thread);
  const u64 bytes = access_bytes(op);
  Block::RecentSpan& recent = block.recent_span(op);
  if (recent.op != &op || !recent.span.holds(address, bytes) || (address & (bytes - 1)) != 0) {
    recent.span = resolve(block, op, thread, {op.space, address, bytes, intent});
    recent.op = recent.span.lasting ? &op : nullptr;
  }
  return recent.span;
}

/// Whether the active threads are whole warps that touch consecutive bytes of `span`.
bool is_one_run(const Registers& registers, const Op& op, const Span& span) {
  const Value& base = registers[op.source(0)];
  const Range threads = registers.threads();
  return base.form == Value::affine && base.step == access_bytes(op) && registers.whole_warps() &&
         span.space != Space::local &&
         span.holds(address_of(registers, op, threads.first), base.step * (threads.end - threads.first));
}

/// The step from each thread's address to the next one's, if it is fixed and all are aligned and in `span`.
/// The first thread's is known to be, so that takes a look at the last alone.
std::optional<s64> even_step(const Registers& registers, const Op& op, const Span& span) {
  const Value& base = registers[op.source(0)];
  if (base.form != Value::affine || span.space == Space::local) return std::nullopt;
  const auto [first, end] = registers.threads();
  const s64 step = base.wide ? static_cast<s64>(base.step) : static_cast<s32>(base.step);
  constexpr s64 longest = half_window / most_threads;
  if (step < -longest || step > longest || (step & (access_bytes(op) - 1)) != 0 ||
      !span.holds(address_of(registers, op, first) + step * (end - 1 - first), access_bytes(op)))
    return std::nullopt;
  return step;
}

/// Does the work of a scan for such addresses, and gives the offset in `span` from which it counts. Of a
/// dense warp it places only the first lane.
u64 place_evenly(const Registers& registers, const Op& op, const Span& span, s64 step, Placement& placed) {
  const auto [first, end] = registers.threads();
  const Range warps = registers.warps();
  const u64 above_lowest = step < 0 ? -step * (end - 1 - first) : 0;
  const u64 of_thread_0 = above_lowest - step * first;
  const auto fill = [&](Range some) {
    lane_loops[0].fill[registers.instructions()](reinterpret_cast<std::byte*>(placed.offsets.data()),
                                                 of_thread_0, step, some);
  };
  placed.lanes = registers.active().warps;
  placed.dense_warps = 0;
  const bool is_dense = std::cmp_equal(step, access_bytes(op));
  if (!is_dense) fill(warps);
  for (int warp = warps.first; warp < warps.end && is_dense; ++warp) {
    if (placed.lanes[warp] == whole_warp) {
      placed.dense_warps |= 1U << warp;
      placed.offsets[warp * warp_size] = static_cast<u32>(of_thread_0 + step * warp * warp_size);
    } else if (placed.lanes[warp] != 0) {
      fill({warp, warp + 1});
    }
  }
  return address_of(registers, op, first) - above_lowest - span.address;
}

/// A block reads in bursts, which leave the processor's own prefetcher behind.
void prefetch_next_run(Block& block, const Op& op, const Span& span, u64 offset) {
  const Range threads = block.registers().threads();
  const u64 next = 2 * offset - std::exchange(block.recent_span(op).offset, offset);
  const u64 bytes = access_bytes(op) * (threads.end - threads.first);
  if (span.bytes >= least_bytes_to_prefetch && span.holds(span.address + next, bytes))
    block.lookahead().expect(span.address + next, bytes);
}

/// Likewise where each thread has its own offset.
void prefetch_next_lines(Block& block, const Op& op, const Span& span, u64 window, const Placement& placed) {
  const Range threads = block.registers().threads();
  const u64 first = window + placed.offsets[threads.first];
  const u64 stride = first - std::exchange(block.recent_span(op).offset, first);
  // After a step of less than a line, most of what is wanted is there already.
  if (std::abs(static_cast<s64>(stride)) < 64 || span.bytes < least_bytes_to_prefetch) return;
  const Address next = reinterpret_cast<Address>(span.data) + window + stride;
  const int per_line = std::max(static_cast<int>(64 / access_bytes(op)), 1);
  for (int thread = threads.first; thread < threads.end; thread += per_line)
    __builtin_prefetch(reinterpret_cast<const void*>(next + placed.offsets[thread]), 0, 2);
}

/// The first warp after `warp`, which is dense, that does not carry on where the one before it stops.
int end_of_run(const Placement& placed, int warp, u64 bytes) {
  const int end = warp + std::countr_one(placed.dense_warps >> warp);
  const auto start = [&](int of) { return placed.offsets[of * warp_size]; };
  int next = warp + 1;
  while (next < end && start(next) == start(next - 1) + warp_size * bytes) ++next;
  return next;
}

/// Splits the active threads' accesses by the span that they are in, starting with `span`. It calls
/// `run(span, warps, offset)` for whole warps on consecutive bytes, and `spread(span, warp, lanes, base,
/// offsets)` for the others.
template <class Run, class Spread>
void for_each_part(Block& block, const Op& op, Span span, Intent intent, Run run, Spread spread) {
  Registers& registers = block.registers();
  const Range warps = registers.warps();
  if (is_one_run(registers, op, span)) {
    const u64 offset = address_of(registers, op, registers.threads().first) - span.address;
    run(span, warps, offset);
    if (span.space == Space::global) prefetch_next_run(block, op, span, offset);
    return;
  }
  const u64 bytes = access_bytes(op);
  Placement& placed = registers.scratch().placement;
  const auto visit_placed = [&](u64 window) {
    for (int warp = warps.first; warp < warps.end; ++warp) {
      if ((placed.dense_warps >> warp & 1U) != 0) {
        const Range dense{warp, end_of_run(placed, warp, bytes)};
        run(span, dense, window + placed.offsets[warp * warp_size]);
        warp = dense.end - 1;
      } else if (placed.lanes[warp] != 0) {
        spread(span, warp, placed.lanes[warp], window, placed.offsets.data());
      }
    }
  };
  if (const std::optional<s64> step = even_step(registers, op, span)) {
    const u64 window = place_evenly(registers, op, span, *step, placed);
    visit_placed(window);
    if (span.space != Space::global) return;
    return std::cmp_equal(*step, bytes) ? prefetch_next_run(block, op, span, window)
                                        : prefetch_next_lines(block, op, span, window, placed);
  }
  const Input addresses = registers.input(op.source(0), most_elements);
  const auto scan = lane_loops[registers[op.source(0)].wide ? 1 : 0].scan[registers.instructions()];
  std::optional<Mask> rest;
  for (int first = registers.threads().first;;
       first = rest->first(), span = resolve_for(block, op, first, intent)) {
    // Offsets have 31 bits, so they count from a window that holds the first thread's.
    const u64 window = (address_of(registers, op, first) - span.address) / half_window * half_window;
    const auto last_offset = static_cast<u32>(std::min(span.bytes - bytes - window, 2 * half_window - 1));
    scan({addresses, static_cast<u64>(op.offset), span.address + window, last_offset, static_cast<u32>(bytes),
          warps, rest ? &*rest : &registers.active()},
         placed);
    if (span.space == Space::local) placed.dense_warps = 0;
    visit_placed(window);
    if (span.space == Space::global) prefetch_next_lines(block, op, span, window, placed);
    if (placed.complete) return;
    if (!rest) rest = registers.active();
    for (int warp = warps.first; warp < warps.end; ++warp) rest->warps[warp] &= ~placed.lanes[warp];
    if (!rest->any()) return;
  }
}

u64 read_element(const std::byte* memory, int bytes) {
  if (bytes == 4) return *reinterpret_cast<const u32*>(memory);
  if (bytes == 8) return *reinterpret_cast<const u64*>(memory);
  return bytes == 2 ? *reinterpret_cast<const u16*>(memory) : *reinterpret_cast<const u8*>(memory);
}

u64 read_local(Block& block, const Span& span, int thread, u64 offset, int bytes) {
  u32 low = 0;
  u32 high = 0;
  std::memcpy(&low, locate(block, span, thread, offset & ~u64{3}), sizeof(low));
  if (bytes < 4) return low >> offset % 4 * 8 & ((1U << bytes * 8) - 1);
  if (bytes == 8) std::memcpy(&high, locate(block, span, thread, offset + 4), sizeof(high));
  return u64{high} << 32 | low;
}

void write_local(Block& block, const Span& span, int thread, u64 offset, int bytes, u64 bits) {
  std::memcpy(locate(block, span, thread, offset), &bits, std::min(bytes, 4));
  const u32 high = bits >> 32;
  if (bytes == 8) std::memcpy(locate(block, span, thread, offset + 4), &high, sizeof(high));
}

/// The same local variable of each thread is one row of lanes, or two.
void load_local_rows(Block& block, const Op& op, const Span& span, u64 offset) {
  Registers& registers = block.registers();
  const Range lanes{registers.warps().first * warp_size, registers.warps().end * warp_size};
  for (int element = 0; element < op.elements; ++element, offset += op.bytes) {
    const auto* low = reinterpret_cast<const u32*>(locate(block, span, 0, offset & ~u64{3}));
    std::byte* output = registers.output(op.result(element));
    if (op.bytes == 8) {
      const auto* high = reinterpret_cast<const u32*>(locate(block, span, 0, offset + 4));
      for (int i = lanes.first; i < lanes.end; ++i)
        reinterpret_cast<u64*>(output)[i] = u64{high[i]} << 32 | low[i];
    } else {
      const u32 shift = offset % 4 * 8;
      const u32 kept = ~u32{0} >> (32 - 8 * op.bytes);
      for (int i = lanes.first; i < lanes.end; ++i)
        reinterpret_cast<u32*>(output)[i] = low[i] >> shift & kept;
    }
    registers.commit(op.result(element));
  }
}

void store_local_rows(Block& block, const Op& op, const Span& span, u64 offset) {
  Registers& registers = block.registers();
  const Range warps = registers.warps();
  const auto store_row = [&](Input lanes) {
    lane_loops[0].blend[registers.instructions()](locate(block, span, 0, offset), lanes, registers.active(),
                                                  warps);
    offset += sizeof(u32);
  };
  for (int element = 0; element < op.elements; ++element) {
    const Input lanes = registers.input(op.source(1 + element), 0);
    if (op.bytes == 4) {
      store_row(lanes);
      continue;
    }
    std::byte* const halves[] = {registers.scratch().outputs[0].bytes, registers.scratch().outputs[1].bytes};
    const auto split = access_loops(4, 2).load_dense[registers.instructions()];
    for (int warp = warps.first; warp < warps.end; ++warp)
      split(halves, lanes.warp<std::byte>(warp), {warp, warp + 1});
    for (std::byte* half : halves) store_row({half, warp_size * sizeof(u32)});
  }
}

void load_uniform(Block& block, const Op& op, const Span& span, u64 offset, BlockChecker* checker) {
  Registers& registers = block.registers();
  if (span.space == Space::local) return load_local_rows(block, op, span, offset);
  if (checker != nullptr) checker->read_together(op, span, offset, access_bytes(op));
  const std::byte* memory = span.data + offset;
  for (int i = 0; i < op.elements; ++i, memory += op.bytes)
    registers.set(op.result(i), read_element(memory, op.bytes));
}

/// Shows the checker what each thread is about to store, and stores it before the next one's turn.
void store_checked(Block& block, const Op& op, const Span& span, const Input* inputs, int warp, u32 lanes,
                   u64 base, const u32* offsets) {
  alignas(64) std::byte staged[warp_size * most_elements * sizeof(u64)];
  access_loops(op.bytes, op.elements)
      .store_dense[block.registers().instructions()](inputs, staged, {warp, warp + 1});
  block.checker()->write_scattered(op, span, warp, lanes, base, offsets, staged);
}

}  // namespace

void load(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const int first = registers.threads().first;
  const Span& first_span = resolve_for(block, op, first, Intent::read);
  if (op.strong) block.note_poll();
  if (const Outputs& written = block.grid().outputs(); written.are_watched())
    written.note(block, op, Intent::read);
  BlockChecker* checker = block.checker();
  if (checker != nullptr && op.unused != 0 && !block.grid().is_array_kernel())
    std::exchange(checker, nullptr)->read_used_elements(op, first_span);
  if (registers[op.source(0)].form == Value::uniform) {
    return load_uniform(block, op, first_span, address_of(registers, op, first) - first_span.address,
                        checker);
  }
  std::byte* outputs[most_elements];
  for (int i = 0; i < op.elements; ++i) outputs[i] = registers.output(op.result(i), i);
  const AccessLoops& loops = access_loops(op.bytes, op.elements);
  const auto run = [&](const Span& span, Range warps, u64 offset) {
    if (checker != nullptr) {
      checker->read(
          op, span,
          {warps.first * warp_size, (warps.end - warps.first) * warp_size, offset, access_bytes(op)});
    }
    loops.load_dense[registers.instructions()](outputs, span.data + offset, warps);
  };
  const auto spread = [&](const Span& span, int warp, u32 lanes, u64 base, const u32* offsets) {
    if (span.space != Space::local) {
      if (checker != nullptr) checker->read_scattered(op, span, warp, lanes, base, offsets, access_bytes(op));
      return loops.gather[registers.instructions()](outputs, span.data + base, offsets, warp, lanes);
    }
    for_each_bit(lanes, [&](int lane) {
      const int thread = warp * warp_size + lane;
      const std::size_t width = op.bytes == 8 ? sizeof(u64) : sizeof(u32);
      for (int i = 0; i < op.elements; ++i) {
        const u64 bits = read_local(block, span, thread, offsets[thread] + i * op.bytes, op.bytes);
        std::memcpy(outputs[i] + thread * width, &bits, width);
      }
    });
  };
  const bool is_plain = registers.whole_warps() && (checker == nullptr || checker->may_skip(op, first_span));
  const std::optional<s64> step = is_plain ? even_step(registers, op, first_span) : std::nullopt;
  if (step && std::cmp_not_equal(*step, access_bytes(op))) {
    const u64 offset = address_of(registers, op, first) - first_span.address;
    loops.load_strided[registers.instructions()](outputs, first_span.data + offset, *step, registers.warps());
  } else {
    for_each_part(block, op, first_span, Intent::read, run, spread);
  }
  for (int i = 0; i < op.elements; ++i) registers.commit(op.result(i), i);
}

void store(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const int first = registers.threads().first;
  const Span& first_span = resolve_for(block, op, first, Intent::write);
  if (const Outputs& written = block.grid().outputs(); written.are_watched())
    written.note(block, op, Intent::write);
  if (first_span.space == Space::global) block.grid().outputs().note_store();
  if (first_span.space != Space::local) {
    if (block.barriers().in_use()) block.barriers().note_store(block, op);
  } else if (registers[op.source(0)].form == Value::uniform && op.bytes >= 4) {
    return store_local_rows(block, op, first_span, address_of(registers, op, first) - first_span.address);
  }
  Input inputs[most_elements];
  for (int i = 0; i < op.elements; ++i) inputs[i] = registers.input(op.source(1 + i), i);
  const AccessLoops& loops = access_loops(op.bytes, op.elements);
  const auto run = [&](const Span& span, Range warps, u64 offset) {
    const auto store_dense = loops.store_dense[registers.instructions()];
    if (block.checker() == nullptr) return store_dense(inputs, span.data + offset, warps);
    const Touch touch{warps.first * warp_size, (warps.end - warps.first) * warp_size, offset,
                      access_bytes(op)};
    std::byte* staged = block.checker()->staging(touch.bytes * touch.threads);
    store_dense(inputs, staged, warps);
    block.checker()->write(op, span, touch, staged);
    std::memcpy(span.data + offset, staged, touch.bytes * touch.threads);
  };
  const auto spread = [&](const Span& span, int warp, u32 lanes, u64 base, const u32* offsets) {
    if (span.space != Space::local) {
      if (block.checker() != nullptr)
        return store_checked(block, op, span, inputs, warp, lanes, base, offsets);
      return loops.scatter[registers.instructions()](inputs, span.data + base, offsets, warp, lanes);
    }
    for_each_bit(lanes, [&](int lane) {
      const int thread = warp * warp_size + lane;
      for (int i = 0; i < op.elements; ++i) {
        write_local(block, span, thread, offsets[thread] + i * op.bytes, op.bytes,
                    registers[op.source(1 + i)].at(thread));
      }
    });
  };
  for_each_part(block, op, first_span, Intent::write, run, spread);
}

}  // namespace cutwater::backend::cpu
