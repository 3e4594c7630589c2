#include "backend/cpu/execute/system_calls.hpp"

#include <algorithm>
#include <cstdio>

#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr int widest_field = 1 << 16;

/// One thread's view of generic memory.
struct Reader {
  Block& block;
  const Op& op;
  int thread;

  u64 argument(int index) const { return block.registers()[op.source(index)].at(thread); }

  template <class T>
  T read(Address address) const {
    T value{};
    read_memory(block, op, thread, Space::generic, address, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  std::string text(Address address, std::size_t longest = std::string::npos) const {
    if (address == 0) return "(null)";
    std::string result;
    for (char c = 0; result.size() < longest && (c = read<char>(address + result.size())) != 0;) result += c;
    return result;
  }
};

/// Expands one `printf` format, taking the arguments from where the compiler packed them.
class Printer {
 public:
  explicit Printer(const Reader& reader)
      : reader_(reader), format_(reader.text(reader.argument(0))), next_(reader.argument(1)) {}

  std::string expand() {
    while (at_ < format_.size()) {
      if (const char c = format_[at_++]; c == '%') {
        convert();
      } else {
        output_ += c;
      }
    }
    return output_;
  }

  int arguments() const { return arguments_; }

 private:
  template <class T>
  T take() {
    next_ = round_up(next_, sizeof(T)) + sizeof(T);
    ++arguments_;
    return reader_.read<T>(next_ - sizeof(T));
  }

  std::string run_of(std::string_view characters) {
    const std::size_t start = at_;
    at_ = std::min(format_.find_first_not_of(characters, at_), format_.size());
    return format_.substr(start, at_ - start);
  }

  int number() {
    if (!run_of("*").empty()) return std::clamp(take<int>(), -widest_field, widest_field);
    int value = 0;
    for (const char digit : run_of("0123456789")) value = std::min(value * 10 + digit - '0', widest_field);
    return value;
  }

  template <class T>
  void print(const std::string& conversion, T value) {
    const std::string format = cat('%', flags_, "*.*", conversion);
    const int length = std::max(std::snprintf(nullptr, 0, format.c_str(), width_, precision_, value), 0);
    output_.resize(output_.size() + length);
    std::snprintf(&output_[output_.size() - length], length + 1, format.c_str(), width_, precision_, value);
  }

  void convert() {
    const std::size_t start = at_ - 1;
    flags_ = run_of("-+ #0");
    width_ = number();
    precision_ = run_of(".").empty() ? -1 : number();
    const std::string size = run_of("hlzjt");
    const char kind = at_ < format_.size() ? format_[at_++] : '?';
    const auto among = [&](std::string_view kinds) { return kinds.find(kind) != std::string_view::npos; };
    // A kernel's long is as wide as the host's: 4 bytes on Windows.
    if (among("diouxX") && size == "l") return print(cat('l', kind), take<long>());
    if (among("diouxX") && !size.empty() && size[0] != 'h') return print(cat("ll", kind), take<long long>());
    if (among("diouxX")) return print(cat(size == "h" || size == "hh" ? size : "", kind), take<int>());
    if (among("aAeEfFgG")) return print(cat(kind), take<double>());
    if (kind == 'c') return print("c", take<int>());
    if (kind == 'p') return print("p", reinterpret_cast<void*>(take<u64>()));
    if (kind == 's')
      return print("s", reader_.text(take<u64>(), precision_ < 0 ? std::string::npos : precision_).c_str());
    output_ += kind == '%' ? "%" : format_.substr(start, at_ - start);
  }

  const Reader& reader_;
  std::string format_;
  Address next_;
  std::size_t at_ = 0;
  int arguments_ = 0;
  std::string flags_;
  int width_ = 0;
  int precision_ = -1;
  std::string output_;
};

void print(Block& block, const Op& op) {
  std::string output;
  block.registers().for_each_thread([&](int thread) {
    const Reader reader{block, op, thread};
    Printer printer(reader);
    output += printer.expand();
    if (op.results != 0) block.registers().put(op.result(), thread, printer.arguments());
  });
  block.grid().print(output);
}

void fail_assertion(Block& block, const Op& op) {
  const Reader reader{block, op, block.registers().threads().first};
  fail(block, op, reader.thread,
       {"assert", cat("failed the assertion `", reader.text(reader.argument(0)), "` (",
                      reader.text(reader.argument(1)), ':', reader.argument(2), ')')});
}

void allocate(Block& block, const Op& op) {
  Registers& registers = block.registers();
  registers.for_each_thread([&](int thread) {
    const Address address = block.grid().memory().allocate(registers[op.source(0)].at(thread), Use::heap);
    if (op.results != 0) registers.put(op.result(), thread, address);
  });
}

void release(Block& block, const Op& op) {
  block.registers().for_each_thread([&](int thread) {
    const Address address = block.registers()[op.source(0)].at(thread);
    if (address == 0 || block.grid().memory().free_from_heap(address)) return;
    fail(block, op, thread,
         {"invalid_free", cat("freed ", hexadecimal(address), ", which is not a live block from malloc"),
          "Free each block once."});
  });
}

constexpr SystemCall system_calls[] = {
    {"vprintf", print, 4, {8, 8}},
    {"__assertfail", fail_assertion, 0, {8, 8, 4}},
    {"malloc", allocate, 8, {8}},
    {"free", release, 0, {8}},
};

}  // namespace

const SystemCall* find_system_call(std::string_view name) {
  const auto* found = std::ranges::find(system_calls, name, &SystemCall::name);
  return found != std::end(system_calls) ? found : nullptr;
}

}  // namespace cutwater::backend::cpu
