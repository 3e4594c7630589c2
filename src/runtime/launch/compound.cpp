#include "runtime/launch/compound.hpp"

#include <algorithm>
#include <cstring>

#include "core/text.hpp"
#include "cutwater/pointer_table.hpp"
#include "runtime/launch/binding.hpp"
#include "runtime/memory/storage.hpp"

namespace cutwater::detail {
namespace {

using compiler::Parameter;
using Kind = Parameter::Kind;

std::size_t end_of(const Parameter& member) {
  return member.offset + member.bytes * std::max<std::size_t>(member.length, 1);
}

bool overlap(const Parameter& a, const Parameter& b) { return a.offset < end_of(b) && b.offset < end_of(a); }

std::string member_names(const Parameter& record) {
  std::vector<std::string_view> names(record.members.size());
  std::ranges::transform(record.members, names.begin(), &Parameter::name);
  return join(names);
}

/// Compares a host struct's fields with a kernel's struct, number by number.
class LayoutCheck {
 public:
  explicit LayoutCheck(std::span<const Field> fields) : fields_(fields) {}

  /// Whether all of the struct is numbers and pointers, and no union.
  static bool can_compare(const Parameter& record) {
    if (record.kind != Kind::record)
      return record.kind == Kind::pointer || (record.kind == Kind::number && record.dtype);
    return !record.members.empty() &&
           std::ranges::adjacent_find(record.members, overlap) == record.members.end() &&
           std::ranges::all_of(record.members, can_compare);
  }

  /// What differs; empty if nothing does.
  std::string compare(const Parameter& record) {
    if (walk(record, 0) && !fields_.empty() && !fields_.front().offset)
      problem_ = "it has more fields than the kernel's";
    return problem_;
  }

 private:
  bool walk(const Parameter& record, std::size_t start) {
    for (const Parameter& member : record.members) {
      for (std::size_t at = start + member.offset; at < start + end_of(member); at += member.bytes) {
        if (!(member.kind == Kind::record ? walk(member, at) : take(record, member, at))) return false;
      }
    }
    return true;
  }

  bool take(const Parameter& record, const Parameter& member, std::size_t offset) {
    // A host field that lies in the kernel's padding does no harm.
    while (!fields_.empty() &&
           fields_.front().offset.value_or(offset) + size_of(fields_.front().dtype) <= offset)
      fields_ = fields_.subspan(1);
    const DType wanted = member.kind == Kind::pointer ? DType::uint64 : *member.dtype;
    const auto fail = [&](const std::string& there) {
      problem_ =
          cat("the kernel's `", member.name, "` is ", wanted, " at offset ", offset, ", and it has ", there);
      return false;
    };
    if (fields_.empty() || fields_.front().offset.value_or(offset) != offset) return fail("no field there");
    const Field& field = fields_.front();
    fields_ = fields_.subspan(1);
    const bool any_sign = member.kind == Kind::pointer || member.type == "char";
    const bool same_width = is_integer(field.dtype) && size_of(field.dtype) == size_of(wanted);
    if (any_sign ? !same_width : field.dtype != wanted) return fail(cat(field.dtype, " there"));
    // Names may differ, unless they show that two fields have changed places.
    if (field.name != member.name && std::ranges::count(record.members, field.name, &Parameter::name) != 0)
      return fail(cat('`', field.name, "` there"));
    return true;
  }

  std::span<const Field> fields_;
  std::string problem_;
};

class Binder {
 public:
  Binder(const KernelState& kernel, std::vector<Reached>& reached) : kernel_(kernel), reached_(reached) {}

