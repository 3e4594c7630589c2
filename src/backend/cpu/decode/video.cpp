// Video instructions work on fields of a word. Each field is widened to 64 bits, where nothing overflows.

#include <algorithm>
#include <cstdlib>

#include "backend/cpu/decode/families.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

/// In the order of `video_names`, and then of the relations of `vset`.
enum class VideoOperation : u8 { add, sub, avrg, absdiff, min, max, shl, shr, eq, ne, lt, le, gt, ge };

constexpr std::string_view video_names[] = {"vadd", "vsub", "vavrg", "vabsdiff",
                                            "vmin", "vmax", "vshl",  "vshr"};

s64 operate(s64 a, s64 b, VideoOperation operation) {
  switch (operation) {
    case VideoOperation::add: return a + b;
    case VideoOperation::sub: return a - b;
    case VideoOperation::avrg: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case VideoOperation::absdiff: return std::abs(a - b);
    case VideoOperation::min: return std::min(a, b);
    case VideoOperation::max: return std::max(a, b);
    case VideoOperation::shl: return a << b;
    case VideoOperation::shr: return a >> b;
    case VideoOperation::eq: return a == b ? 1 : 0;
    case VideoOperation::ne: return a != b ? 1 : 0;
    case VideoOperation::lt: return a < b ? 1 : 0;
    case VideoOperation::le: return a <= b ? 1 : 0;
    case VideoOperation::gt: return a > b ? 1 : 0;
    default: return a >= b ? 1 : 0;
  }
}

s64 saturated_field(s64 value, u32 bits, bool is_signed) {
  const s64 limit = s64{1} << (is_signed ? bits - 1 : bits);
  return std::clamp(value, is_signed ? -limit : 0, limit - 1);
}

u32 with_field(u32 into, u32 field, u32 shift, u32 bits) {
  const u32 mask = ~u32{0} >> (32 - bits) << shift;
  return (into & ~mask) | (field << shift & mask);
}

enum ProductMode : u32 {
  is_signed_sum = 1,
  negates_product = 2,
  negates_addend = 4,
  adds_one = 8,
  clamps = 16
};

/// As the assembler writes it for GPUs that lack it: in 64 bits, from words that it takes as signed.
u32 scaled_product_sum(u32 a, u32 b, u32 c, u32 mode_and_shift) {
  const auto has = [&](ProductMode mode) { return (mode_and_shift & mode) != 0; };
  const auto widen = [](u32 value) { return static_cast<u64>(static_cast<s32>(value)); };
  const u64 product = widen(a) * widen(b);
  const u64 sum = (has(negates_product) ? 0 - product : product) +
                  (has(negates_addend) ? 0 - widen(c) : widen(c)) + (has(adds_one) ? 1 : 0);
  const u32 shift = mode_and_shift >> 8;
  const s64 scaled = has(is_signed_sum) ? static_cast<s64>(sum) >> shift : static_cast<s64>(sum >> shift);
  return static_cast<u32>(has(clamps) ? saturated_field(scaled, 32, has(is_signed_sum)) : scaled);
}

/// A register, and what its suffix selects: `.b31` gives 8 bits, and the fields 3 and 1.
struct Selection {
  Operand whole;
  int bits = 32;
  std::string_view fields;
};

Selection selection_of(const Decoder& d, std::size_t index) {
  Selection selection{d.operand(index)};
  const std::string_view suffix = std::exchange(selection.whole.suffix, {});
  if (suffix.empty()) return selection;
  if (suffix.size() < 3 || (suffix[1] != 'b' && suffix[1] != 'h'))
    throw Refusal{cat('`', suffix, "` selects neither bytes nor halves")};
  selection.bits = suffix[1] == 'b' ? 8 : 16;
  selection.fields = suffix.substr(2);
  return selection;
}

int field_number(char digit, int count) {
  if (digit < '0' || digit >= '0' + count) throw Refusal{"an operand selects a field that is not there"};
  return digit - '0';
}

class Video {
 public:
  Video(Decoder& d, std::string_view name) : d_(d), draft_(d.draft) {
    const bool compares = name == "vset";
    signed_result_ = !compares && take_sign();
    signed_sources_ = {take_sign(), take_sign()};
    const auto number = compares
                            ? std::ssize(video_names) + d.take_one({".eq", ".ne", ".lt", ".le", ".gt", ".ge"})
                            : std::ranges::find(video_names, name) - std::begin(video_names);
    operation_ = static_cast<VideoOperation>(number);
    saturates_ = d.take(".sat");
  }

  void decode_scalar() {
    std::array<Slot, 2> sources{};
    for (int i = 0; i < 2; ++i) {
      const Selection from = selection_of(d_, 1 + i);
      sources[i] = field(d_.read(from.whole, b32), only_field(from), from.bits, signed_sources_[i]);
    }
    if (operation_ == VideoOperation::shl || operation_ == VideoOperation::shr)
      sources[1] = bounded_count(draft_, sources[1], d_.take_one({".clamp", ".wrap"}) == 1);
    const Selection to = selection_of(d_, 0);
    Slot result = compute(sources, to.bits);
    constexpr VideoOperation secondaries[] = {VideoOperation::add, VideoOperation::min, VideoOperation::max};
    if (const int second = d_.take_any({".add", ".min", ".max"}); second >= 0) {
      result = apply(secondaries[second], {result, field(d_.read(3, b32), 0, 32, signed_result_)});
    } else if (to.bits != 32) {
      result = merge(d_.read(3, b32), result, only_field(to), to.bits);
    }
    d_.write(to.whole, result, b32);
  }

