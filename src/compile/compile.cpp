#include "compile/compile.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>

#include "compile/compiler.hpp"
#include "compile/signature/declarations.hpp"
#include "compile/signature/members.hpp"
#include "compile/signature/probe.hpp"
#include "compile/signature/spelling.hpp"
#include "compile/standard_headers.hpp"
#include "compile/tokens.hpp"
#include "core/system/files.hpp"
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
bool is_odd_in_a_name(unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }

void check_file_name(std::string_view name) {
  if (name.empty() || std::ranges::any_of(name, is_odd_in_a_name)) {
    throw CompileError(cat("\"", name,
                           "\" cannot name a source or a header. Choose a name that is not empty, ",
                           "with no quotes, backslashes or control characters."));
  }
}

bool has_ambiguous_call(const Output& failure) {
  return failure.log.find("more than one instance of overloaded function") != npos;
}

/// The compile of one source, and the work of learning its kernels' types.
///
/// Only the compiler knows the types of an `extern "C"` kernel or the size of a struct, and it tells only of
/// kernels that are named beforehand. So the first run guesses the names from the text, and nearly always is
/// the only one. A second asks about the kernels that macros or conditions hid.
class Build {
 public:
  Build(const Source& source, const Target& target, Dialect dialect, Product product = {})
      : compiler_(target, Compiler::Reach::disk) {
    check_file_name(source.name);
    for (const auto& [name, text] : source.headers) {
      check_file_name(name);
      included_.emplace_back(texts_.emplace_back(with_universal_names(clean(text, name))));
      headers_.push_back({name, included_.back()});
    }
    for (const std::string& option : source.options) clean(option, "An option");
    job_ = {.name = source.name,
            .source = with_universal_names(clean(source.text, source.name)),
            .options = source.options};
    job_.product = product;
    supply_view();
    const std::size_t given = headers_.size();
    add_standard_headers(headers_, Dialect::nvrtc);
    job_.headers = headers_;
    includes_ = compiler_.prepare(job_);
    if (dialect != Dialect::nvrtc) take_nvccs_dialect(given, dialect);

    declarations_ = find_declarations(job_.source);
    for (const Declaration& declaration : declarations_) {
      if (declaration.is_certain) guesses_.push_back(declaration.name);
    }
    for (const Includes::File& file : includes_.files) {
      if (!file.is_toolkits) included_.emplace_back(file.text);
    }
    for (const std::string_view text : included_)
      std::ranges::move(find_declarations(text), std::back_inserter(declarations_));
    for (const Declaration& declaration : declarations_)
      full_names_.try_emplace(last_name(declaration.name), declaration.name);
  }

  /// The compiler's output, with nothing of ours in it or in its errors.
  Output attempt_bare(const std::vector<std::string>& instances) {
    job_.expressions = instances;
    return compiler_.attempt(job_, includes_);
  }

  /// One run that also asks about the kernels that the text names. Empty if it fails, for whatever reason.
  std::optional<Image> attempt_probed(const std::vector<std::string>& instances) {
    std::vector<std::string> named = instances;
    named.insert(named.end(), guesses_.begin(), guesses_.end());
    if (named.empty()) return {};
    Output output = compiler_.attempt(with_probes(job_, named), includes_);
    return output.compiled ? std::optional(describe(std::move(output), instances, named.size()))
                           : std::nullopt;
  }

  /// `probed` is how many kernels the run asked about, of which the instances are the first.
  Image describe(Output output, const std::vector<std::string>& instances, std::size_t probed) const {
    if (output.image.empty()) {
      throw CompileError(cat(job_.name,
                             " compiled to nothing that the device can load. Leave out the options ",
                             "that change the kind of output, such as -arch=compute_90 or -dlto."));
    }
    Image image = read_own_image(std::move(output.image));
    image.log = output.log;
    std::map<std::string_view, Signature*> by_linker_name;
    for (Signature& kernel : image.kernels) by_linker_name[kernel.linker_name] = &kernel;
    for (std::size_t i = 0; i < std::max(probed, instances.size()); ++i) {
      Signature* kernel = by_linker_name[output.linker_names[probed != 0 ? i * probes_per_kernel : i]];
      if (kernel == nullptr) continue;
      if (i < instances.size()) kernel->aliases.push_back(instances[i]);
      if (probed != 0) apply_probes(*kernel, output, i);
    }
    probe_the_rest(image);
    probe_members(image);
    name_parameters(image.kernels, declarations_);
    return image;
  }

