#include "backend/cpu/execute/span.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/check/checker.hpp"
#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr std::size_t cached_extents = 32;

/// The variable that an address is in or next to.
struct Neighbour {
  const Area* area = nullptr;
  Span span;
};

const Area* closest(const std::vector<Area>& areas, u64 address) {
  const auto after = std::ranges::upper_bound(areas, address, {}, &Area::address);
  if (after == areas.begin()) return areas.empty() ? nullptr : &*after;
  const Area& before = after[-1];
  const u64 past = address - std::min(address, before.address + before.bytes);
  return after != areas.end() && after->address - address < past ? &*after : &before;
}

Neighbour find_shared(Block& block, Address address) {
  const std::vector<Area>& areas = block.grid().program().shared;
  const u64 index = address >> shared_shift;
  if (index >= areas.size()) return {};
  const Area& area = areas[index];
  const u64 bytes = index == 0 ? block.grid().dynamic_shared() : area.bytes;
  return {&area, {area.address, bytes, block.shared_memory() + area.storage, Space::shared}};
}

Neighbour find_local(Block& block, Address address) {
  Frame* frame = &block.frame();
  while (frame != nullptr && frame->address() >> frame_shift != address >> frame_shift) frame = frame->caller;
  const Area* area =
      frame != nullptr ? closest(frame->routine().locals, address - frame->address()) : nullptr;
  if (area == nullptr) return {};
  return {area,
          {frame->address() + area->address, area->bytes, frame->local(*area), Space::local, nullptr,
           frame->caller == nullptr}};
}

Neighbour find_parameter(Block& block, Address address) {
  const Area* area = closest(block.grid().program().parameters, address);
  if (area == nullptr) return {};
  // Nothing writes through it: `resolve` refuses a store to this space.
  auto* data = const_cast<std::byte*>(block.grid().parameters().data());
  return {area, {area->address, area->bytes, data + area->storage, Space::param}};
}

Neighbour find_variable(Block& block, Space space, Address address) {
  if (space == Space::shared) return find_shared(block, address);
  return space == Space::local ? find_local(block, address) : find_parameter(block, address);
}

const Extent* find_global(Block& block, Region region) {
  SpanCache& cache = block.worker().spans;
  const Grid& grid = block.grid();
  if (const u64 version = grid.memory().heap_version(); version != cache.heap_version)
    cache = {{}, 0, version};
  for (const Extent& extent : cache.extents) {
    if (Span{extent.address, extent.bytes}.holds(region.address, region.bytes)) return &extent;
  }
  std::optional<Extent> found = grid.memory().find(region, grid.epoch());
  if (!found) return nullptr;
  if (cache.extents.size() < cached_extents) return &cache.extents.emplace_back(std::move(*found));
  return &(cache.extents[cache.next_to_replace++ % cached_extents] = std::move(*found));
}

Span span_of(const Extent& extent) {
  return {extent.address,
          extent.bytes,
          extent.data(extent.address),
          extent.use == Use::constant ? Space::constant : Space::global,
          extent.written.get(),
          extent.use != Use::heap};
}

/// Memory that shares an aligned word with the access, rounded out to whole words.
std::optional<Span> find_by_word(Block& block, Address address) {
  for (u64 byte = 0; byte < word_bytes; ++byte) {
    if (const Extent* extent =
            find_global(block, {(address & ~(word_bytes - 1)) + (address + byte) % word_bytes, 1})) {
      const Address start = extent->address & ~(word_bytes - 1);
      const Address end = round_up(extent->address + extent->bytes, word_bytes);
      return Span{start, end - start, extent->data(start), Space::global,
                  start == extent->address ? extent->written.get() : nullptr};
    }
  }
  return std::nullopt;
}

std::string name_of(const Block& block, const Extent& extent) {
  if (!extent.name.empty()) return cat('`', extent.name, '`');
  const std::string_view label = block.grid().label({extent.address, extent.bytes});
  if (!label.empty()) return cat('`', label, '`');
  return cat(extent.use == Use::heap ? "the malloc block at " : "the allocation at ",
             hexadecimal(extent.address));
}

