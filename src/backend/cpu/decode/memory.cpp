#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/execute/access.hpp"
#include "backend/cpu/host.hpp"

namespace cutwater::backend::cpu {
namespace {

std::size_t take_vector_length(Decoder& d) { return std::size_t{1} << (d.take_any({".v2", ".v4"}) + 1); }

/// Hints mean nothing to the host's caches.
void take_cache_hints(Decoder& d) {
  d.take_any({".ca", ".cg", ".cs", ".lu", ".cv", ".wb", ".wt"});
  d.take_prefixed(".L1");
  d.take_prefixed(".L2");
}

struct Order {
  bool in_block = false;
  bool is_fenced = false;
  bool is_volatile = false;
  bool is_strong = false;

  void mark(Op& access) const {
    access.in_block = in_block;
    access.is_volatile = is_volatile;
  }

  /// Blocks run on several of the host's threads, and the checker lets a kernel count on the order of x86-64
  /// around a strong access: what follows a load, or precedes a store, stays there.
  bool needs_hosts_fence(Space space) const {
    return !host_keeps_order && is_strong && space != Space::shared;
  }
};

Order take_order(Decoder& d, std::string_view fenced) {
  d.take(".mmio");
  d.take(".weak");
  Order order{take_block_scope(d), d.take(fenced), d.take(".volatile")};
  order.is_strong = d.take(".relaxed") || order.is_fenced || order.is_volatile;
  return order;
}

void describe_access(Op& op, const Reference& place, std::size_t bytes, std::size_t count, bool strong) {
  op.space = place.space;
  op.offset = place.offset;
  op.bytes = static_cast<u8>(bytes);
  op.elements = static_cast<u8>(count);
  op.strong = strong;
}

void decode_load(Decoder& d) {
  const Order order = take_order(d, ".acquire");
  take_cache_hints(d);
  d.take(".nc");
  const std::vector<Operand> targets = d.elements(0, take_vector_length(d));
  const Reference from = d.reference(1, d.take_space());
  const Type type = d.take_type();
  if (type.kind == Type::Kind::predicate) throw Refusal{"predicates cannot be in memory"};
  const std::vector<Slot> values = emit_load(d.draft, from, type.bytes, targets.size(), order.is_strong);
  order.mark(d.draft.latest());
  if (order.is_fenced || order.needs_hosts_fence(from.space))
    d.draft.emit(fence, {}, {}).mode = only_acquires;
  for (std::size_t i = 0; i < values.size(); ++i) d.write(targets[i], values[i], type, !is_signed(type));
}

void decode_store(Decoder& d) {
  const Order order = take_order(d, ".release");
  take_cache_hints(d);
  const std::vector<Operand> sources = d.elements(1, take_vector_length(d));
  const Reference to = d.reference(0, d.take_space());
  const Type type = d.take_type();
  std::vector<Slot> values;
  values.reserve(sources.size());
  for (const Operand& source : sources) values.push_back(d.read(source, type));
  if (order.is_fenced) {
    d.draft.emit(fence, {}, {}).in_block = order.in_block;
  } else if (order.needs_hosts_fence(to.space)) {
    d.draft.emit(fence, {}, {}).mode = only_acquires;
  }
  order.mark(emit_store(d.draft, to, type.bytes, values, order.is_strong));
}

Type bits_type(std::size_t bytes) {
  constexpr Type b8{"b8", Type::Kind::bits, 1};
  if (bytes == 0) throw Refusal{"the elements do not fill the type"};
  return bytes == 1 ? b8 : bytes == 2 ? b16 : b32;
}

void decode_move(Decoder& d) {
  Draft& draft = d.draft;
  const std::size_t length = take_vector_length(d);
  const Type type = d.take_type();
  const std::vector<Operand> targets = d.elements(0);
  const std::vector<Operand> sources = d.elements(1);
  const std::size_t parts = std::max(targets.size(), sources.size());
  const bool one_to_one = targets.size() == length && sources.size() == length;
  if (!one_to_one &&
      (length != 1 || (parts != 2 && parts != 4) || parts != targets.size() * sources.size())) {
    throw Refusal{"its operands do not match"};
  }
  const Type part = one_to_one ? type : bits_type(type.bytes / parts);
  std::vector<Slot> values;
  for (const Operand& source : sources) {
    values.push_back(d.read(source, sources.size() == length ? type : part));
    if (targets.size() == 1) continue;
    // The source may be one of the targets.
    const Slot copy = draft.temporary(is_wide(type));
    draft.assign(copy, std::exchange(values.back(), copy));
  }
  if (values.size() > targets.size()) values = {join_all(draft, values, part.bytes)};
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Slot value =
        values.size() > 1 ? values[i] : shift_right(draft, values[0], static_cast<int>(8 * i * part.bytes));
    d.write(targets[i], value, targets.size() == length ? type : part);
  }
}

void decode_convert_address(Decoder& d) {
  const bool leaves_generic = d.take(".to");
  const Space space = d.actual_space(d.take_space(), d.variable(d.operand(1)));
  const Type type = d.take_type();
  const Address window = window_of(space);
  const Slot address = d.read(1, type);
  d.write(0,
          window == 0 ? address
                      : add(d.draft, address, d.draft.constant(leaves_generic ? 0 - window : window, true)),
          type);
}

void decode_is_in_space(Decoder& d) {
  const Space space = d.take_space();
  const Slot window = shift_right(d.draft, d.read(1, b64), window_shift);
  // Constants lie among global memory, and nothing here tells them apart.
  if (space == Space::constant) return d.write(0, d.draft.constant(0), pred);
  d.write(0, are_equal(d.draft, window, d.draft.constant(window_of(space) >> window_shift)), pred);
}

void decode_copy(Decoder& d) {
  Draft& draft = d.draft;
  d.take_one({".async"});
  if (d.take(".mbarrier")) return decode_arrive_after_copies(d);
  if (d.take(".wait_all")) return emit_wait_for_all_copies(draft);
  if (const int step = d.take_any({".commit_group", ".wait_group"}); step >= 0) {
    draft.emit(step == 0 ? commit_copies : wait_for_copies, {}, {}).mode = step == 0 ? 0 : d.operand(0).value;
    return;
  }
  const bool hinted = d.has(".L2::cache_hint");
  take_cache_hints(d);
  const Reference to = d.reference(0, d.take_space());
  const Reference from = d.reference(1, d.take_space());
  const s64 bytes = d.operand(2).value;
  if (d.operand(2).kind != Operand::Kind::integer || (bytes != 4 && bytes != 8 && bytes != 16)) {
    throw Refusal{"it copies 4, 8 or 16 bytes"};
  }
  const std::size_t count = bytes / 4;
  Slot wanted = draft.constant(bytes);
  if (d.count() > (hinted ? 4U : 3U)) {
    const std::optional<RoutineScope::Name> name = d.scope.find(d.operand(3).name, d.block());
    const bool is_flag = name && name->variable->type.kind == Type::Kind::predicate;
    wanted = is_flag ? select(draft, draft.constant(0), wanted, d.read(3, pred)) : d.read(3, b32);
  }
  std::vector<Slot> words(count);
  if (draft.literal(wanted) == static_cast<u64>(bytes)) {
    words = emit_load(draft, from, 4, count);
  } else {
    for (Slot& word : words) word = draft.temporary();
    describe_access(draft.emit(load_or_zero, words, {from.base, wanted}), from, 4, count, false);
  }
  emit_store(draft, to, 4, words).is_async = true;
}

void decode_hint(Decoder& d) {
  d.take_rest();
  if (d.opcode() == "createpolicy") d.write(0, d.draft.constant(0, true), b64);
}

}  // namespace

