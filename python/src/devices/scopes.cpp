#include "devices/scopes.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "base/bindings.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

struct Scope {
  explicit Scope(Current entered, bool by_use = false) : current(std::move(entered)), is_used(by_use) {
    if (const auto* stream = std::get_if<Stream>(&current)) {
      guard.emplace<StreamScope>(*stream);
    } else {
      guard.emplace<DeviceScope>(std::get<Device>(current));
    }
  }

  Current current;
  bool is_used;  ///< No block ends it.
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

/// Python drops a thread's own dict as the thread ends, while the library's state for it is still there.
void end_uses_with_thread() {
  const auto end_uses = [](void* scopes) noexcept {
    if (scopes != &open_scopes) return;  // Another thread does that at exit, and after a fork.
    while (!open_scopes.empty() && open_scopes.back()->is_used) pop(open_scopes);
  };
  const nb::handle locals = PyThreadState_GetDict();
  if (PyDict_GetItemString(locals.ptr(), "cutwater") == nullptr)
    locals["cutwater"] = nb::capsule(&open_scopes, end_uses);
}

/// Whether the first no longer matters once the second is current.
bool is_replaced(const Current& earlier, const Current& later) {
  if (std::holds_alternative<Device>(earlier)) return true;
  return std::holds_alternative<Stream>(later) &&
         std::get<Stream>(earlier).device() == std::get<Stream>(later).device();
}

struct Fusion {};

void leave_fusion(const Fusion& /*self*/, const nb::args& /*exception*/) {
  if (open_fusions.empty()) refuse_to_leave();
  pop(open_fusions)->end();
}

}  // namespace

void enter_scope(const Current& current) { open_scopes.push_back(new Scope(current)); }

void use_in_thread(const Current& current) {
  end_uses_with_thread();
  in_call([&] {
    std::vector<Current> used{current};
    while (!open_scopes.empty() && open_scopes.back()->is_used) {
      Current earlier = pop(open_scopes)->current;
      if (!is_replaced(earlier, current)) used.push_back(std::move(earlier));
    }
    for (; !used.empty(); used.pop_back()) open_scopes.push_back(new Scope(used.back(), true));
  });
}

void leave_scope(const Current& current) {
  const auto is_sought = [&](const Scope* scope) { return !scope->is_used && scope->current == current; };
  if (std::ranges::none_of(open_scopes, is_sought)) refuse_to_leave();
  std::vector<Current> inner;
  while (!is_sought(open_scopes.back())) {
    const std::unique_ptr<Scope> scope = pop(open_scopes);
    if (!scope->is_used) inner.push_back(scope->current);
  }
  pop(open_scopes);
  std::for_each(inner.rbegin(), inner.rend(), enter_scope);
}

void bind_scopes(nb::module_& module) {
  nb::class_<Fusion>(module, "FuseScope")
      .def(nb::init<>())
      .def("__enter__", [](const Fusion&) { open_fusions.push_back(new FuseScope); })
      .def("__exit__", leave_fusion, as_call);
}

}  // namespace cutwater::python
