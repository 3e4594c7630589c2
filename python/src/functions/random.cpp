#include "cutwater/random.hpp"

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "base/array_likes.hpp"
#include "base/bindings.hpp"

namespace cutwater::python {
namespace {

using random::Generator;
using random::Size;

/// The array itself, or host data uploaded to the device of `beside` if that is an array.
Array on_device(nb::handle values, nb::handle beside, std::optional<DType> dtype = {}) {
  return to_array(values, is_array(beside) ? array_in(beside).device() : in_call(Device::current), dtype);
}

/// A distribution's parameter. As in NumPy, it may be a list or a host array.
class Parameter {
 public:
  explicit Parameter(nb::handle object, nb::handle other = nb::none(), DType kind = DType::float64)
      : number_(find_number_for(object, kind)) {
    const bool is_list = PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
    if (!number_)
      array_ = on_device(object, other, is_list && is_inexact(kind) ? std::optional(kind) : std::nullopt);
  }

  operator Operand() const { return number_ ? Operand(*number_) : Operand(*array_); }

 private:
  std::optional<Scalar> number_;
  std::optional<Array> array_;
};

template <Array (Generator::*method)(const Operand&, const Size&, DType)>
Array with_one(Generator& self, nb::handle first, const Size& size, DType dtype) {
  const Parameter a(first);
  return in_call([&] { return (self.*method)(a, size, dtype); });
}

template <Array (Generator::*method)(const Operand&, const Operand&, const Size&, DType)>
Array with_two(Generator& self, nb::handle first, nb::handle second, const Size& size, DType dtype) {
  const Parameter a(first, second);
  const Parameter b(second, first);
  return in_call([&] { return (self.*method)(a, b, size, dtype); });
}

Array poisson(Generator& self, nb::handle lam, const Size& size) {
  const Parameter mean(lam);
  return in_call([&] { return self.poisson(mean, size); });
}

Array binomial(Generator& self, nb::handle n, nb::handle p, const Size& size) {
  const Parameter trials(n, p, DType::int64);
  const Parameter chance(p, n);
  return in_call([&] { return self.binomial(trials, chance, size); });
}

Array integers(Generator& self, nb::handle low, nb::handle high, const Size& size, DType dtype,
               bool endpoint) {
  const Parameter from(low, high, DType::int64);
  const Parameter to(high, low, DType::int64);
  return in_call([&] { return self.integers(from, to, size, dtype, endpoint); });
}

Array choose_numbers(Generator& self, std::int64_t count, const Shape& size, bool replace, nb::handle p) {
  random::Choosing how{.replace = replace};
  if (!p.is_none()) how.p = expect_array(p);
  return in_call([&] { return self.choice(count, size, how); });
}

using Saved = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>;

Saved state_of(const Generator& self) {
  const Generator::State state = self.state();
  return {state.key, state.position, state.children};
}

void restore(Generator& self, const Saved& saved) {
  self.set_state({std::get<0>(saved), std::get<1>(saved), std::get<2>(saved)});
}

}  // namespace

void bind_random(nb::module_& module) {
  const auto size = "size"_a.none();
  const auto dtype = "dtype"_a;
  const auto first = "first"_a;
  const auto second = "second"_a;
  nb::class_<Generator>(module, "Philox")
      .def(nb::init<>())
      .def(
          "__init__",
          [](Generator* self, const std::vector<std::uint64_t>& words) { new (self) Generator(words); },
          "words"_a)
      .def_prop_rw("state", state_of, restore)
      .def("spawn", &Generator::spawn, "count"_a)
      .def("random", &Generator::random, size, dtype, as_call)
      .def("standard_normal", &Generator::standard_normal, size, dtype, as_call)
      .def("standard_exponential", &Generator::standard_exponential, size, dtype, as_call)
      .def("standard_gamma", with_one<&Generator::standard_gamma>, first, size, dtype)
      .def("exponential", with_one<&Generator::exponential>, first, size, dtype)
      .def("chisquare", with_one<&Generator::chisquare>, first, size, dtype)
      .def("uniform", with_two<&Generator::uniform>, first, second, size, dtype)
      .def("normal", with_two<&Generator::normal>, first, second, size, dtype)
      .def("lognormal", with_two<&Generator::lognormal>, first, second, size, dtype)
      .def("gamma", with_two<&Generator::gamma>, first, second, size, dtype)
      .def("beta", with_two<&Generator::beta>, first, second, size, dtype)
      .def("poisson", poisson, first, size)
      .def("binomial", binomial, first, second, size)
      .def("integers", integers, first, second, size, dtype, "endpoint"_a)
      .def("choice", choose_numbers, "count"_a, "size"_a, "replace"_a, "p"_a.none())
      .def("permutation", nb::overload_cast<std::int64_t>(&Generator::permutation), "count"_a, as_call);
}

}  // namespace cutwater::python
