// Modules and launches.

#include <array>
#include <memory_resource>
#include <vector>

#include "capi/conversions.hpp"
#include "capi/thread_text.hpp"
#include "core/text.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

std::map<std::string, std::string> to_texts(const char* const* pairs) {
  std::map<std::string, std::string> texts;
  for (; pairs != nullptr && *pairs != nullptr; pairs += 2)
    texts[pairs[0]] = required(pairs[1], "a file's text");
  return texts;
}

CompileOptions to_options(const char* const* options, const char* const* headers) {
  CompileOptions all{.headers = to_texts(headers)};
  for (; options != nullptr && *options != nullptr; ++options) all.options.emplace_back(*options);
  return all;
}

Dim3 to_dim3(const int64_t* sizes, const char* what) {
  return {required(sizes, what)[0], sizes[1], sizes[2]};
}

/// `held` keeps what the argument refers to.
Argument to_argument(const cw_value& value, std::pmr::vector<std::shared_ptr<const void>>& held) {
  const auto hold = [&](auto object) -> Argument {
    const auto& kept = *object;
    held.push_back(std::move(object));
    return kept;
  };
  switch (value.kind) {
    case CW_VALUE_NULL: return nullptr;
    case CW_VALUE_ARRAY: return hold(get(value.as.array));
    case CW_VALUE_MEMORY: return hold(get(value.as.memory));
    case CW_VALUE_BYTES:
      return Argument(Argument::Value(
          Argument::Unchecked{to_bytes(value.as.bytes, static_cast<std::uint32_t>(value.detail))}));
    default: return to_number(value);
  }
}

void launch(cw_kernel kernel, LaunchOptions options, cw_stream stream, const cw_value* values,
            uint64_t count) {
  if (count > INT16_MAX) throw ArgumentError(cat("No kernel takes ", count, " arguments."));
  std::array<std::byte, 4096> stack;  // Enough for 40 arguments.
  std::pmr::monotonic_buffer_resource scratch(stack.data(), stack.size());
  std::pmr::vector<std::shared_ptr<const void>> held(&scratch);
  std::pmr::vector<Argument> arguments(&scratch);
  held.reserve(count);
  arguments.reserve(count);
  for (const cw_value& value : to_span(values, count, "the arguments"))
    arguments.push_back(to_argument(value, held));
  if (stream != nullptr) options.stream = *get(stream);
  get(kernel)->launch(options, arguments);
}

}  // namespace

cw_status cw_module_compile(const char* source, const char* const* options, const char* const* headers,
                            cw_device device, cw_module* module) {
  return giving(module, [&] {
    return make<cw_module>(
        compile(required(source, "the source"), to_options(options, headers), device_at(device)));
  });
}

cw_status cw_module_link(const char* const* sources, const char* const* options, const char* const* headers,
                         cw_device device, cw_module* module) {
  return giving(module, [&] {
    return make<cw_module>(
        link(to_texts(required(sources, "the sources")), to_options(options, headers), device_at(device)));
  });
}

cw_status cw_module_log(cw_module module, const char** log) {
  return giving(log, [&] { return keep_text(Text::log, get(module)->log()); });
}

cw_status cw_module_save(cw_module module, const char* path, int32_t architecture) {
  return guarded([&] {
    get(module)->save(required(path, "the path"),
                      architecture != 0 ? std::optional(architecture) : std::nullopt);
  });
}

cw_status cw_module_load(const void* image, uint64_t bytes, cw_device device, cw_module* module) {
  return giving(module, [&] { return make<cw_module>(load(to_bytes(image, bytes), device_at(device))); });
}

cw_status cw_module_load_file(const char* path, cw_device device, cw_module* module) {
  return giving(module,
                [&] { return make<cw_module>(load_file(required(path, "the path"), device_at(device))); });
}

cw_status cw_module_kernel(cw_module module, const char* name, cw_kernel* kernel) {
  return giving(kernel, [&] { return make<cw_kernel>(get(module)->kernel(required(name, "the name"))); });
}

cw_status cw_module_symbol(cw_module module, const char* name, uint64_t bytes, cw_memory* memory) {
  return giving(
      memory, [&] { return make<cw_memory>(get(module)->symbol_memory(required(name, "the name"), bytes)); });
}

cw_status cw_module_close(cw_module module) {
  return guarded([&] { get(module)->close(); });
}

cw_status cw_module_release(cw_module module) {
  return guarded([&] { release(module); });
}

cw_status cw_kernel_signature(cw_kernel kernel, const char** signature) {
  return giving(signature, [&] { return get(kernel)->signature().c_str(); });
}

cw_status cw_kernel_launch(cw_kernel kernel, const int64_t* grid, const int64_t* block, int64_t shared,
                           cw_stream stream, const cw_value* arguments, uint64_t count) {
  return guarded([&] {
    launch(kernel,
           {.grid = to_dim3(grid, "the grid"), .block = to_dim3(block, "the block"), .shared = shared},
           stream, arguments, count);
  });
}

cw_status cw_kernel_launch_threads(cw_kernel kernel, int64_t threads, int64_t shared, cw_stream stream,
                                   const cw_value* arguments, uint64_t count) {
  return guarded([&] { launch(kernel, {.threads = threads, .shared = shared}, stream, arguments, count); });
}

cw_status cw_kernel_launch_together(cw_kernel kernel, const int64_t* grid, const int64_t* block,
                                    const int64_t* cluster, int32_t cooperative, int64_t shared,
                                    cw_stream stream, const cw_value* arguments, uint64_t count) {
  return guarded([&] {
    LaunchOptions options{.grid = to_dim3(grid, "the grid"),
                          .block = to_dim3(block, "the block"),
                          .shared = shared,
                          .cooperative = cooperative != 0};
    if (cluster != nullptr) options.cluster = to_dim3(cluster, "the cluster");
    launch(kernel, std::move(options), stream, arguments, count);
  });
}

cw_status cw_kernel_describe(cw_kernel kernel, int32_t* max_threads, int32_t* registers,
                             uint64_t* static_shared) {
  return guarded([&] {
    clear_optional(max_threads, registers, static_shared);
    const KernelAttributes attributes = get(kernel)->attributes();
    set_optional(max_threads, attributes.max_threads);
    set_optional(registers, attributes.registers);
    set_optional(static_shared, attributes.static_shared);
  });
}

cw_status cw_kernel_occupancy(cw_kernel kernel, int64_t threads, int64_t shared, int64_t* grid,
                              int64_t* block) {
  return guarded([&] {
    clear_optional(grid, block);
    const Occupancy found =
        get(kernel)->occupancy(threads != 0 ? std::optional<Dim3>(threads) : std::nullopt, shared);
    set_optional(grid, found.grid);
    set_optional(block, found.block);
  });
}

cw_status cw_kernel_release(cw_kernel kernel) {
  return guarded([&] { release(kernel); });
}
