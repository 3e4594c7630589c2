#include "array/codegen/launcher.hpp"

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "array/codegen/kernel_files.hpp"
#include "array/codegen/source.hpp"
#include "array/layout.hpp"
#include "array/plan/tuning.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/launch/generated.hpp"

namespace cutwater::detail {
namespace {

template <class T>
void append_bytes(std::string& key, const T* values, std::size_t count) {
  static_assert(std::has_unique_object_representations_v<T>);
  key.append(reinterpret_cast<const char*>(values), count * sizeof(T));
}

/// Such as "cutwater_rows (8, 100): multiply, sum", with each operation once.
std::string profile_name(const Program& program, const Plan& plan) {
  constexpr std::string_view reducers[] = {"sum", "prod", "min", "max", "argmin", "argmax", "var"};
  using Code = Instruction::Code;
  std::vector<std::string_view> names;
  for (const Instruction& step : program.instructions) {
    const bool reduces = step.code == Code::reduce || step.code == Code::reduce_inner;
    if (!reduces && step.code != Code::apply) continue;
    const std::string_view name = reduces ? reducers[step.op] : operations()[step.op].name;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return cat(entry_name(plan), ' ', program.shape, names.empty() ? "" : ": ", join(names));
}

std::uint64_t bytes_named(const Program& program) {
  std::uint64_t bytes = 0;
  for (const KernelOperand& operand : program.operands()) {
    bytes += operand.size * (operand.moved_by != 0 ? element_count(program.shape)
                                                   : distinct_elements(program.shape, operand.strides));
  }
  return bytes;
}

}  // namespace

Verdict Launcher::plan(Program& program) {
  return plan_kernel(program, {device_.properties().multiprocessors}, tile_choices_, plan_);
}

bool Launcher::find_kernel(const Program& program) {
  key_.assign({static_cast<char>(program.operand_count), static_cast<char>(program.scalars.size()),
               static_cast<char>(program.functions.size())});
  append_bytes(key_, program.functions.data(), program.functions.size());
  append_bytes(key_, &plan_.kernel, 1);
  append_bytes(key_, plan_.operands.data(), program.operand_count);
  append_bytes(key_, program.instructions.data(), program.instructions.size());
  const auto found = functions_.find(key_);
  function_ = found != functions_.end() ? found->second : nullptr;
  return function_ != nullptr;
}

void Launcher::compile(const Program& program) {
  const std::string key = key_;
  const std::string source = write_source(program, plan_);
  const std::string entry = entry_name(plan_);
  backend::Function* function = nullptr;
  {
    const Unlocked unlocked(device_.lock);
    function = &build_generated(device_, source, kernel_files(), entry);
  }
  functions_.emplace(key, function);
}

void Launcher::launch(const Program& program, const Operation& operation, const StreamState& stream,
                      backend::Address partials) {
  if (plan_.blocks > device_.properties().max_grid.x) {
    throw ValueError(cat("An operation over the shape ", program.shape, " needs ", plan_.blocks,
                         " blocks, more than a launch can have. Work in smaller pieces."));
  }
  if (partials != 0) {
    plan_.parameters.overwrite(plan_.geometry_offset + offsetof(kernels::SplitGeometry, partials), partials);
    plan_.parameters.overwrite(plan_.geometry_offset + offsetof(kernels::SplitGeometry, arrivals),
                               arrival_counters(operation, stream));
  }
  if (logs(LogTopic::launches)) {
    log_line(cat(entry_name(plan_), " over ", program.shape, " on ", device_.name(), ": ", plan_.blocks,
                 " blocks of ", plan_.threads, " threads, ", plan_.shared, " shared bytes, words of ",
                 plan_.kernel.width));
  }
  operation.time([&] {
    return Activity{profile_name(program, plan_), bytes_named(program), plan_.blocks, plan_.threads};
  });
  operation.launch({.function = function_,
                    .grid = plan_.blocks,
                    .block = plan_.threads,
                    .shared = plan_.shared,
                    .parameters = plan_.parameters.bytes(),
                    .reads_whole_words = true,
                    .starts_early = element_count(program.shape) >= tuning::early_start_elements});
}

backend::Address Launcher::arrival_counters(const Operation& operation, const StreamState& stream) {
  constexpr std::array<std::byte, 4> zero{};
  if (Recording* recording = stream.recording())
    return recording->counters(Plan::most_groups * zero.size(), stream.backend());
  if (const auto found = counters_.find(&stream); found != counters_.end()) return found->second;
  const backend::Address address = device_.backend().allocate(Plan::most_groups * zero.size());
  device_.backend().set_extent(address, Plan::most_groups * zero.size());
  try {
    operation->fill(address, zero, Plan::most_groups);
  } catch (...) {
    device_.lock.postpone([&device = device_.backend(), address] { device.free(address); });
    throw;
  }
  return counters_[&stream] = address;
}

}  // namespace cutwater::detail