  void bind(const Parameter& parameter, const std::string& label, const Argument& argument, std::byte* slot,
            Mismatch mismatch) {
    const Argument::Value& value = argument.value();
    const auto* view = std::get_if<Argument::View>(&value);
    const auto* table = std::get_if<const PointerTable*>(&value);
    const auto* record = std::get_if<Argument::Record>(&value);
    const auto* members = std::get_if<Argument::Members>(&value);
    const bool takes_record = parameter.kind == Kind::record || parameter.kind == Kind::untyped;
    if (view != nullptr && parameter.kind == Kind::view) return bind_view(parameter, label, *view, slot);
    if (table != nullptr) return bind_table(parameter, label, **table, slot);
    if (record != nullptr && takes_record) return bind_record(parameter, label, *record, slot);
    if (members != nullptr && parameter.kind == Kind::record)
      return bind_members(parameter, label, *members, slot);
    const auto* number = std::get_if<Scalar>(&value);
    if (number != nullptr && is_complex(number->held_as()) && parameter.kind == Kind::record) {
      const Named parts[] = {{"", number->to_double()}, {"", number->imag()}};
      return bind_members(parameter, label, {parts, 2, "a complex number"}, slot);
    }
    if (number != nullptr && parameter.is_complex) {
      const Named parts[] = {{"real", argument}, {"imag", 0}};
      return bind_members(parameter, label, {parts, 2, "a number"}, slot);
    }
    refuse_argument(kernel_, parameter, label, argument, mismatch);
  }

 private:
  [[noreturn]] void fail(const std::string& label, std::string_view problem) const {
    refuse(kernel_, cat(quoted(label), " wants ", problem));
  }

  void reach(const Parameter& pointer, const std::string& label, const Argument::View& view, std::byte* slot,
             Mismatch mismatch) {
    if (mismatch == Mismatch::none && view.storage != nullptr)
      mismatch = check_storage(kernel_.device, pointer, view);
    if (mismatch != Mismatch::none)
      refuse_argument(kernel_, pointer, label, Argument(Argument::Value(view)), mismatch);
    reached_.push_back({view, &pointer, label, slot});
  }

  void bind_one(const Parameter& member, const std::string& label, const Argument& argument,
                std::byte* slot) {
    const auto* view = std::get_if<Argument::View>(&argument.value());
    if (view != nullptr && member.kind != Kind::view)
      return reach(member, label, *view, slot, check_view(member, *view));
    const Mismatch mismatch = bind_value(member, argument.value(), slot);
    if (mismatch != Mismatch::none) bind(member, label, argument, slot, mismatch);
  }

  void bind_member(const Parameter& member, const std::string& label, const Argument& argument,
                   std::byte* slot) {
    if (member.length == 0) return bind_one(member, label, argument, slot);
    const auto* items = std::get_if<Argument::Members>(&argument.value());
    if (items == nullptr || items->count != member.length || !items->first->name.empty())
      fail(label, cat("a flat sequence of ", member.length, " values, got ", describe(argument), '.'));
    for (std::size_t i = 0; i < member.length; ++i)
      bind_one(member, cat(label, '[', i, ']'), items->first[i].value, slot + i * member.bytes);
  }

  void bind_members(const Parameter& record, const std::string& label, const Argument::Members& given,
                    std::byte* slot) {
    if (record.members.empty()) {
      fail(label,
           cat("a struct of ", record.bytes, " bytes whose members are not known, got ", given.description,
               ". Pass a struct of the same layout, or compile a source that declares each member as "
               "public."));
    }
    const std::span<const Named> items(given.first, given.count);
    const bool in_order = !items.empty() && items[0].name.empty();
    if (in_order && items.size() != record.members.size()) {
      fail(label, cat(record.members.size(), " values (", member_names(record), "), got ", given.description,
                      " of ", items.size(), '.'));
    }
    std::memset(slot, 0, record.bytes);
    std::vector<const Parameter*> bound;
    for (const Named& item : items) {
      const auto member = in_order ? record.members.begin() + std::ssize(bound)
                                   : std::ranges::find(record.members, item.name, &Parameter::name);
      if (member == record.members.end())
        fail(label, cat("the members ", member_names(record), ", got \"", item.name, "\". Leave it out."));
      if (std::ranges::any_of(bound, [&](const Parameter* other) { return overlap(*member, *other); }))
        fail(label,
             cat("one value for the bytes of `", member->name, "`, got two. Name one member of a union."));
      bind_member(*member, cat(label, '.', member->name), item.value, slot + member->offset);
      bound.push_back(&*member);
    }
    for (const Parameter& member : record.members) {
      if (std::ranges::none_of(bound, [&](const Parameter* other) { return overlap(member, *other); }))
        fail(label,
             cat("the members ", member_names(record), ", got none for `", member.name, "`. Give each."));
    }
  }

