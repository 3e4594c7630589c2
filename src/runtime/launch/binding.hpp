#pragma once

// The rules by which an argument suits a parameter.

#include <cstddef>

#include "compile/signature/signature.hpp"
#include "cutwater/argument.hpp"
#include "runtime/launch/refusal.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {

/// Checks all that needs no more than the view.
Mismatch check_view(const compiler::Parameter& parameter, const Argument::View& view) noexcept;

/// Whether a launch counts as a write of the view. An unchecked one that is read-only is taken on trust.
inline bool is_written(const compiler::Parameter& pointer, const Argument::View& view) noexcept {
  return !pointer.pointee_is_const && (view.checked || !view.storage->read_only);
}

/// Checks what needs the view's storage, which is not null.
inline Mismatch check_storage(const DeviceState& device, const compiler::Parameter& pointer,
                              const Argument::View& view) noexcept {
  if (&view.storage->device() != &device) return Mismatch::device;
  if (view.storage->is_element && view.checked && is_written(pointer, view)) return Mismatch::element_value;
  return view.storage->read_only && is_written(pointer, view) ? Mismatch::read_only : Mismatch::none;
}

/// Checks anything but a view, and writes it to `slot` as the parameter takes it.
Mismatch bind_value(const compiler::Parameter& parameter, const Argument::Value& value,
                    std::byte* slot) noexcept;

}  // namespace cutwater::detail
