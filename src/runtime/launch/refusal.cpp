#include "runtime/launch/refusal.hpp"

#include "compile/signature/spelling.hpp"
#include "core/numbers/scalar_bits.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {
namespace {

using compiler::Parameter;
using Kind = Parameter::Kind;
using View = Argument::View;

std::string with_article(DType dtype) { return cat(is_signed_integer(dtype) ? "an " : "a ", dtype); }

std::string tuple(std::span<const std::int64_t> numbers) {
  return cat('(', join(numbers), numbers.size() == 1 ? ",)" : ")");
}

std::string describe_view(const View& view) {
  if (view.record_bytes != 0) return cat("a buffer of ", view.record_bytes, "-byte records");
  if (!view.dtype) return cat(view.bytes, " bytes of device memory");
  if (!view.shape.empty()) return cat(with_article(*view.dtype), " array of shape ", tuple(view.shape));
  const std::size_t size = view.bytes / size_of(*view.dtype);
  return cat("device memory holding ", size, ' ', *view.dtype, size == 1 ? " value" : " values");
}

std::string wanted_by(const Parameter& parameter) {
  switch (parameter.kind) {
    case Kind::view:
    case Kind::pointer:
      if (!parameter.members.empty()) return "a table of pointers";
      return parameter.dtype ? cat(with_article(*parameter.dtype), " array on the device") : "device memory";
    case Kind::number: return parameter.dtype ? cat(with_article(*parameter.dtype), " number") : "a number";
    case Kind::record: return cat("a struct of ", parameter.bytes, " bytes");
    case Kind::integer:
      return cat("an integer of ", 8 * parameter.bytes, " bits",
                 parameter.bytes == 8 ? " or device memory" : "");
    default: return cat(parameter.bytes, " bytes of a type that the image does not give");
  }
}

std::string remedy_for_kind(const Parameter& parameter, const Argument& argument) {
  const bool is_foreign = std::holds_alternative<Argument::Foreign>(argument.value()) ||
                          std::holds_alternative<Argument::Members>(argument.value());
  if (parameter.kind == Kind::record)
    return "Pass a struct of that layout, or its members by name or in order.";
  if (!parameter.members.empty()) return "Make a PointerTable of the arrays.";
  if (parameter.kind == Kind::pointer || parameter.kind == Kind::view) {
    return is_foreign ? "Copy host data to the device first, with asarray() or a Buffer."
                      : "Pass an array or a buffer, and check the order of the arguments.";
  }
  return is_foreign && parameter.bytes == 8 && parameter.kind != Kind::number
             ? "Pass a number, or copy host data to the device first."
             : "Pass a number, and check the order of the arguments.";
}

std::string remedy_for_value(const Parameter& parameter, const Scalar& number) {
  const bool is_real = number.held_as() == DType::float64;
  if (parameter.kind == Kind::untyped && is_real) {
    return cat("Give the number a type of that size, such as ", parameter.bytes == 8 ? "float64" : "float32",
               ", or compile the kernel from source.");
  }
  if (parameter.dtype == DType::bool_) return "Pass true or false.";
  if (is_real && !(parameter.dtype && is_floating(*parameter.dtype))) {
    return "Pass a whole number that fits, or declare the parameter as a floating type.";
  }
  return "It does not fit. Pass a number that does, or declare the parameter as a wider type.";
}

std::string explain_view(const KernelState& kernel, const Parameter& parameter, const View& view,
                         Mismatch mismatch) {
  const std::string got = describe_view(view);
  switch (mismatch) {
    case Mismatch::device:
      return cat("memory on ", kernel.device.name(), ", got ", got, " on ", view.storage->device().name(),
                 ". Copy it to ", kernel.device.name(), ", or load the kernel on ",
                 view.storage->device().name(), '.');
    case Mismatch::density:
      return cat("a dense row-major array, got ", got, " with strides ", tuple(view.strides),
                 ". Make a contiguous copy with ascontiguousarray().");
    case Mismatch::read_only:
      return cat("memory that it may write, got ", got,
                 " that is read-only. Pass a copy, or if the kernel only reads it, declare the parameter as "
                 "const or pass it with unchecked().");
    case Mismatch::element_value:
      return "memory that it may write, got an element that was read as in `x[i, j]`, which is a value. Pass "
             "the "
             "view `x[i, j, ...]`, or if the kernel only reads it, declare the parameter as const.";
    case Mismatch::length:
      return cat("whole elements of ", parameter.pointee_bytes, " bytes, got ", got, ", which is ",
                 view.bytes, " bytes. Slice it to a multiple of that size.");
    case Mismatch::alignment:
      return cat("memory aligned to ", parameter.pointee_alignment, " bytes, got ", got, " that starts ",
                 (view.storage->address + view.offset) % parameter.pointee_alignment,
                 " bytes past such an address. Slice it at an aligned element, or copy it.");
    default: break;
  }
  if (parameter.kind == Kind::view &&
      (!parameter.dtype || size_of(*parameter.dtype) != parameter.pointee_bytes))
    return cat("elements of a type that no array has, got ", got, ". Declare a View of plain numbers.");
  if (!parameter.dtype) {
    return cat("records of ", parameter.pointee_bytes, " bytes, or plain bytes, got ", got,
               ". View it as uint8, or pass it with unchecked().");
  }
  if (!view.dtype)
    return cat(*parameter.dtype, ", got ", got, ". Pass a buffer of that type, or use unchecked().");
  return cat(*parameter.dtype, ", got ", got, ". Convert it with astype(", *parameter.dtype,
             "), or declare the parameter as ", parameter.kind == Kind::view ? "a View of " : "",
             compiler::cpp_name(*view.dtype), parameter.kind == Kind::view ? "." : "*.");
}

/// What follows "wants".
std::string explain(const KernelState& kernel, const Parameter& parameter, const Argument& argument,
                    Mismatch mismatch) {
  const std::string contrast = cat(wanted_by(parameter), ", got ", describe(argument), ". ");
  switch (mismatch) {
    case Mismatch::kind: return contrast + remedy_for_kind(parameter, argument);
    case Mismatch::value: return contrast + remedy_for_value(parameter, std::get<Scalar>(argument.value()));
    case Mismatch::size: return cat(contrast, "Pass exactly ", parameter.bytes, " bytes.");
    default: return explain_view(kernel, parameter, std::get<View>(argument.value()), mismatch);
  }
}

}  // namespace

