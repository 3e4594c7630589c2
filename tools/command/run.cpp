#include <algorithm>
#include <cstring>
#include <numeric>

#include "code_file.hpp"
#include "commands.hpp"
#include "core/text.hpp"
#include "cutwater/cutwater.hpp"
#include "kernel_input.hpp"

namespace cutwater::command {
namespace {

std::optional<Dim3> take_size(Words& words, std::string_view name, std::size_t most_axes) {
  const std::optional<std::string> text = words.take_value(name);
  if (!text) return {};
  std::vector<std::int64_t> sizes = to_integers(*text, ',', name);
  if (sizes.size() > most_axes) throw UsageError(cat(name, " takes at most ", most_axes, " number(s)."));
  sizes.resize(3, 1);
  return Dim3(sizes[0], sizes[1], sizes[2]);
}

LaunchOptions take_launch_options(Words& words) {
  LaunchOptions options{.grid = take_size(words, "--grid", 3), .block = take_size(words, "--block", 3)};
  if (const std::optional<Dim3> threads = take_size(words, "--threads", 1)) options.threads = threads->x;
  options.shared = take_size(words, "--shared", 1).value_or(0).x;
  return options;
}

std::int64_t default_threads(const std::vector<KernelInput>& inputs) {
  std::optional<std::int64_t> most;
  for (const KernelInput& input : inputs) {
    if (!input.array) continue;
    if (input.is_output) return input.array->size();
    most = std::max(most.value_or(0), input.array->size());
  }
  return most.value_or(1);
}

void turn_on_checks() {
  Settings checked = settings();
  if (checked.device.starts_with("cuda")) {
    throw UsageError(cat("--check needs the CPU device, but the device is set to ", checked.device, '.'));
  }
  checked.device = "cpu";
  checked.check = true;
  configure(checked);
}

Module open_module(const std::string& path, std::vector<std::string> compiler_options) {
  const CodeFile file = read_code_file(path, std::move(compiler_options));
  if (!file.is_source) return load_file(path);
  return compile(file.source.text, {.options = file.source.options, .name = file.source.name});
}

/// Copies of the inputs for a kernel to change, and the launch's arguments, which refer to them.
class WorkingCopies {
 public:
  explicit WorkingCopies(const std::vector<KernelInput>& inputs) : arrays_(inputs.size()) {
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (const std::optional<Array>& original = inputs[index].array) {
        const Array& array = arrays_[index].emplace(empty(original->shape(), original->dtype()));
        array.memory().copy_from(original->memory(), Stream::current());
        arguments_.push_back(array);
      } else {
        arguments_.push_back(inputs[index].number ? Argument(*inputs[index].number) : Argument(nullptr));
      }
    }
  }

  std::span<const Argument> arguments() const { return arguments_; }
  const Array& array(std::size_t index) const { return arrays_[index].value(); }

 private:
  std::vector<std::optional<Array>> arrays_;
  std::vector<Argument> arguments_;
};

std::string download(const Array& array) {
  std::string bytes(array.memory().bytes(), '\0');
  array.memory().copy_to(std::as_writable_bytes(std::span(bytes)), Stream::current());
  return bytes;
}

Report nested_values(DType dtype, std::span<const std::int64_t> shape, std::string_view bytes) {
  if (shape.empty()) {
    if (is_complex(dtype)) return nested_values(real_type(dtype), std::array<std::int64_t, 1>{2}, bytes);
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), bytes.size());
    return {Scalar::from_bits(bits, dtype), dtype};
  }
  std::vector<Report> rows(bytes.empty() ? 0 : static_cast<std::size_t>(shape.front()));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t row_bytes = bytes.size() / rows.size();
    rows[row] = nested_values(dtype, shape.subspan(1), bytes.substr(row * row_bytes, row_bytes));
  }
  return Report::list(std::move(rows));
}

Report deliver_outputs(const std::vector<KernelInput>& inputs, const WorkingCopies& copies) {
  std::vector<Report> outputs;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const KernelInput& input = inputs[index];
    if (!input.array) continue;
    const Array& result = copies.array(index);
    if (!input.is_output && download(result) == download(*input.array)) continue;
    const bool is_saved = !input.save_as.empty();
    if (is_saved) save_npy(input.save_as, result);
    outputs.push_back(Report::object(
        {{"argument", index + 1},
         {"dtype", cat(result.dtype())},
         {"shape", Report::list_of(result.shape(), [](std::int64_t length) { return length; })},
         {"file", Report::unless_empty(input.save_as)},
         {"values", is_saved ? Report() : nested_values(result.dtype(), result.shape(), download(result))}}));
  }
  return Report::list(std::move(outputs));
}

/// Each launch gets fresh inputs, since the kernel may change them.
double median_seconds(const Kernel& kernel, const LaunchOptions& options,
                      const std::vector<KernelInput>& inputs) {
  constexpr std::size_t most_launches = 21;
  constexpr double enough_seconds = 1;
  std::vector<double> times;
  while (times.size() < most_launches && std::accumulate(times.begin(), times.end(), 0.0) < enough_seconds) {
    const WorkingCopies copies(inputs);
    const Event start;
    const Event end;
    start.record();
    kernel.launch(options, copies.arguments());
    end.record();
    times.push_back(end.seconds_since(start));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

Report run(Words& words) {
  LaunchOptions options = take_launch_options(words);
  const bool is_timed = words.take_flag("--time");
  if (words.take_flag("--check")) turn_on_checks();
  std::vector<std::string> compiler_options = words.take_compiler_options();
  const std::vector<std::string> rest = words.take_rest();
  if (rest.size() < 2) throw UsageError("`run` takes a file, a kernel's name, and its arguments.");

  std::vector<KernelInput> inputs(rest.size() - 2);
  std::transform(rest.begin() + 2, rest.end(), inputs.begin(), parse_input);
  if (!options.threads && !(options.grid && options.block)) options.threads = default_threads(inputs);
  const Kernel kernel = open_module(rest[0], std::move(compiler_options)).kernel(rest[1]);

  const WorkingCopies copies(inputs);
  kernel.launch(options, copies.arguments());
  synchronize();
  return Report::object({{"kernel", kernel.signature()},
                         {"device", kernel.device().name()},
                         {"outputs", deliver_outputs(inputs, copies)},
                         {"seconds", is_timed ? Report(median_seconds(kernel, options, inputs)) : Report()}});
}

}  // namespace cutwater::command
