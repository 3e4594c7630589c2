#pragma once

// The rules by which an argument suits a parameter.

#include <cstddef>

#include "compile/signature/signature.hpp"
#include "cutwater/argument.hpp"
#include "runtime/launch/refusal.hpp"

namespace cutwater::detail {

/// Checks all but the device and the alignment, which need more than the view.
Mismatch check_view(const compiler::Parameter& parameter, const Argument::View& view) noexcept;

/// Checks anything but a view, and writes it to `slot` as the parameter takes it.
Mismatch bind_value(const compiler::Parameter& parameter, const Argument::Value& value,
                    std::byte* slot) noexcept;

}  // namespace cutwater::detail
