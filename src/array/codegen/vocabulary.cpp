// For a product of two float64 arrays, the kernel has this case:
//
//   case 16960496: return run_map<double>(c, [&](u32 row, u32 column) {
//     return op::multiply(input_of<double>(c, 0, row, column), input_of<double>(c, 1, row, column)); });

#include "array/codegen/vocabulary.hpp"

#include <algorithm>

#include "array/codegen/type_name.hpp"
#include "core/text.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::detail {
namespace {

/// Beyond this many it starts again, so that a compile stays short.
constexpr std::size_t most_words = 96;
constexpr std::size_t most_vocabularies = 64;

std::string input(const Word& word, int number) {
  return cat("input_of<", type_name(word.inputs[number]), ">(c, ", number, ", row, column)");
}

std::string value_of(const Word& word) {
  if (word.kind == Word::Kind::position) return "i64{row} * c.columns + column";
  if (word.kind == Word::Kind::copy) return input(word, 0);
  if (word.kind == Word::Kind::locate) return cat("located(c, ", input(word, 0), ')');
  if (word.kind == Word::Kind::gather) return cat("gathered<", type_name(word.result), ">(c, row, column)");
  if (word.kind == Word::Kind::reduce) {
    const std::string value = cat("cast<", type_name(word.inputs[1]), ">(", input(word, 0), ')');
    return takes_position(static_cast<Reducer>(word.op)) ? cat("pair(", value, ", Index(column))") : value;
  }
  const OpInfo& info = operations()[word.op];
  std::vector<std::string> inputs(info.arity);
  for (int number = 0; number < std::ssize(inputs); ++number) inputs[number] = input(word, number);
  return cat("op::", info.name, '(', join(inputs), ')');
}

std::string case_of(const Word& word) {
  std::string run = cat("run_map<", type_name(word.result), '>');
  if (word.kind == Word::Kind::reduce) {
    const ReducerInfo info = info_of(static_cast<Reducer>(word.op));
    run = cat("run_reduction<", type_name(word.result), ", ", info.name, '<', type_name(word.inputs[1]),
              info.arguments, ">>");
  }
  return cat("      case ", word.bits(), ": return ", run, "(c, [&](u32 row, u32 column) { return ",
             value_of(word), "; });\n");
}

/// A program that has one of these for a type soon has the others.
std::array<Word, 6> usual_words(DType dtype) {
  const auto apply = [dtype](Op op) {
    return Word{Word::Kind::apply, static_cast<std::uint8_t>(op), dtype, {dtype, dtype}};
  };
  return {Word{Word::Kind::copy, 0, dtype, {dtype}},
          Word{Word::Kind::reduce, static_cast<std::uint8_t>(Reducer::sum), dtype, {dtype, dtype}},
          apply(Op::add),
          apply(Op::subtract),
          apply(Op::multiply),
          apply(is_inexact(dtype) ? Op::divide : Op::maximum)};
}

}  // namespace

bool Vocabulary::add(const Word& word) {
  const auto place = std::ranges::lower_bound(bits_, word.bits());
  if (place != bits_.end() && *place == word.bits()) return false;
  words_.reserve(words_.size() + 1);
  const auto number = place - bits_.begin();
  bits_.insert(place, word.bits());
  words_.insert(words_.begin() + number, word);
  return true;
}

bool Vocabulary::knows(std::span<const Word> words) const {
  return std::ranges::all_of(
      words, [&](const Word& word) { return std::ranges::binary_search(bits_, word.bits()); });
}

void Vocabulary::learn(std::span<const Word> words) {
  if (words_.size() > most_words) *this = {};
  for (const Word& word : words) {
    if (!add(word) || size_of(word.result) < 4) continue;
    for (const Word& usual : usual_words(word.result)) add(usual);
  }
}

bool Vocabularies::choose(std::span<const Word> words) {
  if (current_.knows(words)) return false;
  auto chosen = std::ranges::find_if(by_types_, [&](const auto& entry) { return entry.second.knows(words); });
  if (chosen == by_types_.end()) {
    std::uint32_t types = 0;
    for (const Word& word : words)
      types |= 1U << static_cast<int>(word.result) | 1U << static_cast<int>(word.inputs[0]);
    if (by_types_.size() == most_vocabularies) by_types_.clear();
    chosen = by_types_.try_emplace(types).first;
    chosen->second.learn(words);
  }
  current_ = chosen->second;
  return true;
}

std::string Vocabulary::key() const { return cat(entry, ' ', join(bits_)); }

std::string Vocabulary::source() const {
  std::string cases;
  bool has_complex = false;
  for (const Word& word : words_) {
    cases += case_of(word);
    has_complex = has_complex || is_complex(word.result) || is_complex(word.inputs[0]);
  }
  // clang-format off
  return cat(
      "#include \"", has_complex ? "complex_functions" : "operations", ".cuh\"\n"
      "#include \"commands.cuh\"\n"
      "namespace cutwater::kernels {\n"
      "using Index = i32;\n"
      "extern \"C\" __global__ void __launch_bounds__(most_command_threads) ", entry,
          "(const CUTWATER_GRID_CONSTANT CommandTable table) {\n"
      "  run_commands(table, [](const Command& c) {\n"
      "    switch (c.word) {\n", cases,
      "    }\n"
      "  });\n"
      "}\n"
      "}\n");
  // clang-format on
}

}  // namespace cutwater::detail
