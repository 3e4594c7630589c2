#include "devices/scopes.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "base/bindings.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

struct Scope {
  explicit Scope(Current entered) : current(std::move(entered)) {
    if (const auto* stream = std::get_if<Stream>(&current)) {
      guard.emplace<StreamScope>(*stream);
    } else {
      guard.emplace<DeviceScope>(std::get<Device>(current));
    }
  }

  Current current;
  std::variant<std::monostate, DeviceScope, StreamScope> guard;
};

// Those that are open when a thread ends are leaked: the library's own state for the thread may have gone.
thread_local std::vector<Scope*> open_scopes;
thread_local std::vector<FuseScope*> open_fusions;

template <class T>
std::unique_ptr<T> pop(std::vector<T*>& stack) {
  std::unique_ptr<T> top(stack.back());
  stack.pop_back();
  return top;
}

[[noreturn]] void refuse_to_leave() {
  throw ValueError("This thread is not in that `with` block. Leave it on the thread that entered it.");
}

struct Fusion {};

void leave_fusion(const Fusion& /*self*/, const nb::args& /*exception*/) {
  if (open_fusions.empty()) refuse_to_leave();
  pop(open_fusions)->end();
}

}  // namespace

void enter_scope(const Current& current) { open_scopes.push_back(new Scope(current)); }

void leave_scope(const Current& current) {
  if (std::ranges::none_of(open_scopes, [&](const Scope* scope) { return scope->current == current; })) {
    refuse_to_leave();
  }
  std::vector<Current> inner;
  while (open_scopes.back()->current != current) inner.push_back(pop(open_scopes)->current);
  pop(open_scopes);
  std::for_each(inner.rbegin(), inner.rend(), enter_scope);
}

void bind_scopes(nb::module_& module) {
  nb::class_<Fusion>(
      module, "fuse",
      "A `with` block in which this thread defers and fuses operations on borrowed memory too.\n\n"
      "The memory's owner must leave it alone until the block ends.")
      .def(nb::init<>())
      .def("__enter__", [](const Fusion&) { open_fusions.push_back(new FuseScope); })
      .def(
          "__call__", [](const Fusion&, nb::handle function) { return nb::borrow(function); }, "function"_a,
          "CuPy's decorator `@fuse()`. It gives the function as it is, since arrays fuse by themselves.")
      .def("__exit__", leave_fusion, as_call);
}

}  // namespace cutwater::python
