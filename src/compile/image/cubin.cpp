#include "compile/image/cubin.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "compile/image/bytes.hpp"

// A cubin is a 64-bit ELF file. NVIDIA does not document its own sections; what is read here was found by
// comparing its compilers' output with their input.

namespace cutwater::compiler {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr uint16_t cuda_machine = 190;
constexpr uint32_t symbol_table = 2;
constexpr uint32_t no_contents = 8;
constexpr uint32_t attribute_list = 0x70000000;  // Later types are NVIDIA's too, and some have no contents.
constexpr std::size_t section_header_bytes = 64;
constexpr std::size_t segment_header_bytes = 56;
constexpr std::size_t symbol_bytes = 24;
constexpr std::size_t most_parameter_bytes = 1 << 16;
constexpr std::int64_t most_threads = 1 << 20;

struct Section {
  std::string_view name;
  uint32_t type;
  uint32_t link;
  Bytes contents;
  uint64_t size;  ///< In memory, where the file may hold none of it.
};

/// Names and sections may overlap in a damaged file, so this keeps the work in proportion to its size.
class Budget {
 public:
  explicit Budget(const Bytes& file) : file_(file), left_(4 * file.size()) {}

  std::string_view spend(std::string_view bytes) {
    if (bytes.size() > left_) file_.fail("its parts overlap");
    left_ -= bytes.size();
    return bytes;
  }

 private:
  Bytes file_;
  std::size_t left_;
};

void check_segments(const Bytes& file) {
  const Bytes table = file.part(file.read<uint64_t>(32), file.read<uint16_t>(56) * segment_header_bytes);
  for (std::size_t at = 0; at < table.size(); at += segment_header_bytes) {
    file.part(table.read<uint64_t>(at + 8), table.read<uint64_t>(at + 32));
  }
}

uint64_t count_sections(const Bytes& file) {
  if (const uint64_t count = file.read<uint16_t>(60); count != 0) return count;
  return file.part(file.read<uint64_t>(40), section_header_bytes)
      .read<uint32_t>(32);  // Too many for 16 bits.
}

std::vector<Section> read_sections(const Bytes& file, Budget& budget) {
  const Bytes table = file.part(file.read<uint64_t>(40), count_sections(file) * section_header_bytes);
  const auto contents = [&](std::size_t at) {
    const auto type = table.read<uint32_t>(at + 4);
    if (type == 0 || type == no_contents || type > attribute_list) return file.part(0, 0);
    return file.part(table.read<uint64_t>(at + 24), table.read<uint64_t>(at + 32));
  };
  const Bytes names = contents(file.read<uint16_t>(62) * section_header_bytes);
  std::vector<Section> sections;
  for (std::size_t at = 0; at < table.size(); at += section_header_bytes) {
    sections.push_back({budget.spend(names.text(table.read<uint32_t>(at))), table.read<uint32_t>(at + 4),
                        table.read<uint32_t>(at + 40), contents(at), table.read<uint64_t>(at + 32)});
  }
  return sections;
}

/// An attribute is a format, a code and 16 bits, which in format 4 give the size of a value that follows.
template <class Function>
void for_each_attribute(const Bytes& list, const Function& visit) {
  constexpr uint8_t sized_format = 4;
  for (std::size_t at = 0; at < list.size(); at += 4) {
    if (list.read<uint8_t>(at) != sized_format) continue;
    const Bytes value = list.part(at + 4, list.read<uint16_t>(at + 2));
    visit(list.read<uint8_t>(at + 1), value);
    at += value.size();
  }
}

/// What kernels need of a multiprocessor.
class Footprints {
 public:
  Footprints(const std::vector<Section>& sections, int architecture) {
    constexpr uint8_t register_count = 0x2f;
    const uint64_t reserved = architecture >= 90 ? 1024 : 0;  // The system's part of each block's memory.
    for (const Section& section : sections) {
      if (section.name.starts_with(".nv.shared.")) {
        shared_[section.name.substr(11)] = section.size - std::min(section.size, reserved);
      }
    }
    const auto list = std::ranges::find(sections, ".nv.info", &Section::name);
    if (list == sections.end()) return;
    for_each_attribute(list->contents, [&](uint8_t code, const Bytes& value) {
      if (code == register_count) registers_[value.read<uint32_t>(0)] = value.read<uint16_t>(4);
    });
  }

  void add_to(Signature& kernel, std::size_t symbol_number) {
    kernel.registers = registers_[symbol_number];
    const auto shared = shared_.find(kernel.linker_name);
    kernel.static_shared = shared != shared_.end() ? shared->second : 0;
  }

