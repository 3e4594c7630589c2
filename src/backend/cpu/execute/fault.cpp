#include "backend/cpu/execute/fault.hpp"

#include <algorithm>
#include <charconv>

#include "backend/cpu/execute/block.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr std::size_t most_callers_shown = 4;

/// Reports leave the folder out. NVRTC makes one up, from wherever the process was when it compiled.
std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// The lines in the user's own files, or all of them if there are none.
std::vector<SourceLine> users_lines(const std::vector<SourceLine>& lines) {
  std::vector<SourceLine> own = lines;
  std::erase_if(own, [](const SourceLine& at) { return is_system_header(*at.file); });
  return own.empty() ? lines : own;
}

KernelFault fault_of(const Block& block, const Op& op, int thread, const Mistake& mistake) {
  const Grid& grid = block.grid();
  const Program& program = grid.program();
  std::vector<SourceLine> lines = program.sites[op.site].lines;
  for (const Frame* frame = &block.frame(); frame->caller != nullptr; frame = frame->caller) {
    const std::vector<SourceLine>& outer = program.sites[frame->call->site].lines;
    lines.insert(lines.end(), outer.begin(), outer.end());
  }
  lines = users_lines(lines);

  std::string message =
      cat(grid.name(), " (", lines.empty() ? describe_site(program, op.site) : describe(lines[0]), ") ",
          mistake.deed, ", in ", describe_thread(block, block.index(), thread), '.');
  if (!mistake.advice.empty()) message += ' ' + mistake.advice;
  for (std::size_t i = 1; i < std::min(lines.size(), most_callers_shown + 1); ++i) {
    message += cat("\n  called from ", describe(lines[i]));
  }
  return {message,
          {.kind = std::string(mistake.kind),
           .kernel = grid.name(),
           .file = lines.empty() ? "" : std::string(file_name(*lines[0].file)),
           .line = lines.empty() ? program.sites[op.site].ptx_line : lines[0].line,
           .block = block.position(),
           .thread = position_in(grid.block_size(), thread)}};
}

}  // namespace

bool is_system_header(std::string_view path) {
  constexpr std::string_view folders[] = {
      "/targets/", "/cccl/", "/crt/", "/usr/include/", "/lib/clang/", "/cuda/std/", "/cooperative_groups"};
  const std::string_view name = file_name(path);
  const bool header = name.find(".cu") == std::string_view::npos || name.ends_with(".cuh");
  if (name.starts_with("__nv_") || name.starts_with("__clang_")) return true;
  const auto holds = [&](std::string_view part) { return path.find(part) != std::string_view::npos; };
  if (holds("/include/") && (holds("/nvidia/") || holds("/local/cuda") || holds("/opt/cuda"))) return true;
  return header && std::ranges::any_of(folders, holds);
}

std::string describe(const SourceLine& at) { return cat(file_name(*at.file), ':', at.line); }

std::string describe_site(const Program& program, u32 site) {
  const std::vector<SourceLine> lines = users_lines(program.sites[site].lines);
  return lines.empty() ? cat("PTX line ", program.sites[site].ptx_line) : describe(lines[0]);
}

std::string describe_thread(const Block& block, u64 block_index, int thread) {
  const Grid& grid = block.grid();
  return cat("block ", position_in(grid.size(), block_index), ", thread ",
             position_in(grid.block_size(), thread));
}

void fail(const Block& block, const Op& op, int thread, const Mistake& mistake) {
  throw fault_of(block, op, thread, mistake);
}

void report(const Block& block, const Op& op, int thread, const Mistake& mistake) {
  Reports& reports = block.grid().reports();
  if (!reports.knows(mistake.kind, op.site)) reports.add(fault_of(block, op, thread, mistake), op.site);
}

std::string hexadecimal(u64 number) {
  char digits[16];
  return cat("0x", std::string_view(digits, std::to_chars(digits, std::end(digits), number, 16).ptr));
}

std::string count_bytes(u64 bytes) { return cat(bytes, bytes == 1 ? " byte" : " bytes"); }

}  // namespace cutwater::backend::cpu
