#include "words.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/text.hpp"

namespace cutwater::command {

std::string Words::take_command() {
  const auto word =
      std::ranges::find_if(words_, [](const std::string& each) { return !each.starts_with('-'); });
  if (word == words_.end()) throw UsageError("Start with a command.");
  std::string command = std::move(*word);
  words_.erase(word);
  return command;
}

bool Words::take_flag(std::string_view name) { return std::erase(words_, name) != 0; }

std::optional<std::string> Words::take_value(std::string_view name) {
  const std::string joined = cat(name, '=');
  const auto word = std::ranges::find_if(
      words_, [&](const std::string& each) { return each == name || each.starts_with(joined); });
  if (word == words_.end()) return {};
  const bool is_apart = *word == name;
  if (is_apart && word + 1 == words_.end()) throw UsageError(cat(name, " needs a value."));
  std::string value = is_apart ? word[1] : word->substr(joined.size());
  words_.erase(word, word + (is_apart ? 2 : 1));
  return value;
}

std::vector<std::string> Words::take_compiler_options() {
  const auto is_ours = [](std::string_view word) {
    const auto begins = [&](std::string_view prefix) {
      return word.size() > prefix.size() && word.starts_with(prefix);
    };
    return !(begins("-D") || begins("-I") || begins("-std=") || begins("-arch="));
  };
  const auto theirs = std::stable_partition(words_.begin(), words_.end(), is_ours);
  std::vector<std::string> options(theirs, words_.end());
  words_.erase(theirs, words_.end());
  return options;
}

std::vector<std::string> Words::take_rest() {
  for (const std::string& word : words_) {
    const bool is_number = word == "-inf" || word.find_first_of("0123456789.") == 1;
    if (word.starts_with('-') && !is_number)
      throw UsageError(cat("The option ", word, " is unknown, or repeated."));
  }
  return std::exchange(words_, {});
}

std::vector<std::int64_t> to_integers(std::string_view text, char separator, std::string_view what) {
  std::vector<std::int64_t> values;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data();; ++next) {
    const auto [stop, error] = std::from_chars(next, end, values.emplace_back());
    if (error != std::errc{} || (stop != end && *stop != separator)) {
      throw UsageError(
          cat(what, " wants whole numbers with '", separator, "' between them, got \"", text, "\"."));
    }
    if (stop == end) return values;
    next = stop;
  }
}

}  // namespace cutwater::command
