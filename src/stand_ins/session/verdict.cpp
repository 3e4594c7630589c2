#include "stand_ins/session/verdict.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <mutex>
#include <sstream>

#include "core/log.hpp"
#include "core/reports/columns.hpp"
#include "core/reports/suppressions.hpp"
#include "core/system/environment.hpp"
#include "core/system/files.hpp"
#include "core/system/linux/programs.hpp"
#include "core/text.hpp"

namespace cutwater::stand_in {
namespace {

// Each record of these files is a line, and is appended in one write.
constexpr const char* reports_file =
    "/reports";  // A status, the standard error that it went to, and a message.
constexpr const char* counts_file = "/counts";  // A LineCounts. It exists if they are wanted.

std::atomic<int> gravest{0};
std::atomic<void (*)()> finish_queued_work{nullptr};

void append_record(const char* file, const std::string& records) {
  if (const std::string folder = environment_variable(RunFolder::variable); !folder.empty())
    append_to_file(folder + file, records);
}

void hand_in_counts() {
  const std::shared_ptr<KernelReport> counted = settings().report;
  if (!counted) return;
  std::ostringstream records;
  for (const LineCounts& line : counted->lines()) {
    records << std::quoted(line.file) << ' ' << line.line;
    for (const auto field : counted_fields) records << ' ' << line.*field;
    records << '\n';
  }
  append_record(counts_file, records.str());
}

/// A forked child has none of its parent's work to finish, and none of its blame.
void watch_exit() {
  static const int process = [] {
    std::atexit([] {
      if (process != own_process_number()) return;
      if (auto* const finish_work = finish_queued_work.load()) {
        finish_work();
        hand_in_counts();
      }
      if (gravest != 0) exit_failed();
    });
    return own_process_number();
  }();
}

}  // namespace

bool report(Failure failure, const KernelFault::Site& site, std::string_view message) {
  if (suppressions()->cover(site)) return false;
  log_line(message);
  const int status = static_cast<int>(failure);
  for (int known = gravest; known < status && !gravest.compare_exchange_weak(known, status);) {
  }
  std::ostringstream record;
  record << status << ' ' << identify_standard_error() << ' ' << std::quoted(message) << '\n';
  append_record(reports_file, record.str());
  watch_exit();
  return true;
}

bool report(Failure failure, const std::string& call, std::string_view reason) {
  return report(failure, {failure == Failure::misuse ? "misuse" : "unsupported", call},
                cat(call, ": ", reason));
}

void judge_at_exit(void (*finish_work)()) {
  if (const std::string folder = environment_variable(RunFolder::variable);
      !folder.empty() && file_status(folder + counts_file)) {
    Settings counting = settings();
    counting.report = std::make_shared<KernelReport>();
    configure(counting);
  }
  finish_queued_work = finish_work;
  watch_exit();
}

void exit_failed() {
  std::fflush(nullptr);
  std::_Exit(gravest != 0 ? gravest.load() : static_cast<int>(Failure::fault));
}

RunFolder::RunFolder(std::string path, bool counts_lines) : path_(std::move(path)) {
  if (counts_lines) append_to_file(path_ + counts_file, "");
}

int RunFolder::read_verdict() const {
  std::ifstream records(path_ + reports_file);
  int verdict = 0;
  int status = 0;
  for (std::string printed_to, message; records >> status >> printed_to >> std::quoted(message);) {
    if (printed_to != identify_standard_error()) log_line(message);
    verdict = std::max(verdict, status);
  }
  return verdict;
}

void RunFolder::read_counts(KernelReport& report) const {
  std::ifstream records(path_ + counts_file);
  for (LineCounts line; records >> std::quoted(line.file) >> line.line;) {
    for (const auto field : counted_fields) records >> line.*field;
    report.add(line);
  }
}

}  // namespace cutwater::stand_in
