// What a program will run, and what it has run: `explain`, `profile` and named ranges.

#include <nanobind/stl/vector.h>

#include <memory>

#include "base/bindings.hpp"
#include "base/records.hpp"
#include "cutwater/error.hpp"
#include "cutwater/explain.hpp"
#include "cutwater/profile.hpp"

namespace cutwater::python {
namespace {

void print_schedule(const nb::args& objects, nb::handle file) {
  std::vector<Array> arrays;
  for (const nb::handle object : objects) arrays.push_back(expect_array(object));
  const std::string text = in_call([&] { return explain(arrays); });
  nb::module_::import_("builtins").attr("print")(text, "end"_a = "", "file"_a = file);
}

/// A Profile that runs for a `with` block.
struct ProfileBlock {
  std::shared_ptr<const Profile> entered() const {
    if (!profile)
      throw ValueError("The profile has not run. Use it in a `with` block, and read it afterwards.");
    return profile;
  }

  std::optional<Device> device;
  std::shared_ptr<Profile> profile;
};

nb::handle enter_profile(nb::pointer_and_handle<ProfileBlock> self) {
  const std::optional<Device>& device = self.p->device;
  self.p->profile = in_call([&] { return std::make_shared<Profile>(device ? *device : Device::current()); });
  return self.h;
}

void leave_profile(const ProfileBlock& self, const nb::args& /*exception*/) {
  if (const std::shared_ptr<Profile> profile = self.profile) in_call([&] { profile->end(); });
}

void save_timeline(const ProfileBlock& self, nb::handle path) {
  const std::string text = self.entered()->timeline();
  nb::module_::import_("pathlib").attr("Path")(path).attr("write_bytes")(nb::bytes(text.data(), text.size()));
}

/// A Range for each `with` block that it is in.
struct RangeBlock {
  std::string name;
  std::vector<std::shared_ptr<Range>> open;
};

void leave_range(RangeBlock& self, const nb::args& /*exception*/) {
  if (self.open.empty()) throw ValueError("This range is in no `with` block.");
  std::shared_ptr<Range> range = std::move(self.open.back());
  self.open.pop_back();
  in_call([&] { range.reset(); });
}

}  // namespace

void bind_profiles(nb::module_& module) {
  module.def("explain", print_schedule, "arrays"_a, "file"_a = nb::none(),
             "Prints the kernels that would compute the arrays, what each reads and writes, and why they are "
             "apart.\n\n"
             "Without arrays, it explains what `synchronize` would enqueue. It runs and compiles nothing.");

  nb::class_<ProfileRow>(module, "ProfileRow", "The runs of one kernel, or the copies of one kind.")
      .def_ro("name", &ProfileRow::name, "Of the kernel or the copy.")
      .def_ro("calls", &ProfileRow::calls, "How often it ran.")
      .def_ro("seconds", &ProfileRow::seconds, "In all.")
      .def_ro("bytes", &ProfileRow::bytes, "The size of the arrays that the calls named.")
      .def_prop_ro("bytes_per_second", &ProfileRow::bytes_per_second, "`bytes` over `seconds`.")
      .def("__repr__", [](nb::handle self) {
        return show_fields(self, {"name", "calls", "seconds", "bytes"});
      });
  const auto table = [](const ProfileBlock& self) { return self.entered()->table(); };
  nb::class_<ProfileBlock>(
      module, "profile",
      "A `with` block that times each kernel and copy on a device. Print it afterwards for a table.")
      .def(
          "__init__", [](ProfileBlock* self, MaybeDevice device) { new (self) ProfileBlock{device}; },
          "device"_a = nb::none())
      .def("__enter__", enter_profile)
      .def("__exit__", leave_profile)
      .def_prop_ro(
          "rows", [](const ProfileBlock& self) { return self.entered()->rows(); }, "The longest first.")
      .def("table", table, "The rows, as text.")
      .def("save_timeline", save_timeline, "path"_a, "Writes a trace that Perfetto opens.")
      .def("__str__", table);

  nb::class_<RangeBlock>(module, "Range",
                         "A `with` block that has a name in Nsight, through NVTX, and in a `profile`.")
      .def(
          "__init__", [](RangeBlock* self, std::string name) { new (self) RangeBlock{std::move(name)}; },
          "name"_a)
      .def("__enter__", [](RangeBlock& self) { self.open.push_back(std::make_shared<Range>(self.name)); })
      .def("__exit__", leave_range);
}

}  // namespace cutwater::python
