#pragma once

#include <string>
#include <string_view>

#include "backend/cpu/program.hpp"

namespace cutwater::backend::cpu {

struct Mistake {
  std::string_view kind;
  std::string deed;    ///< What the kernel did: "read 4 bytes, ...".
  std::string advice;  ///< Whole sentences, or nothing.
};

/// Throws the KernelFault for what `thread` did at `op`, in the block's current frame.
[[noreturn]] void fail(const Block& block, const Op& op, int thread, const Mistake& mistake);

/// As `fail`, for a mistake that the kernel can outlive. It returns if the settings say to go on.
void report(const Block& block, const Op& op, int thread, const Mistake& mistake);

/// Whether a file belongs to the compiler. A fault in `atomicAdd` is reported where the user called it.
bool is_system_header(std::string_view path);

/// "blur.cu:14".
std::string describe(const SourceLine& at);

/// Likewise, or "PTX line 80" where the module has no line information.
std::string describe_site(const Program& program, u32 site);

/// "block (3, 0, 0), thread (255, 0, 0)".
std::string describe_thread(const Block& block, u64 block_index, int thread);

std::string hexadecimal(u64 number);

/// "1 byte", "4 bytes".
std::string count_bytes(u64 bytes);

}  // namespace cutwater::backend::cpu
