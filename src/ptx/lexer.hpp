#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace cutwater::ptx {

struct Token {
  /// A `directive` is any word that starts with a dot. A `symbol` is punctuation or an operator.
  enum class Kind : std::uint8_t { end, name, directive, number, string, symbol };

  Kind kind = Kind::end;
  std::string_view text;
  int line = 0;
};

/// How much of a token a message repeats.
constexpr std::size_t longest_quote = 60;

/// Whether `text` starts with a preprocessor's line marker, or with the debug data of PTX 1.
bool is_ignored_line(std::string_view text);

/// Throws the LoadError for a mistake on `line`.
[[noreturn]] void fail_at(int line, std::string_view problem);

/// Splits text into tokens, one ahead of the parser.
class Lexer {
 public:
  Lexer(std::string_view text, int first_line);

  const Token& peek() const { return next_; }
  bool at(Token::Kind kind) const { return next_.kind == kind; }
  bool at(std::string_view text) const { return next_.text == text; }

  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view what);

  /// Takes a braced block with all that it holds, and returns its text.
  std::string_view skip_block();

  /// Takes everything through the next semicolon.
  void skip_statement();

  /// Takes what is left of `line`, for the directives that have no terminator.
  void skip_line(int line);

  /// Fails, saying that `what` should have come next.
  [[noreturn]] void fail_expecting(std::string_view what) const;

  /// Bounds the parser's recursion, for as long as it lives.
  class Nesting {
   public:
    explicit Nesting(Lexer& lexer);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

 private:
  char ahead(std::size_t distance = 0) const {
    return position_ + distance < text_.size() ? text_[position_ + distance] : '\0';
  }
  void skip_blanks();
  void skip_comment();
  void skip_word();
  void skip_number();
  void skip_string();
  void scan();

  std::string_view text_;
  std::size_t position_ = 0;
  int line_;
  int depth_ = 0;
  Token next_;
};

}  // namespace cutwater::ptx
