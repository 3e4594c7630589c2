#include "compile/cache.hpp"

#include "commands.hpp"
#include "core/text.hpp"

namespace cutwater::command {

Report cache(Words& words) {
  const std::vector<std::string> rest = words.take_rest();
  if (!rest.empty() && rest != std::vector<std::string>{"clear"})
    throw UsageError("`cache` takes only `clear`.");
  const compiler::Cache kernels;
  if (!rest.empty()) kernels.clear();
  const compiler::Cache::Usage usage = kernels.usage();
  if (!rest.empty() && usage.entries != 0) {
    throw Error(
        cat(usage.entries, " entries remain in ", kernels.folder(), ". Check that you may write there."));
  }
  return Report::object({{"folder", Report::unless_empty(kernels.folder())},
                         {"entries", usage.entries},
                         {"bytes", usage.bytes}});
}

}  // namespace cutwater::command