void refuse(const KernelState& kernel, std::string_view problem) {
  throw ArgumentError(cat(kernel.description, ": ", problem));
}

void refuse_count(const KernelState& kernel, std::size_t count) {
  const std::size_t wanted = kernel.signature.parameters.size();
  refuse(kernel, cat("it wants ", wanted, wanted == 1 ? " argument" : " arguments", ", got ", count, ". ",
                     count < wanted
                         ? cat("Pass one for each parameter from ", quoted(label_of(kernel, count)), " on.")
                         : "Leave out the rest."));
}

void refuse_argument(const KernelState& kernel, const Parameter& parameter, std::string_view label,
                     const Argument& argument, Mismatch mismatch) {
  refuse(kernel, cat(quoted(label), " wants ", explain(kernel, parameter, argument, mismatch)));
}

std::string label_of(const KernelState& kernel, std::size_t index) {
  const std::string& name = kernel.signature.parameters[index].name;
  return name.empty() ? cat("parameter ", index + 1) : name;
}

std::string quoted(std::string_view label) {
  return label.starts_with("parameter ") ? std::string(label) : cat('`', label, '`');
}

std::string describe(const Argument& argument) {
  const Argument::Value& value = argument.value();
  if (const auto* view = std::get_if<View>(&value)) return describe_view(*view);
  if (const auto* foreign = std::get_if<Argument::Foreign>(&value)) return std::string(foreign->description);
  if (const auto* bits = std::get_if<Argument::Unchecked>(&value))
    return cat(bits->bytes.size(), " unchecked bytes");
  if (const auto* record = std::get_if<Argument::Record>(&value))
    return cat("a struct of ", record->bytes.size(), " bytes");
  if (const auto* members = std::get_if<Argument::Members>(&value)) return std::string(members->description);
  if (std::holds_alternative<const PointerTable*>(value)) return "a pointer table";
  const auto* number = std::get_if<Scalar>(&value);
  if (number == nullptr) return "a null pointer";
  return number->dtype() ? cat("the ", *number->dtype(), " number ", *number) : cat("the number ", *number);
}

}  // namespace cutwater::detail
