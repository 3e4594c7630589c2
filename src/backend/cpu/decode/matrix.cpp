// Loads and stores of fragments become ordinary ones, so they are checked like any other.

#include "backend/cpu/execute/matrix.hpp"

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/execute/warp.hpp"

namespace cutwater::backend::cpu {
namespace {

/// The bytes from a matrix's start to one lane's element. `steps` are those of a row and of a column, in
/// bits.
u64 element_offset(u32 thread, u32 row, u32 column, u32 per_tile, u64 steps) {
  const u64 lane = thread % warp_size;
  return ((row + lane / 4) * (steps >> 32) + (column + lane % 4 * per_tile) * (steps & ~u32{0})) / 8;
}

u32 scaled(u32 count, u32 factor) { return count * factor; }

/// `first + lane / 4 * per_group + lane % 4 * per_member`.
u32 by_quad(u32 thread, u32 first, u32 per_group, u32 per_member) {
  return first + thread % warp_size / 4 * per_group + thread % 4 * per_member;
}

Slot quad_index(Draft& draft, u32 first, u32 per_group, u32 per_member) {
  return draft.apply(vectorised<by_quad>, {special(draft, Special::thread), draft.constant(first),
                                           draft.constant(per_group), draft.constant(per_member)});
}

Slot from_lane_of(Draft& draft, Slot value, Slot lane) {
  if (draft.is_wide(value)) {
    const Slot low = from_lane_of(draft, draft.resize(value, false), lane);
    return join_halves(draft, low,
                       from_lane_of(draft, draft.resize(shift_right(draft, value, 32), false), lane), 4);
  }
  return emit_collective(draft, shuffle, finish_shuffle, 1, {value, lane, draft.constant(whole_warp)})
      .result();
}

void take_warp_modifiers(Decoder& d) {
  d.take_one({".sync"});
  d.take(".aligned");
}

Element take_element(Decoder& d) {
  return static_cast<Element>(
      d.take_one({".f16", ".bf16", ".tf32", ".f32", ".f64", ".s8", ".u8", ".s4", ".u4", ".s32"}));
}

MatrixProduct take_shape(Decoder& d) {
  constexpr u8 shapes[][3] = {{16, 16, 16}, {8, 32, 16}, {32, 8, 16}, {16, 16, 8}, {8, 8, 4},   {8, 8, 16},
                              {8, 8, 32},   {16, 8, 4},  {16, 8, 8},  {16, 8, 16}, {16, 8, 32}, {16, 8, 64}};
  const u8* shape =
      shapes[d.take_one({".m16n16k16", ".m8n32k16", ".m32n8k16", ".m16n16k8", ".m8n8k4", ".m8n8k16",
                         ".m8n8k32", ".m16n8k4", ".m16n8k8", ".m16n8k16", ".m16n8k32", ".m16n8k64"})];
  return {shape[0], shape[1], shape[2]};
}

/// The hardware has no wide shape. It works out the transpose of such a product, which is a tall one.
bool transpose_if_wide(MatrixProduct& product) {
  if (product.n <= product.m) return false;
  std::swap(product.m, product.n);
  std::swap(product.a, product.b);
  return true;
}

/// `wmma` gives an f16 factor eight registers, however few it needs; the rest repeat the first.
std::vector<Operand> registers_of(Decoder& d, std::size_t index, const Fragment& fragment) {
  if (fragment.columns % (4 * fragment.per_tile()) != 0 ||
      (fragment.role == Fragment::accumulator && fragment.bits() < 16)) {
    throw Refusal{"it does not have this shape for this type"};
  }
  const bool padded =
      d.opcode() == "wmma" && fragment.role != Fragment::accumulator && fragment.element == Element::f16;
  return d.elements(index, padded ? std::max(8, fragment.registers()) : fragment.registers());
}

Type register_type(const Fragment& fragment) { return fragment.bits() == 64 ? b64 : b32; }

void emit_product(Decoder& d, MatrixProduct product) {
  product.saturates = d.take(".satfinite");
  const bool transposed = transpose_if_wide(product);
  const std::array<Fragment, 4> fragments = product.fragments();
  const auto is_integer = [](Element element) { return element >= Element::int8; };
  for (const Fragment& fragment : fragments) {
    if (is_integer(fragment.element) != is_integer(product.d)) throw Refusal{"its types do not go together"};
  }
  std::vector<Slot> sources;
  for (int i = 0; i < 3; ++i) {
    const std::vector<Operand> operands = registers_of(d, transposed && i < 2 ? 2 - i : 1 + i, fragments[i]);
    for (int r = 0; r < fragments[i].registers(); ++r)
      sources.push_back(d.read(operands[r], register_type(fragments[i])));
  }
  sources.push_back(d.draft.constant(whole_warp));
  const std::vector<Operand> targets = registers_of(d, 0, fragments[3]);
  Op& op = emit_collective(d.draft, offer, finish_matrix_product, targets.size(), sources);
  op.offset = std::bit_cast<s64>(product);
  const std::vector<Slot> results(op.operands.begin(), op.operands.begin() + op.results);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    d.draft.registers[results[i]].wide = product.d == Element::f64;
    d.write(targets[i], results[i], register_type(fragments[3]));
  }
}

void decode_quad_product(Decoder& d) {
  constexpr Type f16{"f16", Type::Kind::floating, 2};
  Draft& draft = d.draft;
  u32 mode = d.take_one({".row", ".col"}) * QuadMode::a_by_columns;
  mode |= d.take_one({".row", ".col"}) * QuadMode::b_by_columns;
  const bool floats = d.take_one({".f16", ".f32"}) == 1;
  for (const char* type : {".f16", ".f16", floats ? ".f32" : ".f16"}) d.take_one({type});
  const std::size_t count = floats ? 8 : 4;
  std::vector<Slot> sources;
  for (const int index : {1, 2}) {
    for (const Operand& pair : d.elements(index, 2)) sources.push_back(d.read(pair, b32));
  }
  for (const Operand& sum : d.elements(3, count)) {
    const Slot bits = d.read(sum, b32);
    if (floats) sources.push_back(bits);
    for (int half = 0; !floats && half < 2; ++half) sources.push_back(half_to_float(draft, bits, f16, half));
  }
  sources.push_back(draft.constant(whole_warp));
  Op& op = emit_collective(draft, offer, finish_quad_product, 8, sources);
  op.mode = mode | (floats ? QuadMode::float_sums : 0);
  const std::vector<Slot> sums = op.operands;
  const auto half = [&](std::size_t index) { return float_to_half(draft, sums[index], f16); };
  const std::vector<Operand> targets = d.elements(0, count);
  for (std::size_t i = 0; i < count; ++i)
    d.write(targets[i], floats ? sums[i] : join_halves(draft, half(2 * i), half(2 * i + 1), 2), b32);
}

void decode_product(Decoder& d) {
  take_warp_modifiers(d);
  if (d.has(".f16") && d.take(".m8n8k4")) return decode_quad_product(d);
  MatrixProduct product = take_shape(d);
  const bool portable = d.opcode() == "wmma";
  if (portable) {  // Its loads have already put the elements in order.
    d.take_one({".row", ".col"});
    d.take_one({".row", ".col"});
  } else {
    d.take_one({".row"});
    d.take_one({".col"});
  }
  d.take(".rn");
  product.d = take_element(d);
  product.a = product.b = Element::f16;
  product.c = take_element(d);
  if (!portable || (product.c != Element::f16 && product.c != Element::f32)) {
    product.a = product.c;
    product.b = take_element(d);
    product.c = take_element(d);
  }
  emit_product(d, product);
}

/// A matrix in memory, and how a fragment's elements lie in it.
class Placed {
 public:
  Placed(Decoder& d, std::size_t address, const Fragment& fragment, bool row_major)
      : draft_(d.draft),
        fragment_(fragment),
        start_(d.reference(address, d.take_space())),
        by_rows_(row_major != (fragment.role == Fragment::b)) {
    const Slot stride =
        d.count() > 2 ? d.read(2, b32) : draft_.constant(by_rows_ ? fragment.columns : fragment.rows);
    const Slot element = draft_.constant(fragment.bits());
    const Slot line = draft_.apply(lane_by_lane<scaled>, {stride, element});
    steps_ = by_rows_ ? join_halves(draft_, element, line, 4) : join_halves(draft_, line, element, 4);
    if (!by_rows_ && fragment.bits() < 8) throw Refusal{"4-bit elements cannot be transposed"};
  }

