#include "core/system/windows/win32.hpp"

#include <system_error>

#include "core/system/files.hpp"
#include "core/text.hpp"

namespace cutwater::win32 {

std::wstring wide(std::string_view text) {
  if (text.find('\0') != npos) return {};
  std::wstring result(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  result.resize(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, result.data(), size));
  return result;
}

std::string narrow(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  result.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), result.data(),
                                    static_cast<int>(result.size()), nullptr, nullptr));
  return result;
}

std::wstring wide_path(std::string_view path) {
  const std::wstring given = wide(path);
  const std::wstring full = text_from(
      [&](wchar_t* text, DWORD size) { return GetFullPathNameW(given.c_str(), size, text, nullptr); });
  constexpr std::size_t longest_plain_folder = MAX_PATH - 13;
  if (full.size() < longest_plain_folder || full.starts_with(LR"(\\?\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

std::string narrow_path(std::wstring_view path) {
  const std::string text = with_forward_slashes(narrow(path));
  if (text.starts_with("//?/UNC/")) return '/' + text.substr(7);
  return text.starts_with("//?/") ? text.substr(4) : text;
}

std::string last_error() {
  const DWORD code = GetLastError();
  // The common ones get the words that they have on other systems.
  const std::error_condition common = std::system_category().default_error_condition(static_cast<int>(code));
  if (common == std::errc::no_such_file_or_directory || common == std::errc::permission_denied)
    return common.message();
  wchar_t text[512];
  const DWORD size = FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
      code, 0, text, std::size(text), nullptr);
  std::string message = narrow({text, size});
  message.erase(message.find_last_not_of(". \r\n") + 1);
  return message.empty() ? cat("Windows error ", code) : message;
}

std::string file_of(HMODULE module) {
  return narrow_path(
      text_from([&](wchar_t* text, DWORD size) { return GetModuleFileNameW(module, text, size); }));
}

HMODULE module_at(const void* address) noexcept {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     static_cast<const wchar_t*>(address), &module);
  return module;
}

}  // namespace cutwater::win32
