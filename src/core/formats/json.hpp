#pragma once

#include <string>
#include <string_view>

namespace cutwater {

/// `text` in quotes, escaped as JSON needs. JSON is UTF-8, so bytes that are not, as in a message that quotes
/// a file, are taken as Latin-1.
std::string json_string(std::string_view text);

}  // namespace cutwater
