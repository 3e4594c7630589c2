// A KernelReport as HTML: a table for each file, with a row for each line of its source.

#include "core/reports/columns.hpp"

namespace cutwater {
namespace {

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Kernel report</title>
<style>
:root { color-scheme: light dark; font: 14px/1.45 system-ui, sans-serif; }
body { margin: 2rem; }
h2 { margin: 2rem 0 0; font-size: 1.1rem; overflow-wrap: anywhere; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th { position: sticky; top: 0; background: Canvas; border-bottom: 1px solid GrayText; vertical-align: bottom; }
th, td { padding: 0 .6rem; text-align: right; }
td { vertical-align: top; }
th:last-child, td:last-child { width: 100%; text-align: left; }
td:last-child { font-family: ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
.number { color: GrayText; }
.missed { background: #f003; }
.high { background: #fa05; font-weight: 600; }
</style>
<h1>Kernel report</h1>
<p>A request is one warp's run of one instruction. It needs 4 sectors for neighbouring floats, and 32 for scattered
ones. Figures that are <span class="high">worth a look</span> and lines that <span class="missed">never ran</span> are
marked.</p>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text)
    html += c == '<' ? "&lt;" : c == '&' ? "&amp;" : c == '\r' ? "" : std::string(1, c);
  return html;
}

std::string row_of(int number, const LineCounts* counts, std::string_view source) {
  std::string row = counts != nullptr && counts->runs == 0 ? "<tr class=\"missed\">" : "<tr>";
  for (const Column& column : report_columns) {
    row += counts != nullptr && column.is_high(*counts) ? "<td class=\"high\">" : "<td>";
    if (counts != nullptr)
      row += column.count == &LineCounts::runs ? cat(counts->runs) : column.text(*counts);
  }
  return cat(row, "<td class=\"number\">", number, "<td>", escaped(source), '\n');
}

std::string section_of(std::span<const LineCounts> counted, std::string_view source) {
  std::string html = cat("<h2>", escaped(counted[0].file), "</h2>\n<p>", describe_coverage(counted),
                         source.empty() ? " The source was not found." : "", "</p>\n<table>\n<thead><tr>");
  for (const Column& column : report_columns) html += cat("<th>", column.title);
  html += "<th>Line<th>Source</thead>\n";
  auto next = counted.begin();
  int number = 0;
  for (const std::string_view line : split_at(without_byte_order_mark(source), '\n')) {
    ++number;
    html += row_of(number, next != counted.end() && next->line == number ? &*next++ : nullptr, line);
  }
  for (; next != counted.end(); ++next) html += row_of(next->line, &*next, "");
  return html + "</table>\n";
}

}  // namespace

std::string KernelReport::html() const {
  const std::vector<LineCounts> all = lines();
  std::string html = cat(page_head, "<p>", describe_coverage(all), "</p>\n");
  for_each_file(all,
                [&](std::span<const LineCounts> file) { html += section_of(file, source_of(file[0].file)); });
  return html + "</html>\n";
}

}  // namespace cutwater
