#include "compile/compile.hpp"

#include <algorithm>

#include "compile/compiler.hpp"
#include "compile/signature/declarations.hpp"
#include "compile/signature/probe.hpp"
#include "compile/signature/spelling.hpp"
#include "compile/standard_headers.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::compiler {
namespace {

/// NVRTC takes C strings, and reads a byte-order mark as code.
std::string_view clean(std::string_view text, std::string_view what) {
  if (text.find('\0') != std::string_view::npos) {
    throw CompileError(cat(what,
                           " holds a zero byte, so it is not CUDA C++ in UTF-8. Load a compiled image with ",
                           "load(), and save source as UTF-8."));
  }
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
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
  Build(const Source& source, const Target& target) : compiler_(target, Compiler::Reach::disk) {
    check_file_name(source.name);
    for (const auto& [name, text] : source.headers) {
      check_file_name(name);
      headers_.push_back({name, clean(text, name)});
    }
    for (const Header& standard : standard_headers()) {
      if (std::ranges::find(headers_, standard.name, &Header::name) == headers_.end())
        headers_.push_back(standard);
    }
    for (const std::string& option : source.options) clean(option, "An option");
    job_ = {.name = source.name,
            .source = std::string(clean(source.text, source.name)),
            .headers = headers_,
            .options = source.options};
    includes_ = compiler_.prepare(job_);

    declarations_ = find_declarations(job_.source);
    for (const Declaration& declaration : declarations_) {
      if (declaration.is_certain) guesses_.push_back(declaration.name);
    }
    const auto add_from = [&](std::string_view text) {
      std::ranges::move(find_declarations(text), std::back_inserter(declarations_));
    };
    for (const Header& header : headers_) add_from(header.text);
    for (const Includes::File& file : includes_.files) {
      if (!file.is_toolkits) add_from(file.text);
    }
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
    std::erase_if(image.variables, [](const Variable& variable) { return is_probe(variable.linker_name); });
    for (std::size_t i = 0; i < (probed ? named.size() : instances.size()); ++i) {
      Signature* kernel = find_by_linker_name(image, output.linker_names[probed ? i * probes_per_kernel : i]);
      if (kernel == nullptr) continue;
      if (i < instances.size()) kernel->aliases.push_back(instances[i]);
      if (probed) apply_probes(*kernel, output, i);
    }
    probe_the_rest(image);
    for (Signature& kernel : image.kernels) name_parameters(kernel, declarations_);
    return image;
  }

 private:
  static Signature* find_by_linker_name(Image& image, const std::string& name) {
    const auto found = std::ranges::find(image.kernels, name, &Signature::linker_name);
    return found != image.kernels.end() ? &*found : nullptr;
  }

  /// An expression that names `kernel` in its source.
  std::string expression_for(const Signature& kernel) const {
    if (!kernel.aliases.empty()) return kernel.aliases.front();
    if (kernel.name != kernel.linker_name) {  // The cast picks one overload.
      return cat("(void (*)(", without_unnamed_namespaces(parameter_types(kernel)), "))", kernel.name);
    }
    const auto declared = std::ranges::find_if(declarations_, [&](const Declaration& declaration) {
      return last_name(declaration.name) == kernel.name;
    });
    return declared != declarations_.end() ? declared->name : kernel.name;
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
  std::vector<Declaration> declarations_;
  std::vector<std::string> guesses_;
};

}  // namespace

Image compile_source(const Source& source, const std::vector<std::string>& instances, const Target& target) {
  for (const std::string& instance : instances) {
    if (!is_kernel_name(instance)) {
      throw CompileError(
          cat("\"", instance, "\" is not a kernel's name. Write one as in \"ns::scale<float, 4>\"."));
    }
  }
  return Build(source, target).run(instances);
}

std::string compile_generated(const std::string& name, const std::string& source,
                              std::span<const Header> headers, const Target& target) {
  const Compiler compiler(target, Compiler::Reach::memory);
  Job job{.name = name,
          .source = source,
          .headers = headers,
          .options = {"--std=c++17", "--fmad=false", "--minimal", "--device-as-default-execution-space"}};
  const Includes includes = compiler.prepare(job);
  return compiler.run(job, includes).image;
}

}  // namespace cutwater::compiler
