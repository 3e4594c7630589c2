#pragma once

// Learns the members of the structs that kernels take by value. C++ cannot list them, but it can say whether
// a struct has one of a given name, and where. So the text supplies the names, and the compiler the rest.

#include <string>
#include <string_view>
#include <vector>

#include "compile/job.hpp"
#include "compile/signature/signature.hpp"

namespace cutwater::compiler {

/// Adds the words of `source` that look like the names of data members. It may add too many.
void guess_member_names(std::string_view source, std::vector<std::string>& names);

/// Whether the kernel takes a struct whose members are not known yet.
bool lacks_members(const Signature& kernel);

/// `job`, asking which of `names` the parameters of `kernels` have.
Job with_member_probes(Job job, const std::vector<std::string>& kernels,
                       const std::vector<std::string>& names);

/// Gives `kernel` the answer about it, which is one of the job's linker names.
void apply_member_probe(Signature& kernel, const std::string& answer, const std::vector<std::string>& names);

}  // namespace cutwater::compiler
