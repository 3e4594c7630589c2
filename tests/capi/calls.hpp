#pragma once

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>

#include "fixture.hpp"

namespace cutwater::testing {

using Reals = std::vector<double>;

/// A `cw_value` that owns its lists.
class Value {
 public:
  Value(cw_value value) : value_(value) {}
  Value(std::nullptr_t) : Value(cw_value_null()) {}
  Value(bool flag) : Value(cw_value_bool(flag ? 1 : 0)) {}
  Value(int number) : Value(cw_value_integer(number)) {}
  Value(double number) : Value(cw_value_real(number)) {}
  Value(const char* text) : Value(cw_value_text(text)) {}
  Value(cw_array array) : Value(cw_value_array(array)) {}
  Value(cw_generator generator) : Value(cw_value_generator(generator)) {}

  static Value integers(const Lengths& all) {
    const auto kept = std::make_shared<Lengths>(all);
    return {cw_value_integers(kept->data(), static_cast<std::int32_t>(all.size())), kept};
  }

  static Value list(const std::vector<Value>& items, decltype(&cw_value_list) maker = cw_value_list) {
    const auto kept =
        std::make_shared<std::pair<std::vector<cw_value>, std::vector<Value>>>(plain(items), items);
    return {maker(kept->first.data(), static_cast<std::int32_t>(items.size())), kept};
  }

  static std::vector<cw_value> plain(const std::vector<Value>& items) {
    std::vector<cw_value> values;
    values.reserve(items.size());
    for (const Value& item : items) values.push_back(item.value_);
    return values;
  }

 private:
  Value(cw_value value, std::shared_ptr<const void> kept) : value_(value), kept_(std::move(kept)) {}

  cw_value value_;
  std::shared_ptr<const void> kept_;
};

using Values = std::vector<Value>;

inline Value ints(const Lengths& all) { return Value::integers(all); }
inline Value list(const Values& items) { return Value::list(items); }

/// ScratchFolder needs the library's insides, which these tests cannot see.
class TemporaryFolder {
 public:
  TemporaryFolder() { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

 private:
  std::string path_ = ::testing::TempDir() + "cutwater-c-XXXXXX";
};

/// As CInterface, and releases the handles that its functions give.
class CCalls : public CInterface {
 protected:
  void TearDown() override {
    for (const auto& release : releases_) EXPECT_OK(release());
    CInterface::TearDown();
  }

  /// As `made`, for a handle that lasts until the test ends.
  template <class Handle, class Function, class... Arguments>
  Handle owned(cw_status (*release)(Handle), Function function, Arguments... arguments) {
    return own(release, made<Handle>(function, arguments...));
  }

  template <class Handle>
  Handle own(cw_status (*release)(Handle), Handle handle) {
    releases_.emplace_back([=] { return release(handle); });
    return handle;
  }

  cw_status attempt(const char* function, const Values& arguments, cw_stream on = nullptr) {
    const auto values = Value::plain(arguments);
    cw_array handles[8];
    std::uint64_t given = 0;
    const cw_status status = cw_call(function, values.data(), values.size(), on, handles, 8, &given);
    results.clear();
    for (std::size_t at = 0; status == CW_OK && at < given; ++at)
      results.push_back(own(cw_array_release, handles[at]));
    return status;
  }

  /// The first result, if there is one.
  cw_array call(const char* function, const Values& arguments, cw_stream on = nullptr) {
    EXPECT_OK(attempt(function, arguments, on));
    return results.empty() ? nullptr : results[0];
  }

  cw_array array(const Reals& values, const Lengths& shape, const char* dtype = "float64") {
    cw_array reals = owned(cw_array_release, cw_array_upload, values.data(), 8 * values.size(), CW_FLOAT64,
                           shape.data(), shape.size(), nullptr);
    return std::string_view(dtype) == "float64" ? reals : call("astype", {reals, dtype});
  }

  static std::int64_t query(const void* handle, const char* name) {
    return made<std::int64_t>(cw_query, handle, name);
  }

  static Lengths shape_of(cw_array array) {
    std::uint64_t ndim = 0;
    const std::int64_t* shape = nullptr;
    EXPECT_OK(cw_array_describe(array, nullptr, nullptr, &ndim, &shape, nullptr));
    return {shape, shape + ndim};
  }

  static std::string type_of(cw_array array) {
    cw_dtype dtype = 0;
    const char* name = "";
    EXPECT_OK(cw_array_describe(array, &dtype, nullptr, nullptr, nullptr, nullptr));
    EXPECT_OK(cw_dtype_describe(dtype, &name, nullptr));
    return name;
  }

  /// A complex element gives both of its parts.
  Reals read(cw_array array) {
    const bool is_complex = type_of(array).starts_with("complex");
    cw_array wide = owned(cw_array_release, cw_array_astype, array, is_complex ? CW_COMPLEX128 : CW_FLOAT64);
    Reals values(static_cast<std::size_t>(query(array, "size")) * (is_complex ? 2 : 1));
    EXPECT_OK(cw_array_download_on(wide, values.data(), 8 * values.size(), nullptr));
    return values;
  }

  cw_generator seeded(std::uint64_t seed) {
    return owned(cw_generator_release, cw_generator_create, &seed, 1);
  }

  cw_kernel kernel(const char* source, const char* name) {
    cw_module module = owned(cw_module_release, cw_module_compile, source, nullptr, nullptr, device);
    return owned(cw_kernel_release, cw_module_kernel, module, name);
  }

  static cw_status launch(cw_kernel kernel, const Values& arguments) {
    const std::int64_t one[] = {1, 1, 1};
    const auto values = Value::plain(arguments);
    return cw_kernel_launch(kernel, one, one, 0, nullptr, values.data(), values.size());
  }

  std::vector<cw_array> results;  ///< Of the latest call.

 private:
  std::vector<std::function<cw_status()>> releases_;
};

}  // namespace cutwater::testing
