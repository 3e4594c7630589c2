#include <cmath>

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/lanes/affine.hpp"

namespace cutwater::backend::cpu {
namespace {

template <class T>
bool equal(T a, T b) {
  return a == b;
}
template <class T>
bool unequal(T a, T b) {
  return a != b;
}
template <class T>
bool less(T a, T b) {
  return a < b;
}
template <class T>
bool at_most(T a, T b) {
  return a <= b;
}
template <class T>
bool not_less(T a, T b) {
  return !(a < b);
}
template <class T>
bool not_at_most(T a, T b) {
  return !(a <= b);
}
template <class T>
bool apart(T a, T b) {
  return (a < b) != (b < a);
}
template <class T>
bool unordered(T a, T b) {
  return std::isunordered(a, b);
}
template <class T>
bool ordered(T a, T b) {
  return !std::isunordered(a, b);
}
template <class T, bool (*relation)(T, T)>
bool holds_or_is_nan(T a, T b, T tested) {
  const bool holds = relation(a, b);
  return std::isnan(tested) ? true : holds;
}
template <class T, bool (*relation)(T, T)>
bool holds_and_is_number(T a, T b, T tested) {
  const bool holds = relation(a, b);
  return std::isnan(tested) ? false : holds;
}
template <class T>
T chosen(T a, T b, u32 predicate) {
  return predicate != 0 ? a : b;
}

template <class T>
constexpr const Formula& is_equal = vectorised<equal<T>, affine::equality<T, false>>;
template <class T>
constexpr const Formula& is_unequal = vectorised<unequal<T>, affine::equality<T, true>>;
template <class T>
constexpr const Formula& is_less = vectorised<less<T>, affine::order<T, less<T>>>;
template <class T>
constexpr const Formula& is_at_most = vectorised<at_most<T>, affine::order<T, at_most<T>>>;

/// In the order of the modifiers in `take_relation`.
enum Relation { eq, ne, lt, le, gt, ge, lo, ls, hi, hs, equ, neu, ltu, leu, gtu, geu, num, nan };

Relation take_relation(Decoder& d) {
  return static_cast<Relation>(
      d.take_one({".eq", ".ne", ".lt", ".le", ".gt", ".ge", ".lo", ".ls", ".hi", ".hs", ".equ", ".neu",
                  ".ltu", ".leu", ".gtu", ".geu", ".num", ".nan"}));
}

Slot compare_integers(Draft& draft, Relation relation, Type type, Slot a, Slot b) {
  if (relation > hs) throw Refusal{"that comparison takes a floating type"};
  if (relation == eq) return are_equal(draft, a, b);
  if (relation == ne) return draft.apply(is_wide(type) ? is_unequal<u64> : is_unequal<u32>, {a, b});
  if (relation >= lo) {
    relation = static_cast<Relation>(relation - lo + lt);
    type.kind = Type::Kind::unsigned_integer;
  }
  if (relation >= gt) std::swap(a, b);
  return draft.apply(relation == lt || relation == gt
                         ? by_type(type, is_less<u32>, is_less<s32>, is_less<u64>, is_less<s64>)
                         : by_type(type, is_at_most<u32>, is_at_most<s32>, is_at_most<u64>, is_at_most<s64>),
                     {a, b});
}

template <class T>
Slot compare_reals(Draft& draft, Relation relation, Slot a, Slot b) {
  switch (relation) {
    case eq: return draft.apply(vectorised<equal<T>>, {a, b});
    case ne: return draft.apply(vectorised<apart<T>>, {a, b});
    case lt: return draft.apply(vectorised<less<T>>, {a, b});
    case le: return draft.apply(vectorised<at_most<T>>, {a, b});
    case gt: return draft.apply(vectorised<less<T>>, {b, a});
    case ge: return draft.apply(vectorised<at_most<T>>, {b, a});
    case equ: return logical_not(draft, draft.apply(vectorised<apart<T>>, {a, b}));
    case neu: return draft.apply(vectorised<unequal<T>>, {a, b});
    case ltu: return draft.apply(vectorised<not_at_most<T>>, {b, a});
    case leu: return draft.apply(vectorised<not_less<T>>, {b, a});
    case gtu: return draft.apply(vectorised<not_at_most<T>>, {a, b});
    case geu: return draft.apply(vectorised<not_less<T>>, {a, b});
    case num: return draft.apply(vectorised<ordered<T>>, {a, b});
    case nan: return draft.apply(vectorised<unordered<T>>, {a, b});
    default: throw Refusal{"that comparison takes an unsigned type"};
  }
}

/// A NaN fails `holding`, and so passes its opposite, `failing`. These are the pairs in which a test for NaN
/// says something more.
template <class T, bool (*holding)(T, T), bool (*failing)(T, T)>
const Formula* join_nan_test(const Formula& comparison, const Formula& logic, const Formula& test) {
  if (&comparison == &vectorised<holding> && &test == &vectorised<unordered<T>> &&
      &logic == &logic_formula(Logic::disjunction, false))
    return &vectorised<holds_or_is_nan<T, holding>>;
  if (&comparison == &vectorised<failing> && &test == &vectorised<ordered<T>> &&
      &logic == &logic_formula(Logic::conjunction, false))
    return &vectorised<holds_and_is_number<T, failing>>;
  return nullptr;
}

/// Compares operands 1 and 2. A packed type gives an answer for each half.
std::vector<Slot> compare(Decoder& d, const Type& type) {
  Draft& draft = d.draft;
  const Relation relation = take_relation(d);
  if (!is_floating(type))
    return {draft.expect_agreement(
        compare_integers(draft, relation, type, d.read_extended(1, type), d.read_extended(2, type)))};
  Slot a = d.read(1, type);
  Slot b = d.read(2, type);
  if (d.take_flush()) {
    a = flush_subnormal(draft, a, type);
    b = flush_subnormal(draft, b, type);
  }
  if (is_wide(type)) return {compare_reals<double>(draft, relation, a, b)};
  if (type.name == "f32") return {compare_reals<float>(draft, relation, a, b)};
  std::vector<Slot> answers(type.bytes / 2);
  for (int half = 0; half < std::ssize(answers); ++half) {
    answers[half] = compare_reals<float>(draft, relation, half_to_float(draft, a, type, half),
                                         half_to_float(draft, b, type, half));
  }
  return answers;
}

/// Applies `.and`, `.or` or `.xor` with operand 3.
void combine(Decoder& d, std::vector<Slot>& answers) {
  const int logic = d.take_any({".and", ".or", ".xor"});
  if (logic < 0) return;
  const Slot other = d.read(3, pred);
  for (Slot& answer : answers)
    answer = d.draft.apply(logic_formula(static_cast<Logic>(logic), false), {answer, other});
}

void decode_set_predicate(Decoder& d) {
  std::vector<Slot> answers = compare(d, d.take_type());
  const std::vector<Operand> targets = d.elements(0);
  if (targets.size() > answers.size()) answers.push_back(logical_not(d.draft, answers[0]));
  combine(d, answers);
  for (std::size_t i = 0; i < std::min(targets.size(), answers.size()); ++i)
    d.write(targets[i], answers[i], pred);
}

void decode_set(Decoder& d) {
  Draft& draft = d.draft;
  const Type type = d.take_type();
  std::vector<Slot> answers = compare(d, d.take_type());
  combine(d, answers);
  Slot truth = draft.constant(is_floating(type) ? to_lane(1.0F) : ~u32{0});
  if (is_floating(type) && type.name != "f32") truth = float_to_half(draft, truth, type);
  for (Slot& answer : answers) answer = select(draft, truth, draft.constant(0), answer);
  d.write(0, answers.size() == 2 ? join_halves(draft, answers[0], answers[1], 2) : answers[0], type);
}

void decode_select(Decoder& d) {
  const Type type = d.take_type();
  d.write(0, select(d.draft, d.read(1, type), d.read(2, type), d.read(3, pred)), type);
}

void decode_select_by_sign(Decoder& d) {
  const Type type = d.take_type();
  const Type tested = d.take_type();
  const Slot zero = d.draft.constant(0);
  const Slot c = d.take_flush() ? flush_subnormal(d.draft, d.read(3, tested), tested) : d.read(3, tested);
  const Slot first = is_floating(tested) ? compare_reals<float>(d.draft, ge, c, zero)
                                         : compare_integers(d.draft, ge, tested, c, zero);
  d.write(0, select(d.draft, d.read(1, type), d.read(2, type), first), type);
}

}  // namespace

std::span<const Opcode> comparison_opcodes() {
  static constexpr Opcode opcodes[] = {{"setp", decode_set_predicate},
                                       {"set", decode_set},
                                       {"selp", decode_select},
                                       {"slct", decode_select_by_sign}};
  return opcodes;
}

Slot are_equal(Draft& draft, Slot a, Slot b) {
  return draft.apply(draft.is_wide(a) ? is_equal<u64> : is_equal<u32>, {a, b});
}

const Formula* with_nan_test(const Formula& comparison, const Formula& logic, const Formula& test) {
  for (const auto join :
       {join_nan_test<float, equal, unequal>, join_nan_test<float, at_most, not_at_most>,
        join_nan_test<double, equal, unequal>, join_nan_test<double, at_most, not_at_most>}) {
    if (const Formula* joined = join(comparison, logic, test)) return joined;
  }
  return nullptr;
}

Slot select(Draft& draft, Slot if_true, Slot if_false, Slot predicate) {
  const Slot result = draft.apply(draft.is_wide(if_true) ? vectorised<chosen<u64>> : vectorised<chosen<u32>>,
                                  {if_true, if_false, predicate});
  if (Op* op = draft.maker_of(result)) op->run = compute_selection;
  return result;
}

}  // namespace cutwater::backend::cpu