  /// Each source picks its fields from those of both registers, naming the highest first.
  void decode_packed(int count) {
    const int bits = 32 / count;
    const Selection to = selection_of(d_, 0);
    const std::array from{selection_of(d_, 1), selection_of(d_, 2)};
    const std::array words{d_.read(from[0].whole, b32), d_.read(from[1].whole, b32)};
    const bool sums = d_.take(".add");
    Slot result = d_.read(3, b32);
    for (int place = 0; place < count; ++place) {
      if (!to.fields.empty() && std::ranges::count(to.fields, '0' + place) == 0) continue;
      std::array<Slot, 2> sources{};
      for (int i = 0; i < 2; ++i) {
        const std::string_view fields = from[i].fields;
        if (!fields.empty() && std::ssize(fields) != count) throw Refusal{"a source selects too few fields"};
        const int number =
            fields.empty() ? i * count + place : field_number(fields[count - 1 - place], 2 * count);
        sources[i] = field(words[number / count], number % count, bits, signed_sources_[i]);
      }
      const Slot value = compute(sources, bits);
      result = sums ? add(draft_, result, value) : merge(result, value, place, bits);
    }
    d_.write(to.whole, result, b32);
  }

 private:
  bool take_sign() { return d_.take_one({".u32", ".s32"}) == 1; }

  static int only_field(const Selection& from) {
    return from.fields.empty() ? 0 : field_number(from.fields[0], 32 / from.bits);
  }

  Slot field(Slot word, int number, int bits, bool is_signed) {
    return draft_.extend(shift_right(draft_, word, number * bits), bits / 8, is_signed, true);
  }

  Slot merge(Slot into, Slot value, int number, int bits) {
    return draft_.apply(lane_by_lane<with_field>,
                        {into, value, draft_.constant(number * bits), draft_.constant(bits)});
  }

  Slot apply(VideoOperation operation, const std::array<Slot, 2>& sources) {
    return draft_.apply(lane_by_lane<operate>,
                        {sources[0], sources[1], draft_.constant(static_cast<u64>(operation))});
  }

  Slot compute(const std::array<Slot, 2>& sources, int bits) {
    const Slot value = apply(operation_, sources);
    if (!saturates_) return value;
    return draft_.apply(lane_by_lane<saturated_field>,
                        {value, draft_.constant(bits), draft_.constant(signed_result_ ? 1 : 0)});
  }

  Decoder& d_;
  Draft& draft_;
  VideoOperation operation_;
  bool signed_result_;
  std::array<bool, 2> signed_sources_;
  bool saturates_;
};

void decode_product_sum(Decoder& d) {
  d.take_one({".u32", ".s32"});  // The sources settle the result's sign.
  std::vector<Slot> sources;
  std::array<bool, 3> negated{};
  bool is_signed = false;
  for (std::size_t i = 0; i < 3; ++i) {
    Selection from = selection_of(d, 1 + i);
    negated[i] = std::exchange(from.whole.negated, false);
    const bool extends_sign = i < 2 && d.take_one({".u32", ".s32"}) == 1;
    const int number = from.fields.empty() ? 0 : field_number(from.fields[0], 32 / from.bits);
    sources.push_back(d.draft.extend(shift_right(d.draft, d.read(from.whole, b32), number * from.bits),
                                     from.bits / 8, extends_sign, false));
    is_signed |= extends_sign;
  }
  u32 mode = (negated[0] != negated[1] ? negates_product : 0U) | (negated[2] ? negates_addend : 0U);
  mode |= (is_signed || mode != 0 ? is_signed_sum : 0U) | (d.take(".po") ? adds_one : 0U) |
          (d.take(".sat") ? clamps : 0U);
  const u32 shift = d.take(".shr7") ? 7 : d.take(".shr15") ? 15 : 0;
  sources.push_back(d.draft.constant(mode | shift << 8));
  d.write(0, d.draft.apply(lane_by_lane<scaled_product_sum>, sources), b32);
}

void decode_scalar(Decoder& d) { Video(d, d.opcode()).decode_scalar(); }

void decode_packed(Decoder& d) {
  const std::string_view opcode = d.opcode();
  Video(d, opcode.substr(0, opcode.size() - 1)).decode_packed(opcode.back() - '0');
}

}  // namespace

std::span<const Opcode> video_opcodes() {
  static constexpr Opcode opcodes[] = {
      {"vadd", decode_scalar},     {"vadd2", decode_packed},     {"vadd4", decode_packed},
      {"vsub", decode_scalar},     {"vsub2", decode_packed},     {"vsub4", decode_packed},
      {"vabsdiff", decode_scalar}, {"vabsdiff2", decode_packed}, {"vabsdiff4", decode_packed},
      {"vmin", decode_scalar},     {"vmin2", decode_packed},     {"vmin4", decode_packed},
      {"vmax", decode_scalar},     {"vmax2", decode_packed},     {"vmax4", decode_packed},
      {"vset", decode_scalar},     {"vset2", decode_packed},     {"vset4", decode_packed},
      {"vshl", decode_scalar},     {"vavrg2", decode_packed},    {"vavrg4", decode_packed},
      {"vshr", decode_scalar},     {"vmad", decode_product_sum},
  };
  return opcodes;
}

}  // namespace cutwater::backend::cpu
