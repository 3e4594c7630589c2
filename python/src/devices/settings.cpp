#include "cutwater/settings.hpp"

#include <mutex>

#include "base/bindings.hpp"
#include "base/paths.hpp"
#include "base/records.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

void change_settings(nb::handle device, nb::handle cache_dir, nb::handle nvrtc, std::optional<bool> check,
                     std::optional<int> cpu_devices, const std::optional<std::string>& log,
                     std::optional<double> time_limit, const std::optional<std::string>& cpu_vectors,
                     const std::optional<std::string>& wait, std::optional<bool> cache_only,
                     std::optional<int> cpu_architecture, const std::optional<std::string>& ignore,
                     nb::handle suppressions, std::optional<bool> keep_going) {
  Settings changed = settings();
  // A name is not looked up here, since that would start the devices before `cpu_devices` applies.
  if (nb::isinstance<nb::str>(device)) {
    changed.device = nb::cast<std::string>(device);
  } else if (!device.is_none()) {
    changed.device = from_python<AnyDevice>(device).name();
  }
  if (!cache_dir.is_none()) changed.cache_dir = to_path(cache_dir);
  if (!nvrtc.is_none()) changed.nvrtc = to_path(nvrtc);
  changed.cache_only = cache_only.value_or(changed.cache_only);
  changed.check = check.value_or(changed.check);
  changed.cpu_devices = cpu_devices.value_or(changed.cpu_devices);
  changed.log = log.value_or(changed.log);
  changed.time_limit = time_limit.value_or(changed.time_limit);
  changed.cpu_vectors = cpu_vectors.value_or(changed.cpu_vectors);
  changed.cpu_architecture = cpu_architecture.value_or(changed.cpu_architecture);
  changed.ignore = ignore.value_or(changed.ignore);
  if (!suppressions.is_none()) changed.suppressions = to_path(suppressions);
  changed.keep_going = keep_going.value_or(changed.keep_going);
  changed.wait = wait.value_or(changed.wait);
  in_call([&] { configure(changed); });
}

/// Collects in C++, because the device's threads must not wait for the interpreter.
class KernelOutput {
 public:
  void start() {
    replaced_.push_back(exchange_printer([printed = printed_](std::string_view text) {
      const std::lock_guard lock(printed->mutex);
      printed->text += text;
    }));
  }

  void stop() {
    if (replaced_.empty()) throw ValueError("This KernelOutput's `with` block has not been entered.");
    exchange_printer(std::move(replaced_.back()));
    replaced_.pop_back();
    in_call([] { synchronize(); });
  }

  nb::object text() const {
    const std::lock_guard lock(printed_->mutex);
    return decode(printed_->text);
  }

 private:
  using Printer = decltype(Settings::print);

  struct Printed {
    std::mutex mutex;
    std::string text;
  };

  static Printer exchange_printer(Printer printer) {
    Settings changed = settings();
    std::swap(changed.print, printer);
    configure(changed);
    return printer;
  }

  std::shared_ptr<Printed> printed_ = std::make_shared<Printed>();
  std::vector<Printer> replaced_;
};

}  // namespace

void bind_settings(nb::module_& module) {
  nb::class_<Settings>(module, "Settings", "A snapshot of the process's settings. `configure` changes them.")
      .def_ro("device", &Settings::device, "The default device. Empty means the first GPU, else the CPU.")
      .def_prop_ro(
          "cache_dir", [](const Settings& self) { return from_path(self.cache_dir); },
          "Where compiled kernels are kept. Empty means the user's cache folder.")
      .def_prop_ro(
          "nvrtc", [](const Settings& self) { return from_path(self.nvrtc); },
          "The NVRTC library or its folder. It is read at the first compile.")
      .def_ro("cache_only", &Settings::cache_only, "What is not in the cache is a CompileError.")
      .def_ro("check", &Settings::check, "The CPU device also finds races and reads of unwritten memory.")
      .def_ro("cpu_devices", &Settings::cpu_devices,
              "How many CPU devices there are. It is read when a device is first used.")
      .def_ro("log", &Settings::log, "Any of 'compiles', 'source' and 'launches', with commas between.")
      .def_ro("time_limit", &Settings::time_limit,
              "Seconds after which a kernel of yours that still runs is a fault; 0 for never.")
      .def_ro("cpu_vectors", &Settings::cpu_vectors,
              "The CPU device's widest instructions: 'avx512', 'avx2' or 'portable'.")
      .def_ro("cpu_architecture", &Settings::cpu_architecture,
              "The compute capability, such as 75, of the GPU that the CPU device presents.")
      .def_ro("ignore", &Settings::ignore,
              "Kinds of report that the CPU device does not make, with commas between.")
      .def_prop_ro(
          "suppressions", [](const Settings& self) { return from_path(self.suppressions); },
          "A file that names known reports, which it does not make either.")
      .def_ro("keep_going", &Settings::keep_going,
              "A kernel on the CPU device goes on after a report, and its fault lists them all.")
      .def_ro("wait", &Settings::wait,
              "How a thread waits for a GPU: 'spin', 'yield' or 'block'. Empty spins, then blocks.")
      .def("__repr__", [](nb::handle self) {
        return show_fields(
            self, {"device", "cache_dir", "cache_only", "nvrtc", "check", "cpu_devices", "log", "time_limit",
                   "cpu_vectors", "cpu_architecture", "ignore", "suppressions", "keep_going", "wait"});
      });
  module.def("settings", settings, "The settings in force.");
  module.def("configure", change_settings, nb::kw_only(), "device"_a = nb::none(), "cache_dir"_a = nb::none(),
             "nvrtc"_a = nb::none(), "check"_a = nb::none(), "cpu_devices"_a = nb::none(),
             "log"_a = nb::none(), "time_limit"_a = nb::none(), "cpu_vectors"_a = nb::none(),
             "wait"_a = nb::none(), "cache_only"_a = nb::none(), "cpu_architecture"_a = nb::none(),
             "ignore"_a = nb::none(), "suppressions"_a = nb::none(), "keep_going"_a = nb::none(),
             "Changes the settings that are given, for all threads. See `Settings`.");

  nb::class_<KernelOutput>(module, "KernelOutput",
                           "A `with` block that collects what the CPU kernels launched in it print.\n\n"
                           "Leaving it waits for the current device.")
      .def(nb::init<>())
      .def("__enter__",
           [](nb::handle_t<KernelOutput> self) {
             nb::cast<KernelOutput&>(self).start();
             return nb::borrow(self);
           })
      .def("__exit__", [](KernelOutput& self, const nb::args& /*exception*/) { self.stop(); })
      .def_prop_ro("text", &KernelOutput::text, "What has been printed so far.");

  nb::class_<Stats>(module, "Stats", "Totals for the process, over all devices.")
      .def_ro("launches", &Stats::launches, "Kernels enqueued.")
      .def_ro("compiles", &Stats::compiles, "Runs of the compiler. A cache hit is none.")
      .def_ro("bytes_in_use", &Stats::bytes_in_use, "Device memory that live arrays asked for.")
      .def_ro("bytes_reserved", &Stats::bytes_reserved, "Device memory that the pools hold, in use or not.")
      .def("__repr__", [](nb::handle self) {
        return show_fields(self, {"launches", "compiles", "bytes_in_use", "bytes_reserved"});
      });
  module.def("stats", stats, as_call, "A snapshot of the totals.");
}

}  // namespace cutwater::python
