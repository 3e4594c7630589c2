// The settings, and the two that are no text: where kernels print, and the report on their lines.

#include "cutwater/settings.hpp"

#include <charconv>
#include <mutex>
#include <variant>

#include "capi/conversions.hpp"
#include "capi/thread_text.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/kernel_report.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

struct Setting {
  std::string_view name;
  std::variant<std::string Settings::*, bool Settings::*, int Settings::*, double Settings::*> member;
};

constexpr Setting all_settings[] = {
    {"device", &Settings::device},
    {"cache_dir", &Settings::cache_dir},
    {"cache_only", &Settings::cache_only},
    {"nvrtc", &Settings::nvrtc},
    {"check", &Settings::check},
    {"cpu_devices", &Settings::cpu_devices},
    {"log", &Settings::log},
    {"time_limit", &Settings::time_limit},
    {"cpu_vectors", &Settings::cpu_vectors},
    {"cpu_architecture", &Settings::cpu_architecture},
    {"ignore", &Settings::ignore},
    {"suppressions", &Settings::suppressions},
    {"keep_going", &Settings::keep_going},
    {"wait", &Settings::wait},
};

const Setting& setting_named(const char* name) {
  std::vector<std::string_view> names;
  for (const Setting& setting : all_settings) {
    if (setting.name == required(name, "the name")) return setting;
    names.push_back(setting.name);
  }
  throw ValueError(cat("There is no setting \"", name, "\". Choose from: ", join(names), '.'));
}

void parse_into(std::string& value, std::string_view, std::string_view text) { value = text; }

template <class T>
void parse_into(T& value, std::string_view name, std::string_view text) {
  std::conditional_t<std::same_as<T, bool>, int, T> number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) {
    throw ValueError(cat("The ", name, " setting wants a ", std::integral<T> ? "whole " : "",
                         "number, got \"", text, "\"."));
  }
  value = static_cast<T>(number);
}

void change_settings(const std::function<void(Settings&)>& change) {
  static std::mutex changing;  // Otherwise one of two changes at once would be lost.
  const ForkSafeLock lock(changing);
  Settings changed = settings();
  change(changed);
  configure(changed);
}

}  // namespace

cw_status cw_configure(const char* name, const char* value) {
  return guarded([&] {
    const Setting& setting = setting_named(name);
    required(value, "the value");
    change_settings([&](Settings& all) {
      std::visit([&](auto member) { parse_into(all.*member, name, value); }, setting.member);
    });
  });
}

cw_status cw_setting(const char* name, const char** value) {
  return giving(value, [&] {
    const Settings all = settings();
    return keep_text(Text::other,
                     std::visit([&](auto member) { return cat(all.*member); }, setting_named(name).member));
  });
}

cw_status cw_set_print(void (*print)(void* context, const char* text, uint64_t bytes), void* context) {
  return guarded([&] {
    change_settings([&](Settings& all) {
      all.print = nullptr;
      if (print != nullptr)
        all.print = [=](std::string_view text) { print(context, text.data(), text.size()); };
    });
  });
}

cw_status cw_report_enable(int32_t enabled) {
  return guarded([&] {
    change_settings(
        [&](Settings& all) { all.report = enabled != 0 ? std::make_shared<KernelReport>() : nullptr; });
  });
}

cw_status cw_report_text(const char* form, const char** text) {
  return giving(text, [&] {
    constexpr std::string (KernelReport::*forms[])()
        const = {&KernelReport::table, &KernelReport::html, &KernelReport::lcov};
    const auto write = forms[choose(required(form, "the form"), {"table", "html", "lcov"}, "`form`")];
    const auto report = settings().report;
    if (!report) throw ValueError("Nothing is being counted. Call cw_report_enable before the launches.");
    return keep_text(Text::other, (*report.*write)());
  });
}
