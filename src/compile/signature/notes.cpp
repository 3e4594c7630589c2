#include "compile/signature/notes.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>

#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::compiler {
namespace {

constexpr std::string_view first_note = "// cutwater signatures 1";
constexpr std::string_view kind_names[] = {"pointer", "number", "record", "view", "integer", "untyped"};
constexpr std::size_t deepest_member = 64;
constexpr std::size_t largest_figure = std::size_t{1} << 47;

constexpr std::pair<char, bool Parameter::*> flag_letters[] = {{'c', &Parameter::pointee_is_const},
                                                               {'h', &Parameter::pointee_is_char},
                                                               {'o', &Parameter::is_opaque},
                                                               {'z', &Parameter::is_complex}};

constexpr std::size_t Parameter::*figures[] = {
    &Parameter::offset, &Parameter::bytes,     &Parameter::pointee_bytes, &Parameter::pointee_alignment,
    &Parameter::rank,   &Parameter::alignment, &Parameter::length};

/// One word of printable ASCII, with other bytes written as in a URL. A lone dash is the empty text.
std::string to_word(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string word;
  for (const unsigned char byte : text) {
    const bool is_plain = byte > ' ' && byte <= '~' && byte != '%' && byte != '-' && byte != '\\';
    word +=
        is_plain ? std::string(1, static_cast<char>(byte)) : cat('%', digits[byte / 16], digits[byte % 16]);
  }
  return word.empty() ? "-" : word;
}

void write_parameter(std::string& notes, const Parameter& parameter, std::size_t depth) {
  notes +=
      cat("// parameter ", depth, ' ', to_word(parameter.name), ' ', to_word(parameter.type), ' ',
          kind_names[static_cast<int>(parameter.kind)], ' ', parameter.dtype ? cat(*parameter.dtype) : "-");
  for (const auto figure : figures) notes += cat(' ', parameter.*figure);
  std::string flags;
  for (const auto& [letter, flag] : flag_letters) {
    if (parameter.*flag) flags += letter;
  }
  notes += cat(' ', to_word(flags), '\n');
  for (const Parameter& member : parameter.members) write_parameter(notes, member, depth + 1);
}

void require_of_notes(bool condition) {
  if (condition) return;
  throw LoadError(
      "The notes on the kernels' signatures are truncated or damaged. Save or copy the module again.");
}

std::size_t read_figure(std::string_view word, int base = 10) {
  std::size_t figure = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), figure, base);
  require_of_notes(error == std::errc{} && end == word.data() + word.size() && figure <= largest_figure);
  return figure;
}

std::string from_word(std::string_view word) {
  std::string text;
  for (std::size_t at = 0; word != "-" && at < word.size(); ++at) {
    const bool is_escape = word[at] == '%';
    text += is_escape ? static_cast<char>(read_figure(word.substr(at + 1, 2), 16)) : word[at];
    at += is_escape ? 2 : 0;
  }
  return text;
}

void read_noted_parameter(std::span<const std::string_view> words, Signature& kernel) {
  require_of_notes(words.size() == 6 + std::size(figures) && read_figure(words[0]) <= deepest_member);
  std::vector<Parameter>* siblings = &kernel.parameters;
  for (std::size_t depth = read_figure(words[0]); depth != 0; --depth) {
    require_of_notes(!siblings->empty());
    siblings = &siblings->back().members;
  }
  Parameter& parameter =
      siblings->emplace_back(Parameter{.name = from_word(words[1]), .type = from_word(words[2])});
  const auto* kind = std::ranges::find(kind_names, words[3]);
  require_of_notes(kind != std::end(kind_names));
  parameter.kind = static_cast<Parameter::Kind>(kind - kind_names);
  for (int number = 0; number < dtype_count; ++number) {
    if (name_of(static_cast<DType>(number)) == words[4]) parameter.dtype = static_cast<DType>(number);
  }
  require_of_notes(parameter.dtype || words[4] == "-");
  for (std::size_t i = 0; i < std::size(figures); ++i) parameter.*figures[i] = read_figure(words[5 + i]);
  for (const auto& [letter, flag] : flag_letters) parameter.*flag = words.back().find(letter) != npos;
}

