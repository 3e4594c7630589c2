#include <array>

#include "array/exchange/npy.hpp"
#include "base/array_likes.hpp"
#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "base/paths.hpp"
#include "compile/image/cubin.hpp"
#include "compile/image/fatbin.hpp"
#include "compile/image/ptx.hpp"
#include "core/formats/npy.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/module.hpp"

namespace cutwater::python {
namespace {

constexpr std::size_t largest_read = std::size_t{16} << 20;

std::string_view as_text(const HostBytes& host) {
  return {reinterpret_cast<const char*>(host.bytes().data()), host.bytes().size()};
}

/// The `read` or `write` method of an open file.
nb::object method_of(nb::handle file, const char* name) {
  if (nb::isinstance(file, nb::module_::import_("io").attr("TextIOBase")))
    throw TypeError(cat("The file is open as text. Open it with the mode '", name[0], "b'."));
  return file.attr(name);
}

/// Adds to `bytes` until it has `count` of them or the file ends. A pipe may give fewer than it is asked for.
void read_up_to(std::size_t count, nb::handle read, std::string& bytes) {
  while (bytes.size() < count) {
    const nb::int_ wanted(std::min(count - bytes.size(), largest_read));
    const HostBytes part(call_python(read, std::array{wanted.ptr()}));
    if (part.bytes().empty()) return;
    bytes += as_text(part);
  }
}

/// PTX has several lines, or at least its `.version` directive; no sensible path has either.
bool is_ptx_text(std::string_view text) {
  return text.find('\n') != std::string_view::npos || text.find(".version ") != std::string_view::npos;
}

/// The name counts only for a file that is of no known kind, to choose the error.
bool holds_array(const std::string& path) {
  const std::string start = read_start(path, 4096);
  const bool is_code = compiler::is_elf(start) || compiler::is_fatbin(start) || compiler::is_ptx(start);
  return npy::is_numpys(start) || (!is_code && path.ends_with(".npy"));
}

class Loader {
 public:
  Loader(std::optional<AnyDevice> device, LoadOptions options) : device_(device), options_(options) {}

  nb::object from_bytes(std::string_view bytes) const {
    if (npy::is_numpys(bytes)) return array_from(source_of(bytes));
    return nb::cast(in_call([&] { return load(bytes, device_or_current(device_), options_); }));
  }

  nb::object from_path(const std::string& path) const {
    if (holds_array(path))
      return nb::cast(in_call([&] { return load_npy(path, choose_stream(device_, {})); }));
    return nb::cast(in_call([&] { return load_file(path, device_or_current(device_), options_); }));
  }

  nb::object from_file(nb::handle read) const {
    std::string ahead;
    read_up_to(npy::signature_bytes, read, ahead);
    if (!ahead.empty() && !npy::is_numpys(ahead)) {
      read_up_to(compiler::largest_image + 1, read, ahead);
      return from_bytes(ahead);
    }
    return array_from({[&](std::span<char> target) {
      const InPython in_python;
      read_up_to(target.size(), read, ahead);
      const std::size_t count = ahead.copy(target.data(), target.size());
      ahead.erase(0, count);
      return count;
    }});
  }

 private:
  nb::object array_from(const ByteSource& source) const {
    return nb::cast(in_call([&] { return detail::read_npy(source, choose_stream(device_, {})); }));
  }

  std::optional<AnyDevice> device_;
  LoadOptions options_;
};

nb::object load_any(nb::handle image, MaybeDevice device, std::optional<int> max_registers, bool line_info) {
  const Loader loader(device, {max_registers, line_info});
  if (PyObject_CheckBuffer(image.ptr()) != 0) return loader.from_bytes(as_text(HostBytes(image)));
  if (std::string_view text; nb::try_cast(image, text) && is_ptx_text(text)) return loader.from_bytes(text);
  if (nb::hasattr(image, "read")) return loader.from_file(method_of(image, "read"));
  if (is_path(image)) return loader.from_path(to_path(image));
  throw TypeError(cat("load takes an open file, a path, bytes or PTX text, got ", describe(image), '.'));
}

/// A file without a buffer may take fewer bytes than it is given, and then says how many.
void write_all(nb::handle write, std::string_view bytes) {
  const InPython in_python;
  while (!bytes.empty()) {
    const nb::bytes part(bytes.data(), bytes.size());
    const nb::object result = call_python(write, std::array{part.ptr()});
    const std::int64_t count = find_integer(result).value_or(std::ssize(bytes));
    if (count <= 0) throw Error("save: the file takes no more bytes. Check that its disk has room.");
    bytes.remove_prefix(std::min(static_cast<std::size_t>(count), bytes.size()));
  }
}

void save(nb::handle file, nb::handle values) {
  const bool is_open = nb::hasattr(file, "write");
  if (!is_open && !is_path(file))
    throw TypeError(
        cat("save takes a path or an open file, then an array, but got ", describe(file), " first."));
  const Array array = to_array(values);
  if (is_open) {
    const nb::object write = method_of(file, "write");
    in_call([&] { detail::write_npy([&](std::string_view bytes) { write_all(write, bytes); }, array); });
  } else {
    const std::string path = to_path(file);
    in_call([&] { save_npy(path.ends_with(".npy") ? path : path + ".npy", array); });
  }
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("load", load_any, "image"_a.none(), "device"_a.none(), "max_registers"_a.none(), "line_info"_a);
  module.def("save", save, "file"_a.none(), "array"_a.none());
}

}  // namespace cutwater::python
