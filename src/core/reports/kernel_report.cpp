#include "cutwater/kernel_report.hpp"

#include <algorithm>
#include <array>

#include "core/reports/columns.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"

namespace cutwater {
namespace {

constexpr std::size_t largest_source = 64 << 20;

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

void KernelReport::add(const LineCounts& counts) {
  const ForkSafeLock lock(mutex_);
  const auto [known, is_new] = lines_.try_emplace({counts.file, counts.line}, counts);
  if (is_new) return;
  for (const auto field : counted_fields) known->second.*field += counts.*field;
}

void KernelReport::add_source(const std::string& name, std::string text) {
  const ForkSafeLock lock(mutex_);
  sources_[std::string(last_part(name))] = std::move(text);
}

// NVRTC puts the folder that the process was in before a source's name.
std::string KernelReport::source_of(const std::string& file) const {
  {
    const ForkSafeLock lock(mutex_);
    if (const auto given = sources_.find(std::string(last_part(file))); given != sources_.end())
      return given->second;
  }
  std::string reason;
  return read_file(file, largest_source, reason).value_or("");
}

std::vector<LineCounts> KernelReport::lines() const {
  const ForkSafeLock lock(mutex_);
  std::vector<LineCounts> all;
  all.reserve(lines_.size());
  for (const auto& [place, counts] : lines_) all.push_back(counts);
  return all;
}

std::string KernelReport::table() const {
  std::vector<LineCounts> all = lines();
  const std::string coverage = describe_coverage(all);
  std::erase_if(all, [](const LineCounts& line) {
    return line.global_requests + line.shared_requests + line.divergent_branches == 0;
  });
  std::ranges::stable_sort(all, std::greater{}, waste_of);
  std::size_t width = 4;
  for (const LineCounts& line : all)
    width = std::max(width, cat(last_part(line.file), ':', line.line).size());
  std::string text;
  const auto add_row = [&](std::string row, const auto& cell_of) {
    row.resize(width, ' ');
    for (const Column& column : report_columns) {
      const std::string cell = cell_of(column);
      row += std::string(std::max(column.title.size(), cell.size()) + 2 - cell.size(), ' ') + cell;
    }
    text += row.substr(0, row.find_last_not_of(' ') + 1) + '\n';
  };
  add_row("Line", [](const Column& column) { return std::string(column.title); });
  for (const LineCounts& line : all)
    add_row(cat(last_part(line.file), ':', line.line),
            [&](const Column& column) { return column.text(line); });
  return cat(text, coverage, '\n');
}

std::string KernelReport::lcov() const {
  const std::vector<LineCounts> all = lines();
  std::string text;
  for_each_file(all, [&](std::span<const LineCounts> file) {
    text += cat("TN:\nSF:", file[0].file, '\n');
    for (const LineCounts& line : file) text += cat("DA:", line.line, ',', line.runs, '\n');
    text += cat("LF:", file.size(), "\nLH:", count_reached(file), "\nend_of_record\n");
  });
  return text;
}

}  // namespace cutwater
