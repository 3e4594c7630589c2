#include "interop/frameworks.hpp"

#include <algorithm>

#include "base/conversions.hpp"
#include "runtime/stream/foreign_stream.hpp"

namespace cutwater::python {
namespace {

using detail::Borrower;
using detail::ForeignStream;

/// A name in a module that someone has imported, or None.
nb::object find_imported(const char* module, const char* name) {
  PyObject* found = PyDict_GetItemString(PyImport_GetModuleDict(), module);
  return found == nullptr ? nb::none() : nb::getattr(found, name, nb::none());
}

bool is_a(nb::handle object, const char* module, const char* name) {
  const nb::object type = find_imported(module, name);
  return PyType_Check(type.ptr()) && nb::isinstance(object, type);
}

Borrower on_stream(nb::handle handle) {
  return {.kind = Borrower::Kind::stream,
          .stream = std::max(nb::cast<std::uintptr_t>(handle), ForeignStream::legacy)};
}

/// PyTorch never destroys a stream of its own. One that it only wraps has its handle for an id.
std::optional<Borrower> pytorch_on(const Device& gpu) {
  const nb::object cuda = find_imported("torch", "cuda");
  if (cuda.is_none() || !cuda.attr("is_initialized")().is(Py_True)) return {};
  const nb::object stream = cuda.attr("current_stream")(gpu.index());
  Borrower borrower = on_stream(stream.attr("cuda_stream"));
  borrower.stream_lasts = !nb::getattr(stream, "stream_id").equal(nb::int_(borrower.stream));
  return borrower;
}

/// CuPy destroys a stream with its object.
std::optional<Borrower> cupy_on(const Device& gpu) {
  const nb::object cuda = find_imported("cupy", "cuda");
  if (cuda.is_none() || find_imported("cupy", "ndarray").is(nb::handle(array_type)))
    return {};  // That is us.
  const nb::object stream = cuda.attr("get_current_stream")(gpu.index());
  Borrower borrower = on_stream(stream.attr("ptr"));
  borrower.stream_lasts = stream.type().is(nb::getattr(cuda, "Stream"));
  borrower.keeper = share(stream);
  return borrower;
}

}  // namespace

bool is_immutable(nb::handle array) { return is_a(array, "jax", "Array"); }

bool is_tracked(nb::handle array) {
  return is_a(array, "torch", "Tensor") && nb::getattr(array, "requires_grad").is(Py_True);
}

bool has_garbled_capsule(nb::handle array) {
  if (!is_a(array, "cupy", "ndarray")) return false;
  const auto strides = from_python<Strides>(array.attr("strides"));
  return std::ranges::any_of(strides, [](std::int64_t stride) { return stride < 0; });
}

bool is_called_by_pytorch() {
  PyObject* const globals = PyEval_GetGlobals();
  PyObject* const module = globals == nullptr ? nullptr : PyDict_GetItemString(globals, "__name__");
  std::string_view name;
  return module != nullptr && nb::try_cast(nb::handle(module), name) && name.starts_with("torch.");
}

std::optional<std::uintptr_t> current_stream_of(nb::handle array, const Device& gpu) {
  std::optional<Borrower> owner;
  if (is_a(array, "torch", "Tensor")) owner = pytorch_on(gpu);
  if (is_a(array, "cupy", "ndarray")) owner = cupy_on(gpu);
  return owner ? std::optional(owner->stream) : std::nullopt;
}

std::vector<std::uintptr_t> likely_streams(const Device& gpu) {
  std::vector<std::uintptr_t> streams{ForeignStream::legacy};
  for (const std::optional<Borrower>& library : {pytorch_on(gpu), cupy_on(gpu)}) {
    if (library && std::ranges::count(streams, library->stream) == 0) streams.push_back(library->stream);
  }
  return streams;
}

Borrower borrower_on(std::uintptr_t stream, const Device& gpu) {
  stream = std::max(stream, ForeignStream::legacy);
  // The per-thread stream's handle means another stream on the thread that ends the loan.
  if (stream > ForeignStream::per_thread) {
    for (const auto library : {pytorch_on, cupy_on}) {
      const std::optional<Borrower> known = library(gpu);
      if (known && known->stream == stream && known->stream_lasts) return *known;
    }
  }
  return {.kind = Borrower::Kind::stream, .stream = stream, .stream_lasts = stream == ForeignStream::legacy};
}

}  // namespace cutwater::python
