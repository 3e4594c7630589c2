#include <iostream>

#include "commands.hpp"
#include "core/system/linux/programs.hpp"
#include "core/text.hpp"

namespace cutwater::command {

// It is a program of its own, beside the stand-ins.
int exec(std::vector<std::string> line) {
  line.front() = beside_this_program(CUTWATER_TO_LIBEXEC "/cutwater-exec");
  std::cerr << cat("cutwater: Cannot run ", line.front(), ": ", replace_process(line), ".\n");
  return 1;
}

}  // namespace cutwater::command
