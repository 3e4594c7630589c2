#include "cutwater/profile.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "core/formats/json.hpp"
#include "core/system/nvtx.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/device/disposal.hpp"
#include "runtime/device/registry.hpp"
#include "runtime/internals.hpp"
#include "runtime/measure/timeline.hpp"

namespace cutwater {

using detail::Timeline;

namespace {

/// The same in every locale.
std::string fixed(double number, int decimals) {
  char digits[400];
  return {digits, std::to_chars(digits, std::end(digits), number, std::chars_format::fixed, decimals).ptr};
}

std::string aligned(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width - 1, text.size()), ' ') + text;
}

std::string trace_event(const Timeline::Span& span) {
  const detail::Activity& activity = span.activity;
  std::string details = cat(R"("bytes": )", activity.bytes);
  if (activity.grid)
    details += cat(R"(, "grid": ")", *activity.grid, R"(", "block": ")", activity.block, '"');
  return cat(R"({"ph": "X", "name": )", json_string(activity.name), R"(, "pid": )", span.on_host ? 2 : 1,
             R"(, "tid": )", span.track + 1, R"(, "ts": )", fixed(span.start * 1e6, 3), R"(, "dur": )",
             fixed(span.seconds * 1e6, 3), R"(, "args": {)", span.on_host ? "" : details, "}}");
}

std::string name_event(const char* what, int process, std::size_t track, const std::string& name) {
  return cat(R"({"ph": "M", "name": ")", what, R"(", "pid": )", process, R"(, "tid": )", track,
             R"(, "args": {"name": )", json_string(name), "}}");
}

}  // namespace

struct Profile::State {
  explicit State(detail::DeviceState& profiled) : device(profiled), timeline(std::in_place, profiled) {}

  void detach() {
    const std::lock_guard lock(device.lock);
    if (timeline && device.timeline == &*timeline) device.timeline = nullptr;
    slow_path.reset();
  }

  detail::DeviceState& device;
  std::optional<Timeline> timeline;  // Until the end.
  std::optional<detail::SlowPath> slow_path{std::in_place};
  std::vector<Timeline::Span> spans;
};

Profile::Profile(const Device& device) {
  device.synchronize();
  auto state = std::make_unique<State>(detail::Internals::state(device));
  const std::lock_guard lock(state->device.lock);
  if (state->device.timeline != nullptr) {
    throw ValueError(cat(device.name(), " is being profiled already. End that profile first."));
  }
  state->device.timeline = &*state->timeline;
  state_ = std::move(state);
}

Profile::~Profile() {
  if (state_->slow_path) state_->detach();
}

void Profile::end() {
  if (!state_->timeline) return;
  try {
    state_->device.synchronize();
  } catch (...) {
    state_->detach();
    throw;
  }
  state_->detach();
  state_->spans = state_->timeline->finish();
  state_->timeline.reset();
}

const Profile::State& Profile::ended() const {
  if (state_->timeline)
    throw ValueError("The profile has not ended, or ended with an error. Read it after it has.");
  return *state_;
}

std::vector<ProfileRow> Profile::rows() const {
  std::map<std::string_view, std::size_t> positions;
  std::vector<ProfileRow> rows;
  for (const Timeline::Span& span : ended().spans) {
    if (span.on_host) continue;
    const auto [position, is_new] = positions.try_emplace(span.activity.name, rows.size());
    ProfileRow& row = is_new ? rows.emplace_back(ProfileRow{span.activity.name}) : rows[position->second];
    ++row.calls;
    row.seconds += span.seconds;
    row.bytes += span.activity.bytes;
  }
  std::ranges::stable_sort(rows, std::greater(), &ProfileRow::seconds);
  return rows;
}

std::string Profile::table() const {
  const auto line = [](const std::string& calls, const std::string& total, const std::string& each,
                       const std::string& rate, const std::string& name) {
    return cat(aligned(calls, 7), aligned(total, 12), aligned(each, 12), aligned(rate, 10), "  ", name);
  };
  std::string text = line("Calls", "Total, ms", "Each, us", "GB/s", "On " + state_->device.name());
  for (const ProfileRow& row : rows()) {
    text += '\n' + line(cat(row.calls), fixed(row.seconds * 1e3, 3),
                        fixed(row.seconds * 1e6 / static_cast<double>(row.calls), 1),
                        row.bytes != 0 ? fixed(row.bytes_per_second() / 1e9, 1) : "-", row.name);
  }
  return text;
}

std::string Profile::timeline() const {
  std::vector<std::string> events{name_event("process_name", 1, 0, state_->device.name()),
                                  name_event("process_name", 2, 0, "host")};
  std::set<std::pair<bool, std::size_t>> tracks;
  for (const Timeline::Span& span : ended().spans) {
    if (tracks.emplace(span.on_host, span.track).second) {
      events.push_back(name_event("thread_name", span.on_host ? 2 : 1, span.track + 1,
                                  cat(span.on_host ? "thread " : "stream ", span.track + 1)));
    }
    events.push_back(trace_event(span));
  }
  return cat("{\"traceEvents\": [\n", join(events, ",\n"), "\n]}\n");
}

Range::Range(std::string name) : name_(std::move(name)), start_(detail::host_seconds()) {
  push_nvtx_range(name_);
}

Range::~Range() {
  pop_nvtx_range();
  if (!detail::SlowPath::any()) return;
  const Timeline::HostRange range{std::move(name_), std::this_thread::get_id(), start_,
                                  detail::host_seconds()};
  for (detail::DeviceState* device : detail::known_devices()) {
    detail::dispose_under(device->lock, [device, range] {
      if (device->timeline != nullptr) device->timeline->add_range(range);
    });
  }
}

}  // namespace cutwater
