#pragma once

#include <forward_list>
#include <span>
#include <string>
#include <vector>

#include "base/conversions.hpp"
#include "cutwater/kernel.hpp"
#include "interop/imports.hpp"

namespace cutwater::python {

/// The arguments of one launch. They refer to the Python objects. What no parameter takes is described, and
/// left for the launch to refuse, since it knows the parameter's name and type.
class LaunchArguments {
 public:
  explicit LaunchArguments(std::span<PyObject* const> objects, const Kernel* kernel = nullptr)
      : kernel_(kernel), count_(objects.size()) {
    if (count_ > inline_count) [[unlikely]] {
      long_list_.resize(count_, nullptr);
      items_ = long_list_.data();
    }
    for (std::size_t index = 0; index < count_; ++index)
      new (items_ + index) Argument(convert(objects[index]));
  }
  LaunchArguments(const LaunchArguments&) = delete;
  LaunchArguments& operator=(const LaunchArguments&) = delete;

  std::span<const Argument> list() const noexcept { return {items_, count_}; }

  /// One more, which is not in the list. The object must outlive this.
  Argument convert(PyObject* object) {
    if (is_array(object)) return in_call([&]() -> Argument { return array_in(object); });
    if (const std::optional<Scalar> number = plain_number(object)) return *number;
    return convert_unusual(object);
  }

  /// Those in a sequence, for the launch's keyword `name`.
  std::vector<Argument> convert_each(std::string_view name, nb::handle sequence);

  /// Whether any is another library's array. The launch then goes between these two, inside a Call.
  bool has_imports() const noexcept { return !imports_.empty(); }
  void choose_stream(LaunchOptions& options) const;
  void hand_back(const Stream& stream) const;

 private:
  static constexpr std::size_t inline_count = 32;
  static_assert(std::is_trivially_destructible_v<Argument>);

  Argument convert_unusual(nb::handle object);
  Argument convert_foreign(nb::handle object);
  Argument convert_members(nb::handle object);
  std::string_view keep(std::string text) { return texts_.emplace_front(std::move(text)); }
  nb::handle keep(nb::object object) { return objects_.emplace_front(std::move(object)); }

  const Kernel* kernel_;
  std::size_t count_;
  alignas(Argument) std::byte short_list_[inline_count * sizeof(Argument)];
  Argument* items_ = reinterpret_cast<Argument*>(short_list_);
  std::vector<Argument> long_list_;
  std::forward_list<std::string> texts_;
  std::forward_list<nb::object> objects_;
  std::forward_list<std::vector<Named>> members_;
  std::forward_list<Import> imports_;
  std::size_t members_left_ = 1 << 16;  // More than a kernel's parameters have bytes.
  int depth_ = 0;
};

void bind_arguments(nb::module_& module);

}  // namespace cutwater::python