std::span<const Opcode> memory_opcodes() {
  static constexpr Opcode opcodes[] = {
      {"ld", decode_load},
      {"ldu", decode_load},
      {"st", decode_store},
      {"mov", decode_move},
      {"cvta", decode_convert_address},
      {"isspacep", decode_is_in_space},
      {"cp", decode_copy},
      {"prefetch", decode_hint},
      {"prefetchu", decode_hint},
      {"createpolicy", decode_hint},
      {"applypriority", decode_hint},
      {"discard", decode_hint},
      {"griddepcontrol", decode_hint},
      {"pmevent", decode_hint},
  };
  return opcodes;
}

std::vector<Slot> emit_load(Draft& draft, const Reference& from, std::size_t bytes, std::size_t count,
                            bool strong) {
  std::vector<Slot> values(count);
  for (Slot& value : values) value = draft.temporary(bytes == 8);
  describe_access(draft.emit(load, values, {from.base}), from, bytes, count, strong);
  return values;
}

Op& emit_store(Draft& draft, const Reference& to, std::size_t bytes, std::vector<Slot> values, bool strong) {
  const std::size_t count = values.size();
  for (Slot& value : values) value = draft.resize(value, bytes == 8);
  values.insert(values.begin(), to.base);
  describe_access(draft.emit(store, {}, values), to, bytes, count, strong);
  return draft.latest();
}

bool take_block_scope(Decoder& decoder) {
  return decoder.take_any({".cta", ".cluster", ".gpu", ".sys"}) == 0;
}

void emit_wait_for_all_copies(Draft& draft) {
  draft.emit(commit_copies, {}, {});
  draft.emit(wait_for_copies, {}, {});
}

}  // namespace cutwater::backend::cpu