/// Whether a launch that follows this description stays inside the parameter's bytes.
bool is_sound(const Parameter& parameter) {
  if (!std::has_single_bit(parameter.alignment) || !std::has_single_bit(parameter.pointee_alignment))
    return false;
  if (!std::ranges::all_of(parameter.members, is_sound)) return false;
  const auto is_inside = [&](const Parameter& member) {
    return member.bytes != 0 && member.offset <= parameter.bytes &&
           std::max<std::size_t>(member.length, 1) <= (parameter.bytes - member.offset) / member.bytes;
  };
  const auto is_pointer = [](const Parameter& member) { return member.kind == Parameter::Kind::pointer; };
  switch (parameter.kind) {
    case Parameter::Kind::pointer:
      return parameter.bytes == 8 && std::ranges::all_of(parameter.members, is_pointer);
    case Parameter::Kind::view: return parameter.bytes == 8 + 16 * parameter.rank;
    case Parameter::Kind::record: return std::ranges::all_of(parameter.members, is_inside);
    case Parameter::Kind::number:
      return !parameter.dtype ||
             (size_of(*parameter.dtype) == parameter.bytes && !is_complex(*parameter.dtype));
    default: return true;
  }
}

std::map<std::string, Signature> read_notes(std::string_view text) {
  std::map<std::string, Signature> noted;
  Signature* kernel = nullptr;
  for (text.remove_prefix(text.find('\n') + 1);;) {
    const std::size_t end = text.find('\n');
    require_of_notes(end != npos);
    const std::vector<std::string_view> words =
        split_at(text.substr(0, std::min(end, text.substr(0, end).find('\r'))), ' ');
    text.remove_prefix(end + 1);
    require_of_notes(words.size() >= 2 && words[0] == "//");
    const std::span rest = std::span(words).subspan(2);
    if (words[1] == "end") return noted;
    if (words[1] == "kernel" && !rest.empty()) {
      kernel = &(noted[from_word(rest[0])] = {.has_types = true});
      for (const std::string_view alias : rest.subspan(1)) kernel->aliases.push_back(from_word(alias));
    } else {
      require_of_notes(words[1] == "parameter" && kernel != nullptr);
      read_noted_parameter(rest, *kernel);
    }
  }
}

}  // namespace

std::string write_notes(std::span<const Signature> kernels) {
  std::string notes;
  for (const Signature& kernel : kernels) {
    if (!kernel.has_types) continue;
    notes += cat("// kernel ", to_word(kernel.linker_name));
    for (const std::string& alias : kernel.aliases) notes += cat(' ', to_word(alias));
    notes += '\n';
    for (const Parameter& parameter : kernel.parameters) write_parameter(notes, parameter, 0);
  }
  return notes.empty() ? notes : cat(first_note, '\n', notes, "// end\n");
}

void apply_notes(std::string_view text, std::vector<Signature>& kernels) {
  require_of_notes(text.empty() || !first_note.starts_with(text));
  if (text.substr(0, text.substr(0, first_note.size() + 1).find_first_of("\r\n")) != first_note) return;
  const std::map<std::string, Signature> noted = read_notes(text);
  for (Signature& kernel : kernels) {
    const auto twin = noted.find(kernel.linker_name);
    if (twin == noted.end()) continue;
    require_of_notes(std::ranges::all_of(twin->second.parameters, is_sound));
    if (take_types(kernel, twin->second)) kernel.aliases = twin->second.aliases;
  }
}

bool take_types(Signature& kernel, const Signature& twin) {
  const auto agree = [](const Parameter& own, const Parameter& other) {
    const bool is_real =
        other.kind == Parameter::Kind::number && other.dtype && is_floating(*other.dtype) && other.bytes > 2;
    if (own.kind == Parameter::Kind::integer && is_real) return false;
    return own.bytes == other.bytes &&
           (own.kind != Parameter::Kind::number || !own.dtype || own.dtype == other.dtype);
  };
  if (!std::ranges::equal(kernel.parameters, twin.parameters, agree)) return false;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const std::size_t offset = kernel.parameters[i].offset;
    kernel.parameters[i] = twin.parameters[i];
    kernel.parameters[i].offset = offset;
  }
  kernel.has_types = twin.has_types;
  return true;
}

}  // namespace cutwater::compiler
