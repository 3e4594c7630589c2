#pragma once

#include <initializer_list>
#include <span>
#include <string>

#include "cutwater/array.hpp"

namespace cutwater {

/// The schedule that would compute the arrays, as text: its kernels, what each reads and writes, and why it
/// is apart from the others. Without arrays, it is that of `synchronize` on the current device. It enqueues
/// and compiles nothing. The text is for people, and may change between releases.
std::string explain(std::span<const Array> arrays = {});

inline std::string explain(std::initializer_list<Array> arrays) {
  return explain(std::span(arrays.begin(), arrays.size()));
}

}  // namespace cutwater
