#include "compile/standard_headers.hpp"

#include <algorithm>

#include "compile/tokens.hpp"
#include "core/text.hpp"

namespace cutwater::compiler {
namespace {

// A using-directive adds no names of its own to `std`, so those that NVRTC has put there come first.
#define CUTWATER_OPEN_STD "namespace std { using namespace ::cuda::std; }\n"
#define CUTWATER_FORWARD(name) \
  { name, "#pragma once\n#include <cuda/std/" name ">\n" CUTWATER_OPEN_STD }

// Older toolkits lack some. An unused #include of one must still compile.
#define CUTWATER_FORWARD_IF_ANY(name)                                                      \
  {                                                                                        \
    name, "#pragma once\n#if __has_include(<cuda/std/" name ">)\n#include <cuda/std/" name \
          ">\n" CUTWATER_OPEN_STD "#endif\n"                                               \
  }

// clang-format off
constexpr Header common_stand_ins[] = {
    CUTWATER_FORWARD("array"),
    CUTWATER_FORWARD("cstddef"),
    CUTWATER_FORWARD("cstdint"),
    CUTWATER_FORWARD("limits"),
    CUTWATER_FORWARD("tuple"),
    CUTWATER_FORWARD("type_traits"),
    CUTWATER_FORWARD("utility"),
    {"assert.h", ""},
    {"cassert", ""},
    {"cfloat", "#include <cutwater/float.cuh>\n"},
    {"climits", "#include <cuda/std/climits>\n"},
    {"cmath", "#include <math.h>\n"},
    CUTWATER_FORWARD("complex"),
    {"cstdio", "namespace std { using ::printf; }\n"},
    {"cstdlib", "#include <stdlib.h>\nnamespace std { using ::abs; using ::free; using ::malloc; using ::size_t; }\n"},
    {"cstring", "namespace std { using ::memcpy; using ::memset; }\n"},
    {"cub/cub.cuh", "#include <cutwater/cub.cuh>\n"},
    {"cuda.h", ""},  // It has only the host's functions.
    {"float.h", "#include <cfloat>\n"},
    {"limits.h", "#include <climits>\n"},
    {"math.h", "#include <cutwater/math.cuh>\n#include <cutwater/constants.cuh>\n"},
    {"stddef.h", "#include <cstddef>\n"},
    {"stdint.h", "#include <cstdint>\n"},
    {"stdio.h", ""},
    {"stdlib.h", ""},
    {"string.h", ""},
};

constexpr Header nvcc_stand_ins[] = {
    CUTWATER_FORWARD("functional"),
    CUTWATER_FORWARD_IF_ANY("atomic"),
    CUTWATER_FORWARD_IF_ANY("bit"),
    CUTWATER_FORWARD_IF_ANY("bitset"),
    CUTWATER_FORWARD_IF_ANY("chrono"),
    CUTWATER_FORWARD_IF_ANY("concepts"),
    CUTWATER_FORWARD_IF_ANY("iterator"),
    CUTWATER_FORWARD_IF_ANY("memory"),
    CUTWATER_FORWARD_IF_ANY("numbers"),
    CUTWATER_FORWARD_IF_ANY("numeric"),
    CUTWATER_FORWARD_IF_ANY("optional"),
    CUTWATER_FORWARD_IF_ANY("ranges"),
    CUTWATER_FORWARD_IF_ANY("ratio"),
    CUTWATER_FORWARD_IF_ANY("span"),
    CUTWATER_FORWARD_IF_ANY("string_view"),
    CUTWATER_FORWARD_IF_ANY("variant"),
    {"algorithm", "#pragma once\n#if __has_include(<cuda/std/algorithm>)\n#include <cuda/std/algorithm>\n#else\n"
                  "#include <cuda/std/__algorithm_>\n#endif\n" CUTWATER_OPEN_STD},
    {"complex", "#pragma once\n#include <cuda/std/complex>\n#include <cutwater/constants.cuh>\n" CUTWATER_OPEN_STD},
    {"cinttypes", "#include <cstdint>\n"},
    {"cstdlib", ""},  // The prelude has it all.
    {"cublas_v2.h", "#include <cuComplex.h>\n#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"},
    {"cufft.h", "#pragma once\n#include <cuComplex.h>\ntypedef float cufftReal;\ntypedef double cufftDoubleReal;\n"
                "typedef cuComplex cufftComplex;\ntypedef cuDoubleComplex cufftDoubleComplex;\n"},
    {"cuda.h", "#include <cstdint>\n#define CUDA_VERSION CUDART_VERSION\n"},
    {"inttypes.h", "#include <cstdint>\n"},
};

/// Device code can use nothing of these, but a source that it shares with the host includes them.
constexpr std::string_view host_headers[] = {
    "any", "cctype", "cerrno", "cfenv", "complex.h", "condition_variable", "csignal", "cstdarg", "cstdbool", "ctime", "ctype.h",
    "cuda_profiler_api.h", "curand.h", "cusolverDn.h", "cusparse.h", "deque", "errno.h",
    "exception", "fcntl.h", "fenv.h", "filesystem", "forward_list", "fstream", "future", "getopt.h", "initializer_list",
    "iomanip", "ios", "iosfwd", "iostream", "istream", "list", "locale", "malloc.h", "map", "memory.h", "mutex", "new",
    "omp.h", "ostream", "pthread.h", "queue", "random", "regex", "set", "signal.h", "sstream", "stack", "stdarg.h",
    "stdbool.h", "stdexcept", "string", "strings.h", "sys/stat.h", "sys/time.h", "sys/types.h", "system_error", "thread",
    "thrust/device_vector.h", "thrust/host_vector.h", "time.h", "typeinfo", "unistd.h", "unordered_map", "unordered_set",
    "valarray", "vector"};

/// Text that suggests a name which nvcc has without an #include, and the header that has it here.
constexpr std::pair<std::string_view, std::string_view> implied_headers[] = {
    {"_MAX", "climits"}, {"_MIN", "climits"}, {"CHAR_BIT", "climits"},
    {"std::byte", "cstddef"}, {"offsetof", "cstddef"},
    {"numeric_limits", "limits"},
    {"std::pair", "utility"}, {"make_pair", "utility"}, {"std::swap", "utility"}, {"std::declval", "utility"},
    {"thrust/", "cutwater/thrust.cuh"},
    {"std::min", "algorithm"}, {"std::max", "algorithm"},
    {"std::is_", "type_traits"}, {"std::enable_if", "type_traits"}, {"std::conditional", "type_traits"},
    {"std::remove_", "type_traits"}, {"std::make_", "type_traits"}, {"std::decay", "type_traits"},
    {"std::common_type", "type_traits"}, {"std::integral_constant", "type_traits"},
    {"std::true_type", "type_traits"}, {"std::false_type", "type_traits"}};

/// What device code commonly takes from `std` without saying so, and the header of each.
constexpr std::pair<std::string_view, std::string_view> unqualified_names[] = {
    {"array", "array"}, {"complex", "complex"}, {"numeric_limits", "limits"},
    {"clamp", "algorithm"}, {"max_element", "algorithm"}, {"min_element", "algorithm"},
    {"lower_bound", "algorithm"}, {"upper_bound", "algorithm"},
    {"make_tuple", "tuple"}, {"tie", "tuple"}, {"tuple", "tuple"},
    {"forward", "utility"}, {"make_pair", "utility"}, {"move", "utility"}, {"pair", "utility"}, {"swap", "utility"},
    {"conditional", "type_traits"}, {"conditional_t", "type_traits"}, {"enable_if", "type_traits"},
    {"enable_if_t", "type_traits"}, {"is_floating_point", "type_traits"}, {"is_integral", "type_traits"},
    {"is_same", "type_traits"}, {"is_same_v", "type_traits"}};
// clang-format on

#undef CUTWATER_FORWARD
#undef CUTWATER_FORWARD_IF_ANY
#undef CUTWATER_OPEN_STD

}  // namespace

void add_standard_headers(std::vector<Header>& headers, Dialect dialect) {
  const auto add = [&](const Header& header) {
    if (std::ranges::find(headers, header.name, &Header::name) == headers.end()) headers.push_back(header);
  };
  if (dialect != Dialect::nvrtc) {
    std::ranges::for_each(nvcc_stand_ins, add);
    // Nearly every header of the C++ library brings the integer types with it.
    for (const std::string_view name : host_headers)
      add({name, name.ends_with(".h") ? "" : "#include <cstdint>\n"});
  }
  std::ranges::for_each(common_stand_ins, add);
  std::ranges::for_each(stand_in_files(), add);
  std::ranges::for_each(public_headers(), add);
}

std::string write_prelude(std::span<const std::string_view> sources) {
  std::string text =
      "#include <cutwater/prelude.cuh>\n#include <cutwater/constants.cuh>\n#include <cutwater/streams.cuh>\n";
  for (const auto& [hint, header] : implied_headers) {
    const auto has_hint = [&hint = hint](std::string_view source) { return source.find(hint) != npos; };
    if (std::ranges::any_of(sources, has_hint)) text += cat("#include <", header, ">\n");
  }
  return text;
}

void narrow_using_std(std::string& source, std::string& prelude) {
  const std::string code = blank_comments(source);
  const std::vector<std::string_view> tokens = split_tokens(code);
  prelude += "namespace __cutwater_std {}\n";
  for (const auto& [name, header] : unqualified_names) {
    if (std::ranges::count(tokens, name) != 0)
      prelude += cat("#include <", header, ">\nnamespace __cutwater_std { using std::", name, "; }\n");
  }
  for (std::size_t i = tokens.size(); i-- > 3;) {
    if (tokens[i - 3] == "using" && tokens[i - 2] == "namespace" && tokens[i - 1] == "std" &&
        tokens[i] == ";")
      source.insert(tokens[i - 1].data() - code.data(), "__cutwater_");
  }
}

void add_nvccs_options(Job& job) {
  const auto add = [&](std::string_view option, std::string_view short_form) {
    if (std::ranges::none_of(job.options,
                             [&](const auto& given) { return given == option || given == short_form; }))
      job.options.emplace_back(option);
  };
  add("--device-as-default-execution-space", "-default-device");
  add("--device-int128", "-device-int128");
}

const Output& likelier_failure(const Output& as_nvrtc, const Output& as_nvcc) {
  const auto errors_in = [](const Output& output) {
    return std::ranges::count_if(split_at(output.log, '\n'),
                                 [](auto line) { return line.find("error") != npos; });
  };
  const bool was_cut_short = as_nvrtc.log.find("catastrophic error") != npos;
  return was_cut_short || errors_in(as_nvcc) < errors_in(as_nvrtc) ? as_nvcc : as_nvrtc;
}

}  // namespace cutwater::compiler