  [[noreturn]] void refuse(const Output& failure) const { compiler_.refuse(job_, failure); }

 private:
  /// The first `given` headers are the user's.
  void take_nvccs_dialect(std::size_t given, Dialect dialect) {
    std::vector<std::string_view> users = included_;
    users.emplace_back(job_.source);
    std::vector<std::string_view> paths;
    for (const Includes::File& file : includes_.files) {
      if (file.is_toolkits) continue;
      users.emplace_back(file.text);
      paths.emplace_back(file.path);
    }
    headers_.resize(given);
    add_standard_headers(headers_, Dialect::nvcc);
    // A header in memory would hide a user's file of its name.
    const auto hides = [&](const Header& header) {
      return std::ranges::any_of(paths,
                                 [end = cat('/', header.name)](auto path) { return path.ends_with(end); });
    };
    headers_.erase(
        std::remove_if(headers_.begin() + static_cast<std::ptrdiff_t>(given), headers_.end(), hides),
        headers_.end());
    std::string& prelude = texts_.emplace_back(write_prelude(users));
    if (dialect == Dialect::nvcc_with_narrow_std) narrow_using_std(job_.source, prelude);
    headers_.push_back({prelude_name, prelude});
    job_.headers = headers_;
    job_.options.insert(job_.options.begin(), cat("--pre-include=", prelude_name));
    add_nvccs_options(job_);
    includes_ = compiler_.includes_of(job_);
  }

  /// A source that names `View` needs no `#include` for it.
  void supply_view() {
    const auto mentions = [&](std::string_view word) {
      const auto has_it = [&](std::string_view text) { return text.find(word) != std::string_view::npos; };
      return has_it(job_.source) || std::ranges::any_of(headers_, has_it, &Header::text);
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
  std::deque<std::string> texts_;  // Of those headers that are not static.
  std::vector<Header> headers_;
  Job job_;
  Includes includes_;
  std::vector<std::string_view> included_;  // The texts of the user's headers.
  std::vector<Declaration> declarations_;
  std::map<std::string_view, std::string_view> full_names_;  // Of the declarations, by their last parts.
  std::vector<std::string> guesses_;
};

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
  Build plain(source, target, Dialect::nvrtc);
  if (std::optional<Image> image = plain.attempt_probed(instances)) return *std::move(image);
  Build lenient(source, target, Dialect::nvcc);
  if (std::optional<Image> image = lenient.attempt_probed(instances)) return *std::move(image);
  Output first = plain.attempt_bare(instances);
  if (first.compiled) return plain.describe(std::move(first), instances, 0);
  Output second = lenient.attempt_bare(instances);
  if (second.compiled) return lenient.describe(std::move(second), instances, 0);
  if (has_ambiguous_call(second)) {
    Build narrow(source, target, Dialect::nvcc_with_narrow_std);
    Output third = narrow.attempt_bare(instances);
    if (third.compiled) return narrow.describe(std::move(third), instances, 0);
  }
  plain.refuse(likelier_failure(first, second));
}

std::string compile_bare(const Source& source, const std::vector<std::string>& instances,
                         const Target& target, Product product) {
  Build plain(source, target, Dialect::nvrtc, product);
  Output first = plain.attempt_bare(instances);
  if (first.compiled) return std::move(first.image);
  Output second = Build(source, target, Dialect::nvcc, product).attempt_bare(instances);
  if (second.compiled) return std::move(second.image);
  if (has_ambiguous_call(second)) {
    Output third = Build(source, target, Dialect::nvcc_with_narrow_std, product).attempt_bare(instances);
    if (third.compiled) return std::move(third.image);
  }
  plain.refuse(likelier_failure(first, second));
}

Source read_source(const std::string& path) {
  std::string reason;
  std::optional<std::string> text = read_file(path, largest_image, reason);
  if (!text)
    throw CompileError(cat("Cannot read ", path, ": ", reason, ". Give the path of CUDA C++, or its text."));
  // NVRTC looks for a header first in the folder of the source's name, so that is the whole path.
  const std::string folder = real_path(parent_folder(path));
  std::string name = cat(folder, '/', last_part_of(path));
  std::ranges::replace_if(name, is_odd_in_a_name, '_');
  return {.name = std::move(name), .text = *std::move(text), .options = {"--include-path=" + folder}};
}

}  // namespace cutwater::compiler
