#include "base/errors.hpp"

#include <nanobind/stl/string.h>

#include <new>
#include <stdexcept>

#include "array/axis_error.hpp"
#include "base/numpy.hpp"
#include "core/best_effort.hpp"
#include "core/system/address_limit.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

template <class Kind>
bool is(const Error& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

const char* class_name(const Error& error) {
  if (is<ArgumentError>(error)) return "ArgumentError";
  if (is<LinAlgError>(error)) return "LinAlgError";
  if (is<BufferError>(error)) return "BufferError";
  if (is<ValueError>(error)) return "ValueError";
  if (is<TypeError>(error)) return "TypeError";
  if (is<detail::AxisError>(error)) return "AxisError";
  if (is<IndexError>(error)) return "IndexError";
  if (is<OverflowError>(error)) return "OverflowError";
  if (is<ClosedError>(error)) return "ClosedError";
  if (is<CompileError>(error)) return "CompileError";
  if (is<LoadError>(error)) return "LoadError";
  if (is<CaptureError>(error)) return "CaptureError";
  if (is<OutOfMemoryError>(error)) return "OutOfMemoryError";
  if (is<DeviceError>(error)) return "DeviceError";
  if (is<KernelFault>(error)) return "KernelFault";
  return "Error";
}

void add_site(nb::handle exception, const KernelFault::Site& site) {
  exception.attr("kind") = site.kind;
  exception.attr("kernel") = decode(site.kernel);
  exception.attr("file") = decode(site.file);
  exception.attr("line") = site.line;
  exception.attr("block") = nb::make_tuple(site.block.x, site.block.y, site.block.z);
  exception.attr("thread") = nb::make_tuple(site.thread.x, site.thread.y, site.thread.z);
}

void set_library_error(const Error& error) {
  try {
    const nb::object type = nb::module_::import_("cutwater.errors").attr(class_name(error));
    const nb::object exception = type(decode(error.what()));
    if (const auto* fault = dynamic_cast<const KernelFault*>(&error)) add_site(exception, fault->site());
    PyErr_SetObject(type.ptr(), exception.ptr());
  } catch (nb::python_error& failure) {
    failure.restore();
  }
}

}  // namespace

void set_python_error(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const Interrupted&) {
    return;
  } catch (const Error& ours) {
    if (!best_effort([&] { set_library_error(ours); })) PyErr_NoMemory();
  } catch (nb::python_error& pythons) {
    pythons.restore();
  } catch (const std::bad_alloc&) {
    const auto explain = [] {
      set_library_error(OutOfMemoryError(cat("The host is out of memory. ", explain_host_shortage())));
    };
    if (!best_effort(explain)) PyErr_NoMemory();
  } catch (const std::length_error&) {
    set_library_error(OutOfMemoryError("The host cannot hold that many items. Ask for fewer."));
  } catch (const nb::cast_error&) {
    set_library_error(
        TypeError("An argument holds a value of the wrong type, or text that is not valid Unicode."));
  } catch (const std::exception& other) {
    set_library_error(Error(other.what()));
  }
}

std::string describe(nb::handle object) {
  if (object.is_none()) return "None";
  if (is_host_array(object)) return "a host array";
  return cat("an object of type ", Py_TYPE(object.ptr())->tp_name);
}

void expect_function(nb::handle object, std::string_view what) {
  if (PyCallable_Check(object.ptr()) == 0)
    throw TypeError(cat(what, " wants a function, got ", describe(object), '.'));
}

void bind_errors() {
  nb::register_exception_translator([](const std::exception_ptr& error, void*) { set_python_error(error); });
}

}  // namespace cutwater::python
