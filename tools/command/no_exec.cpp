#include <iostream>

#include "commands.hpp"

namespace cutwater::command {

int exec(std::vector<std::string> /*line*/) {
  std::cerr << "cutwater: `exec` needs Linux. Build the program under WSL, and run it there.\n";
  return 2;
}

}  // namespace cutwater::command
