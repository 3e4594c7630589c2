#pragma once

#include <string>

// Texts whose addresses C callers hold. A thread's objects are destroyed before the `atexit` handlers and the
// static destructors that may still call us, so these are not plain `thread_local` strings.

namespace cutwater::capi {

enum class Text { error, log, other };

/// Replaces this thread's text of that kind, and gives its characters.
const char* keep_text(Text kind, std::string text);

/// The latest that this thread has kept, or "".
const char* kept_text(Text kind) noexcept;

}  // namespace cutwater::capi
