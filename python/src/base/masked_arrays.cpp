#include "base/masked_arrays.hpp"

#include <algorithm>
#include <vector>

#include "array/allocation.hpp"
#include "base/conversions.hpp"

namespace cutwater::python {

using detail::Masked;

/// The GIL guards it. Another thread may settle its object during any Call, so a Call's user shares or copies
/// it.
struct Unsettled {
  const Masked masked;
  ArrayObject* object = nullptr;  ///< Null once that has gone, or holds something else.
  int uses = 0;
};

namespace {

constexpr int most_uses = 16;
constexpr std::size_t most_unsettled = 16;
constexpr int most_lines_of_a_mask = 16;

/// An unsettled selection keeps its whole array alive, so a thread spares no more than this.
constexpr std::size_t most_spared_bytes = 64 << 20;

/// Those that this thread has made. It may end without the GIL, so it owns none.
thread_local std::vector<std::weak_ptr<Unsettled>> own;
thread_local int lines_since_selection = 0;

ArrayObject& object_of(nb::handle object) { return *reinterpret_cast<ArrayObject*>(object.ptr()); }

/// Settles all but the newest `spared`.
void settle_oldest(std::size_t spared) {
  const InPython in_python;
  while (own.size() > spared) {
    // It leaves the list first, so that only its own uses meet an error again.
    const std::shared_ptr<Unsettled> next = own.front().lock();
    own.erase(own.begin());
    if (!next || next->object == nullptr) continue;
    const nb::object alive = nb::borrow(&next->object->base);
    settle(object_of(alive));
  }
  Call::before_next = nullptr;
}

bool is_small(const Unsettled& selection) {
  const Array& values = selection.masked.values();
  return detail::checked_bytes(values.shape(), values.dtype()) <= most_spared_bytes;
}

/// In `x[x > 0] = f(x[x > 0])`, the lines of the second mask come after the selection. After `chosen =
/// x[mask]` and `chosen.mean()`, a loop is likely to drop the selection without another use.
void settle_own(bool is_elementwise) {
  const InPython in_python;
  const auto may_stay = [](const std::weak_ptr<Unsettled>& each) {
    const std::shared_ptr<Unsettled> selection = each.lock();
    return !selection || is_small(*selection);
  };
  if (is_elementwise && ++lines_since_selection <= most_lines_of_a_mask && std::ranges::all_of(own, may_stay))
    return;
  const std::shared_ptr<Unsettled> newest = own.empty() ? nullptr : own.back().lock();
  settle_oldest(newest && newest->uses != 0 && is_small(*newest) ? 1 : 0);
}

bool has_room() {
  std::erase_if(own, [](const std::weak_ptr<Unsettled>& each) { return each.expired(); });
  return own.size() < most_unsettled;
}

void hold(ArrayObject& object, Masked masked) {
  auto unsettled = std::make_shared<Unsettled>(Unsettled{std::move(masked), &object});
  own.push_back(unsettled);
  lines_since_selection = 0;
  Call::before_next = settle_own;
  object.array = unsettled->masked.values();
  forget_masked(object);
  object.unsettled = std::move(unsettled);
}

PyObject* new_masked(std::optional<Masked> masked) {
  if (!masked) return nullptr;
  nb::object result = nb::steal(new_array([&] { return masked->values(); }, Call::Plain{}));
  hold(object_of(result), std::move(*masked));
  return result.release().ptr();
}

/// An operand that is a plain number, an array or a selection.
struct MaskedOperand {
  explicit MaskedOperand(nb::handle object) : masked(masked_in(object)) {
    if (masked) {
      operand.emplace(masked->values());
    } else if (is_array(object)) {
      if (!is_masked(object)) operand.emplace(array_in(object));
    } else if (const std::optional<Scalar> number = plain_number(object.ptr())) {
      operand.emplace(*number);
    }
  }
  MaskedOperand(const MaskedOperand&) = delete;  // The operand refers to the selection.
  MaskedOperand& operator=(const MaskedOperand&) = delete;

  const Masked* selection() const noexcept { return masked ? &*masked : nullptr; }

  std::optional<Masked> masked;
  std::optional<Operand> operand;
};

}  // namespace

void settle_selections() { settle_oldest(0); }

void forget_masked(ArrayObject& object) noexcept {
  if (const std::shared_ptr<Unsettled> old = std::move(object.unsettled)) old->object = nullptr;
}

void settle(ArrayObject& object) {
  const InPython in_python;
  while (const std::shared_ptr<Unsettled> unsettled = object.unsettled) {
    Array elements = in_call([&] { return unsettled->masked.elements(); }, Call::Plain{});
    if (object.unsettled != unsettled) continue;
    object.array = std::move(elements);
    forget_masked(object);
  }
}

std::optional<Masked> masked_in(nb::handle object) {
  if (!is_masked(object) || ++object_of(object).unsettled->uses > most_uses) return {};
  return object_of(object).unsettled->masked;
}

PyObject* try_select(nb::handle array, nb::handle key) {
  if (!is_array(key) || !has_room()) return nullptr;
  const Array& from = array_in(array);
  const Array& mask = array_in(key);
  return new_masked(in_call([&] { return Masked::select(from, mask); }, Call::Plain{}));
}

PyObject* try_apply(Op op, std::span<PyObject* const> objects) {
  std::optional<MaskedOperand> given[3];
  std::vector<Operand> operands;
  std::vector<const Masked*> masked;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const MaskedOperand& each = given[i].emplace(objects[i]);
    if (!each.operand) return nullptr;
    operands.push_back(*each.operand);
    masked.push_back(each.selection());
  }
  if (!has_room()) return nullptr;
  return new_masked(in_call([&] { return Masked::apply(op, operands, masked); }, Call::Plain{}));
}

bool try_apply_in_place(Op op, nb::handle target, nb::handle operand) {
  ArrayObject& object = object_of(target);
  const std::shared_ptr<Unsettled> before = object.unsettled;
  const MaskedOperand other(operand);
  if (!other.operand || !has_room()) return false;
  std::optional<Masked> after =
      in_call([&] { return before->masked.updated(op, *other.operand, other.selection()); }, Call::Plain{});
  if (!after || object.unsettled != before) return false;
  hold(object, std::move(*after));
  return true;
}

bool try_assign(nb::handle target, nb::handle key, nb::handle value) {
  const std::optional<Masked> masked = masked_in(value);
  if (!masked || !is_array(key)) return false;
  const Array& array = array_in(target);
  const Array& mask = array_in(key);
  return in_call([&] { return masked->try_assign_to(array, mask); }, Call::Plain{});
}

}  // namespace cutwater::python
