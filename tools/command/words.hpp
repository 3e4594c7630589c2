#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cutwater/error.hpp"

namespace cutwater::command {

/// The command line makes no sense.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A command line, from which each call takes out the words that it asks about.
class Words {
 public:
  explicit Words(std::vector<std::string> words) : words_(std::move(words)) {}

  /// The first word that is not an option. Throws UsageError if there is none.
  std::string take_command();

  bool take_flag(std::string_view name);

  /// The value of `--name VALUE` or `--name=VALUE`.
  std::optional<std::string> take_value(std::string_view name);

  /// Each `-DNAME`, `-IFOLDER`, `-std=...` and `-arch=...`.
  std::vector<std::string> take_compiler_options();

  /// All that is left. Throws UsageError if that includes an option; a negative number is none.
  std::vector<std::string> take_rest();

 private:
  std::vector<std::string> words_;
};

/// Such as "4,4" or "3x5". Throws UsageError, naming `what`, unless each part is a whole number.
std::vector<std::int64_t> to_integers(std::string_view text, char separator, std::string_view what);

}  // namespace cutwater::command
