// The class `Kernel`. It is made with Python's C interface rather than nanobind, so that a launch is one
// vectorcall, whose keywords are found by comparing interned strings.

#include "launches/kernel_object.hpp"

#include <structmember.h>

#include <array>
#include <cstddef>

#include "base/bindings.hpp"
#include "base/records.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "launches/launch_arguments.hpp"

namespace cutwater::python {
namespace {

struct KernelObject {
  PyObject base;
  vectorcallfunc call;
  Kernel kernel;
};

PyTypeObject* kernel_type = nullptr;

Kernel& kernel_in(PyObject* self) { return reinterpret_cast<KernelObject*>(self)->kernel; }

enum class Keyword : std::uint8_t {
  grid,
  block,
  threads,
  shared,
  stream,
  cooperative,
  cluster,
  reads,
  writes,
  parameter
};
constexpr std::array keyword_names = {"grid",        "block",   "threads", "shared", "stream",
                                      "cooperative", "cluster", "reads",   "writes"};
std::array<PyObject*, keyword_names.size()> interned_keywords;

Keyword to_keyword(PyObject* name) {
  for (std::size_t index = 0; index < interned_keywords.size(); ++index) {
    if (name == interned_keywords[index]) return static_cast<Keyword>(index);
  }
  for (std::size_t index = 0; index < interned_keywords.size(); ++index) {
    if (PyUnicode_Compare(name, interned_keywords[index]) == 0) return static_cast<Keyword>(index);
  }
  return Keyword::parameter;
}

[[noreturn]] void refuse_option(const Kernel& kernel, Keyword keyword, std::string_view wanted,
                                nb::handle got) {
  const std::string given = PyTuple_Check(got.ptr()) ? nb::repr(got).c_str() : describe(got);
  throw ArgumentError(cat(kernel.signature(), ": `", keyword_names[static_cast<std::size_t>(keyword)],
                          "` wants ", wanted, ", got ", given, '.'));
}

std::optional<std::int64_t> find_count(PyObject* object) {
  if (PyLong_CheckExact(object)) [[likely]] {
    int overflow = 0;
    const long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow == 0) return value;
  }
  return find_integer(object);
}

std::optional<Dim3> find_axes(PyObject* object) {
  if (PyList_Check(object)) return find_axes(checked(PyList_AsTuple(object)).ptr());
  if (!PyTuple_Check(object) || PyTuple_GET_SIZE(object) < 1 || PyTuple_GET_SIZE(object) > 3) return {};
  std::int64_t sizes[] = {1, 1, 1};
  for (Py_ssize_t axis = 0; axis < PyTuple_GET_SIZE(object); ++axis) {
    const std::optional<std::int64_t> count = find_count(PyTuple_GET_ITEM(object, axis));
    if (!count) return {};
    sizes[axis] = *count;
  }
  return Dim3(sizes[0], sizes[1], sizes[2]);
}

[[gnu::always_inline]] inline std::optional<Dim3> find_size(PyObject* object) {
  if (const std::optional<std::int64_t> count = find_count(object)) return Dim3(*count);
  return find_axes(object);
}

[[gnu::always_inline]] inline void set_option(LaunchOptions& options, const Kernel& kernel, Keyword keyword,
                                              PyObject* value) {
  if (value == Py_None) return;
  if (keyword == Keyword::grid || keyword == Keyword::block || keyword == Keyword::cluster) {
    const std::optional<Dim3> size = find_size(value);
    if (!size) refuse_option(kernel, keyword, "an integer or a tuple of one to three", value);
    (keyword == Keyword::grid    ? options.grid
     : keyword == Keyword::block ? options.block
                                 : options.cluster) = size;
  } else if (keyword == Keyword::cooperative) {
    if (!PyBool_Check(value)) refuse_option(kernel, keyword, "True or False", value);
    options.cooperative = value == Py_True;
  } else if (keyword == Keyword::stream) {
    options.stream = find_stream(value);
    if (!options.stream) refuse_option(kernel, keyword, "a Stream", value);
  } else if (const std::optional<std::int64_t> count = find_count(value); !count) {
    refuse_option(kernel, keyword, "an integer", value);
  } else if (keyword == Keyword::threads) {
    options.threads = count;
  } else {
    options.shared = *count;
  }
}

/// A launch with no keyword has no geometry, and is refused in any case.
void refuse_cupys_form(const Kernel& kernel, std::span<PyObject* const> objects) {
  if (objects.size() != 3 || !PyTuple_Check(objects[0]) || !PyTuple_Check(objects[2])) return;
  throw ArgumentError(cat(kernel.signature(),
                          ": a launch is not written `kernel(grid, block, arguments)`. "
                          "Write `kernel(*arguments, grid=grid, block=block)`."));
}

PyObject* launch(PyObject* self, PyObject* const* objects, std::size_t flags, PyObject* keywords) noexcept {
  return as_slot([&] {
    const Kernel& kernel = kernel_in(self);
    const Py_ssize_t count = PyVectorcall_NARGS(flags);
    const std::span positional(objects, static_cast<std::size_t>(count));
    if (keywords == nullptr) [[unlikely]] {
      refuse_cupys_form(kernel, positional);
    }
    LaunchArguments arguments(positional, &kernel);
    LaunchOptions options;
    std::vector<Named> named;
    for (Py_ssize_t index = 0; keywords != nullptr && index < PyTuple_GET_SIZE(keywords); ++index) {
      PyObject* const name = PyTuple_GET_ITEM(keywords, index);
      PyObject* const value = objects[count + index];
      if (const Keyword keyword = to_keyword(name); keyword < Keyword::reads) [[likely]] {
        set_option(options, kernel, keyword, value);
      } else if (const auto text = nb::cast<std::string_view>(nb::handle(name));
                 keyword == Keyword::parameter) {
        named.push_back({text, arguments.convert(value)});
      } else {
        (keyword == Keyword::reads ? options.reads : options.writes) = arguments.convert_each(text, value);
      }
    }
    in_call([&] {
      if (arguments.has_imports()) [[unlikely]] {
        arguments.choose_stream(options);
      }
      named.empty() ? kernel.launch(options, arguments.list())
                    : kernel.launch(options, arguments.list(), named);
      if (arguments.has_imports()) [[unlikely]] {
        arguments.hand_back(*options.stream);
      }
    });
    return Py_NewRef(Py_None);
  });
}

void destroy_kernel(PyObject* self) noexcept {
  kernel_in(self).~Kernel();
  PyObject_Free(self);
  Py_DECREF(kernel_type);
}

PyObject* show(PyObject* self) noexcept {
  const Kernel& kernel = kernel_in(self);
  return PyUnicode_FromFormat("<Kernel %s on %s>", kernel.signature().c_str(),
                              kernel.device().name().c_str());
}

template <auto get>
PyObject* kernel_property(PyObject* self, void* /*closure*/) noexcept {
  return as_slot([&] { return nb::cast((kernel_in(self).*get)()).release().ptr(); });
}

PyGetSetDef kernel_properties[] = {
    {"name", kernel_property<&Kernel::name>, nullptr, "Its name in the source."},
    {"signature", kernel_property<&Kernel::signature>, nullptr, "Such as 'fill(float* out, float value)'."},
    {"attributes", kernel_property<&Kernel::attributes>, nullptr, "Its registers, memory and limits."},
    {"device", kernel_property<&Kernel::device>, nullptr, "The device that it is loaded on."},
    {}};

PyMemberDef kernel_members[] = {{"__vectorcalloffset__", T_PYSSIZET, offsetof(KernelObject, call), READONLY},
                                {}};

const Kernel& expect_kernel(nb::handle object) {
  if (Py_TYPE(object.ptr()) != kernel_type)
    throw TypeError(cat("Expected a Kernel, got ", describe(object), '.'));
  return kernel_in(object.ptr());
}

Occupancy find_occupancy(nb::handle self, nb::handle block, std::int64_t shared) {
  const Kernel& kernel = expect_kernel(self);
  LaunchOptions options;
  set_option(options, kernel, Keyword::block, block.ptr());
  return in_call([&] { return kernel.occupancy(options.block, shared); });
}

void prefer_shared(nb::handle self, int percent) {
  const Kernel& kernel = expect_kernel(self);
  in_call([&] { kernel.prefer_shared(percent); });
}

void bind_resources(nb::module_& module) {
  nb::class_<KernelAttributes>(module, "KernelAttributes",
                               "What a kernel uses, and what a launch of it may have.")
      .def_ro("max_threads", &KernelAttributes::max_threads, "In a block.")
      .def_ro("registers", &KernelAttributes::registers, "For each thread.")
      .def_ro("local_bytes", &KernelAttributes::local_bytes, "For each thread.")
      .def_ro("static_shared", &KernelAttributes::static_shared,
              "The bytes of shared memory that it declares.")
      .def_ro("max_dynamic_shared", &KernelAttributes::max_dynamic_shared,
              "The most bytes for a launch's `shared`.")
      .def_prop_ro(
          "cluster",
          [](const KernelAttributes& self) -> nb::object {
            if (!self.cluster) return nb::none();
            return nb::make_tuple(self.cluster->x, self.cluster->y, self.cluster->z);
          },
          "What `__cluster_dims__` declares, or None.")
      .def("__repr__", [](nb::handle self) {
        return show_fields(self, {"max_threads", "registers", "local_bytes", "static_shared",
                                  "max_dynamic_shared", "cluster"});
      });
  nb::class_<Occupancy>(module, "Occupancy", "How much of a kernel the device holds at once.")
      .def_ro("block", &Occupancy::block, "Threads.")
      .def_ro("blocks_per_multiprocessor", &Occupancy::blocks_per_multiprocessor, "Resident at once.")
      .def_ro("grid", &Occupancy::grid, "The blocks that fill the device: the most for a cooperative launch.")
      .def_ro("fraction", &Occupancy::fraction, "Of the threads that a multiprocessor can hold.")
      .def("__repr__", [](nb::handle self) {
        return show_fields(self, {"block", "blocks_per_multiprocessor", "grid", "fraction"});
      });

  const nb::scope kernel(reinterpret_cast<PyObject*>(kernel_type));
  nb::cpp_function_def(find_occupancy, kernel, nb::name("occupancy"), nb::is_method(), "block"_a = nb::none(),
                       "shared"_a = 0,
                       "With this block, or by default with the largest that gives the highest occupancy.");
  nb::cpp_function_def(
      prefer_shared, kernel, nb::name("prefer_shared"), nb::is_method(), "percent"_a,
      "Asks a GPU to give shared memory this share of the store that it splits with the L1 cache.");
  kernel_type->tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
}

}  // namespace

