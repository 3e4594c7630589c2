#include "capi/status.hpp"

#include <new>

#include "capi/thread_text.hpp"
#include "core/text.hpp"

namespace cutwater::capi {
namespace {

thread_local const char* message_in_shortage = nullptr;  // Set while the latest message could not be kept.

template <class Kind>
bool is(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

cw_status status_of(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const CallbackFailure*>(&error)) return failure->status();
  if (is<BadHandle>(error)) return CW_BAD_HANDLE;
  if (is<ArgumentError>(error)) return CW_ARGUMENT_ERROR;
  if (is<LinAlgError>(error)) return CW_LINALG_ERROR;
  if (is<ValueError>(error)) return CW_VALUE_ERROR;
  if (is<TypeError>(error)) return CW_TYPE_ERROR;
  if (is<IndexError>(error)) return CW_INDEX_ERROR;
  if (is<OverflowError>(error)) return CW_OVERFLOW_ERROR;
  if (is<ClosedError>(error)) return CW_CLOSED_ERROR;
  if (is<CompileError>(error)) return CW_COMPILE_ERROR;
  if (is<LoadError>(error)) return CW_LOAD_ERROR;
  if (is<OutOfMemoryError>(error) || is<std::bad_alloc>(error)) return CW_OUT_OF_MEMORY;
  if (is<DeviceError>(error)) return CW_DEVICE_ERROR;
  if (is<KernelFault>(error)) return CW_KERNEL_FAULT;
  if (is<CaptureError>(error)) return CW_CAPTURE_ERROR;
  return CW_ERROR;
}

cw_status record(const char* function, const char* message, cw_status status) noexcept {
  try {
    // An array function's own message may begin with its name.
    const std::string prefix = cat(function, ": ");
    keep_text(Text::error, std::string_view(message).starts_with(prefix) ? message : prefix + message);
    message_in_shortage = nullptr;
  } catch (const std::bad_alloc&) {
    message_in_shortage = "Out of memory.";
  }
  return status;
}

}  // namespace

cw_status record_failure(const char* function) noexcept {
  try {
    throw;
  } catch (const std::exception& error) {
    return record(function, error.what(), status_of(error));
  } catch (...) {
    return record(function, "A callback threw an exception.", CW_ERROR);
  }
}

void refuse_null(const char* what) { throw ValueError(cat("The pointer to ", what, " is null.")); }

}  // namespace cutwater::capi

const char* cw_status_name(cw_status status) {
  switch (status) {
#define CW_STATUS(name, number) \
  case name: return #name;
    CW_STATUSES(CW_STATUS)
#undef CW_STATUS
    default: return "an unknown status";
  }
}

const char* cw_last_error() {
  using namespace cutwater::capi;
  return message_in_shortage != nullptr ? message_in_shortage : kept_text(Text::error);
}

const char* cw_version() { return CUTWATER_VERSION; }