std::string_view adjective(Space space) {
  return space == Space::shared ? "shared" : space == Space::local ? "local" : "parameter";
}

std::string name_of(const Neighbour& found) {
  if (found.area->name.empty()) return "dynamic shared memory";
  if (found.area->name.starts_with("__local_depot")) return "its local variables";
  return cat(adjective(found.span.space), " `", found.area->name, '`');
}

/// "8 past the end of `image` (4096 bytes)".
std::string relate(const Access& access, const Span& span, const std::string& name) {
  const std::string whole = cat(name, " (", count_bytes(span.bytes), ')');
  const auto offset = static_cast<s64>(access.address - span.address);
  if (offset < 0) return cat(-offset, " before the start of ", whole);
  const u64 end = span.address + span.bytes;
  if (access.address == end) return cat("just past the end of ", whole);
  if (access.address > end) return cat(access.address - end, " past the end of ", whole);
  if (access.address + access.bytes <= end) return cat("at offset ", offset, " of ", whole);
  return cat("running ", access.address + access.bytes - end, " past the end of ", whole);
}

Mistake explain_global(const Block& block, const Access& access) {
  const std::string deed = describe(access.intent, access.bytes);
  const std::optional<Extent> extent = block.grid().memory().nearest(access.address, block.grid().epoch());
  if (!extent) {
    const bool null = access.address < (1U << 24);
    return {
        "out_of_bounds",
        cat(deed, " at ", hexadecimal(access.address), ", which is not this device's memory"),
        null ? "The pointer is probably null." : "The pointer may be the host's, or never have been set."};
  }
  const Span span = span_of(*extent);
  const std::string place = cat(deed, ", ", relate(access, span, name_of(block, *extent)));
  if (!extent->freed) return {"out_of_bounds", place};
  return {span.holds(access.address, 1) ? "use_after_free" : "out_of_bounds", place + ", which was freed"};
}

Mistake explain_variable(const Access& access, Space space, const Neighbour& found) {
  const std::string deed = describe(access.intent, access.bytes);
  if (found.area == nullptr) {
    return {"out_of_bounds",
            cat(deed, " at ", hexadecimal(access.address), ", far from any ", adjective(space), " variable")};
  }
  return {"out_of_bounds", cat(deed, ", ", relate(access, found.span, name_of(found))),
          found.area->name.empty() ? "The launch's `shared` gives its size." : ""};
}

/// Takes the place of memory that an access has no right to.
Span refuse(Block& block, const Op& op, int thread, const Access& access, const Mistake& mistake) {
  report(block, op, thread, mistake);
  auto& spare = block.worker().spare = {};
  return {.address = access.address,
          .bytes = access.bytes,
          .data = spare.data(),
          .space = Space::reg,
          .lasting = false};
}

std::string name_of(const Grid::Argument& argument) {
  return argument.name.empty() ? cat("the array at ", hexadecimal(argument.region.address))
                               : cat('`', argument.name, '`');
}

/// Holds an access to the array that was passed, where that is a part of the allocation.
Span within_argument(Block& block, const Op& op, int thread, const Access& access, Span span) {
  const Grid::Argument* bound =
      block.grid().bound_of({span.address, span.bytes}, {access.address, access.bytes});
  if (bound == nullptr) return span;
  span.skipped = bound->region.address - span.address;
  span.address += span.skipped;
  span.data += span.skipped;
  span.bytes = bound->region.bytes;
  if (span.holds(access.address, access.bytes)) return span;
  return refuse(block, op, thread, access,
                {"out_of_bounds",
                 cat(describe(access.intent, access.bytes), ", ", relate(access, span, name_of(*bound))),
                 "The array is a part of a larger one. If the kernel may use the rest, name that in `reads` "
                 "or `writes`."});
}

Span resolve_global(Block& block, const Op& op, int thread, const Access& access) {
  if (const Extent* extent = find_global(block, {access.address, access.bytes})) {
    if (access.intent != Intent::read && extent->written && block.checker() == nullptr)
      extent->written->give_up();
    if (access.intent == Intent::update && block.grid().is_array_kernel())
      block.grid().outputs().note_update(*extent);
    return block.checker() != nullptr ? within_argument(block, op, thread, access, span_of(*extent))
                                      : span_of(*extent);
  }
  if (access.intent == Intent::read && block.grid().is_array_kernel()) {
    const std::optional<Span> span = find_by_word(block, access.address);
    if (span && span->holds(access.address, access.bytes)) return *span;
  }
  return refuse(block, op, thread, access, explain_global(block, access));
}

