#include "compile/signature/declarations.hpp"
#include "compile/signature/members.hpp"
#include "compile/signature/probe.hpp"
#include "compile/signature/spelling.hpp"
#include "core/formats/demangle.hpp"
#include "core/formats/demangled_size.hpp"
#include "harness.hpp"

namespace cutwater::fuzz {
namespace {

using namespace compiler;

/// Some of the seeds' kernels have this layout.
Signature kernel_called(const std::string& name) {
  return {.linker_name = name,
          .name = name,
          .parameters = {{.bytes = 8}, {.kind = Parameter::Kind::record, .offset = 8, .bytes = 24}}};
}

void read_as_linker_name(const std::string& name) {
  if (const std::string text = demangle(name); text != name) {
    require(static_cast<double>(text.size()) <= demangled_size(name).value_or(0),
            "A name's size is bounded.");
  }
  variable_name(name);
  Signature kernel = kernel_called(name);
  apply_member_probe(kernel, name, {"a", "b", "c"});
  apply_probes(kernel, {.linker_names = {name, name, name}}, 0);
  read_linker_name(kernel);
  describe(kernel);
}

void read_as_users_name(std::string_view name) {
  require(same_name(name, std::string(name) + ' ') || name.find_first_of("\"'") != std::string_view::npos,
          "Spaces do not count.");
  if (is_kernel_name(name))
    require(name.find_first_of(";{}#\"'/\n") == std::string_view::npos, "A name cannot bring code with it.");
  for (const std::string_view type : split_list(name)) {
    Parameter parameter{.bytes = 8};
    set_type(parameter, type);
  }
}

void read_as_source(std::string_view source) {
  std::vector<Signature> kernels{kernel_called("k")};
  name_parameters(kernels, find_declarations(source));
  std::vector<std::string> names;
  guess_member_names(source, names);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return offer(data, size, [](std::string_view text) {
    if (text.starts_with("_Z")) return read_as_linker_name(std::string(text));
    read_as_users_name(text);
    read_as_source(text);
  });
}

}  // namespace cutwater::fuzz
