#include "compile/compile.hpp"

#include <algorithm>
#include <map>

#include "compile/compiler.hpp"
#include "compile/signature/declarations.hpp"
#include "compile/signature/members.hpp"
#include "compile/signature/probe.hpp"
#include "compile/signature/spelling.hpp"
#include "compile/standard_headers.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::compiler {
namespace {

/// NVRTC takes C strings, and reads a byte-order mark as code.
std::string_view clean(std::string_view text, std::string_view what) {
  if (text.find('\0') != std::string_view::npos) {
    throw CompileError(cat(what,
                           " holds a zero byte, so it is not CUDA C++ in UTF-8. Load a compiled image with ",
                           "load(), and save source as UTF-8."));
  }
  return without_byte_order_mark(text);
}

/// NVRTC writes file names into the code that it generates.
void check_file_name(std::string_view name) {
  const auto is_odd = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (name.empty() || std::ranges::any_of(name, is_odd)) {
    throw CompileError(cat("\"", name,
                           "\" cannot name a source or a header. Choose a name that is not empty, ",
                           "with no quotes, backslashes or control characters."));
  }
}

/// The compile of one source, and the work of learning its kernels' types.
///
/// Only the compiler knows the types of an `extern "C"` kernel or the size of a struct, and it tells only of
/// kernels that are named beforehand. So the first run guesses the names from the text, and nearly always is
/// the only one. A second asks about the kernels that macros or conditions hid.
class Build {
 public:
  Build(const Source& source, const Target& target, Product product = {})
      : compiler_(target, Compiler::Reach::disk) {
    check_file_name(source.name);
    for (const auto& [name, text] : source.headers) {
      check_file_name(name);
      headers_.push_back({name, clean(text, name)});
    }
    add_standard_headers(headers_);
    for (const std::string& option : source.options) clean(option, "An option");
    job_ = {.name = source.name,
            .source = std::string(clean(source.text, source.name)),
            .headers = headers_,
            .options = source.options};
    job_.product = product;
    supply_view();
    includes_ = compiler_.prepare(job_);

    declarations_ = find_declarations(job_.source);
    for (const Declaration& declaration : declarations_) {
      if (declaration.is_certain) guesses_.push_back(declaration.name);
    }
    for (const auto& header : source.headers) included_.emplace_back(header.second);
    for (const Includes::File& file : includes_.files) {
      if (!file.is_toolkits) included_.emplace_back(file.text);
    }
    for (const std::string_view text : included_)
      std::ranges::move(find_declarations(text), std::back_inserter(declarations_));
    for (const Declaration& declaration : declarations_)
      full_names_.try_emplace(last_name(declaration.name), declaration.name);
  }

  /// The compiler's output, with nothing of ours in it.
  std::string run_bare(const std::vector<std::string>& instances) {
    job_.expressions = instances;
    return compiler_.run(job_, includes_).image;
  }

  Image run(const std::vector<std::string>& instances) {
    job_.expressions = instances;
    std::vector<std::string> named = instances;
    named.insert(named.end(), guesses_.begin(), guesses_.end());
    Output output = named.empty() ? Output{} : compiler_.attempt(with_probes(job_, named), includes_);
    const bool probed = output.compiled;
    // Errors are reported from the source alone, so that they mention nothing of ours.
    if (!probed) output = compiler_.run(job_, includes_);
    if (output.image.empty()) {
      throw CompileError(cat(job_.name,
                             " compiled to nothing that the device can load. Leave out the options ",
                             "that change the kind of output, such as -arch=compute_90 or -dlto."));
    }

    Image image = read_own_image(std::move(output.image));
    image.log = output.log;
    std::map<std::string_view, Signature*> by_linker_name;
    for (Signature& kernel : image.kernels) by_linker_name[kernel.linker_name] = &kernel;
    for (std::size_t i = 0; i < (probed ? named.size() : instances.size()); ++i) {
      Signature* kernel = by_linker_name[output.linker_names[probed ? i * probes_per_kernel : i]];
      if (kernel == nullptr) continue;
      if (i < instances.size()) kernel->aliases.push_back(instances[i]);
      if (probed) apply_probes(*kernel, output, i);
    }
    probe_the_rest(image);
    probe_members(image);
    name_parameters(image.kernels, declarations_);
    return image;
  }

