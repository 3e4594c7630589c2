#include "cutwater/random.hpp"

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <functional>

#include "base/array_likes.hpp"
#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

using random::Generator;
using random::Size;
using MaybeDType = std::optional<DType>;

/// A Generator that also has the names of NumPy's older interface.
struct RandomState : Generator {};

void add_seed_words(nb::handle seed, std::vector<std::uint64_t>& words) {
  if (PyIndex_Check(seed.ptr()) == 0)
    throw TypeError(cat("A seed is an integer or a sequence of integers, got ", describe(seed), '.'));
  nb::object rest = checked(PyNumber_Index(seed.ptr()));
  if (rest < nb::int_(0)) throw ValueError("A seed cannot be negative.");
  do {
    words.push_back(PyLong_AsUnsignedLongLongMask(rest.ptr()));
    rest = rest >> nb::int_(64);
  } while (nb::bool_(rest));
}

Generator seeded(nb::handle seed) {
  if (seed.is_none()) return {};
  if (nb::isinstance<Generator>(seed)) return nb::cast<const Generator&>(seed);
  nb::object given = nb::borrow(seed);
  if (nb::hasattr(given, "generate_state")) given = given.attr("generate_state")(2, "uint64");
  if (is_array(given) || is_host_array(given)) given = given.attr("tolist")();
  std::vector<std::uint64_t> words;
  if (PyList_Check(given.ptr()) || PyTuple_Check(given.ptr())) {
    for (const nb::handle item : given) add_seed_words(item, words);
  } else {
    add_seed_words(given, words);
  }
  return Generator(words);
}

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

/// Runs `draw(size, dtype)`, and writes its result to `out` if there is one.
template <class Draw>
nb::object into(nb::handle out, const Size& size, MaybeDType dtype, const Draw& draw) {
  if (out.is_none()) return nb::cast(in_call([&] { return draw(size, dtype.value_or(DType::float64)); }));
  const Array& target = expect_array(out);
  if (size && *size != target.shape())
    throw ValueError("`size` differs from the shape of `out`. Give only `out`.");
  if (dtype && dtype != target.dtype())
    throw TypeError(cat("`dtype` is ", *dtype, ", but `out` holds ", target.dtype(), ". Give only `out`."));
  in_call([&] {
    const StreamScope scope(Stream::current(target.device()));
    target.assign(draw(target.shape(), target.dtype()));
  });
  return nb::borrow(out);
}

template <Array (Generator::*method)(const Size&, DType)>
nb::object standard(Generator& self, const Size& size, MaybeDType dtype, nb::handle out) {
  return into(out, size, dtype, std::bind_front(method, &self));
}

nb::object standard_exponential(Generator& self, const Size& size, MaybeDType dtype,
                                std::string_view /*method*/, nb::handle out) {
  return standard<&Generator::standard_exponential>(self, size, dtype, out);
}

nb::object standard_gamma(Generator& self, nb::handle shape, const Size& size, MaybeDType dtype,
                          nb::handle out) {
  return into(out, size, dtype, std::bind_front(&Generator::standard_gamma, &self, Parameter(shape, out)));
}

template <Array (Generator::*method)(const Operand&, const Size&, DType)>
Array with_one(Generator& self, nb::handle first, const Size& size, MaybeDType dtype) {
  const Parameter a(first);
  return in_call([&] { return (self.*method)(a, size, dtype.value_or(DType::float64)); });
}

