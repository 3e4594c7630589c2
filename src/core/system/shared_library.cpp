#include "core/system/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

namespace cutwater {

std::optional<SharedLibrary> SharedLibrary::open(const std::string& name, std::string& reason) {
  if (void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return SharedLibrary(handle);
  reason = dlerror();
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
