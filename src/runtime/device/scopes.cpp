#include "runtime/device/scopes.hpp"

#include <algorithm>

#include "runtime/device/registry.hpp"
#include "runtime/internals.hpp"

namespace cutwater {
namespace {

struct Choice {
  const void* scope;
  detail::DeviceState* device;
  detail::StreamState* stream;  // Null for a DeviceScope.
};

/// This thread's open scopes, innermost last; null where there are none, which keeps it trivial to destroy.
thread_local std::vector<Choice>* choices = nullptr;

void enter(const Choice& choice) {
  if (choices == nullptr) choices = new std::vector<Choice>;
  choices->push_back(choice);
}

/// Scopes may end in any order, as those of interleaved coroutines do.
void leave(const void* scope) noexcept {
  if (choices == nullptr) return;
  std::erase_if(*choices, [scope](const Choice& choice) { return choice.scope == scope; });
  if (choices->empty()) delete std::exchange(choices, nullptr);
}

}  // namespace

detail::DeviceState& detail::current_device() {
  return choices != nullptr ? *choices->back().device : default_device();
}

[[gnu::hot]] detail::StreamState& detail::chosen_stream(DeviceState& device) {
  if (const std::vector<Choice>* open = choices) {
    const auto found = std::find_if(open->rbegin(), open->rend(), [&device](const Choice& choice) {
      return choice.device == &device && choice.stream != nullptr;
    });
    if (found != open->rend()) return *found->stream;
  }
  return device.default_stream();
}

DeviceScope::DeviceScope(const Device& device) { enter({this, &detail::Internals::state(device), nullptr}); }

DeviceScope::~DeviceScope() { leave(this); }

StreamScope::StreamScope(Stream stream) : stream_(std::move(stream)) {
  detail::StreamState& state = detail::Internals::itself(stream_);
  enter({this, &state.device(), &state});
}

StreamScope::~StreamScope() { leave(this); }

}  // namespace cutwater
