#include "compile/cache.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>

#include "compile/digest.hpp"
#include "core/system/files.hpp"
#include "core/system/installations.hpp"
#include "core/text.hpp"
#include "cutwater/settings.hpp"

// An entry is a digest of all that follows it, then as fields: the whole key, whether the source compiled,
// the log, the image and the linker names. A file's time is when it was last used.

namespace cutwater::compiler {
namespace {

constexpr std::size_t digest_size = 32;
constexpr std::string_view entry_suffix = ".kernel";
constexpr std::chrono::nanoseconds hour = std::chrono::hours(1);

/// Trimming looks at every file, so it waits until about this share of the capacity has been added.
constexpr std::uint64_t trims_per_capacity = 1024;

std::string chosen_folder() {
  if (std::string chosen = settings().cache_dir; !chosen.empty()) return chosen;
  const std::string base = users_cache_folder();
  return base.empty() ? "" : base + "/cutwater";
}

std::chrono::nanoseconds age(const FileStatus& file) {
  return std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(file.modified);
}

std::optional<std::vector<std::string_view>> split_fields(std::string_view record) {
  std::vector<std::string_view> fields;
  while (!record.empty()) {
    std::size_t size = 0;
    const auto [end, error] = std::from_chars(record.data(), record.data() + record.size(), size);
    const auto start = static_cast<std::size_t>(end - record.data()) + 1;
    if (error != std::errc{} || start > record.size() || size > record.size() - start) return std::nullopt;
    fields.push_back(record.substr(start, size));
    record.remove_prefix(start + size);
  }
  return fields;
}

/// Whether `name` is an entry's, or that of a draft of one. The folder may hold other people's files.
bool is_ours(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == digest_size &&
         name.substr(digest_size).starts_with(entry_suffix);
}

}  // namespace

void append_field(std::string& record, std::string_view field) {
  record += std::to_string(field.size());
  record += ':';
  record += field;
}

Cache::Cache() : Cache(chosen_folder()) {}

Cache::Cache(std::string folder, std::uint64_t capacity) : folder_(std::move(folder)), capacity_(capacity) {}

// Entries are code that will run, so a folder that another user controls is left alone.
bool Cache::is_trusted() const {
  const auto status = file_status(folder_);
  return status && status->is_folder && is_trusted_file(folder_);
}

std::optional<Output> Cache::find(std::string_view key) const {
  const std::string path = cat(folder_, '/', digest(key), entry_suffix);
  const auto status = file_status(path);
  if (!status || !is_trusted_file(path) || !is_trusted()) return std::nullopt;
  std::string reason;
  const auto entry = read_file(path, capacity_, reason);
  if (!entry || entry->size() < digest_size) return std::nullopt;
  const std::string_view record = std::string_view(*entry).substr(digest_size);
  const auto fields = entry->starts_with(digest(record)) ? split_fields(record) : std::nullopt;
  if (!fields || fields->size() < 4 || fields->front() != key) return std::nullopt;

  if (age(*status) > hour) touch_file(path);
  return Output{.compiled = (*fields)[1] == "1",
                .log = std::string((*fields)[2]),
                .image = std::string((*fields)[3]),
                .linker_names = {fields->begin() + 4, fields->end()}};
}

void Cache::store(std::string_view key, const Output& output) const {
  std::string record;
  append_field(record, key);
  append_field(record, output.compiled ? "1" : "0");
  append_field(record, output.log);
  append_field(record, output.image);
  for (const std::string& name : output.linker_names) append_field(record, name);
  if (folder_.empty() || record.size() > capacity_ / 4 || !make_private_folder(folder_) || !is_trusted())
    return;

  const std::string name = digest(key);
  publish_file(cat(folder_, '/', name, entry_suffix), digest(record) + record);

  // The name is as good as a random number, so processes need no shared count of what they have added.
  std::uint64_t draw = 0;
  std::from_chars(name.data(), name.data() + 16, draw, 16);
  if (draw % (capacity_ / trims_per_capacity + 1) < record.size()) trim();
}

Cache::Usage Cache::usage() const {
  Usage usage;
  for (const std::string& name : list_folder(folder_)) {
    if (const auto status = is_ours(name) ? file_status(cat(folder_, '/', name)) : std::nullopt) {
      ++usage.entries;
      usage.bytes += status->bytes;
    }
  }
  return usage;
}

void Cache::clear() const {
  for (const std::string& name : list_folder(folder_)) {
    if (is_ours(name)) remove_file(cat(folder_, '/', name));
  }
}

void Cache::trim() const {
  struct Entry {
    std::string path;
    FileStatus status;
  };
  std::vector<Entry> entries;
  std::uint64_t total = 0;
  for (const std::string& name : list_folder(folder_)) {
    const std::string path = cat(folder_, '/', name);
    const auto status = is_ours(name) ? file_status(path) : std::nullopt;
    if (status && name.ends_with(entry_suffix)) {
      total += status->bytes;
      entries.push_back({path, *status});
    } else if (status && age(*status) > hour) {
      remove_file(path);  // Its writer was killed.
    }
  }
  if (total <= capacity_) return;
  std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.status.modified; });
  for (const Entry& entry : entries) {
    if (total <= capacity_ / 4 * 3) break;
    remove_file(entry.path);
    total -= entry.status.bytes;
  }
}

}  // namespace cutwater::compiler
