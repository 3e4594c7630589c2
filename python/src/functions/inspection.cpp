// What the Array API standard lets a program ask about types, devices and the namespace.

#include <algorithm>
#include <cmath>

#include "base/bindings.hpp"
#include "base/choices.hpp"
#include "base/records.hpp"
#include "cutwater/dtype_info.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

constexpr std::string_view api_versions[] = {"2021.12", "2022.12", "2023.12", "2024.12", "2025.12"};

constexpr std::pair<std::string_view, bool (*)(DType)> kinds[] = {
    {"bool", [](DType dtype) { return dtype == DType::bool_; }},
    {"signed integer", is_signed_integer},
    {"unsigned integer", is_unsigned_integer},
    {"integral", is_integer},
    {"real floating", is_floating},
    {"complex floating", is_complex},
    {"numeric", [](DType dtype) { return dtype != DType::bool_; }}};

DType dtype_in(nb::handle object) {
  return is_array(object) ? array_in(object).dtype() : from_python<DType>(object);
}

bool is_of_one_kind(DType dtype, nb::handle kind) {
  if (!nb::isinstance<nb::str>(kind)) return dtype == from_python<DType>(kind);
  return choose("A type's `kind`", nb::cast<std::string_view>(kind), kinds)(dtype);
}

bool is_of_kind(DType dtype, nb::handle kind) {
  if (!nb::isinstance<nb::tuple>(kind)) return is_of_one_kind(dtype, kind);
  bool found = false;
  for (const nb::handle each : kind) found |= is_of_one_kind(dtype, each);
  return found;
}

bool may_cast(nb::handle from, DType to, std::string_view casting) {
  constexpr std::pair<std::string_view, Casting> rules[] = {{"no", Casting::no},
                                                            {"equiv", Casting::no},
                                                            {"safe", Casting::safe},
                                                            {"same_kind", Casting::same_kind},
                                                            {"unsafe", Casting::unsafe}};
  return can_cast(dtype_in(from), to, choose("can_cast: `casting`", casting, rules));
}

int decimal_digits(const FloatInfo& info) { return static_cast<int>(-std::log10(info.eps)); }

void bind_limits(nb::module_& module) {
  nb::class_<FloatInfo>(module, "finfo", "The limits of a floating type, or of a complex type's parts.")
      .def(
          "__init__", [](FloatInfo* self, nb::handle type) { new (self) FloatInfo(finfo(dtype_in(type))); },
          "type"_a)
      .def_ro("dtype", &FloatInfo::dtype, "The type itself, or that of a complex type's parts.")
      .def_ro("bits", &FloatInfo::bits, "In one real number.")
      .def_ro("nmant", &FloatInfo::fraction_bits, "The bits of the fraction.")
      .def_ro("eps", &FloatInfo::eps, "The step from 1 to the next number.")
      .def_ro("max", &FloatInfo::max, "The greatest finite number.")
      .def_ro("min", &FloatInfo::min, "The most negative number.")
      .def_ro("smallest_normal", &FloatInfo::smallest_normal,
              "The least positive number that has full precision.")
      .def_ro("tiny", &FloatInfo::smallest_normal, "The same as `smallest_normal`.")
      .def_ro("smallest_subnormal", &FloatInfo::smallest_subnormal, "The least positive number.")
      .def_prop_ro("precision", decimal_digits, "The decimal digits that it keeps.")
      .def_prop_ro(
          "resolution", [](const FloatInfo& self) { return std::pow(10.0, -decimal_digits(self)); },
          "Ten to the power of `-precision`.")
      .def("__repr__", [](nb::handle self) {
        return show_fields(self, {"eps", "min", "max", "smallest_normal", "dtype"});
      });
  nb::class_<IntegerInfo>(module, "iinfo", "The limits of an integer type.")
      .def(
          "__init__",
          [](IntegerInfo* self, nb::handle type) { new (self) IntegerInfo(iinfo(dtype_in(type))); }, "type"_a)
      .def_ro("dtype", &IntegerInfo::dtype, "The type itself.")
      .def_ro("bits", &IntegerInfo::bits, "In one number.")
      .def_ro("min", &IntegerInfo::min, "The least number.")
      .def_ro("max", &IntegerInfo::max, "The greatest number.")
      .def("__repr__", [](nb::handle self) {
        return show_fields(self, {"min", "max", "dtype"});
      });
}

