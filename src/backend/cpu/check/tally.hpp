#pragma once

// Counts, for a KernelReport, what a GPU's memory and branch units would be asked to do.
//
// Global memory moves in sectors of 32 bytes. Shared memory has 32 banks, each a word wide, and serves one
// word of each in a pass. So a pass holds 32 threads' words, or 16 threads' double words, or 8 threads' 16
// bytes; where such threads want several words of one bank, each further one is a conflict.

#include <vector>

#include "backend/cpu/program.hpp"
#include "cutwater/kernel_report.hpp"

namespace cutwater::backend::cpu {

/// The counts of one launch, whose blocks take turns on one host thread.
class Tally {
 public:
  explicit Tally(const Program& program) : program_(program), sites_(program.sites.size()) {}

  /// Call before the active threads run `op`.
  void note(Block& block, const Op& op);

  /// Adds each line that has code, whether or not it ran.
  void add_to(KernelReport& report) const;

 private:
  struct SiteCounts {
    const Op* first = nullptr;  // An instruction may be several operations, and runs are those of one.
    LineCounts counts;
  };

  const Program& program_;
  std::vector<SiteCounts> sites_;
};

}  // namespace cutwater::backend::cpu