template <Array (Generator::*method)(const Operand&, const Operand&, const Size&, DType)>
Array with_two(Generator& self, nb::handle first, nb::handle second, const Size& size, MaybeDType dtype) {
  const Parameter a(first, second);
  const Parameter b(second, first);
  return in_call([&] { return (self.*method)(a, b, size, dtype.value_or(DType::float64)); });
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

Array integers(Generator& self, nb::object low, nb::object high, const Size& size, MaybeDType dtype,
               bool endpoint) {
  if (high.is_none()) high = std::exchange(low, nb::int_(0));
  // The end of uint64 is the one bound that 64 bits do not hold.
  if (!endpoint && PyLong_Check(high.ptr()) && high.equal(nb::int_(1) << nb::int_(64))) {
    high = high - nb::int_(1);
    endpoint = true;
  }
  const Parameter from(low, high, DType::int64);
  const Parameter to(high, low, DType::int64);
  return in_call([&] { return self.integers(from, to, size, dtype.value_or(DType::int64), endpoint); });
}

Array choice(Generator& self, nb::handle items, const Size& size, bool replace, nb::handle p,
             std::int64_t axis, bool /*shuffle*/) {
  random::Choosing how{.replace = replace};
  if (!p.is_none()) how.p = on_device(p, items);
  if (PyLong_Check(items.ptr()) && !plain_number(items.ptr()))
    throw OverflowError("choice: the number of items does not fit int64. Draw with `integers` instead.");
  if (const std::optional<std::int64_t> count = find_integer(items))
    return in_call([&] { return self.choice(*count, size.value_or(Shape{}), how); });
  const Array array = on_device(items, p);
  return in_call([&] { return self.choice(array, size.value_or(Shape{}), how, axis); });
}

Array permutation(Generator& self, nb::handle items, std::int64_t axis) {
  if (const std::optional<std::int64_t> count = find_integer(items))
    return in_call([&] { return self.permutation(*count); });
  const Array array = to_array(items);
  return in_call([&] { return self.permutation(array, axis); });
}

/// Binds the constructor, and the state for `pickle` and `copy`.
template <class T, class... Base>
void bind_state(nb::class_<T, Base...>& type) {
  using Saved = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>;
  type.def(
          "__init__", [](T* self, nb::handle seed) { new (self) T{seeded(seed)}; }, "seed"_a = nb::none())
      .def("__getstate__",
           [](const T& self) {
             const Generator::State state = self.state();
             return Saved(state.key, state.position, state.children);
           })
      .def("__setstate__", [](T& self, const Saved& saved) {
        new (&self) T{Generator(std::uint64_t{0})};
        self.set_state({std::get<0>(saved), std::get<1>(saved), std::get<2>(saved)});
      });
}

void bind_generator(nb::module_& module) {
  const auto size = "size"_a = nb::none();
  const auto dtype = "dtype"_a = nb::none();
  const auto out = "out"_a = nb::none();
  nb::class_<Generator> type(module, "Generator",
                             "A counter-based sequence of random numbers. Its draws are deferred, and fuse.");
  const auto def_real = [&](const char* name, auto method, const char* doc, const auto&... parameters) {
    type.def(name, method, parameters..., size, dtype, doc);
  };
  bind_state(type);
  type.def("spawn", &Generator::spawn, "n_children"_a,
           "New generators, independent of this one and each other.")
      .def("random", standard<&Generator::random>, size, dtype, out, "Uniform in [0, 1).")
      .def("integers", integers, "low"_a, "high"_a = nb::none(), size, dtype, "endpoint"_a = false,
           "Uniform integers from `low`, short of `high` unless `endpoint`. A lone bound is `high`.")
      .def("standard_normal", standard<&Generator::standard_normal>, size, dtype, out,
           "Normal, with mean 0 and standard deviation 1.")
      .def("standard_exponential", standard_exponential, size, dtype, "method"_a = "zig", out,
           "Exponential, with mean 1. `method` has no effect.")
      .def("standard_gamma", standard_gamma, "shape"_a, size, dtype, out, "Gamma, with scale 1.")
      .def("poisson", poisson, "lam"_a = 1.0, size, "Poisson counts, with mean `lam`.")
      .def("binomial", binomial, "n"_a, "p"_a, size, "Successes in `n` trials, each of probability `p`.")
      .def("choice", choice, "a"_a, size, "replace"_a = true, "p"_a = nb::none(), "axis"_a = 0,
           "shuffle"_a = true,
           "Picks among the slices of `a`, or the numbers below it. The order is always random.")
      .def("permutation", permutation, "x"_a, "axis"_a = 0,
           "The slices of `x`, or the numbers below it, in a random order.")
      .def("shuffle", &Generator::shuffle, "x"_a, "axis"_a = 0, as_call,
           "Permutes the slices of `x` in place.");
  def_real("uniform", with_two<&Generator::uniform>, "Uniform from `low` to `high`.", "low"_a = 0.0,
           "high"_a = 1.0);
  def_real("normal", with_two<&Generator::normal>, "Normal, with mean `loc` and standard deviation `scale`.",
           "loc"_a = 0.0, "scale"_a = 1.0);
  def_real("lognormal", with_two<&Generator::lognormal>, "The exponential of a normal draw.", "mean"_a = 0.0,
           "sigma"_a = 1.0);
  def_real("exponential", with_one<&Generator::exponential>, "Exponential, with mean `scale`.",
           "scale"_a = 1.0);
  def_real("gamma", with_two<&Generator::gamma>, "Gamma, with mean `shape * scale`.", "shape"_a,
           "scale"_a = 1.0);
  def_real("beta", with_two<&Generator::beta>, "Beta, with mean `a / (a + b)`.", "a"_a, "b"_a);
  def_real("chisquare", with_one<&Generator::chisquare>, "Chi-square, with `df` degrees of freedom.", "df"_a);
}

template <Array (Generator::*method)(const Size&, DType)>
Array with_lengths(RandomState& self, const nb::args& lengths, MaybeDType dtype) {
  const Shape shape = from_python<Shape>(lengths);
  return in_call([&] { return (self.*method)(shape, dtype.value_or(DType::float64)); });
}

void bind_random_state(nb::module_& module) {
  const auto size = "size"_a = nb::none();
  const auto dtype = "dtype"_a = nb::none();
  nb::class_<RandomState, Generator> type(module, "RandomState",
                                          "A Generator that also has the names of NumPy's older interface.");
  bind_state(type);
  type.def(
          "seed", [](Generator& self, nb::handle seed) { self = seeded(seed); }, "seed"_a = nb::none(),
          "Starts again from `seed`.")
      .def("rand", with_lengths<&Generator::random>, "size"_a, dtype,
           "Uniform in [0, 1), with one argument for each axis.")
      .def("randn", with_lengths<&Generator::standard_normal>, "size"_a, dtype,
           "Standard normal, with one argument for each axis.")
      .def("random_sample", &Generator::random, size, "dtype"_a = DType::float64, as_call,
           "Uniform in [0, 1).")
      .def(
          "randint",
          [](RandomState& self, nb::object low, nb::object high, const Size& shape, MaybeDType type_wanted) {
            return integers(self, std::move(low), std::move(high), shape, type_wanted, false);
          },
          "low"_a, "high"_a = nb::none(), size, dtype,
          "Uniform integers from `low`, short of `high`. A lone bound is `high`.");

  const nb::object shared = type();
  for (const char* name : {"seed",      "rand",           "randn",
                           "randint",   "random",         "random_sample",
                           "uniform",   "normal",         "standard_normal",
                           "lognormal", "exponential",    "standard_exponential",
                           "gamma",     "standard_gamma", "beta",
                           "chisquare", "poisson",        "binomial",
                           "choice",    "permutation",    "shuffle"}) {
    module.attr(name) = shared.attr(name);
  }
}

}  // namespace

void bind_random(nb::module_& module) {
  nb::module_ random = module.def_submodule("random", "Random numbers, under NumPy's names.");
  bind_generator(random);
  bind_random_state(random);
  random.def(
      "default_rng",
      [](nb::handle seed) {
        return nb::isinstance<Generator>(seed) ? nb::borrow(seed) : nb::cast(seeded(seed));
      },
      "seed"_a = nb::none(),
      "A Generator from an integer, a sequence of them, or the system's entropy. "
      "A Generator is returned as it is.");
}

}  // namespace cutwater::python
