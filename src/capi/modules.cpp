// Compiling and loading modules.

#include "capi/conversions.hpp"
#include "capi/thread_text.hpp"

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

std::optional<int> unless_zero(int32_t number) { return number != 0 ? std::optional(number) : std::nullopt; }

}  // namespace

cw_status cw_module_compile(const char* source, const char* const* options, const char* const* headers,
                            cw_device device, cw_module* module) {
  return giving(module, [&] {
    return make<cw_module>(
        compile(required(source, "the source"), to_options(options, headers), device_at(device)));
  });
}

cw_status cw_module_compile_with(const char* source, const char* name, const char* const* folders,
                                 const char* const* options, const char* const* headers, cw_device device,
                                 cw_module* module) {
  return giving(module, [&] {
    CompileOptions all = to_options(options, headers);
    if (name != nullptr) all.name = name;
    for (; folders != nullptr && *folders != nullptr; ++folders) all.include_folders.emplace_back(*folders);
    return make<cw_module>(compile(required(source, "the source"), all, device_at(device)));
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
  return guarded([&] { get(module)->save(required(path, "the path"), unless_zero(architecture)); });
}

cw_status cw_module_image(cw_module module, const char* form, int32_t architecture, const void** image,
                          uint64_t* bytes) {
  clear_optional(bytes);
  return giving(image, [&] {
    required(bytes, "the size");
    const bool is_ptx = choose(required(form, "the form"), {"ptx", "cubin"}, "`form`") == 0;
    const auto found = get(module);
    std::string code =
        is_ptx ? found->ptx(unless_zero(architecture)) : found->cubin(unless_zero(architecture));
    const std::size_t size = code.size();
    const char* const kept = keep_text(Text::other, std::move(code));
    *bytes = size;
    return kept;
  });
}

cw_status cw_module_load(const void* image, uint64_t bytes, cw_device device, cw_module* module) {
  return giving(module, [&] { return make<cw_module>(load(to_bytes(image, bytes), device_at(device))); });
}

cw_status cw_module_load_file(const char* path, cw_device device, cw_module* module) {
  return giving(module,
                [&] { return make<cw_module>(load_file(required(path, "the path"), device_at(device))); });
}

cw_status cw_module_load_with(const void* image, uint64_t bytes, int32_t max_registers, int32_t line_info,
                              cw_device device, cw_module* module) {
  return giving(module, [&] {
    return make<cw_module>(
        load(to_bytes(image, bytes), device_at(device), {unless_zero(max_registers), line_info != 0}));
  });
}

cw_status cw_module_kernel(cw_module module, const char* name, cw_kernel* kernel) {
  return giving(kernel, [&] { return make<cw_kernel>(get(module)->kernel(required(name, "the name"))); });
}

cw_status cw_module_symbol(cw_module module, const char* name, uint64_t bytes, cw_memory* memory) {
  return giving(memory, [&] {
    const auto size = bytes != UINT64_MAX ? std::optional<std::size_t>(bytes) : std::nullopt;
    return make<cw_memory>(get(module)->symbol_memory(required(name, "the name"), size));
  });
}

cw_status cw_module_close(cw_module module) {
  return guarded([&] { get(module)->close(); });
}

cw_status cw_module_release(cw_module module) {
  return guarded([&] { release(module); });
}
