#include "compile/includes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compile/tokens.hpp"
#include "core/system/files.hpp"
#include "core/system/installations.hpp"
#include "core/text.hpp"

namespace cutwater::compiler {
namespace {

constexpr std::size_t largest_header = std::size_t{1} << 30;

std::string_view skip_any(std::string_view text, std::string_view marks) {
  return text.substr(std::min(text.size(), text.find_first_not_of(marks)));
}

/// The values of an option, in any of the forms that NVRTC takes: "-Ia", "-I a", "-I=a", or "-I" then "a".
std::vector<std::string> values_of(const std::vector<std::string>& options,
                                   std::initializer_list<std::string_view> spellings) {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < options.size(); ++i) {
    const std::string_view option = skip_any(options[i], " \t");
    const auto* spelling =
        std::ranges::find_if(spellings, [&](auto name) { return option.starts_with(name); });
    if (spelling == spellings.end()) continue;
    std::string_view value = skip_any(option.substr(spelling->size()), " \t=");
    if (value.empty() && i + 1 < options.size()) value = options[++i];
    values.emplace_back(value);
    const std::string_view bare = skip_any(value.substr(0, value.find_last_not_of(" \t\"") + 1), "\"");
    if (bare != value) values.emplace_back(bare);
  }
  return values;
}

class Scanner {
 public:
  Scanner(const Job& job, const std::vector<std::string>& toolkit_folders)
      : job_(job),
        toolkit_folders_(toolkit_folders),
        folders_(values_of(job.options, {"--include-path", "-I"})) {
    folders_.push_back(parent_folder(job.name));
    folders_.emplace_back(".");
  }

  Includes scan() && {
    for (std::string& name : values_of(job_.options, {"--pre-include", "-include"})) {
      pending_.push_back({std::move(name), "."});
    }
    read_directives(job_.source, ".", false);
    while (!pending_.empty()) {
      const Request request = std::move(pending_.back());
      pending_.pop_back();
      resolve(request);
    }
    forward_to_stand_ins();
    return std::move(includes_);
  }

 private:
  struct Request {
    std::string name;
    std::string folder;  ///< The includer's, or empty for a name in angle brackets.
  };

  void read_directives(std::string_view source, const std::string& folder, bool is_toolkits) {
    const std::string stripped = strip_comments(source);
    const std::string_view text = stripped;
    for (std::size_t at = 0; (at = text.find("include", at)) != npos; ++at) {
      std::string_view before = text.substr(0, at);
      before = before.substr(0, before.find_last_not_of(" \t\f\v") + 1);
      const bool is_directive = before.ends_with('#') || before.ends_with("%:");
      if (!is_directive && !before.ends_with("__has_")) continue;

      std::string_view rest = text.substr(at + 7, text.find('\n', at) - at - 7);
      if (rest.starts_with("_next")) rest.remove_prefix(5);
      if (!is_directive && !skip_any(rest, " \t").starts_with('(')) continue;
      rest = skip_any(rest, " \t(");
      if (rest.starts_with('"') || rest.starts_with('<')) {
        const bool quoted = rest[0] == '"';
        pending_.push_back(
            {std::string(rest.substr(1, rest.find(quoted ? '"' : '>', 1) - 1)), quoted ? folder : ""});
      } else if (!is_toolkits) {  // The toolkit's macros name its own files, which change only all together.
        includes_.complete = false;
      }
    }
  }

  void resolve(const Request& request) {
    if (is_absolute(request.name)) look_at(request.name, request.name);
    if (!request.folder.empty()) look_at(cat(request.folder, '/', request.name), request.name);
    if (!names_.insert(request.name).second) return;
    for (const std::string& folder : folders_) look_at(cat(folder, '/', request.name), request.name);
    for (const Header& header : job_.headers) {
      if (header.name == request.name) read_directives(header.text, parent_folder(header.name), false);
    }
  }

  void look_at(const std::string& path, const std::string& name) {
    const auto [known, is_new] = file_at_.try_emplace(path);
    if (is_new) known->second = read(path);
    if (!known->second.empty()) files_called_[name].insert(known->second);
  }

  /// Returns the path that tells the file from others, or "" where there is none.
  std::string read(const std::string& path) {
    const auto status = file_status(path);
    if (!status || status->is_folder) return "";
    // A file's includes are found from the folder that it was reached through, so that is part of what it is.
    const std::string folder = real_path(parent_folder(path));
    std::string file = cat(folder, '/', last_part_of(path));
    if (!files_.insert(file).second) return file;

    std::string reason;
    auto text = read_file(file, largest_header, reason);
    if (!text) {
      includes_.complete = false;
      return file;
    }
    const bool is_toolkits = std::ranges::any_of(
        toolkit_folders_, [&](const std::string& root) { return file.starts_with(root + '/'); });
    read_directives(*text, folder, is_toolkits);
    if (!is_toolkits) {
      std::string readable = with_universal_names(without_byte_order_mark(*text));
      if (readable != *text) includes_.stand_ins[file] = std::move(readable);
    }
    // The path as it was spelled says which folder of the search it stands in.
    includes_.files.push_back({path, std::move(*text), is_toolkits});
    return file;
  }

  /// A header in memory answers to its exact name, whoever includes it, so that name must mean one file. The
  /// text stays under the file's path, from which its own includes are found.
  void forward_to_stand_ins() {
    for (const auto& [name, files] : files_called_) {
      const std::string& file = *files.begin();
      if (files.size() == 1 && includes_.stand_ins.contains(file))
        includes_.stand_ins.try_emplace(name, cat("#include \"", name_for_nvrtc(file), "\"\n"));
    }
    for (const Header& header : job_.headers) includes_.stand_ins.erase(std::string(header.name));
  }

  const Job& job_;
  const std::vector<std::string>& toolkit_folders_;
  std::vector<std::string> folders_;
  std::vector<Request> pending_;
  std::set<std::string> names_;
  std::set<std::string> files_;
  std::map<std::string, std::string> file_at_;                 // For each path that was tried.
  std::map<std::string, std::set<std::string>> files_called_;  // For each name that an #include gave.
  Includes includes_;
};

}  // namespace

Includes find_includes(const Job& job, const std::vector<std::string>& toolkit_folders) {
  return Scanner(job, toolkit_folders).scan();
}

}  // namespace cutwater::compiler