/// The standard's `Info`. Every device has the same types.
struct NamespaceInfo {};

nb::dict capabilities(NamespaceInfo /*self*/) {
  nb::dict result;
  result["boolean indexing"] = true;
  result["data-dependent shapes"] = true;
  result["max dimensions"] = max_rank;
  return result;
}

nb::dict default_dtypes(NamespaceInfo /*self*/, MaybeDevice /*device*/) {
  nb::dict result;
  result["real floating"] = dtype_object(DType::float64);
  result["complex floating"] = dtype_object(DType::complex128);
  result["integral"] = dtype_object(DType::int64);
  result["indexing"] = dtype_object(DType::int64);
  return result;
}

nb::dict standard_dtypes(NamespaceInfo /*self*/, MaybeDevice /*device*/, nb::handle kind) {
  nb::dict result;
  for (int number = 0; number < dtype_count; ++number) {
    const auto dtype = static_cast<DType>(number);
    const bool is_standard = dtype != DType::float16 && dtype != DType::bfloat16;
    if (is_standard && (kind.is_none() || is_of_kind(dtype, kind)))
      result[cat(dtype).c_str()] = dtype_object(dtype);
  }
  return result;
}

nb::tuple all_devices(NamespaceInfo /*self*/) {
  nb::list result;
  for (const Device& device : in_call(devices)) result.append(device);
  return nb::tuple(result);
}

nb::module_ array_namespace(const Array& /*self*/, std::optional<std::string_view> version) {
  if (version && std::ranges::find(api_versions, *version) == std::end(api_versions)) {
    throw ValueError(cat("cutwater does not offer version '", *version,
                         "' of the Array API standard. Choose from: ", join(api_versions), '.'));
  }
  return nb::module_::import_("cutwater");
}

void bind_namespace(nb::module_& module) {
  const auto device = "device"_a = nb::none();
  module.attr("__array_api_version__") = std::span(api_versions).back();
  nb::class_<NamespaceInfo>(module, "__array_namespace_info__", "What this namespace offers.")
      .def(nb::init<>())
      .def("capabilities", capabilities, "Which of the standard's optional parts are here.")
      .def(
          "default_device", [](NamespaceInfo /*self*/) { return Device::current(); }, as_call,
          "Where this thread makes new arrays.")
      .def("default_dtypes", default_dtypes, nb::kw_only(), device, "The default type of each kind.")
      .def("dtypes", standard_dtypes, nb::kw_only(), device, "kind"_a = nb::none(),
           "The standard's types by name, or those of one `kind`. The half types are not among them.")
      .def("devices", all_devices, "The GPUs, then the CPU devices.");
  def_method("__array_namespace__", array_namespace, nb::kw_only(), "api_version"_a = nb::none(),
             "The `cutwater` module.");
}

}  // namespace

void bind_inspection(nb::module_& module) {
  bind_limits(module);
  bind_namespace(module);
  module.def(
      "isdtype", is_of_kind, "dtype"_a, "kind"_a,
      "Whether the type is `kind`: a type, a name such as 'real floating', or any in a tuple of them.");
  module.def("can_cast", may_cast, "from_"_a, "to"_a, "casting"_a = "safe",
             "Whether a type, or an array's, converts to `to` under one of NumPy's rules.");
  module.def("promote_types", nb::overload_cast<DType, DType>(promote_types), "type1"_a, "type2"_a,
             "The type that two types promote to.");
}

}  // namespace cutwater::python
