// The driver's linker, and a stand-in for nvJitLink. Both give PTX where a cubin is asked for, which the
// calls that load code then take. So a client that always links, as Numba does, needs no change.

#include <cstring>

#include "compile/link.hpp"
#include "core/system/files.hpp"
#include "core/system/shared_library.hpp"
#include "ptx/link.hpp"
#include "stand_ins/calls/entry.hpp"
#include "stand_ins/calls/jit_logs.hpp"
#include "stand_ins/session/code.hpp"

namespace cutwater::stand_in {
namespace {

struct Link {
  static constexpr const char* noun = "link";

  JitLogs logs;
  std::vector<std::string> options;
  std::vector<std::string> ptx;
  std::vector<std::pair<std::string, std::string>> lto_ir;  // Names and bytes.
  std::string result;
  std::string errors;
  Handle<Link> handle;
};

/// NVIDIA's own, which is needed for LTO-IR. It lies beside whichever compiler made that.
std::string find_real_linker() {
  for (const char* compiler : {"libnvvm.so.4", "libnvrtc.so.13"}) {
    const std::optional<SharedLibrary> loaded = SharedLibrary::find_loaded(compiler);
    std::string path = loaded ? parent_folder(loaded->path()) + "/libnvJitLink.so.13" : "";
    if (file_status(path)) return path;
  }
  std::string path = compiler::find_linker(compiler::find_toolkit());
  if (real_path(path) == own_binary()) lack("Linking LTO-IR needs NVIDIA's nvJitLink, which was not found.");
  return path;
}

/// A program's own wrong code is its to report, as a compiler's error would be.
void complete(Link& link) {
  try {
    std::vector<std::string> units = link.ptx;
    if (!link.lto_ir.empty())
      units.push_back(compiler::link_to_ptx(find_real_linker(), link.options, link.lto_ir));
    ptx::Linked linked = ptx::link(units);
    if (!linked.undefined.empty())
      throw LoadError(cat("Undefined reference to '", join(linked.undefined, "', '"), "'."));
    link.result = std::move(linked.text);
  } catch (const Error& error) {
    link.errors = error.what();
    throw Refusal{.status = Status::invalid_ptx, .reason = link.errors};
  }
}

void create_link(unsigned count, const int* options, void** values, Handle<Link>* result) {
  required(result) = add(Link{JitLogs(count, options, values)})->handle;
}

void add_image(Link& link, bool is_archive, const void* image, std::size_t bytes) {
  if (is_archive) lack("The CPU device links PTX and fatbins, and no host objects or libraries.");
  link.ptx.push_back(ptx_of(image, bytes));
}

void add_link_data(Handle<Link> handle, int type, const void* image, std::size_t bytes) {
  constexpr int first_archive = 3;  // Of `CUjitInputType`.
  Link& link = *get(handle);
  link.logs.watch([&] { add_image(link, type >= first_archive, image, bytes); });
}

void complete_link(Handle<Link> handle, const void** image, std::size_t* bytes) {
  Link& link = *get(handle);
  link.logs.watch([&] { complete(link); });
  give_if_wanted(image, link.result.c_str());
  give_if_wanted(bytes, link.result.size() + 1);
}

void create_jit_link(Handle<Link>* result, unsigned count, const char* const* options) {
  required(result) = add(Link{.options = {options, options + count}})->handle;
}

void destroy_jit_link(Handle<Link>* link) { destroy(std::exchange(required(link), {})); }

void add_jit_data(Handle<Link> handle, int type, const char* image, std::size_t bytes, const char* name) {
  enum Type { lto_ir = 3, object = 5, library };  // Of `nvJitLinkInputType`.
  if (type != lto_ir) return add_image(*get(handle), type == object || type == library, image, bytes);
  get(handle)->lto_ir.emplace_back(name != nullptr ? name : "input", std::string(&required(image), bytes));
}

void add_link_file(Handle<Link> link, int type, const char* path) {
  const std::string image = read_image_file(path);
  if (Call::symbol().face == Face::driver) return add_link_data(link, type, image.data(), image.size());
  add_jit_data(link, type, image.data(), image.size(), path);
}

void complete_jit_link(Handle<Link> link) { complete(*get(link)); }

template <std::string Link::*text>
void give_text_size(Handle<Link> link, std::size_t* bytes) {
  required(bytes) = (*get(link).*text).size() + 1;
}

template <std::string Link::*text>
void give_text(Handle<Link> link, char* result) {
  std::memcpy(&required(result), (*get(link).*text).c_str(), (*get(link).*text).size() + 1);
}

void give_no_text_size(Handle<Link> /*link*/, std::size_t* bytes) { required(bytes) = 1; }
void give_no_text(Handle<Link> /*link*/, char* result) { required(result) = '\0'; }

void give_linker_version(unsigned* major, unsigned* minor) {
  required(major) = cuda_version / 1000;
  required(minor) = 0;
}

}  // namespace

CUTWATER_DRIVER(cuLinkCreate, create_link);
CUTWATER_DRIVER(cuLinkCreate_v2, create_link);
CUTWATER_DRIVER(cuLinkAddData, add_link_data);
CUTWATER_DRIVER(cuLinkAddData_v2, add_link_data);
CUTWATER_DRIVER(cuLinkAddFile, add_link_file);
CUTWATER_DRIVER(cuLinkAddFile_v2, add_link_file);
CUTWATER_DRIVER(cuLinkComplete, complete_link);
CUTWATER_DRIVER(cuLinkDestroy, destroy<Link>);

// A program that was linked with nvJitLink calls it by names that hold its version.
#define CUTWATER_LINKER_VERSION(name, minor) \
  CUTWATER_EXPORTED [[gnu::ifunc("resolve_" #name)]] void __##name##_13_##minor()
#define CUTWATER_LINKER(name, ...)                      \
  CUTWATER_ROW(name, name, linker, false, __VA_ARGS__); \
  CUTWATER_LINKER_VERSION(name, 0);                     \
  CUTWATER_LINKER_VERSION(name, 1);                     \
  CUTWATER_LINKER_VERSION(name, 2);                     \
  CUTWATER_LINKER_VERSION(name, 3);                     \
  CUTWATER_LINKER_VERSION(name, 4);                     \
  CUTWATER_LINKER_VERSION(name, 5);                     \
  CUTWATER_LINKER_VERSION(name, 6);                     \
  CUTWATER_LINKER_VERSION(name, 7);                     \
  CUTWATER_LINKER_VERSION(name, 8);                     \
  CUTWATER_LINKER_VERSION(name, 9)

CUTWATER_LINKER(nvJitLinkCreate, create_jit_link);
CUTWATER_LINKER(nvJitLinkDestroy, destroy_jit_link);
CUTWATER_LINKER(nvJitLinkAddData, add_jit_data);
CUTWATER_LINKER(nvJitLinkAddFile, add_link_file);
CUTWATER_LINKER(nvJitLinkComplete, complete_jit_link);
CUTWATER_LINKER(nvJitLinkGetLinkedCubinSize, give_text_size<&Link::result>);
CUTWATER_LINKER(nvJitLinkGetLinkedCubin, give_text<&Link::result>);
CUTWATER_LINKER(nvJitLinkGetLinkedPtxSize, give_text_size<&Link::result>);
CUTWATER_LINKER(nvJitLinkGetLinkedPtx, give_text<&Link::result>);
CUTWATER_LINKER(nvJitLinkGetErrorLogSize, give_text_size<&Link::errors>);
CUTWATER_LINKER(nvJitLinkGetErrorLog, give_text<&Link::errors>);
CUTWATER_LINKER(nvJitLinkGetInfoLogSize, give_no_text_size);
CUTWATER_LINKER(nvJitLinkGetInfoLog, give_no_text);
CUTWATER_ROW(nvJitLinkVersion, nvJitLinkVersion, linker, false, give_linker_version);

}  // namespace cutwater::stand_in