  void bind_record(const Parameter& record, const std::string& label, const Argument::Record& given,
                   std::byte* slot) const {
    if (given.bytes.size() != record.bytes) {
      fail(label, cat("a struct of ", record.bytes, " bytes, got one of ", given.bytes.size(),
                      ". Give it the kernel's members and padding; a NumPy dtype needs align=True."));
    }
    if (!given.fields.empty() && LayoutCheck::can_compare(record)) {
      if (const std::string problem = LayoutCheck(given.fields).compare(record); !problem.empty())
        fail(label, cat("the layout of ", record.type, ", got another: ", problem,
                        ". Declare both alike, or use unchecked()."));
    }
    std::memcpy(slot, given.bytes.data(), record.bytes);
  }

  /// A View is an address, then the lengths, then the strides.
  void bind_view(const Parameter& parameter, const std::string& label, const Argument::View& view,
                 std::byte* slot) {
    const bool suits = !view.checked || (view.dtype && view.dtype == parameter.dtype &&
                                         size_of(*view.dtype) == parameter.pointee_bytes);
    reach(parameter, label, view, slot, suits ? Mismatch::none : Mismatch::element);
    const std::int64_t flat[] = {
        static_cast<std::int64_t>(view.bytes / std::max<std::size_t>(parameter.pointee_bytes, 1)), 1};
    const auto shape = view.shape.empty() ? std::span(flat).first(1) : view.shape;
    const auto strides = view.shape.empty() ? std::span(flat).last(1) : view.strides;
    if (shape.size() != parameter.rank) {
      fail(label, cat("an array with ", parameter.rank, parameter.rank == 1 ? " axis" : " axes", ", got ",
                      describe(Argument(Argument::Value(view))), ". Reshape it, or change the View's rank."));
    }
    std::memcpy(slot + 8, shape.data(), shape.size_bytes());
    std::memcpy(slot + 8 + shape.size_bytes(), strides.data(), strides.size_bytes());
  }

  void bind_table(const Parameter& parameter, const std::string& label, const PointerTable& table,
                  std::byte* slot) {
    static const Parameter any_pointer{.kind = Kind::pointer, .bytes = 8};
    const auto own = std::get<Argument::View>(Argument(table.addresses()).value());
    if (const Mismatch mismatch = check_view(parameter, own); mismatch != Mismatch::none)
      refuse_argument(kernel_, parameter, label, table, Mismatch::kind);
    reach(parameter, label, own, slot, Mismatch::none);
    const Parameter& pointer = parameter.members.empty() ? any_pointer : parameter.members.front();
    for (std::size_t i = 0; i < table.size(); ++i)
      reach(pointer, cat(label, '[', i, ']'), table.entries()[i], nullptr,
            check_view(pointer, table.entries()[i]));
  }

  const KernelState& kernel_;
  std::vector<Reached>& reached_;
};

}  // namespace

void bind_compound(const KernelState& kernel, std::size_t index, const Argument& argument, Mismatch mismatch,
                   std::byte* slot, std::vector<Reached>& reached) {
  Binder(kernel, reached)
      .bind(kernel.signature.parameters[index], label_of(kernel, index), argument, slot, mismatch);
}

}  // namespace cutwater::detail
