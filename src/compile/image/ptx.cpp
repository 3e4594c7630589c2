#include "compile/image/ptx.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "ptx/lexer.hpp"
#include "ptx/parse.hpp"

namespace cutwater::compiler {
namespace {

Parameter read_parameter(const ptx::Variable& variable, std::size_t offset) {
  using Kind = Parameter::Kind;
  Parameter parameter{.offset = offset, .bytes = variable.bytes, .type = cat('.', variable.type.name)};
  if (variable.is_array || variable.vector_length != 1) {
    parameter.kind = Kind::record;
    parameter.type += cat('[', variable.bytes / std::max<std::size_t>(variable.type.bytes, 1), ']');
  } else if (variable.is_pointer && variable.bytes == 8) {
    parameter.kind = Kind::pointer;
    parameter.type += " .ptr";
  } else if (variable.type.name == "f16" || variable.type.name == "f32" || variable.type.name == "f64") {
    parameter.kind = Kind::number;
    parameter.dtype = variable.bytes == 2   ? DType::float16
                      : variable.bytes == 4 ? DType::float32
                                            : DType::float64;
  } else if (variable.type.kind == ptx::Type::Kind::unsigned_integer ||
             variable.type.kind == ptx::Type::Kind::signed_integer) {
    parameter.kind = Kind::integer;
  }
  return parameter;
}

Signature read_kernel(const ptx::Function& entry) {
  Signature kernel{.linker_name = std::string(entry.name), .required_block = entry.required_threads};
  const std::vector<std::size_t> offsets = ptx::parameter_offsets(entry.parameters);
  for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
    const ptx::Variable& variable = entry.parameters[i];
    kernel.parameters.push_back(read_parameter(variable, offsets[i]));
    kernel.layout_varies |= variable.alignment > 16 && !variable.is_pointer;
    // A compiler only numbers them, but a person's names mean something.
    if (variable.name.find("_param_") == std::string_view::npos)
      kernel.parameters.back().name = variable.name;
  }
  return kernel;
}

}  // namespace

bool is_ptx(std::string_view bytes) {
  bytes = without_byte_order_mark(bytes);
  for (;;) {
    bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of(" \t\r\n\f\v")));
    if (!bytes.starts_with("//") && !bytes.starts_with("/*") && !ptx::is_ignored_line(bytes)) {
      return bytes.starts_with('.') && !bytes.starts_with("./") && !bytes.starts_with("..");
    }
    const std::string_view closer = bytes.starts_with("/*") ? "*/" : "\n";
    const std::size_t end = bytes.find(closer, 2);
    if (end == std::string_view::npos) return false;
    bytes.remove_prefix(end + closer.size());
  }
}

Image read_ptx(std::string text) {
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  text.resize(std::min(text.size(), text.find('\0')));
  const ptx::Module module = ptx::parse(text);
  if (module.address_size != 64) {
    throw LoadError("The PTX has 32-bit addresses. Compile it with -m64.");
  }
  Image image{.bytes = std::move(text), .architecture = module.architecture};
  for (const ptx::Function& entry : module.entries) image.kernels.push_back(read_kernel(entry));
  for (const ptx::Variable& variable : module.globals) {
    const bool is_state = variable.space == ptx::Space::constant || variable.space == ptx::Space::global;
    if (variable.is_extern || !is_state) continue;
    image.variables.push_back({.linker_name = std::string(variable.name), .bytes = variable.bytes});
    image.holds_addresses |= !variable.initializer.references.empty();
  }
  return image;
}

}  // namespace cutwater::compiler
