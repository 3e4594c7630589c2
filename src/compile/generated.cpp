// Compiles the library's own kernels. Unlike a user's, they need no signature, and seldom a header from disk.

#include <algorithm>
#include <array>

#include "backend/backend.hpp"
#include "compile/compile.hpp"
#include "compile/compiler.hpp"
#include "compile/standard_headers.hpp"
#include "core/text.hpp"

namespace cutwater::compiler {
namespace {

/// Adds those of `headers` that `text` includes, at any depth. The others stay out of the cache's key.
void add_included(std::string_view text, std::span<const Header> headers, std::vector<Header>& found) {
  constexpr std::string_view opening = "#include \"";
  for (std::size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening, at)) {
    at += opening.size();
    const std::string_view name = text.substr(at, text.find('"', at) - at);
    const auto header = std::ranges::find(headers, name, &Header::name);
    if (header == headers.end() || std::ranges::count(found, name, &Header::name) != 0) continue;
    found.push_back(*header);
    add_included(header->text, headers, found);
  }
}

}  // namespace

std::string compile_generated(const std::string& name, const std::string& source,
                              std::span<const Header> headers, const Target& target) {
  Job job{.name = name,
          .source = source,
          .options = {"--std=c++17", "--fmad=false", "--device-as-default-execution-space"}};
  std::vector<Header> included;
  add_included(source, headers, included);

  // Only a user's element function can bring in an #include with angle brackets.
  const bool plain = source.find("#include <") == npos;
  std::vector<Header> all = included;
  if (!plain) add_standard_headers(all, Dialect::nvrtc);
  const Compiler compiler(target, plain ? Compiler::Reach::memory : Compiler::Reach::disk);
  Job first_job = job;
  first_job.headers = all;
  if (plain) first_job.options.emplace_back("--minimal");
  const Includes includes = compiler.prepare(first_job);
  if (source.find(cat('"', backend::users_code_file, '"')) == npos)
    return compiler.run(first_job, includes).image;
  Output first = compiler.attempt(first_job, includes);
  if (first.compiled) return std::move(first.image);

  // The function includes the prelude itself, after our own code, whose calls it must not change.
  const std::string prelude = write_prelude(std::array<std::string_view, 1>{source});
  included.push_back({prelude_name, prelude});
  add_standard_headers(included, Dialect::nvcc);
  job.headers = included;
  add_nvccs_options(job);
  const Compiler lenient(target, Compiler::Reach::disk);
  Output second = lenient.attempt(job, lenient.prepare(job));
  if (second.compiled) return std::move(second.image);
  lenient.refuse(job, likelier_failure(first, second));
}

}  // namespace cutwater::compiler
