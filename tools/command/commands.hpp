#pragma once

#include "report.hpp"
#include "words.hpp"

namespace cutwater::command {

/// The path that `relative` leads to from the folder of this program.
std::string beside_this_program(std::string_view relative);

// Each command takes the words after its own name. The device has been chosen.
Report info(Words& words);
Report run(Words& words);
Report inspect(Words& words);
Report cache(Words& words);

/// Takes the whole line, whose words after the first are not ours. It gives an exit status, if it returns.
int exec(std::vector<std::string> line);

}  // namespace cutwater::command
