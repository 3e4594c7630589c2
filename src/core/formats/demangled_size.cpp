// Walks the Itanium C++ ABI's grammar of mangled names, and adds up lengths where a demangler would write
// text. A substitution such as `S0_` then costs one look-up, however long its text is. Each estimate errs
// upwards.

#include "core/formats/demangled_size.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

namespace cutwater {
namespace {

using Size = double;  // It may double with every few letters of a name.

constexpr Size punctuation = 4;
constexpr Size longest_word = 24;          // Such as "unsigned long long" or "(anonymous namespace)".
constexpr Size longest_abbreviation = 72;  // `Ss`, in full.

/// What a template parameter may stand for.
struct Arguments {
  Size largest = 0;
  Size longest_pack = 1;

  bool operator==(const Arguments&) const = default;
};

/// Follows the grammar, and gives each part's size. At a mistake it skips to the end, where every loop stops.
class Sizer {
 public:
  Sizer(std::string_view name, Arguments assumed) : rest_(name), assumed_(assumed), found_(assumed) {}

  std::optional<Size> whole() {
    const Size size = accept("_Z") ? encoding() : fail();
    if (failed_ || !(rest_.empty() || at("."))) return std::nullopt;
    return size + longest_word * static_cast<Size>(rest_.size());  // Such as ".clone.1".
  }

  const Arguments& found() const { return found_; }
  int templates() const { return templates_; }

 private:
  Size fail() {
    failed_ = true;
    rest_ = {};
    return 0;
  }

  bool at(std::string_view text) const { return rest_.starts_with(text); }
  bool at_one_of(std::string_view letters) const {
    return !rest_.empty() && letters.find(rest_[0]) != std::string_view::npos;
  }
  bool at_digit() const { return at_one_of("0123456789"); }
  bool at_lowercase() const { return at_one_of("abcdefghijklmnopqrstuvwxyz"); }

