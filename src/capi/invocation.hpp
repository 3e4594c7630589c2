#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "capi/conversions.hpp"
#include "cutwater/indexing.hpp"
#include "cutwater/reductions.hpp"

// How `cw_call` reaches C++. A row of cutwater/functions.def names a function's parameters and holds their
// defaults. Its body, in `bodies`, reads them in order. Most bodies only name a C++ function, whose parameter
// types then say what to read:
//
//   CUTWATER_FUNCTION(sum, 1, "array array, ints axes=null, bool keepdims=false, dtype dtype=null")
//   Array sum(const Array&, const Over&, std::optional<DType>);     An Over reads two.
//   void sum(Invocation& call) { call.to(cutwater::sum); }

namespace cutwater::capi {

struct Parameter {
  std::string_view name;
  std::optional<cw_value> fallback;
};

/// Chooses an overload of `read`, by argument-dependent lookup.
template <class T>
struct As {};

/// The arguments of one `cw_call`, and its results.
class Invocation {
 public:
  /// Arrays must be on `device`, if that is given.
  Invocation(std::span<const Parameter> parameters, std::span<const cw_value> values,
             std::optional<Device> device)
      : parameters_(parameters), values_(values), device_(device) {}

  /// The next argument, or its default.
  const cw_value& peek();
  const cw_value& next();

  template <class T>
  auto next() {
    return read(*this, As<T>{});
  }

  /// Reads one of `words`, as the enumerator at its position.
  template <class Enum>
  Enum choice(std::initializer_list<std::string_view> words) {
    return static_cast<Enum>(position_among(words));
  }

  /// Reads the arguments that `function` takes, calls it, and keeps its results.
  template <class Result, class... Parameters>
  [[gnu::noinline]] void to(Result (*function)(Parameters...)) {
    give_from([&] { return std::apply(function, all<Parameters...>()); });
  }

  template <class... Parameters>
  [[gnu::noinline]] void to(Array (random::Generator::*draw)(Parameters...)) {
    random::Generator& from = generator();
    give(std::apply([&](const auto&... arguments) { return (from.*draw)(arguments...); },
                    all<Parameters...>()));
  }

  // Parts of the latest argument. What they refer to lasts as long as this does.
  const Array& array(const cw_value& value);
  Operand operand(const cw_value& value);
  Scalar number(const cw_value& value) const;
  std::int64_t integer(const cw_value& value) const;
  std::span<const cw_value> items(const cw_value& value, const char* wanted) const;

  random::Generator& generator();

  /// Throws TypeError about the latest argument.
  [[noreturn]] void refuse(const char* wanted, const cw_value& got) const;

  void give(Array result) { results_.push_back(std::move(result)); }
  void give(std::vector<Array> results) { results_ = std::move(results); }
  std::vector<Array>& results() { return results_; }

 private:
  /// Braces make the reads happen in order.
  template <class... Parameters>
  auto all() {
    return std::tuple<decltype(next<std::decay_t<Parameters>>())...>{next<std::decay_t<Parameters>>()...};
  }

  template <class Body>
  void give_from(const Body& body) {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
    } else {
      give(body());
    }
  }

  std::size_t position_among(std::initializer_list<std::string_view> words);

  std::span<const Parameter> parameters_;
  std::span<const cw_value> values_;
  std::optional<Device> device_;
  std::size_t position_ = 0;
  std::string_view latest_;
  std::vector<std::shared_ptr<const void>> held_;
  std::vector<Array> results_;
};

Array read(Invocation& call, As<Array>);
Operand read(Invocation& call, As<Operand>);
Scalar read(Invocation& call, As<Scalar>);
std::int64_t read(Invocation& call, As<std::int64_t>);
double read(Invocation& call, As<double>);
bool read(Invocation& call, As<bool>);
DType read(Invocation& call, As<DType>);
std::string_view read(Invocation& call, As<std::string_view>);
Shape read(Invocation& call, As<Shape>);
Over read(Invocation& call, As<Over>);
std::vector<Array> read(Invocation& call, As<std::span<const Array>>);
std::vector<Operand> read(Invocation& call, As<std::span<const Operand>>);
std::vector<Scalar> read(Invocation& call, As<std::span<const Scalar>>);
std::vector<std::int64_t> read(Invocation& call, As<std::span<const std::int64_t>>);
std::vector<ArrayIndex> read(Invocation& call, As<std::span<const ArrayIndex>>);

/// It reads no argument: the stream of the call is current.
inline Stream read(Invocation&, As<Stream>) { return Stream::current(); }

template <class T>
std::optional<T> read(Invocation& call, As<std::optional<T>>) {
  if (call.peek().kind != CW_VALUE_NULL) return call.next<T>();
  call.next();
  return {};
}

namespace bodies {
#define CUTWATER_FUNCTION(name, results, parameters) void name(Invocation& call);
#include "cutwater/functions.def"
#undef CUTWATER_FUNCTION
}  // namespace bodies

}  // namespace cutwater::capi