Span find_span(Block& block, const Op& op, int thread, const Access& access, Space space) {
  if (space == Space::global || space == Space::constant) return resolve_global(block, op, thread, access);
  const Address window = access.space == Space::generic ? window_of(space) : 0;
  Neighbour found = find_variable(block, space, access.address - window);
  found.span.address += window;
  if (found.span.holds(access.address, access.bytes)) return found.span;
  return refuse(block, op, thread, access, explain_variable(access, space, found));
}

}  // namespace

Space space_of(Address generic) {
  for (const Space space : {Space::shared, Space::local, Space::param}) {
    if (generic >> window_shift == window_of(space) >> window_shift) return space;
  }
  return Space::global;
}

std::string_view verb_of(Intent intent) {
  constexpr std::string_view verbs[] = {"read", "wrote", "atomically updated"};
  return verbs[static_cast<int>(intent)];
}

std::string describe(Intent intent, u64 bytes) { return cat(verb_of(intent), ' ', count_bytes(bytes)); }

std::string describe(Block& block, const Span& span) {
  if (span.space == Space::reg) return "no memory";
  if (span.space == Space::global || span.space == Space::constant) {
    const Region region{span.address, span.bytes};
    if (span.skipped != 0 && !block.grid().label(region).empty())
      return cat('`', block.grid().label(region), '`');
    return name_of(
        block,
        block.grid().memory().nearest(span.address, block.grid().epoch()).value_or(Extent{span.address}));
  }
  return name_of(find_variable(block, span.space, span.address & ~window_of(span.space)));
}

Span resolve(Block& block, const Op& op, int thread, const Access& access) {
  const Space space = access.space == Space::generic ? space_of(access.address) : access.space;
  // The compiler widens three loads into one of four, which a GPU lets run past the end.
  Access used = access;
  if (op.unused != 0 && access.bytes == u64{op.bytes} * op.elements && space != Space::local)
    used.bytes = u64{op.bytes} * std::bit_width(~op.unused & ((1U << op.elements) - 1));
  Span span = find_span(block, op, thread, used, space);
  span.bytes = std::max(span.bytes, access.address + access.bytes - span.address);
  if ((access.address & (access.bytes - 1)) != 0) {
    fail(block, op, thread,
         {"misaligned",
          cat(describe(access.intent, access.bytes), ", ", relate(access, span, describe(block, span))),
          cat("The address must be a multiple of ", access.bytes, '.')});
  }
  // An array kernel assigns to another module's constant by its global address, which a GPU allows.
  const bool is_constant = span.space == Space::constant && !block.grid().is_array_kernel();
  if (access.intent != Intent::read && (is_constant || span.space == Space::param)) {
    return refuse(
        block, op, thread, access,
        {"read_only",
         cat(describe(access.intent, access.bytes), ", ", relate(access, span, describe(block, span))),
         "Kernels can only read constants and parameters."});
  }
  return span;
}

std::byte* locate(Block& block, const Span& span, int thread, u64 offset) {
  if (span.space != Space::local) return span.data + offset;
  return span.data + offset / sizeof(u32) * block.frame().row_bytes() + thread * sizeof(u32) +
         offset % sizeof(u32);
}

void read_memory(Block& block, const Op& op, int thread, Space space, Address address,
                 std::span<std::byte> bytes) {
  const Span span = resolve(block, op, thread, {space, address, bytes.size(), Intent::read});
  const u64 offset = address - span.address;
  if (block.checker() != nullptr) block.checker()->read(op, span, {thread, 1, offset, bytes.size()});
  for (std::size_t done = 0; done < bytes.size(); done += sizeof(u32)) {
    std::memcpy(&bytes[done], locate(block, span, thread, offset + done),
                std::min(bytes.size(), sizeof(u32)));
  }
}

}  // namespace cutwater::backend::cpu
