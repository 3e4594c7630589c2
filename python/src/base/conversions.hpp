#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "base/array_object.hpp"
#include "base/dtypes.hpp"
#include "cutwater/array.hpp"

namespace cutwater::python {

/// A device that Python gave as a Device, a name or a number.
struct AnyDevice : Device {};

/// The `device` and `stream` parameters of a bound function, where None means the current one.
using MaybeDevice = const std::optional<AnyDevice>&;
using MaybeStream = const std::optional<Stream>&;

/// Converts, or throws an error that says what was expected.
template <class T>
T from_python(nb::handle object);

template <>
DType from_python(nb::handle object);
template <>
Scalar from_python(nb::handle object);
template <>
Shape from_python(nb::handle object);
template <>
AnyDevice from_python(nb::handle object);
template <>
Stream from_python(nb::handle object);
template <>
std::vector<Array> from_python(nb::handle object);

/// A `float`, or an `int` that int64 holds: the numbers that hot paths meet.
inline std::optional<Scalar> plain_number(PyObject* object) noexcept {
  if (PyFloat_CheckExact(object)) return Scalar(PyFloat_AS_DOUBLE(object));
  if (PyLong_CheckExact(object)) {
    int overflow = 0;
    const long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow == 0) return Scalar(value);
  }
  return {};
}

/// Any Python number or NumPy scalar that a Scalar holds.
std::optional<Scalar> find_number(nb::handle object);

/// As `find_number`, for one that is to become a `dtype`: a floating type also takes an integer beyond 64
/// bits. Throws OverflowError for such an integer otherwise.
std::optional<Scalar> find_number_for(nb::handle object, DType dtype);

/// Anything with `__index__` but a bool, clamped to int64.
std::optional<std::int64_t> find_integer(nb::handle object);

/// The handle that an object's `__cuda_stream__` gives, if it has one.
std::optional<std::uintptr_t> find_stream_handle(nb::handle object);

/// One of ours, or another library's, which is adopted and must outlive the result.
std::optional<Stream> find_stream(nb::handle object);

nb::object to_python(const Scalar& number);
nb::object to_tuple(const Shape& values);

/// Throws ValueError if a length is negative, or the total is beyond 63 bits.
std::size_t bytes_of(const Shape& shape, DType dtype);

inline Device device_or_current(MaybeDevice device) { return device ? Device(*device) : Device::current(); }

/// The stream that a function's `device` and `stream` arguments choose. Call it inside a Call.
Stream choose_stream(MaybeDevice device, MaybeStream stream);

/// Accepts every object, and converts it just before the bound function runs. There, unlike in
/// `from_python`, a caster may throw, so a refusal is one of our errors and gives its reason.
template <class T>
struct LateCaster {
  using Value = T;
  template <class>
  using Cast = T;

  bool from_python(nb::handle object, std::uint32_t /*flags*/, void* /*cleanup*/) noexcept {
    source = object;
    return true;
  }

  explicit operator T() {
    if constexpr (std::is_same_v<T, const Array&>) {
      return expect_array(source);
    } else if constexpr (requires(T value) { value.has_value(); }) {
      return source.is_none() ? T() : T(python::from_python<typename T::value_type>(source));
    } else {
      return python::from_python<T>(source);
    }
  }

  nb::handle source;
};

}  // namespace cutwater::python

namespace nanobind::detail {

#define CUTWATER_CASTER(Type, name)                                                             \
  template <>                                                                                   \
  struct type_caster<std::optional<Type>> : cutwater::python::LateCaster<std::optional<Type>> { \
    static constexpr auto Name = const_name(name " | None");                                    \
  };                                                                                            \
  template <>                                                                                   \
  struct type_caster<Type> : cutwater::python::LateCaster<Type> {                               \
    static constexpr auto Name = const_name(name);                                              \
    static handle from_cpp(const Type& value, rv_policy, cleanup_list*) noexcept;               \
  };

CUTWATER_CASTER(cutwater::DType, "dtype")
CUTWATER_CASTER(cutwater::Scalar, "bool | int | float | complex")
CUTWATER_CASTER(cutwater::Shape, "int | tuple[int, ...]")
CUTWATER_CASTER(cutwater::python::AnyDevice, "Device | str | int")
CUTWATER_CASTER(std::vector<cutwater::Array>, "Sequence[Array]")
#undef CUTWATER_CASTER

template <>
struct type_caster<std::optional<cutwater::Stream>>
    : cutwater::python::LateCaster<std::optional<cutwater::Stream>> {
  static constexpr auto Name = const_name("Stream | None");
};

template <>
struct type_caster<cutwater::Array> : cutwater::python::LateCaster<const cutwater::Array&> {
  static constexpr auto Name = const_name("Array");

  static handle from_cpp(cutwater::Array&& array, rv_policy, cleanup_list*) noexcept {
    return cutwater::python::as_slot(
        [&] { return cutwater::python::new_array([&] { return std::move(array); }); });
  }
};

inline handle type_caster<cutwater::DType>::from_cpp(const cutwater::DType& value, rv_policy,
                                                     cleanup_list*) noexcept {
  return cutwater::python::as_slot([&] { return cutwater::python::numpy_dtype(value).inc_ref().ptr(); });
}

inline handle type_caster<cutwater::Scalar>::from_cpp(const cutwater::Scalar& value, rv_policy,
                                                      cleanup_list*) noexcept {
  return cutwater::python::as_slot([&] { return cutwater::python::to_python(value).release().ptr(); });
}

}  // namespace nanobind::detail
