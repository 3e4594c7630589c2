#pragma once

#include <string>

#include "core/system/windows/win32.hpp"

namespace cutwater::win32 {

/// Who may use a file that is about to be made.
class Permissions {
 public:
  /// This user, the system and its administrators.
  static Permissions for_owner();

  /// Those of an earlier file; where there is none, those that the folder hands down.
  static Permissions like(const std::wstring& path);

  SECURITY_ATTRIBUTES* attributes() noexcept { return &attributes_; }

 private:
  explicit Permissions(PSECURITY_DESCRIPTOR descriptor);

  std::unique_ptr<void, decltype(&LocalFree)> descriptor_;
  SECURITY_ATTRIBUTES attributes_;
};

}  // namespace cutwater::win32