nb::object new_kernel(Kernel kernel) {
  KernelObject* object = PyObject_New(KernelObject, kernel_type);
  if (object == nullptr) throw nb::python_error();
  object->call = launch;
  new (&object->kernel) Kernel(std::move(kernel));
  return nb::steal(&object->base);
}

void bind_kernel(nb::module_& module) {
  for (std::size_t index = 0; index < keyword_names.size(); ++index) {
    interned_keywords[index] = checked(PyUnicode_InternFromString(keyword_names[index])).release().ptr();
  }
  Slots slots;
  slots.add(
      Py_tp_doc,
      "A kernel of a Module, which it keeps loaded. Calling it checks the arguments and enqueues it:\n\n"
      "    kernel(*arguments, grid=None, block=None, threads=None, shared=0, stream=None,\n"
      "           cooperative=False, cluster=None, reads=(), writes=(), **by_name)\n\n"
      "Give `grid` and `block`, or `threads` to have what is missing chosen. An argument that does not\n"
      "suit its parameter raises ArgumentError, and nothing runs.");
  slots.add(Py_tp_call, PyVectorcall_Call);
  slots.add(Py_tp_dealloc, destroy_kernel);
  slots.add(Py_tp_repr, show);
  slots.add(Py_tp_getset, kernel_properties);
  slots.add(Py_tp_members, kernel_members);
  kernel_type = slots.make_type(module, "cutwater.Kernel", sizeof(KernelObject), Py_TPFLAGS_HAVE_VECTORCALL);
  bind_resources(module);
  bind_arguments(module);
}

}  // namespace cutwater::python
