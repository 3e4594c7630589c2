#pragma once

#include "report.hpp"
#include "words.hpp"

// Each takes the words after its own name. The device has been chosen.

namespace cutwater::command {

Report info(Words& words);
Report run(Words& words);
Report inspect(Words& words);
Report cache(Words& words);

}  // namespace cutwater::command
