#include <nanobind/stl/vector.h>

#include "base/bindings.hpp"
#include "base/records.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/measure.hpp"

namespace cutwater::python {
namespace {

/// Evaluates the Arrays in what a function returned, however it nests them.
void evaluate(nb::handle result, int depth = 0) {
  constexpr int deepest = 16;  // A list may hold itself.
  if (is_array(result)) {
    in_call([&] { array_in(result).eval(); });
  } else if (nb::isinstance<nb::dict>(result)) {
    evaluate(nb::borrow<nb::dict>(result).values(), depth);
  } else if ((nb::isinstance<nb::list>(result) || nb::isinstance<nb::tuple>(result)) && depth < deepest) {
    for (const nb::handle item : nb::tuple(result)) evaluate(item, depth + 1);
  }
}

void run_and_evaluate(nb::handle function) {
  const InPython in_python;
  evaluate(call_python(function, {}));
}

Timing time_function(nb::handle function, int warmup, std::optional<int> repeat, double seconds) {
  expect_function(function, "benchmark");
  return in_call([&] { return benchmark([&] { run_and_evaluate(function); }, {warmup, repeat, seconds}); });
}

/// Runs Python code for a candidate. The errors by which `tune` passes one over reach it as its own.
template <class Function>
auto as_trial(const Function& function) {
  const InPython in_python;
  try {
    return function();
  } catch (const nb::python_error& error) {
    for (const char* name : {"ArgumentError", "CompileError", "LoadError", "OutOfMemoryError"}) {
      if (error.matches(nb::module_::import_("cutwater.errors").attr(name)))
        throw ArgumentError(nb::str(error.value()).c_str());
    }
    throw;
  }
}

struct Tuned {
  nb::list choices;
  Tuning tuning;
};

/// Each way to take one value for each name, as a dict.
nb::list combinations(const nb::dict& space) {
  const nb::handle dict(&PyDict_Type);
  const nb::object zip = nb::module_::import_("builtins").attr("zip");
  for (const auto& [name, values] : space) {
    if (nb::isinstance<nb::str>(name) && !nb::isinstance<nb::str>(values) && nb::hasattr(values, "__iter__"))
      continue;
    throw TypeError(cat("tune: `space` maps names to lists of values, got ", nb::repr(name).c_str(), ": ",
                        nb::repr(values).c_str(), '.'));
  }
  nb::list choices;
  for (const nb::handle values : nb::module_::import_("itertools").attr("product")(*space.values())) {
    choices.append(dict(zip(space, values)));
  }
  return choices;
}

Tuned tune_function(nb::handle function, const nb::dict& space, std::string_view key, int warmup,
                    std::optional<int> repeat, double seconds) {
  expect_function(function, "tune");
  Tuned result{combinations(space)};
  std::vector<std::string> names;
  for (const nb::handle choice : result.choices) names.emplace_back(nb::repr(choice).c_str());
  nb::object work;
  const auto prepare = [&](std::size_t index) -> std::function<void()> {
    as_trial([&] {
      const nb::object bound =
          nb::module_::import_("functools").attr("partial")(function, **result.choices[index]);
      work = call_python(bound, {});
      if (PyCallable_Check(work.ptr()) == 0) work = bound;
    });
    return [&] { as_trial([&] { run_and_evaluate(work); }); };
  };
  result.tuning = in_call([&] { return tune(key, names, prepare, {warmup, repeat, seconds}); });
  return result;
}

nb::list trials_of(const Tuned& tuned) {
  nb::list trials;
  for (const Trial& trial : tuned.tuning.trials) {
    const nb::object outcome = trial.seconds ? nb::cast(*trial.seconds) : decode(trial.problem);
    trials.append(nb::make_tuple(tuned.choices[trials.size()], outcome));
  }
  return trials;
}

}  // namespace

void bind_benchmarks(nb::module_& module) {
  const auto warmup = "warmup"_a = BenchmarkOptions().warmup;
  const auto repeat = "repeat"_a = nb::none();
  const auto seconds = "seconds"_a = BenchmarkOptions().seconds;
  nb::class_<Timing>(module, "Timing", "The device's time for one run, in seconds.")
      .def_ro("median", &Timing::median, "Of the samples, in seconds.")
      .def_ro("minimum", &Timing::minimum, "The shortest sample.")
      .def_ro("maximum", &Timing::maximum, "The longest sample.")
      .def_ro("spread", &Timing::spread, "The width of the middle half of the samples.")
      .def_ro("samples", &Timing::samples, "In the order of the runs.")
      .def("__repr__", [](const Timing& self) {
        return nb::str("<Timing {:.1f} us, spread {:.1f} us, {} runs>")
            .format(self.median * 1e6, self.spread * 1e6, self.samples.size());
      });
  module.def(
      "benchmark", time_function, "function"_a, nb::kw_only(), warmup, repeat, seconds,
      "Times what `function` enqueues on the current device, evaluating the arrays that it returns.\n\n"
      "After `warmup` runs it times `repeat` more: by default, as many as fit in `seconds`, from 5 to 1000.");

  nb::class_<Tuned>(module, "Tuning", "What `tune` found.")
      .def_prop_ro(
          "best", [](const Tuned& self) -> nb::object { return self.choices[self.tuning.best]; },
          "The fastest choice, as a dict.")
      .def_prop_ro(
          "seconds", [](const Tuned& self) { return *self.tuning.trials[self.tuning.best].seconds; },
          "Its time.")
      .def_prop_ro("trials", trials_of,
                   "Each choice, with its seconds, or with the reason that it cannot run.")
      .def_prop_ro(
          "remembered", [](const Tuned& self) { return self.tuning.remembered; },
          "Whether it came from the cache.")
      .def("__repr__", [](nb::handle self) {
        return show_fields(self, {"best", "seconds", "remembered"});
      });
  module.def("tune", tune_function, "function"_a, "space"_a, nb::kw_only(), "key"_a, warmup, repeat, seconds,
             "Times `function(**choice)` for each choice of one value for each name in `space`, to find\n"
             "the fastest.\n\n"
             "If it returns a function, only that is timed. The result is kept in the kernel cache under\n"
             "`key`, the space and the device's model, so put whatever else it depends on, such as source\n"
             "and sizes, in `key`.");
}

}  // namespace cutwater::python
