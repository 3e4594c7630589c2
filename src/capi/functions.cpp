// The table of array functions, and `cw_call`.

#include <charconv>
#include <deque>
#include <unordered_map>

#include "capi/invocation.hpp"
#include "core/text.hpp"
#include "cutwater/elementwise.hpp"

using namespace cutwater;
using namespace cutwater::capi;

namespace {

struct Function {
  const char* name;
  const char* signature;
  int32_t results;
  void (*body)(Invocation&);  ///< Null for an element-wise operation.
  Op op{};
  std::vector<Parameter> parameters;
};

class FunctionTable {
 public:
  FunctionTable() {
    constexpr const char* operands[] = {"operand a", "operand a, operand b",
                                        "operand a, operand b, operand c"};
#define CUTWATER_OPERATION(name, arity, rule, domain) add(#name, operands[arity - 1], 1, nullptr, Op::name);
#include "cutwater/operations.def"
#undef CUTWATER_OPERATION
#define CUTWATER_FUNCTION(name, results, parameters) add(#name, parameters, results, bodies::name, {});
#include "cutwater/functions.def"
#undef CUTWATER_FUNCTION
  }

  const std::deque<Function>& all() const { return functions_; }

  const Function& find(std::string_view name) const {
    const auto found = by_name_.find(name);
    if (found != by_name_.end()) return *found->second;
    throw ValueError(cat("There is no function \"", name,
                         "\". cutwater/functions.def and cutwater/operations.def list them."));
  }

 private:
  void add(const char* name, const char* signature, int32_t results, void (*body)(Invocation&), Op op) {
    functions_.push_back({name, signature, results, body, op});
    Function& function = functions_.back();
    by_name_[name] = &function;
    for (std::string_view text : split_at(signature, ',')) {
      text.remove_prefix(text.rfind(' ') + 1);
      const std::size_t equals = text.find('=');
      function.parameters.push_back({text.substr(0, equals)});
      if (equals != npos) function.parameters.back().fallback = parse_default(text.substr(equals + 1));
    }
  }

  cw_value parse_default(std::string_view text) {
    if (text == "null") return cw_value_null();
    if (text == "true" || text == "false") return cw_value_bool(text == "true" ? 1 : 0);
    const char* const first = &text.front();
    const char* const end = first + text.size();
    if (int64_t whole = 0; std::from_chars(first, end, whole).ptr == end) return cw_value_integer(whole);
    if (double number = 0; std::from_chars(first, end, number).ptr == end) return cw_value_real(number);
    return cw_value_text(words_.emplace_back(text).c_str());
  }

  std::deque<Function> functions_;
  std::deque<std::string> words_;
  std::unordered_map<std::string_view, const Function*> by_name_;
};

const FunctionTable& function_table() {
  static const auto* const instance = new FunctionTable;  // Never destroyed: threads may outlive main.
  return *instance;
}

std::vector<Array> run_function(const Function& function, std::span<const cw_value> values,
                                cw_stream stream) {
  if (values.size() > function.parameters.size()) {
    throw ValueError(cat("It takes at most ", function.parameters.size(), " argument(s), got ", values.size(),
                         ": (", function.signature, ")."));
  }
  std::optional<StreamScope> scope;
  std::optional<Device> device;
  if (stream != nullptr) {
    scope.emplace(*get(stream));
    device = Device::current();
  }
  Invocation call(function.parameters, values, device);
  if (function.body != nullptr) {
    function.body(call);
  } else {
    Operand operands[] = {false, false, false};
    const std::span used(operands, function.parameters.size());
    for (Operand& operand : used) operand = call.next<Operand>();
    call.give(cutwater::apply(function.op, used));
  }
  return std::move(call.results());
}

void require_room(uint64_t needed, uint64_t capacity, uint64_t* given) {
  if (needed <= capacity) return;
  set_optional(given, needed);
  throw IndexError(cat("It gives ", needed, " array(s), but `results` has room for ", capacity, '.'));
}

/// Makes all of the handles, or none.
void hand_out(std::vector<Array>& arrays, std::span<cw_array> handles) {
  try {
    for (std::size_t at = 0; at < arrays.size(); ++at) handles[at] = make<cw_array>(std::move(arrays[at]));
  } catch (...) {
    for (cw_array& handle : handles) release(std::exchange(handle, nullptr));
    throw;
  }
}

}  // namespace

cw_status cw_call(const char* function, const cw_value* arguments, uint64_t count, cw_stream stream,
                  cw_array* results, uint64_t capacity, uint64_t* given) {
  return guarded(
      [&] {
        clear_optional(given);
        const auto handles = to_span(results, capacity, "the results");
        for (cw_array& handle : handles) handle = nullptr;
        const Function& found = function_table().find(required(function, "the function's name"));
        if (found.results >= 0) require_room(static_cast<uint64_t>(found.results), capacity, given);
        std::vector<Array> arrays = run_function(found, to_span(arguments, count, "the arguments"), stream);
        require_room(arrays.size(), capacity, given);
        hand_out(arrays, handles);
        set_optional(given, arrays.size());
      },
      function != nullptr ? function : "cw_call");
}

cw_status cw_function_count(uint64_t* count) {
  return giving(count, [] { return function_table().all().size(); });
}

cw_status cw_function_describe(uint64_t index, const char** name, const char** parameters, int32_t* results) {
  return guarded([&] {
    clear_optional(name, parameters, results);
    const auto& functions = function_table().all();
    if (index >= functions.size())
      throw IndexError(cat("There are ", functions.size(), " functions, so none has index ", index, '.'));
    set_optional(name, functions[index].name);
    set_optional(parameters, functions[index].signature);
    set_optional(results, functions[index].results);
  });
}
