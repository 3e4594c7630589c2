#pragma once

#include <string>
#include <string_view>

namespace cutwater::compiler {

/// 32 hexadecimal digits that tell contents apart. It guards against accidents, not against an adversary.
std::string digest(std::string_view bytes);

}  // namespace cutwater::compiler
