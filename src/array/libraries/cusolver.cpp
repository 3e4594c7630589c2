#include "array/libraries/cusolver.hpp"

#include "array/libraries/per_device.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail::cusolver {

Library::Library(DeviceState& gpu) : gpu_(gpu) {
  const SharedLibrary library = open_library(NvidiaLibrary::cusolver, gpu.properties());
  CUTWATER_CUSOLVER_FUNCTIONS(CUTWATER_RESOLVE_ROW, CUTWATER_RESOLVE_TYPED)
#define CUTWATER_FIND_ROW(name, symbol, ...) name = library.find<Status(__VA_ARGS__)>(#symbol);
  CUTWATER_CUSOLVER_LATER_FUNCTIONS(CUTWATER_FIND_ROW)
#undef CUTWATER_FIND_ROW
}

Library& Library::of(DeviceState& gpu) {
  return *once_per_device<Library>(gpu, [&] { return new Library(gpu); });
}

Session Library::borrow() {
  Session session;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    session = idle_.back();
    idle_.pop_back();
    return session;
  }
  in_context(gpu_, [&] {
    check(create(&session.handle), "start");
    check(create_options(&session.options), "start");
    check(create_jacobi_options(&session.jacobi), "start");
  });
  return session;
}

void Library::give_back(const Session& session) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(session);
}

void Library::check(Status status, std::string_view action) const {
  if (status == Status::success) return;
  const std::string message = cat("cuSOLVER could not ", action, " on ", gpu_.name(), ": its status is ",
                                  static_cast<int>(status), '.');
  if (status == Status::alloc_failed) throw OutOfMemoryError(cat(message, " Free some device memory."));
  throw DeviceError(message);
}

}  // namespace cutwater::detail::cusolver
