#pragma once

// A run cannot pass by accident. Each report is printed, fails its own process at exit, and is written to a
// folder that `cutwater exec` reads afterwards. So it counts even if a test runner shrugs off that process.

#include <string>
#include <string_view>

#include "cutwater/error.hpp"
#include "cutwater/kernel_report.hpp"

namespace cutwater::stand_in {

/// Each is an exit status.
enum class Failure : int { unsupported = 3, misuse = 4, fault = 5 };

/// Gives false, and does nothing, if the settings switch such a report off. Any thread may call it.
bool report(Failure failure, const KernelFault::Site& site, std::string_view message);

/// The same, for a call that failed.
bool report(Failure failure, const std::string& call, std::string_view reason);

/// Starts to count what kernels do, if the run is to be reported on. At exit, it calls `finish_work`, hands
/// the counts in, and sets the status.
void judge_at_exit(void (*finish_work)());

/// Ends the process now, with the status of its reports.
[[noreturn]] void exit_failed();

/// The folder through which the processes of one run speak to `cutwater exec`.
class RunFolder {
 public:
  static constexpr const char* variable = "CUTWATER_EXEC_FOLDER";

  /// Prepares an empty folder.
  RunFolder(std::string path, bool counts_lines);

  /// Prints the reports that went to some other standard error, such as one that pytest captures. Gives the
  /// status of the gravest, or 0.
  int read_verdict() const;

  void read_counts(KernelReport& report) const;

 private:
  std::string path_;
};

}  // namespace cutwater::stand_in
