// Totals, and each thread's scopes and captures.

#include <memory>
#include <string_view>
#include <utility>

#include "capi/conversions.hpp"
#include "core/text.hpp"
#include "cutwater/profile.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

std::uint64_t read_total(std::string_view name) {
  const Stats totals = stats();
  if (name == "launches") return totals.launches;
  if (name == "compiles") return totals.compiles;
  if (name == "bytes_in_use") return totals.bytes_in_use;
  if (name == "bytes_reserved") return totals.bytes_reserved;
  throw ValueError(cat("There is no total \"", name,
                       "\". Choose from: launches, compiles, bytes_in_use, bytes_reserved."));
}

/// This thread's open scopes of one kind. Nothing here has a destructor, since an `atexit` handler may leave
/// one after the thread's objects have gone. So those that are open when a thread ends are leaked.
template <class Scope>
class OpenScopes {
 public:
  template <class... Arguments>
  static void enter(const Arguments&... arguments) {
    innermost_ = new Entry{std::make_unique<Scope>(arguments...), innermost_};
  }

  static std::unique_ptr<Scope> leave() {
    if (innermost_ == nullptr)
      throw ValueError("This thread has nothing to leave. Leave on the thread that entered.");
    const std::unique_ptr<Entry> entry(std::exchange(innermost_, innermost_->outer));
    return std::move(entry->scope);
  }

 private:
  struct Entry {
    std::unique_ptr<Scope> scope;
    Entry* outer;
  };

  static inline thread_local Entry* innermost_ = nullptr;
};

}  // namespace

cw_status cw_stat(const char* name, uint64_t* total) {
  return giving(total, [&] { return read_total(required(name, "the name")); });
}

cw_status cw_stream_enter(cw_stream stream) {
  return guarded([&] { OpenScopes<StreamScope>::enter(to_stream(stream)); });
}

cw_status cw_stream_leave() { return guarded(OpenScopes<StreamScope>::leave); }

cw_status cw_fuse_enter() {
  return guarded([] { OpenScopes<FuseScope>::enter(); });
}

cw_status cw_fuse_leave() {
  return guarded([] { OpenScopes<FuseScope>::leave()->end(); });
}

cw_status cw_range_enter(const char* name) {
  return guarded([&] { OpenScopes<Range>::enter(required(name, "the name")); });
}

cw_status cw_range_leave() { return guarded(OpenScopes<Range>::leave); }

cw_status cw_capture_enter(cw_stream stream) {
  return guarded([&] { OpenScopes<Capture>::enter(to_stream(stream)); });
}

cw_status cw_capture_leave(cw_graph* graph) {
  if (graph == nullptr) return guarded(OpenScopes<Capture>::leave);
  return giving(graph, [] { return make<cw_graph>(OpenScopes<Capture>::leave()->end()); });
}

cw_status cw_graph_replay(cw_graph graph, cw_stream stream) {
  return guarded([&] { stream != nullptr ? get(graph)->replay(*get(stream)) : get(graph)->replay(); });
}

cw_status cw_graph_release(cw_graph graph) {
  return guarded([&] { release(graph); });
}
