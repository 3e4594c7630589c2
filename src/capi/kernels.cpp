// Kernels, their launches, and pointer tables.

#include <array>
#include <memory_resource>
#include <vector>

#include "capi/conversions.hpp"
#include "core/text.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

Dim3 to_dim3(const int64_t* sizes, const char* what) {
  return {required(sizes, what)[0], sizes[1], sizes[2]};
}

/// Turns values into arguments, and keeps what those refer to. A usual launch fits in it without the heap.
class ArgumentMaker {
 public:
  /// `expected` is how many values there are.
  explicit ArgumentMaker(std::size_t expected) {
    if (expected > INT16_MAX) throw ArgumentError(cat("No kernel takes ", expected, " arguments."));
    held_.reserve(expected);
  }

  std::pmr::memory_resource* scratch() { return &scratch_; }

  Argument argument(const cw_value& value, int depth = 0) {
    switch (value.kind) {
      case CW_VALUE_NULL: return nullptr;
      case CW_VALUE_ARRAY: return hold(get(value.as.array));
      case CW_VALUE_MEMORY: return hold(get(value.as.memory));
      case CW_VALUE_TABLE: return hold(get(value.as.table));
      case CW_VALUE_BYTES: return Argument(Argument::Value(Argument::Unchecked{to_bytes(value)}));
      case CW_VALUE_LIST: return members_of(to_items(value), depth + 1);
      case CW_VALUE_TEXT:
      case CW_VALUE_INTEGERS:
      case CW_VALUE_GENERATOR:
      case CW_VALUE_READS:
      case CW_VALUE_WRITES: return Argument(Argument::Value(Argument::Foreign{kind_of(value)}));
      default: return to_number(value);
    }
  }

  /// Takes a name and its value from the front of `values`.
  Named take_named(std::span<const cw_value>& values, int depth = 0) {
    const std::string_view name = to_text(values[0]);
    if (name.empty() || values.size() < 2)
      throw ArgumentError(cat("Text names the value that follows it, but \"", name, "\" names none."));
    const Named named{name, argument(values[1], depth)};
    values = values.subspan(2);
    return named;
  }

 private:
  template <class Object>
  Argument hold(std::shared_ptr<const Object> object) {
    const Object& kept = *object;
    held_.push_back(std::move(object));
    return kept;
  }

  Argument members_of(std::span<const cw_value> values, int depth) {
    if (depth > 32) throw ArgumentError("Lists nest more than 32 deep. Does one hold itself?");
    static_assert(std::is_trivially_destructible_v<Named>);
    Named* const first = std::pmr::polymorphic_allocator<Named>(&scratch_).allocate(values.size());
    const bool by_name = !values.empty() && values[0].kind == CW_VALUE_TEXT;
    std::size_t count = 0;
    for (; !values.empty(); ++count) {
      if (by_name != (values[0].kind == CW_VALUE_TEXT))
        throw ArgumentError("A list names some of its members. Name all of them, or none.");
      if (by_name) {
        std::construct_at(first + count, take_named(values, depth));
      } else {
        std::construct_at(first + count, Named{{}, argument(values[0], depth)});
        values = values.subspan(1);
      }
    }
    return Argument(Argument::Value(Argument::Members{first, count, "a list"}));
  }

  std::array<std::byte, 4096> stack_;  // Enough for 40 arguments.
  std::pmr::monotonic_buffer_resource scratch_{stack_.data(), stack_.size()};
  std::pmr::vector<std::shared_ptr<const void>> held_{&scratch_};
};

void launch(cw_kernel kernel, LaunchOptions options, cw_stream stream, const cw_value* first,
            uint64_t count) {
  ArgumentMaker maker(count);
  std::pmr::vector<Argument> arguments(maker.scratch());
  std::pmr::vector<Named> named(maker.scratch());
  arguments.reserve(count);
  for (auto values = to_span(first, count, "the arguments"); !values.empty();) {
    const cw_value& value = values[0];
    if (value.kind == CW_VALUE_TEXT) {
      named.push_back(maker.take_named(values));
      continue;
    }
    values = values.subspan(1);
    if (value.kind == CW_VALUE_READS || value.kind == CW_VALUE_WRITES) {
      auto& reached = value.kind == CW_VALUE_READS ? options.reads : options.writes;
      for (const cw_value& item : to_items(value)) reached.push_back(maker.argument(item));
    } else if (named.empty()) {
      arguments.push_back(maker.argument(value));
    } else {
      throw ArgumentError(cat("An argument without a name follows `", named.back().name, "`. Name it too."));
    }
  }
  if (stream != nullptr) options.stream = *get(stream);
  if (named.empty()) {
    get(kernel)->launch(options, arguments);
  } else {
    get(kernel)->launch(options, arguments, named);
  }
}

}  // namespace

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

cw_status cw_kernel_prefer_shared(cw_kernel kernel, int32_t percent) {
  return guarded([&] { get(kernel)->prefer_shared(percent); });
}

cw_status cw_kernel_release(cw_kernel kernel) {
  return guarded([&] { release(kernel); });
}

cw_status cw_table_create(const cw_value* entries, uint64_t count, cw_stream stream, cw_table* table) {
  return giving(table, [&] {
    ArgumentMaker maker(0);
    std::vector<Argument> all;
    for (const cw_value& entry : to_span(entries, count, "the entries")) all.push_back(maker.argument(entry));
    return make<cw_table>(std::span<const Argument>(all), to_stream(stream));
  });
}

cw_status cw_table_memory(cw_table table, cw_memory* memory) {
  return giving(memory, [&] { return make<cw_memory>(get(table)->addresses().memory()); });
}

cw_status cw_table_release(cw_table table) {
  return guarded([&] { release(table); });
}