 private:
  std::map<std::size_t, std::optional<int>> registers_;
  std::map<std::string_view, std::size_t> shared_;
};

void read_attributes(Signature& kernel, const Bytes& list) {
  constexpr uint8_t required_block = 0x10;
  constexpr uint8_t parameter = 0x17;
  constexpr uint8_t large_parameter = 0x45;  // Used where they total more than 4 KB.

  std::map<uint16_t, Parameter> by_position;
  for_each_attribute(list, [&](uint8_t code, const Bytes& value) {
    if (code == required_block) {
      const Dim3 block(value.read<uint32_t>(0), value.read<uint32_t>(4), value.read<uint32_t>(8));
      if (std::max({block.x, block.y, block.z}) > most_threads) list.fail("a block's size is out of range");
      kernel.required_block = block;
    } else if (code == parameter || code == large_parameter) {
      const std::size_t bytes = code == parameter ? value.read<uint32_t>(8) >> 18 : value.read<uint16_t>(8);
      const bool is_word = bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
      by_position[value.read<uint16_t>(4)] = {
          .kind = is_word ? Parameter::Kind::untyped : Parameter::Kind::record,
          .offset = value.read<uint16_t>(6),
          .bytes = bytes,
          .type = is_word ? cat(".b", 8 * bytes) : cat(".b8[", bytes, ']')};
    }
  });
  for (auto& [position, found] : by_position) {
    if (position != kernel.parameters.size() || found.offset < kernel.parameter_bytes() ||
        found.offset + found.bytes > most_parameter_bytes) {
      list.fail(cat("the parameters of ", kernel.linker_name, " are out of order"));
    }
    kernel.parameters.push_back(std::move(found));
  }
}

void read_symbols(Image& image, const Bytes& file, const std::vector<Section>& sections, Budget& budget) {
  constexpr int object = 1;
  constexpr int function = 2;
  constexpr int entry_flag = 0x10;

  std::map<std::string_view, const Section*> attributes;
  for (const Section& section : sections) {
    if (section.name.starts_with(".nv.info.")) attributes[section.name.substr(9)] = &section;
  }
  Footprints footprints(sections, image.architecture);
  const auto table = std::ranges::find(sections, symbol_table, &Section::type);
  if (table == sections.end() || table->link >= sections.size()) file.fail("it has no table of symbols");
  for (std::size_t at = 0; at < table->contents.size(); at += symbol_bytes) {
    const Bytes symbol = table->contents.part(at, symbol_bytes);
    const int type = symbol.read<uint8_t>(4) & 15;
    const auto section = symbol.read<uint16_t>(6);
    if (section == 0 || (type != object && type != function)) continue;
    const std::string_view name = budget.spend(sections[table->link].contents.text(symbol.read<uint32_t>(0)));
    const std::string_view home = section < sections.size() ? sections[section].name : "";
    if (type == function && (symbol.read<uint8_t>(5) & entry_flag) != 0) {
      const Section* list = std::exchange(attributes[name], nullptr);  // One kernel each.
      if (list == nullptr) file.fail(cat("it does not describe the kernel ", name));
      budget.spend(list->contents.view());
      read_attributes(image.kernels.emplace_back(Signature{.linker_name = std::string(name)}),
                      list->contents);
      footprints.add_to(image.kernels.back(), at / symbol_bytes);
    } else if (type == object && (home.starts_with(".nv.global") || home == ".nv.constant3")) {
      image.variables.push_back({.linker_name = std::string(name), .bytes = symbol.read<uint64_t>(16)});
    }
  }
}

}  // namespace

// Each line ends with a zero byte.
std::string ptx_in_cubin(std::string_view bytes) {
  const Bytes file(bytes, "cubin");
  Budget budget(file);
  for (const Section& section : read_sections(file, budget)) {
    if (!section.name.starts_with(".nv_debug_ptx_txt")) continue;
    std::string text(section.contents.view());
    std::ranges::replace(text, '\0', '\n');
    return text;
  }
  return "";
}

std::string_view after_cubin(std::string_view bytes) {
  const Bytes file(bytes, "cubin");
  return bytes.substr(std::max(file.read<uint64_t>(32) + file.read<uint16_t>(56) * segment_header_bytes,
                               file.read<uint64_t>(40) + count_sections(file) * section_header_bytes));
}

Image read_cubin(std::string bytes) {
  const Bytes file(bytes, "cubin");
  if (!is_elf(bytes)) file.fail("it is not an ELF file");
  if (file.read<uint16_t>(18) != cuda_machine || file.read<uint8_t>(4) != 2) {
    throw LoadError(
        "The image is an ELF file for some other processor, such as a host's object file or library. Make a "
        "cubin with nvcc -cubin, or a fatbin with nvcc -fatbin.");
  }
  check_segments(file);
  Budget budget(file);
  const std::vector<Section> sections = read_sections(file, budget);

  Image image;
  const auto flags = file.read<uint32_t>(48);
  image.architecture = static_cast<int>((file.read<uint8_t>(8) >= 8 ? flags >> 8 : flags) & 0xff);  // By ABI.
  read_symbols(image, file, sections, budget);
  image.holds_addresses = std::ranges::any_of(sections, [](const Section& section) {
    return section.name.starts_with(".rel") &&
           (section.name.ends_with(".nv.global.init") || section.name.ends_with(".nv.constant3"));
  });
  image.bytes = std::move(bytes);
  return image;
}

}  // namespace cutwater::compiler
