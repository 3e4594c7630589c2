#include "image_promises.hpp"
#include "ptx/parse.hpp"

namespace cutwater::fuzz {
namespace {

/// The CPU device writes a first value without checking its place.
void check_initializers(const std::vector<ptx::Variable>& variables) {
  for (const ptx::Variable& variable : variables) {
    for (const ptx::Initializer::Run& run : variable.initializer.runs)
      require(run.offset + run.bytes.size() <= variable.bytes, "A value lies within its variable.");
    for (const ptx::Initializer::Reference& reference : variable.initializer.references)
      require(reference.offset + reference.bytes <= variable.bytes, "An address lies within its variable.");
  }
}

void check_body(const ptx::Body& body) {
  check_initializers(body.variables);
  for (int index = 0; index < std::ssize(body.locations); ++index)
    require(body.locations[index].inlined_at < index, "A chain of callers ends.");
  for (const ptx::Label& label : body.labels)
    require(label.instruction <= body.instructions.size(), "A label lies within its body.");
}

void parse(std::string_view text) {
  const ptx::Module module = ptx::parse(std::string(text));
  check_initializers(module.globals);
  for (const ptx::Function& function : module.functions) check_body(parse_body(function));
  for (const ptx::Function& entry : module.entries) check_body(parse_body(entry));
}

void load(std::string_view text) { check_promises(compiler::read_image(std::string(text), {})); }

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return offer(data, size, parse) + offer(data, size, load);
}

}  // namespace cutwater::fuzz
