#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cutwater/dim3.hpp"
#include "cutwater/dtype.hpp"

namespace cutwater::compiler {

struct Parameter {
  enum class Kind : std::uint8_t {
    pointer,
    number,   ///< Of type `dtype`.
    record,   ///< A struct or a vector, by value.
    view,     ///< A `cutwater::View`. It is described as a pointer to its elements, with a `rank`.
    integer,  ///< PTX's `.u32` and its kin, which also stand for signed integers and, in 64 bits, pointers.
    untyped,  ///< Only its size is known.
  };

  Kind kind = Kind::untyped;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  std::string name;  ///< Empty where it is not known.
  std::string type;  ///< In C++, or else in PTX: "const float*", ".u64".

  /// A number's type, or the type of what a pointer points to: float32 for `float*` and for `float4*`.
  std::optional<DType> dtype;

  // What a pointer points to. Its size is 0 for `void`, and where it is not known.
  std::size_t pointee_bytes = 0;
  std::size_t pointee_alignment = 1;
  bool pointee_is_const = false;
  bool pointee_is_char = false;  ///< Plain `char`, which has either sign.

  /// Whether `type` names a struct or an enum that only the compiler can measure.
  bool is_opaque = false;

  bool is_complex = false;
  std::size_t rank = 0;
  std::size_t alignment = 1;
  std::size_t length = 0;  ///< Of a member that is an array, whose element this describes; 0 otherwise.

  /// A record's, by offset from its start, or none where they are not all known. For a pointer to pointers,
  /// one of those.
  std::vector<Parameter> members;
};

struct Signature {
  std::string linker_name;
  std::string name;                  ///< As in the source: "ns::scale<float, 4>".
  std::vector<std::string> aliases;  ///< The spellings by which a user asked for it.
  std::vector<Parameter> parameters;
  bool has_types = false;  ///< Whether the parameters have their C++ types.
  /// The offsets come from PTX, and a parameter is aligned to more than 16 bytes. Each GPU places such a one
  /// differently.
  bool layout_varies = false;
  std::optional<Dim3> required_block;

  // Only a cubin says these.
  std::optional<int> registers;
  std::optional<std::size_t> static_shared;

  std::size_t parameter_bytes() const {
    return parameters.empty() ? 0 : parameters.back().offset + parameters.back().bytes;
  }
};

/// Gives `kernel` its name and, where the linker name is a mangled one, the types that it holds.
void read_linker_name(Signature& kernel);

/// Gives a parameter or a member a C++ type, spelled as by `demangle`. Returns whether that suits its size.
bool set_type(Parameter& parameter, std::string_view type);

/// Gives the parameters these C++ types, spelled as by `demangle`. Returns false, and changes nothing, if
/// they do not agree with the image's layout.
bool set_types(Signature& kernel, const std::vector<std::string_view>& types);

/// Whether the compiler could say no more about the kernel's parameters.
bool is_complete(const Signature& kernel);

/// Such as "float*, float, int".
std::string parameter_types(const Signature& kernel);

/// Such as "fill(float* out, float value, int n)".
std::string describe(const Signature& kernel);

}  // namespace cutwater::compiler
