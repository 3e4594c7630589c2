#pragma once

#include <forward_list>
#include <span>
#include <string>
#include <vector>

#include "conversions.hpp"
#include "cutwater/argument.hpp"

namespace cutwater::python {

/// The arguments of one launch. They refer to the Python objects. What no parameter takes is described, and
/// left for the launch to refuse, since it knows the parameter's name and type.
class LaunchArguments {
 public:
  explicit LaunchArguments(std::span<PyObject* const> objects) : count_(objects.size()) {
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

 private:
  static constexpr std::size_t inline_count = 32;
  static_assert(std::is_trivially_destructible_v<Argument>);

  Argument convert(PyObject* object) {
    if (is_array(object)) return in_call([&]() -> Argument { return array_in(object); });
    if (const std::optional<Scalar> number = plain_number(object)) return *number;
    return convert_unusual(object);
  }

  Argument convert_unusual(nb::handle object);

  std::size_t count_;
  alignas(Argument) std::byte short_list_[inline_count * sizeof(Argument)];
  Argument* items_ = reinterpret_cast<Argument*>(short_list_);
  std::vector<Argument> long_list_;
  std::forward_list<std::string> descriptions_;
};

void bind_unchecked(nb::module_& module);

}  // namespace cutwater::python
