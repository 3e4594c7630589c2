#include "compile/image/image.hpp"

#include <algorithm>
#include <map>

#include "compile/image/cubin.hpp"
#include "compile/image/fatbin.hpp"
#include "compile/image/ptx.hpp"
#include "compile/signature/notes.hpp"
#include "compile/signature/probe.hpp"
#include "compile/signature/spelling.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::compiler {
namespace {

/// A cubin runs on its own architecture, and on later ones with the same major number.
bool cubin_suits(int architecture, const Target& target) {
  return target.cubin && architecture / 10 == target.architecture / 10 && architecture <= target.architecture;
}

[[noreturn]] void refuse(std::string_view contents, const Target& target) {
  if (!target.cubin) {
    throw LoadError(cat("The CPU device runs PTX and cannot run a cubin, but ", contents,
                        ". Load PTX, or a fatbin that includes it (nvcc -fatbin -arch=sm_80)."));
  }
  throw LoadError(cat("This GPU is sm_", target.architecture, ", but ", contents,
                      ". Compile it with -arch=sm_", target.architecture,
                      ", or include PTX for an earlier architecture."));
}

Image with_names(Image image) {
  for (Signature& kernel : image.kernels) read_linker_name(kernel);
  const std::string_view bytes = image.bytes;
  apply_notes(is_elf(bytes) ? after_cubin(bytes) : bytes, image.kernels);
  for (Variable& variable : image.variables) variable.name = variable_name(variable.linker_name);
  return image;
}

/// A cubin knows only its parameters' sizes. PTX for the same kernels knows their kinds.
void take_kinds(Image& cubin, const Image& ptx) {
  std::map<std::string_view, const Signature*> by_name;
  for (const Signature& kernel : ptx.kernels) by_name[kernel.linker_name] = &kernel;
  const auto same_place = [](const Parameter& first, const Parameter& second) {
    return first.offset == second.offset && first.bytes == second.bytes;
  };
  for (Signature& kernel : cubin.kernels) {
    const Signature* twin = by_name[kernel.linker_name];
    if (twin != nullptr && std::ranges::equal(kernel.parameters, twin->parameters, same_place)) {
      kernel.parameters = twin->parameters;
    }
  }
}

/// Chooses as the driver does: the closest cubin, else the closest PTX.
Image read_fatbin(std::string bytes, const Target& target) {
  const std::vector<FatbinEntry> entries = list_fatbin(bytes);
  const FatbinEntry* cubin = nullptr;
  const FatbinEntry* ptx = nullptr;
  const auto distance = [&](const FatbinEntry& entry) {  // The CPU device can try later PTX as a last resort.
    return entry.architecture <= target.architecture ? target.architecture - entry.architecture
                                                     : entry.architecture;
  };
  std::vector<std::string> contents;
  for (const FatbinEntry& entry : entries) {
    contents.push_back(cat(entry.is_ptx ? "PTX for compute_" : "a cubin for sm_", entry.architecture));
    const bool suits = entry.is_ptx ? !target.cubin || entry.architecture <= target.architecture
                                    : cubin_suits(entry.architecture, target);
    const FatbinEntry*& best = entry.is_ptx ? ptx : cubin;
    if (suits && (best == nullptr || distance(entry) < distance(*best))) best = &entry;
  }
  if (cubin == nullptr && ptx == nullptr) {
    refuse(entries.empty() ? "the fatbin holds no PTX and no cubin"
                           : cat("the fatbin holds only ", join(contents)),
           target);
  }
  Image image = cubin != nullptr ? read_cubin(extract(*cubin)) : read_ptx(extract(*ptx));
  if (cubin != nullptr && ptx != nullptr && can_extract(*ptx)) take_kinds(image, read_ptx(extract(*ptx)));
  if (target.cubin) image.bytes = std::move(bytes);
  return image;
}

}  // namespace

void check_image_size(std::size_t bytes) {
  if (bytes > largest_image) throw LoadError("The image is larger than 2 GB. Split it into several modules.");
}

Image read_image(std::string bytes, const Target& target) {
  check_image_size(bytes.size());
  if (is_fatbin(bytes)) return with_names(read_fatbin(std::move(bytes), target));
  if (is_elf(bytes)) {
    Image image = read_cubin(std::move(bytes));
    if (!cubin_suits(image.architecture, target))
      refuse(cat("this is a cubin for sm_", image.architecture), target);
    return with_names(std::move(image));
  }
  if (is_ptx(bytes)) {
    Image image = read_ptx(std::move(bytes));
    // Nothing marks the end of PTX, so this is the only sign of a cut before its first definition.
    if (image.kernels.empty() && image.variables.empty()) {
      throw LoadError(
          "The PTX defines no kernel and no variable. Check that the file is whole, and that its templates "
          "were instantiated.");
    }
    if (target.cubin && image.architecture > target.architecture) {
      refuse(cat("this is PTX for compute_", image.architecture), target);
    }
    return with_names(std::move(image));
  }
  if (bytes.empty()) throw LoadError("The image is empty. Give PTX, a cubin or a fatbin.");
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    throw LoadError("The image is text in UTF-16 or UTF-32. Save PTX as UTF-8.");
  throw LoadError(cat("The image is not PTX, a cubin or a fatbin. ",
                      bytes.find("__global__") != std::string::npos
                          ? "It looks like CUDA C++: give it to compile()."
                          : "Make one with nvcc -ptx, -cubin or -fatbin; PTX starts with `.version`."));
}

std::string with_notes(const std::string& bytes, std::span<const Signature> kernels) {
  return is_elf(bytes) ? bytes + write_notes(kernels) : write_notes(kernels) + bytes;
}

Image read_own_image(std::string bytes) {
  Image image = is_elf(bytes) ? read_cubin(std::move(bytes)) : read_ptx(std::move(bytes));
  std::erase_if(image.variables, [](const Variable& variable) { return is_probe(variable.linker_name); });
  return with_names(std::move(image));
}

}  // namespace cutwater::compiler
