#include <nanobind/stl/vector.h>

#include "base/bindings.hpp"
#include "base/paths.hpp"
#include "base/records.hpp"
#include "cutwater/error.hpp"
#include "cutwater/kernel_report.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::python {
namespace {

/// A KernelReport that is the settings' for a `with` block.
struct ReportScope {
  static std::shared_ptr<KernelReport> exchange_report(std::shared_ptr<KernelReport> other) {
    Settings changed = settings();
    std::swap(changed.report, other);
    configure(changed);
    return other;
  }

  void start() { replaced.push_back(exchange_report(report)); }

  void stop() {
    if (replaced.empty()) throw ValueError("This KernelReport's `with` block has not been entered.");
    exchange_report(std::move(replaced.back()));
    replaced.pop_back();
    in_call([] { synchronize(); });
  }

  std::shared_ptr<KernelReport> report = std::make_shared<KernelReport>();
  std::vector<std::shared_ptr<KernelReport>> replaced;
};

template <std::string (KernelReport::*write)() const>
nb::object written(const ReportScope& self) {
  return decode((*self.report.*write)());
}

}  // namespace

void bind_kernel_reports(nb::module_& module) {
  nb::class_<LineCounts>(module, "LineCounts",
                         "What one line of a kernel did. A request is a warp's run of an instruction.")
      .def_prop_ro(
          "file", [](const LineCounts& self) { return from_path(self.file); }, "The path of its source.")
      .def_ro("line", &LineCounts::line, "Its number, from 1.")
      .def_ro("runs", &LineCounts::runs, "How often a warp ran it.")
      .def_ro("global_requests", &LineCounts::global_requests, "Loads, stores and atomics of global memory.")
      .def_ro("sectors", &LineCounts::sectors,
              "The aligned runs of 32 bytes that each of those touched, in all.")
      .def_ro("shared_requests", &LineCounts::shared_requests, "Loads, stores and atomics of shared memory.")
      .def_ro("bank_conflicts", &LineCounts::bank_conflicts,
              "The further passes that those would take on a GPU.")
      .def_ro("branches", &LineCounts::branches, "Conditional branches.")
      .def_ro("divergent_branches", &LineCounts::divergent_branches, "Those that parted a warp.")
      .def("__repr__", [](nb::handle self) {
        return show_fields(self, {"file", "line", "runs", "global_requests", "sectors", "shared_requests",
                                  "bank_conflicts", "branches", "divergent_branches"});
      });

  nb::class_<ReportScope>(
      module, "KernelReport",
      "A `with` block that counts what each line of your kernels does on the CPU device.\n\n"
      "Leaving it waits for the current device.")
      .def(nb::init<>())
      .def("__enter__",
           [](nb::handle_t<ReportScope> self) {
             nb::cast<ReportScope&>(self).start();
             return nb::borrow(self);
           })
      .def("__exit__", [](ReportScope& self, const nb::args& /*exception*/) { self.stop(); })
      .def(
          "lines", [](const ReportScope& self) { return self.report->lines(); },
          "The counts, by file and line. Lines that never ran are among them.")
      .def("table", written<&KernelReport::table>,
           "The lines that touched memory or parted a warp, the most wasteful first.")
      .def("html", written<&KernelReport::html>,
           "One page, which needs no other file, with the counts beside the source.")
      .def("lcov", written<&KernelReport::lcov>, "Line coverage, as an lcov tracefile.")
      .def(
          "add_source",
          [](const ReportScope& self, const std::string& name, std::string text) {
            self.report->add_source(name, std::move(text));
          },
          "name"_a, "text"_a, "Gives `html` a source that is no file, and was compiled before the block.");
}

}  // namespace cutwater::python