 private:
  /// A source that names `View` needs no `#include` for it.
  void supply_view() {
    const auto mentions = [&](std::string_view word) {
      const auto has_it = [&](std::string_view text) { return text.find(word) != std::string_view::npos; };
      return has_it(job_.source) || std::ranges::any_of(headers_, [&](const Header& header) {
               return !header.name.starts_with("cutwater/") && has_it(header.text);
             });
    };
    if (!mentions("cutwater") || !mentions("View")) return;
    job_.options.emplace_back("--pre-include=cutwater/view.cuh");
    if (settings().check) job_.options.emplace_back("-DCUTWATER_CHECK=1");
  }

  /// A struct whose members cannot be learnt is checked by its size alone.
  void probe_members(Image& image) const {
    std::vector<Signature*> kernels;
    std::vector<std::string> named;
    for (Signature& kernel : image.kernels) {
      if (!lacks_members(kernel)) continue;
      kernels.push_back(&kernel);
      named.push_back(expression_for(kernel));
    }
    if (kernels.empty()) return;
    std::vector<std::string> names;
    guess_member_names(job_.source, names);
    for (const std::string_view text : included_) guess_member_names(text, names);
    if (names.empty()) return;
    const Output output = compiler_.attempt(with_member_probes(job_, named, names), includes_);
    for (std::size_t i = 0; i < output.linker_names.size(); ++i)
      apply_member_probe(*kernels.at(i), output.linker_names[i], names);
  }

  /// An expression that names `kernel` in its source.
  std::string expression_for(const Signature& kernel) const {
    if (!kernel.aliases.empty()) return kernel.aliases.front();
    if (kernel.name != kernel.linker_name) {  // The cast picks one overload.
      return cat("(void (*)(", without_unnamed_namespaces(parameter_types(kernel)), "))", kernel.name);
    }
    const auto declared = full_names_.find(kernel.name);
    return declared != full_names_.end() ? std::string(declared->second) : kernel.name;
  }

  /// A kernel that cannot be named keeps the signature that its image gave.
  void probe_the_rest(Image& image) const {
    std::vector<Signature*> kernels;
    for (Signature& kernel : image.kernels) {
      if (!is_complete(kernel)) kernels.push_back(&kernel);
    }
    while (!kernels.empty()) {
      std::vector<std::string> named(kernels.size());
      std::ranges::transform(kernels, named.begin(), [&](auto* kernel) { return expression_for(*kernel); });
      const Output output = compiler_.attempt(with_probes(job_, named), includes_);
      if (output.compiled) {
        for (std::size_t i = 0; i < kernels.size(); ++i) apply_probes(*kernels[i], output, i);
        return;
      }
      std::vector<Signature*> nameable;
      for (std::size_t i = 0; i < kernels.size(); ++i) {
        if (!probes_failed(output, named[i])) nameable.push_back(kernels[i]);
      }
      if (nameable.size() == kernels.size()) return;
      kernels = std::move(nameable);
    }
  }

  Compiler compiler_;
  std::vector<Header> headers_;
  Job job_;
  Includes includes_;
  std::vector<std::string_view> included_;  // The texts of the user's headers.
  std::vector<Declaration> declarations_;
  std::map<std::string_view, std::string_view> full_names_;  // Of the declarations, by their last parts.
  std::vector<std::string> guesses_;
};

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

Image compile_source(const Source& source, const std::vector<std::string>& instances, const Target& target) {
  for (const std::string& instance : instances) {
    if (!is_kernel_name(instance)) {
      throw CompileError(cat('"', instance.substr(0, 200),
                             "\" is not a kernel's name. Write one as in \"ns::scale<float, 4>\", of ",
                             "at most ", longest_kernel_name, " characters and ", deepest_kernel_name,
                             " nested brackets."));
    }
  }
  return Build(source, target).run(instances);
}

std::string compile_bare(const Source& source, const std::vector<std::string>& instances,
                         const Target& target, Product product) {
  return Build(source, target, product).run_bare(instances);
}

std::string compile_generated(const std::string& name, const std::string& source,
                              std::span<const Header> headers, const Target& target) {
  // Only a user's element function can bring in an #include with angle brackets.
  const bool plain = source.find("#include <") == std::string::npos;
  std::vector<Header> all;
  add_included(source, headers, all);
  if (!plain) add_standard_headers(all);
  const Compiler compiler(target, plain ? Compiler::Reach::memory : Compiler::Reach::disk);
  Job job{.name = name,
          .source = source,
          .headers = all,
          .options = {"--std=c++17", "--fmad=false", "--device-as-default-execution-space"}};
  if (plain) job.options.emplace_back("--minimal");
  const Includes includes = compiler.prepare(job);
  return compiler.run(job, includes).image;
}

}  // namespace cutwater::compiler
