#include "backend/cpu/execute/warp.hpp"

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/execute/barriers.hpp"

namespace cutwater::backend::cpu {
namespace {

Slot active_mask(Draft& draft) {
  const Slot mask = draft.temporary();
  draft.emit(read_active_mask, {mask}, {}).pure = true;
  return mask;
}

/// The forms without `.sync`, from before sm_70, take whichever threads are active.
Slot take_members(Decoder& d, std::size_t index) {
  return d.take(".sync") ? d.read(index, b32) : active_mask(d.draft);
}

/// A shuffle, a vote or the like, which promises no order among its threads' accesses.
Op& emit_exchange(Draft& draft, Handler* start, Handler* finish, std::size_t results,
                  const std::vector<Slot>& sources) {
  Op& op = emit_collective(draft, start, finish, results, sources);
  op.strong = false;
  return op;
}

void decode_barrier(Decoder& d) {
  Draft& draft = d.draft;
  if (d.take(".warp")) {
    emit_collective(draft, offer, nullptr, 0, {take_members(d, 0)});
    return;
  }
  enum Action { synchronize, arrive, reduce };
  d.take(".cta");
  const int action = d.take_one({".sync", ".arrive", ".red"});
  u32 mode = (d.take(".aligned") || d.opcode() == "bar" ? BarrierMode::aligned : 0) |
             (action != arrive ? BarrierMode::waits : 0);
  const std::size_t first = action == reduce ? 1 : 0;
  const bool counted = d.count() == 2 + 2 * first;
  std::vector<Slot> sources{d.read(first, b32), counted ? d.read(first + 1, b32) : draft.constant(0)};
  if (action == reduce) {
    mode |= BarrierMode::counts << d.take_one({".popc", ".and", ".or"});
    sources.push_back(d.read(d.count() - 1, pred));
  }
  Op& op = emit_collective(draft, arrive_at_barrier, action == reduce ? finish_barrier_reduction : nullptr,
                           first, sources);
  op.mode = mode;
  if (action == reduce) d.write(0, op.result(), d.take_one({".u32", ".pred"}) == 0 ? b32 : pred);
}

enum class Shuffle : u8 { up, down, butterfly, index };

/// The lane that a thread reads, plus 32 if the one that it asked for was within its segment.
template <Shuffle mode>
u32 partner_of(u32 thread, u32 distance, u32 bounds) {
  const auto lane = static_cast<s32>(thread % warp_size);
  const auto step = static_cast<s32>(distance % warp_size);
  const auto segment = static_cast<s32>(bounds >> 8 & 31);
  const s32 limit = (lane & segment) | (static_cast<s32>(bounds & 31) & ~segment);
  s32 other = (lane & segment) | (step & ~segment);
  if (mode == Shuffle::up) other = lane - step;
  if (mode == Shuffle::down) other = lane + step;
  if (mode == Shuffle::butterfly) other = lane ^ step;
  return (mode == Shuffle::up ? other >= limit : other <= limit) ? other + warp_size : lane;
}

void decode_shuffle(Decoder& d) {
  using enum Shuffle;
  static constexpr const Formula* partners[] = {&vectorised<partner_of<up>>, &vectorised<partner_of<down>>,
                                                &vectorised<partner_of<butterfly>>,
                                                &vectorised<partner_of<index>>};
  Draft& draft = d.draft;
  d.take_one({".b32"});
  const Slot partner = draft.apply(*partners[d.take_one({".up", ".down", ".bfly", ".idx"})],
                                   {special(draft, Special::thread), d.read(2, b32), d.read(3, b32)});
  const Slot value =
      emit_exchange(draft, shuffle, finish_shuffle, 1, {d.read(1, b32), partner, take_members(d, 4)})
          .result();
  const std::vector<Operand> targets = d.elements(0);
  d.write(targets[0], value, b32);
  if (targets.size() > 1) d.write(targets[1], shift_right(draft, partner, 5), pred);
}

void decode_vote(Decoder& d) {
  enum Question { ballot, all, any, uniform };
  Draft& draft = d.draft;
  const int question = d.take_one({".ballot", ".all", ".any", ".uni"});
  d.take_one({question == ballot ? ".b32" : ".pred"});
  const std::vector<Slot> results = emit_exchange(draft, offer, finish_ballot, question == ballot ? 1 : 2,
                                                  {d.read(1, pred), take_members(d, 2)})
                                        .operands;
  if (question == ballot) return d.write(0, results[0], b32);
  const Slot everyone = are_equal(draft, results[0], results[1]);
  const Slot nobody = are_equal(draft, results[0], draft.constant(0));
  if (question == uniform)
    return d.write(0, draft.apply(logic_formula(Logic::disjunction, false), {everyone, nobody}), pred);
  d.write(0, question == all ? everyone : logical_not(draft, nobody), pred);
}

void decode_match(Decoder& d) {
  Draft& draft = d.draft;
  const bool all = d.take_one({".any", ".all"}) == 1;
  const Type type = d.take_one({".b32", ".b64"}) == 0 ? b32 : b64;
  const std::vector<Slot> results =
      emit_exchange(draft, offer, finish_match, 2, {d.read(1, type), take_members(d, 2)}).operands;
  if (!all) return d.write(0, results[0], b32);
  const std::vector<Operand> targets = d.elements(0);
  const Slot agreed = are_equal(draft, results[0], results[1]);
  d.write(targets[0], select(draft, results[1], draft.constant(0), agreed), b32);
  if (targets.size() > 1) d.write(targets[1], agreed, pred);
}

void decode_reduce(Decoder& d) {
  enum Reduction { sum = 3, minimum, maximum };
  const int reduction = d.take_one({".and", ".or", ".xor", ".add", ".min", ".max"});
  const Type type = d.take_type();
  if (is_floating(type) || type.bytes != 4) throw Refusal{"it reduces 32-bit integers"};
  Op& op = emit_exchange(d.draft, offer, finish_reduction, 1, {d.read(1, type), take_members(d, 2)});
  op.formula = reduction < sum    ? &logic_formula(static_cast<Logic>(reduction), false)
               : reduction == sum ? &sum_formula(false)
                                  : &extreme_formula(type, reduction == maximum);
  d.write(0, op.result(), type);
}

void decode_active_mask(Decoder& d) {
  d.take_one({".b32"});
  d.write(0, active_mask(d.draft), b32);
}

}  // namespace

std::span<const Opcode> warp_opcodes() {
  static constexpr Opcode opcodes[] = {{"bar", decode_barrier},           {"barrier", decode_barrier},
                                       {"shfl", decode_shuffle},          {"vote", decode_vote},
                                       {"match", decode_match},           {"redux", decode_reduce},
                                       {"activemask", decode_active_mask}};
  return opcodes;
}

Op& emit_collective(Draft& draft, Handler* start, Handler* finish, std::size_t results,
                    const std::vector<Slot>& sources) {
  std::vector<Slot> targets(results);
  for (Slot& target : targets) target = draft.temporary();
  Op& op = draft.emit(start, targets, sources);
  op.finish = finish;
  op.pauses = op.strong = true;
  return op;
}

}  // namespace cutwater::backend::cpu
