#include "ptx/lexer.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::ptx {
namespace {

constexpr int deepest_nesting = 200;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }
bool is_word(char c) { return is_letter(c) || is_digit(c); }

bool is_double_symbol(char first, char second) {
  if (second == '=') return first == '<' || first == '>' || first == '=' || first == '!';
  return first == second && (first == '<' || first == '>' || first == '&' || first == '|');
}

}  // namespace

bool is_ignored_line(std::string_view text) {
  if (!text.starts_with('#')) return text.starts_with("@@DWARF");
  text.remove_prefix(std::min(text.find_first_not_of(" \t", 1), text.size()));
  return text.starts_with("line") || (!text.empty() && is_digit(text[0]));
}

void fail_at(int line, std::string_view problem) { throw LoadError(cat("PTX line ", line, ": ", problem)); }

Lexer::Lexer(std::string_view text, int first_line) : text_(text), line_(first_line) { scan(); }

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
  if (lexer.depth_ == deepest_nesting) {
    fail_at(lexer.peek().line, cat("nested more than ", deepest_nesting, " deep. Flatten it."));
  }
  ++lexer.depth_;
}

Token Lexer::take() {
  const Token token = next_;
  scan();
  return token;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  scan();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(cat('`', text, '`'));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return take().text;
}

void Lexer::fail_expecting(std::string_view what) const {
  if (at(Token::Kind::end)) {
    fail_at(next_.line, cat("expected ", what, ", but the text ends. Check that the file is whole."));
  }
  fail_at(next_.line, cat("expected ", what, ", found `", next_.text.substr(0, longest_quote), "`."));
}

std::string_view Lexer::skip_block() {
  if (!at("{")) fail_expecting("`{`");
  const std::size_t start = position_ - 1;
  for (std::size_t open = 1; open != 0;) {
    skip_blanks();
    if (position_ == text_.size()) {
      fail_at(next_.line, "this `{` is never closed. Check that the file is whole.");
    }
    if (ahead() == '"') {
      skip_string();
      continue;
    }
    if (ahead() == '{') ++open;
    if (ahead() == '}') --open;
    ++position_;
  }
  const std::string_view block = text_.substr(start, position_ - start);
  scan();
  return block;
}

void Lexer::skip_statement() {
  while (!accept(";")) {
    if (at(Token::Kind::end)) fail_expecting("`;`");
    scan();
  }
}

void Lexer::skip_line(int line) {
  while (next_.line == line && !at(Token::Kind::end)) scan();
}

void Lexer::skip_blanks() {
  for (;;) {
    const char c = ahead();
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      line_ += c == '\n' ? 1 : 0;
      ++position_;
    } else if (c == '/' && (ahead(1) == '/' || ahead(1) == '*')) {
      skip_comment();
    } else if ((c == '#' || c == '@') && is_ignored_line(text_.substr(position_))) {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else {
      return;
    }
  }
}

void Lexer::skip_comment() {
  if (ahead(1) == '/') {
    position_ = std::min(text_.find('\n', position_), text_.size());
    return;
  }
  const std::size_t end = text_.find("*/", position_ + 2);
  if (end == std::string_view::npos) fail_at(line_, "this comment is never closed.");
  line_ += static_cast<int>(std::ranges::count(text_.substr(position_, end - position_), '\n'));
  position_ = end + 2;
}

void Lexer::skip_word() {
  ++position_;
  while (is_word(ahead())) ++position_;
}

void Lexer::skip_number() {
  const bool decimal = ahead() != '0' || !is_letter(ahead(1)) || ahead(1) == 'e' || ahead(1) == 'E';
  skip_word();
  if (!decimal) return;
  if (ahead() == '.') skip_word();
  const char last = text_[position_ - 1];
  if ((last == 'e' || last == 'E') && (ahead() == '+' || ahead() == '-')) skip_word();
}

void Lexer::skip_string() {
  for (++position_; ahead() != '"'; ++position_) {
    if (ahead() == '\\') ++position_;
    if (ahead() == '\n' || ahead() == '\0') fail_at(line_, "this string is never closed.");
  }
  ++position_;
}

void Lexer::scan() {
  skip_blanks();
  const std::size_t start = position_;
  const char c = ahead();
  next_.line = line_;
  if (position_ == text_.size()) {
    next_.kind = Token::Kind::end;
  } else if (is_letter(c) || (c == '%' && is_word(ahead(1)))) {
    next_.kind = Token::Kind::name;
    skip_word();
  } else if (c == '.' && is_digit(ahead(1)) && (start == 0 || !is_word(text_[start - 1]))) {
    next_.kind = Token::Kind::number;  // As in `.5`, but not in `tex.2d`.
    skip_number();
  } else if (c == '.' && is_word(ahead(1))) {
    next_.kind = Token::Kind::directive;
    skip_word();
    while (ahead() == ':' && ahead(1) == ':') {
      ++position_;
      skip_word();
    }
  } else if (is_digit(c)) {
    next_.kind = Token::Kind::number;
    skip_number();
  } else if (c == '"') {
    next_.kind = Token::Kind::string;
    skip_string();
  } else if (c > ' ' && c <= '~') {
    next_.kind = Token::Kind::symbol;
    position_ += is_double_symbol(c, ahead(1)) ? 2 : 1;
  } else {
    fail_at(line_, cat("the byte ", int{static_cast<unsigned char>(c)},
                       " is not PTX, which is ASCII text. Check that this is the right file."));
  }
  next_.text = text_.substr(start, position_ - start);
}

}  // namespace cutwater::ptx
