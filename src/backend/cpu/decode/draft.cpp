#include "backend/cpu/decode/draft.hpp"

#include "backend/cpu/execute/compute.hpp"
#include "backend/cpu/execute/control.hpp"
#include "backend/cpu/lanes/affine.hpp"

namespace cutwater::backend::cpu {
namespace {

const Formula& copy_of(bool wide) {
  return wide ? vectorised<converted<u64, u64>, affine::copy> : vectorised<converted<u32, u32>, affine::copy>;
}

/// A narrow value that stays within its type across the threads is its own extension.
template <class T>
bool extend_affine(const Value* const* in, Range threads, Affine& result) {
  const auto range = affine::ends<s32>(*in[0], threads);
  result = affine::of(in[0]);
  return range && std::in_range<T>(range->first) && std::in_range<T>(range->second);
}

template <class T>
constexpr const Formula& extension = vectorised<converted<u32, T>, extend_affine<T>>;

}  // namespace

Slot Draft::temporary(bool wide) {
  registers.push_back({wide});
  return static_cast<Slot>(registers.size() - 1);
}

Slot Draft::constant(const Constant& value) {
  const auto [known, added] = constants_.try_emplace(value, static_cast<Slot>(registers.size()));
  if (added) registers.push_back({value.wide, value});
  return known->second;
}

std::optional<u64> Draft::literal(Slot slot) const {
  const std::optional<Constant>& value = registers[slot].constant;
  if (!value || value->parameter_bytes != 0) return std::nullopt;
  return value->bits;
}

Op& Draft::emit(Handler* run, std::vector<Slot> results, const std::vector<Slot>& sources) {
  const auto count = static_cast<u8>(results.size());
  results.insert(results.end(), sources.begin(), sources.end());
  return blocks[current_].emplace_back(
      Op{.run = run, .results = count, .site = site, .operands = std::move(results)});
}

Slot Draft::apply(const Formula& formula, std::vector<Slot> sources, Rounding rounding) {
  u64 arguments[most_sources] = {};
  bool known = rounding == Rounding::nearest;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    sources[i] = resize(sources[i], (formula.wide_sources >> i & 1U) != 0);
    known = known && literal(sources[i]);
    arguments[i] = literal(sources[i]).value_or(0);
  }
  if (known) return constant(formula.scalar(arguments), formula.wide);
  const Slot result = temporary(formula.wide);
  Op& op = emit(compute_handler(static_cast<int>(sources.size()), rounding), {result}, sources);
  op.formula = &formula;
  op.rounding = rounding;
  op.pure = true;
  return result;
}

Slot Draft::expect_agreement(Slot result) {
  if (Op* op = maker_of(result)) op->mode = often_uniform;
  return result;
}

void Draft::assign(Slot target, Slot source) {
  Op& op = emit(compute_handler(1, Rounding::nearest), {target}, {resize(source, is_wide(target))});
  op.formula = &copy_of(is_wide(target));
  op.pure = true;
}

bool Draft::is_assignment(const Op& op) {
  return op.formula == &copy_of(false) || op.formula == &copy_of(true);
}

Slot Draft::extend(Slot value, std::size_t bytes, bool is_signed, bool wide) {
  if (bytes == 8 && wide && is_wide(value)) return value;
  if (is_wide(value)) value = apply(vectorised<converted<u32, u64>, affine::copy>, {value});
  if (bytes == 1) value = apply(is_signed ? extension<std::int8_t> : extension<u8>, {value});
  if (bytes == 2) value = apply(is_signed ? extension<std::int16_t> : extension<u16>, {value});
  if (!wide) return value;
  return apply(is_signed ? vectorised<converted<s64, s32>, affine::widen<s32>>
                         : vectorised<converted<u64, u32>, affine::widen<u32>>,
               {value});
}

u32 Draft::new_block() {
  blocks.emplace_back();
  return static_cast<u32>(blocks.size() - 1);
}

void Draft::begin(u32 block) {
  emit(jump, {}, {}).targets.push_back(block);
  current_ = block;
}

void Draft::end(Handler* run, const std::vector<Slot>& sources, std::vector<u32> targets) {
  emit(run, {}, sources).targets = std::move(targets);
  current_ = new_block();
}

}  // namespace cutwater::backend::cpu
