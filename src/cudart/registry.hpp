#pragma once

// The kernels and variables that a program registers as it starts, by their addresses on the host.

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compile/image/image.hpp"
#include "cudart/session.hpp"

namespace cutwater::cudart {

/// One source file's code. It is loaded when it is first used.
struct Unit {
  const char* fatbin;
  std::vector<std::pair<void**, const char*>> managed;  // Each variable's host pointer, and its name.
  compiler::Image image;
  std::unique_ptr<backend::Module> module;
};

/// A kernel or a variable.
struct Symbol {
  Unit* unit;
  std::string name;
  backend::Function* function = nullptr;
  const compiler::Signature* signature = nullptr;
  std::size_t max_dynamic_shared = 0;
};

/// Runs the body of a call on a kernel, as `guarded` does, once the kernel is loaded.
Status with_kernel(const void* on_host, const std::function<Status(Session&, Symbol&)>& use);

std::optional<backend::Region> find_variable(const void* symbol);

}  // namespace cutwater::cudart