  bool accept(std::string_view text) {
    if (!at(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool accept_one_of(std::string_view letters) { return at_one_of(letters) && accept(rest_.substr(0, 1)); }

  bool accept_any(std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return accept(word); });
  }

  Size expect(std::string_view text) { return accept(text) ? punctuation : fail(); }

  std::size_t number(std::size_t base = 10) {
    const std::string_view digits = std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ").substr(0, base);
    std::size_t value = 0;
    for (; at_one_of(digits); rest_.remove_prefix(1))
      value = std::min<std::size_t>(value * base + digits.find(rest_[0]), 1 << 30);
    return value;
  }

  /// A number that may be left out, and its terminator.
  Size ordinal() {
    number();
    return longest_word + expect("_");
  }

  Size list(Size (Sizer::*item)()) {
    Size size = punctuation;
    while (!failed_ && !accept("E")) size += (this->*item)() + punctuation;
    return size;
  }

  /// Notes a part that a later substitution may repeat.
  Size candidate(Size size) { return candidates_.emplace_back(size); }

  /// Demanglers differ on whether such a part counts, and so on the numbers of those after it.
  Size doubtful_candidate(Size size) {
    ++doubtful_;
    return candidate(size);
  }

  Size substitution() {
    if (accept("t")) return longest_word;
    if (accept_one_of("absiod")) return longest_abbreviation;
    const std::size_t index = at("_") ? 0 : number(36) + 1;
    if (!accept("_") || index >= candidates_.size()) return fail();
    const std::span<const Size> later = std::span(candidates_).subspan(index);
    return std::ranges::max(later.first(std::min(later.size(), doubtful_ + 1)));
  }

  Size template_parameter() { return ordinal() + assumed_.largest; }

  Size identifier() {
    const std::size_t length = number();
    if (length == 0 || length > rest_.size()) return fail();
    const Size size = static_cast<Size>(length) + (at("_GLOBAL_") ? longest_word : 0);
    rest_.remove_prefix(length);
    longest_identifier_ = std::max(longest_identifier_, size);
    return size;
  }

  void discriminator() {
    if (!accept("_")) return;
    const bool is_long = accept("_");
    if (number() >= 10 && is_long) expect("_");
  }

  Size unqualified_name() {
    Size size = longest_word;
    if (at_digit()) {
      size = identifier();
    } else if (accept("L")) {
      size = identifier();
      discriminator();
    } else if (accept("Ut")) {
      size = doubtful_candidate(ordinal());
    } else if (accept("Ul")) {
      size = list(&Sizer::type);
      size = doubtful_candidate(size + ordinal());
    } else if (accept_one_of("CD")) {  // A constructor or a destructor, which repeats its class's name.
      size += accept_one_of("012345") ? longest_identifier_ : fail();
    } else if (at_lowercase() && rest_.size() > 2 && !at("cv") && !at("li") && !at("on") && !at("v")) {
      rest_.remove_prefix(2);  // An operator, other than those that have a type or a name too.
    } else {
      fail();
    }
    while (accept("B")) size += identifier() + longest_word;
    return size;
  }

  Size nested_name() {
    Size size = 0;
    while (accept_one_of("rVK")) size += longest_word;
    if (accept_one_of("RO")) size += punctuation;
    for (bool is_first = true; !failed_ && !accept("E"); is_first = false) {
      if (!is_first && accept("M")) continue;
      last_arguments_ = 0;
      if (is_first && accept("S")) {
        size += substitution();
        continue;
      }
      size += punctuation + (is_first && accept("T") ? template_parameter()
                             : !is_first && at("I")  ? arguments()
                                                     : unqualified_name());
      if (!at("E")) candidate(size);
    }
    return size;
  }

  Size local_name() {
    Size size = encoding();
    size += expect("E");
    if (accept("d")) size += ordinal();
    size += accept("s") ? longest_word : name();
    discriminator();
    return size;
  }

  Size name() {
    if (accept("N")) return nested_name();
    if (accept("Z")) return local_name();
    const bool is_standard = accept("St");
    const bool is_repeat = !is_standard && accept("S");
    const Size size = is_repeat ? substitution() : unqualified_name() + (is_standard ? longest_word : 0);
    last_arguments_ = 0;
    if (!at("I")) return size;
    if (!is_repeat) candidate(size);
    return size + arguments();
  }

  Size encoding() {
    if (accept_any({"TV", "TT", "TI", "TS"})) return longest_word + type();
    if (accept("GV")) return longest_word + name();
    Size size = name() + punctuation;
    if (last_arguments_ != 0 && !at_one_of("E.") && !rest_.empty()) {
      found_.largest = std::max(found_.largest, last_arguments_);
      ++templates_;
    }
    while (!at_one_of("E.") && !rest_.empty()) size += type() + punctuation;
    return size;
  }

  /// Those of a template, or of a pack.
  Size arguments(bool is_pack = false) {
    rest_.remove_prefix(1);
    Size size = punctuation;
    Size largest = 0;
    for (Size count = 1; !failed_ && !accept("E"); ++count) {
      const Size item = argument();
      size += item + punctuation;
      largest = std::max(largest, item);
      if (is_pack) found_.longest_pack = std::max(found_.longest_pack, count);
    }
    last_arguments_ = largest;
    return size;
  }

  Size with_arguments(Size size) { return at("I") ? size + arguments() : size; }

  Size argument() {
    if (at_one_of("IJ")) return arguments(true);
    if (accept("L")) return literal();
    if (!accept("X")) return type();
    const Size size = expression();
    return size + expect("E");
  }

  Size literal() {
    const bool is_name = accept_any({"_Z", "Z"});
    Size size = is_name ? encoding() : type();
    for (; !is_name && !rest_.empty() && !at("E"); rest_.remove_prefix(1)) ++size;
    return size + expect("E");
  }

  Size function_type() {
    accept("Y");
    Size size = longest_word;
    while (!failed_ && !accept_any({"E", "RE", "OE"})) size += type() + punctuation;
    return size;
  }

  Size type() {
    if (accept_one_of("abcdefghijlmnostvwxyz") || accept_any({"Da", "Dc", "Dh", "Di", "Dn", "Ds", "Du"}))
      return longest_word;
    if (at("St") || at_digit() || at_one_of("NZ")) return candidate(name());
    if (!accept("S")) return candidate(compound_type());
    const Size size = substitution();
    return at("I") ? candidate(size + arguments()) : size;
  }

  Size compound_type() {
    Size size = 0;
    while (accept_any({"r", "V", "K", "Do"})) size += longest_word;
    if (accept("F")) return size + function_type();
    if (size != 0 || accept_one_of("PRO")) return size + punctuation + type();
    if (accept("u")) return identifier();
    if (accept("Dp")) return (type() + punctuation) * assumed_.longest_pack;
    if (accept("T")) {
      size = template_parameter();
      return with_arguments(at("I") ? candidate(size) : size);
    }
    if (accept_any({"DT", "Dt"})) {
      size = expression();
      return size + longest_word + expect("E");
    }
    if (accept("M")) {
      size = type();
    } else if (accept_any({"A", "Dv"})) {
      size = at_digit() || at("_") ? 0 : expression();
      const std::size_t before = rest_.size();
      size += ordinal();
      size += static_cast<Size>(before - rest_.size());
    } else {
      return fail();
    }
    return size + punctuation + type();
  }

  /// Such as `std::is_integral<T>::value`.
  Size dependent_name() {
    Size size = 0;
    if (at_digit()) {
      while (!failed_ && !accept("E")) size += punctuation + (at("I") ? arguments() : identifier());
    } else {
      size = at_one_of("NSTD") ? type() : fail();
    }
    return with_arguments(size + punctuation + identifier());
  }

  Size operands(int count) {
    Size size = longest_word;
    for (; count != 0; --count) size += expression();
    return size;
  }

  Size expression() {
    if (accept("L")) return literal();
    if (accept("T")) return template_parameter();
    if (at_digit()) return with_arguments(identifier());
    if (accept("sr")) return dependent_name();
    if (accept("fp")) return ordinal();
    if (accept("st")) return longest_word + type();
    if (accept("cl")) return list(&Sizer::expression);
    if (accept("sp")) return operands(1) * assumed_.longest_pack;
    if (accept_any({"ps", "ng", "ad", "de", "co", "nt", "sz", "az", "sZ"})) return operands(1);
    if (accept_any({"pl", "mi", "ml", "dv", "rm", "an", "or", "eo", "ls", "rs",
                    "eq", "ne", "lt", "gt", "le", "ge", "aa", "oo", "dt", "pt"}))
      return operands(2);
    if (accept("qu")) return operands(3);
    const bool is_braced = accept("tl");
    if (!is_braced && !accept_any({"cv", "sc"})) return fail();
    const Size size = type();
    return size + (is_braced || accept("_") ? list(&Sizer::expression) : operands(1));
  }

  std::string_view rest_;
  bool failed_ = false;
  std::vector<Size> candidates_;
  std::size_t doubtful_ = 0;
  Size longest_identifier_ = 0;
  Size last_arguments_ = 0;  // The largest of those that end the latest name.
  int templates_ = 0;        // Instances of function templates.
  Arguments assumed_;
  Arguments found_;
};

}  // namespace

std::optional<double> demangled_size(std::string_view name) {
  // An argument may hold a function with parameters of its own, so each pass looks one function deeper.
  Arguments assumed;
  for (int pass = 0;; ++pass) {
    Sizer sizer(name, assumed);
    const std::optional<Size> size = sizer.whole();
    if (!size || sizer.found() == assumed || pass == std::max(sizer.templates(), 1)) return size;
    assumed = sizer.found();
  }
}

}  // namespace cutwater
