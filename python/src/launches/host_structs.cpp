#include "launches/host_structs.hpp"

#include <algorithm>
#include <forward_list>
#include <memory>
#include <vector>

#include "base/conversions.hpp"
#include "base/numpy.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

/// No kernel takes more.
constexpr std::size_t most_bytes = 1 << 15;

/// An object can be one of ctypes' only if someone has imported it.
bool is_ctypes(nb::handle type, const char* base) {
  const nb::handle ctypes = PyDict_GetItemString(PyImport_GetModuleDict(), "ctypes");
  return ctypes && PyObject_IsSubclass(type.ptr(), ctypes.attr(base).ptr()) == 1;
}

std::size_t size_in_ctypes(nb::handle type) {
  return nb::cast<std::size_t>(nb::module_::import_("ctypes").attr("sizeof")(type));
}

class Layout {
 public:
  /// Each returns false on meeting something that has no simple place or type.
  bool add_numpy(nb::handle dtype, std::size_t offset, std::string_view name) {
    if (const nb::object array = dtype.attr("subdtype"); !array.is_none()) {
      const auto step = nb::cast<std::size_t>(array[0].attr("itemsize"));
      for (std::size_t at = 0; at < nb::cast<std::size_t>(dtype.attr("itemsize")); at += step) {
        if (!add_numpy(array[0], offset + at, name)) return false;
      }
      return true;
    }
    if (const nb::object members = dtype.attr("names"); !members.is_none()) {
      return std::all_of(members.begin(), members.end(), [&](nb::handle member) {
        const nb::object entry = dtype.attr("fields")[member];
        return add_numpy(entry[0], offset + nb::cast<std::size_t>(entry[1]), keep(member));
      });
    }
    if (!nb::cast<bool>(dtype.attr("isnative")))
      throw TypeError("A record for a kernel must be in the machine's byte order. Convert it with astype.");
    if (nb::cast<std::string>(dtype.attr("kind")) == "c") {
      const nb::object part = numpy().attr("finfo")(dtype).attr("dtype");
      return add_numpy(part, offset, {}) &&
             add_numpy(part, offset + nb::cast<std::size_t>(part.attr("itemsize")), {});
    }
    const std::optional<DType> ours = from_numpy_dtype(dtype);
    if (ours) fields.push_back({*ours, offset, name});
    return ours.has_value();
  }

  bool add_ctypes(nb::handle type, std::size_t offset, std::string_view name) {
    if (is_ctypes(type, "Array")) {
      const nb::object element = type.attr("_type_");
      for (std::size_t at = 0; at < size_in_ctypes(type); at += size_in_ctypes(element)) {
        if (!add_ctypes(element, offset + at, name)) return false;
      }
      return true;
    }
    if (is_ctypes(type, "Structure")) {
      for (const nb::handle base : type.attr("__mro__")) {
        for (const nb::handle member : base.attr("__dict__").attr("get")("_fields_", nb::tuple())) {
          const auto at = nb::cast<std::size_t>(nb::getattr(type, member[0]).attr("offset"));
          if (nb::len(member) != 2 || !add_ctypes(member[1], offset + at, keep(member[0]))) return false;
        }
      }
      return true;
    }
    if (is_ctypes(type, "_Pointer")) return add_numpy(numpy_dtype(DType::uint64), offset, name);
    if (!is_ctypes(type, "_SimpleCData")) return false;
    const auto code = nb::cast<std::string>(type.attr("_type_"));
    if (code.find_first_of("zZuO") != std::string::npos) return false;
    return add_numpy(code == "c" ? numpy_dtype(DType::int8) : numpy().attr("dtype")(type), offset, name);
  }

  std::vector<detail::Field> fields;

 private:
  std::string_view keep(nb::handle name) { return names_.emplace_front(nb::cast<std::string>(name)); }

  std::forward_list<std::string> names_;
};

/// `type` is a dtype or a ctypes class.
std::span<const detail::Field> fields_of(nb::handle type, bool is_numpy) {
  static nb::handle known;  // The GIL guards it. It and its layouts are never released.
  if (!known) known = nb::dict().release();
  // A dtype equals the ctypes class that it could be made from.
  const nb::tuple key = nb::make_tuple(is_numpy, type);
  if (!known.attr("__contains__")(key).is(Py_True)) {
    auto layout = std::make_unique<Layout>();
    if (!(is_numpy ? layout->add_numpy(type, 0, {}) : layout->add_ctypes(type, 0, {})))
      layout->fields.clear();
    std::ranges::stable_sort(layout->fields, {}, &detail::Field::offset);
    known[key] = nb::capsule(layout.release());
  }
  return static_cast<const Layout*>(nb::cast<nb::capsule>(known[key]).data())->fields;
}

}  // namespace

std::optional<std::span<const detail::Field>> find_fields(nb::handle object) {
  if (is_numpy_scalar(object) || is_host_array(object)) {
    const nb::object dtype = object.attr("dtype");
    const bool is_one_record =
        !dtype.attr("names").is_none() && nb::cast<std::size_t>(object.attr("size")) == 1;
    if (!is_one_record || nb::cast<std::size_t>(dtype.attr("itemsize")) > most_bytes) return {};
    return fields_of(dtype, true);
  }
  const nb::handle type = object.type();
  if (!is_ctypes(type, "Structure") && !is_ctypes(type, "Union") && !is_ctypes(type, "Array")) return {};
  if (size_in_ctypes(type) > most_bytes) return {};
  return fields_of(type, false);
}

bool is_ctypes_number(nb::handle object) { return is_ctypes(object.type(), "_SimpleCData"); }

}  // namespace cutwater::python
