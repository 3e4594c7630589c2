#include "core/system/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "core/system/address_limit.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {

std::optional<SharedLibrary> SharedLibrary::open(const std::string& name, std::string& reason) {
  if (void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return SharedLibrary(handle);
  reason = dlerror();
  // Whoever hears that a library is missing would say to install it.
  const bool is_unmapped = reason.find("failed to map") != npos || reason.find("cannot map") != npos;
  if (is_unmapped && addresses_left())
    throw OutOfMemoryError(cat("There is no room to open ", name, ". ", explain_host_shortage()));
  return std::nullopt;
}

std::optional<SharedLibrary> SharedLibrary::find_loaded(const std::string& soname) {
  if (void* handle = dlopen(soname.c_str(), RTLD_LAZY | RTLD_NOLOAD)) return SharedLibrary(handle);
  return std::nullopt;
}

std::string SharedLibrary::path() const {
  link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

void* SharedLibrary::find_address(const char* name) const { return dlsym(handle_, name); }

}  // namespace cutwater
