#pragma once

// Windows' header, and what all of this folder needs to call it. Only the wide calls are used, since the
// narrow ones lose each letter that the user's code page lacks.

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

namespace cutwater::win32 {

/// From UTF-8. Empty if it is not that, or holds a zero byte, at which the system would stop.
std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);

/// A path as the calls take it, however long it is.
std::wstring wide_path(std::string_view path);

/// A path from the system, with forward slashes and no `\\?\` before it.
std::string narrow_path(std::wstring_view path);

/// Why the thread's latest call failed, without a full stop.
std::string last_error();

/// The text from a call that fills a buffer, or else gives a size no smaller than the buffer's. Empty on
/// failure.
template <class Call>
std::wstring text_from(const Call& call) {
  for (std::wstring text(MAX_PATH, L'\0');;) {
    const std::size_t size = call(text.data(), static_cast<DWORD>(text.size()));
    if (size < text.size()) return text.erase(size);
    text.resize(2 * size);
  }
}

/// The file of a loaded library. Null gives the program's.
std::string file_of(HMODULE module);

/// The program or library that holds an address, or null.
HMODULE module_at(const void* address) noexcept;

struct HandleCloser {
  void operator()(HANDLE handle) const noexcept { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

}  // namespace cutwater::win32
