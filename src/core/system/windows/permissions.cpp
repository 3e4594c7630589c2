#include "core/system/windows/permissions.hpp"

#include <aclapi.h>
#include <sddl.h>

#include "core/system/files.hpp"

namespace cutwater {
namespace {

using LocalMemory = std::unique_ptr<void, decltype(&LocalFree)>;

/// Null if the system does not say.
PSID own_user() {
  static struct {
    TOKEN_USER token;
    std::byte room[SECURITY_MAX_SID_SIZE];
  } user;
  static const bool is_known = [] {
    HANDLE token = nullptr;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
    const win32::Handle closer(token);
    DWORD size = 0;
    return GetTokenInformation(token, TokenUser, &user, sizeof(user), &size) != 0;
  }();
  return is_known ? user.token.User.Sid : nullptr;
}

bool is_trusted_owner(PSID owner) {
  return owner != nullptr &&
         ((own_user() != nullptr && EqualSid(owner, own_user())) ||
          IsWellKnownSid(owner, WinBuiltinAdministratorsSid) || IsWellKnownSid(owner, WinLocalSystemSid));
}

bool is_everyone(PSID group) {
  return IsWellKnownSid(group, WinWorldSid) || IsWellKnownSid(group, WinAuthenticatedUserSid) ||
         IsWellKnownSid(group, WinBuiltinUsersSid) || IsWellKnownSid(group, WinInteractiveSid);
}

bool lets_everyone_write(ACL* rules) {
  if (rules == nullptr) return true;  // No list at all allows everything.
  constexpr ACCESS_MASK writing = FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | WRITE_DAC |
                                  WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
  void* entry = nullptr;
  for (DWORD index = 0; GetAce(rules, index, &entry); ++index) {
    auto* rule = static_cast<ACCESS_ALLOWED_ACE*>(entry);
    if (rule->Header.AceType != ACCESS_ALLOWED_ACE_TYPE || (rule->Header.AceFlags & INHERIT_ONLY_ACE) != 0)
      continue;
    if ((rule->Mask & writing) != 0 && is_everyone(&rule->SidStart)) return true;
  }
  return false;
}

}  // namespace

bool is_trusted_file(const std::string& path) {
  PSID owner = nullptr;
  ACL* rules = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (GetNamedSecurityInfoW(win32::wide_path(path).c_str(), SE_FILE_OBJECT,
                            OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, nullptr, &rules,
                            nullptr, &descriptor) != ERROR_SUCCESS)
    return false;
  const LocalMemory memory(descriptor, &LocalFree);
  return is_trusted_owner(owner) && !lets_everyone_write(rules);
}

namespace win32 {

Permissions::Permissions(PSECURITY_DESCRIPTOR descriptor)
    : descriptor_(descriptor, &LocalFree), attributes_{sizeof(SECURITY_ATTRIBUTES), descriptor, FALSE} {}

Permissions Permissions::for_owner() {
  wchar_t* user = nullptr;
  if (own_user() == nullptr || !ConvertSidToStringSidW(own_user(), &user)) return Permissions(nullptr);
  const LocalMemory memory(user, &LocalFree);
  // P: nothing is inherited. Each rule allows (A) everything (FA), and is handed down (OICI).
  const std::wstring rules = L"D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;" + std::wstring(user) + L")";
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  ConvertStringSecurityDescriptorToSecurityDescriptorW(rules.c_str(), SDDL_REVISION_1, &descriptor, nullptr);
  return Permissions(descriptor);
}

Permissions Permissions::like(const std::wstring& path) {
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  const DWORD status = GetNamedSecurityInfoW(path.c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr,
                                             nullptr, nullptr, nullptr, &descriptor);
  return Permissions(status == ERROR_SUCCESS ? descriptor : nullptr);
}

}  // namespace win32
}  // namespace cutwater