  /// How many accesses one register takes, and the bytes of each.
  int pieces() const { return by_rows_ ? 1 : fragment_.per_register(); }
  int bytes() const { return fragment_.bits() * fragment_.per_register() / pieces() / 8; }

  Reference piece(int reg, int index) const {
    const Fragment::Place first = fragment_.place(reg * fragment_.per_register() + index);
    const Slot offset =
        draft_.apply(vectorised<element_offset>,
                     {special(draft_, Special::thread), draft_.constant(first.row),
                      draft_.constant(first.column), draft_.constant(fragment_.per_tile()), steps_});
    return {start_.space, add(draft_, start_.base, offset), start_.offset};
  }

 private:
  Draft& draft_;
  Fragment fragment_;
  Reference start_;
  bool by_rows_;
  Slot steps_;
};

Slot load_register(Draft& draft, const Placed& matrix, int reg) {
  std::vector<Slot> parts(matrix.pieces());
  for (int i = 0; i < matrix.pieces(); ++i)
    parts[i] = emit_load(draft, matrix.piece(reg, i), matrix.bytes(), 1)[0];
  return join_all(draft, parts, matrix.bytes());
}

void decode_fragment(Decoder& d) {
  if (d.take(".mma")) return decode_product(d);
  Draft& draft = d.draft;
  take_warp_modifiers(d);
  const bool stores = d.take_one({".load", ".store"}) == 1;
  MatrixProduct shape = take_shape(d);
  const bool transposed = transpose_if_wide(shape);
  const int role = d.take_one({".a", ".b", ".c", ".d"});
  Fragment fragment = shape.fragments()[transposed && role < 2 ? 1 - role : role];
  fragment.element = take_element(d);
  const std::vector<Operand> operands = registers_of(d, stores ? 1 : 0, fragment);
  const Placed matrix(d, stores ? 0 : 1, fragment, (d.take_one({".row", ".col"}) == 0) != transposed);
  const auto meet = [&] { emit_collective(draft, offer, nullptr, 0, {draft.constant(whole_warp)}); };
  meet();
  std::vector<Slot> values(fragment.registers());
  for (int reg = 0; reg < fragment.registers(); ++reg) {
    values[reg] = stores ? d.read(operands[reg], register_type(fragment)) : load_register(draft, matrix, reg);
    for (int i = 0; stores && i < matrix.pieces(); ++i) {
      emit_store(draft, matrix.piece(reg, i), matrix.bytes(),
                 {shift_right(draft, values[reg], 8 * matrix.bytes() * i)});
    }
  }
  meet();
  if (stores) return;
  for (std::size_t i = 0; i < operands.size(); ++i)
    d.write(operands[i], values[i % values.size()], register_type(fragment));
}

/// Eight lanes each give the address of one row of a tile.
void decode_load_tiles(Decoder& d) {
  Draft& draft = d.draft;
  take_warp_modifiers(d);
  d.take_one({".m8n8"});
  d.take_one({".b16"});
  const bool transposes = d.take(".trans");
  const std::vector<Operand> targets = d.elements(0, std::size_t{1} << d.take_one({".x1", ".x2", ".x4"}));
  const Reference rows = d.reference(1, d.take_space());
  const auto read = [&](Slot row, Slot offset, std::size_t bytes) {
    return emit_load(draft,
                     {rows.space, add(draft, from_lane_of(draft, rows.base, row), offset), rows.offset},
                     bytes, 1)[0];
  };
  std::vector<Slot> tiles;
  for (u32 first = 0; first < 8 * targets.size(); first += 8) {
    if (!transposes) {
      tiles.push_back(read(quad_index(draft, first, 1, 0), quad_index(draft, 0, 0, 4), 4));
      continue;
    }
    const Slot column = quad_index(draft, 0, 2, 0);
    const Slot low = read(quad_index(draft, first, 0, 2), column, 2);
    tiles.push_back(join_halves(draft, low, read(quad_index(draft, first + 1, 0, 2), column, 2), 2));
  }
  for (std::size_t i = 0; i < tiles.size(); ++i) d.write(targets[i], tiles[i], b32);
}

/// The lane that holds element `which` of the pair that a thread has once a tile is transposed.
u32 transposed_lane(u32 thread, u32 which) { return thread % 4 * 8 + 4 * which + thread % warp_size / 8; }

u32 transposed_pair(u32 thread, u32 first, u32 second) {
  const u32 shift = thread / 4 % 2 * 16;
  return (first >> shift & 0xffff) | second >> shift << 16;
}

void decode_transpose(Decoder& d) {
  Draft& draft = d.draft;
  take_warp_modifiers(d);
  for (const std::string_view modifier : {".m8n8", ".trans", ".b16"}) d.take_one({modifier});
  const Slot thread = special(draft, Special::thread);
  const auto fetch = [&](u32 which) {
    return from_lane_of(draft, d.read(1, b32),
                        draft.apply(lane_by_lane<transposed_lane>, {thread, draft.constant(which)}));
  };
  d.write(0, draft.apply(lane_by_lane<transposed_pair>, {thread, fetch(0), fetch(1)}), b32);
}

}  // namespace

std::span<const Opcode> matrix_opcodes() {
  static constexpr Opcode opcodes[] = {{"movmatrix", decode_transpose},
                                       {"mma", decode_product},
                                       {"wmma", decode_fragment},
                                       {"ldmatrix", decode_load_tiles}};
  return opcodes;
}

}  // namespace cutwater::backend::cpu
