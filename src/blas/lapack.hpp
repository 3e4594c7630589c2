#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/system/shared_library.hpp"
#include "cutwater/dtype.hpp"

namespace cutwater::detail {

/// One routine of LAPACK or of BLAS. Fortran takes every argument by address, so a number or a letter is
/// passed as that of a copy. Integers are int64 whatever the library's width: one that has 32 bits uses the
/// low half.
class LapackRoutine {
 public:
  explicit LapackRoutine(void (*function)()) : function_(function) {}

  /// Gives the last argument, `info`, which BLAS takes for the length of a letter and leaves alone.
  template <class... Arguments>
  int operator()(Arguments... arguments) const {
    static_assert(std::endian::native == std::endian::little);
    std::int64_t info = 0;
    // The lengths of the letters follow. No routine has more than two, and spare arguments do no harm.
    using Function = void(Address<Arguments>..., void*, std::size_t, std::size_t);
    reinterpret_cast<Function*>(function_)(address_of(arguments)..., &info, 1, 1);
    return static_cast<int>(info);
  }

 private:
  template <class>
  using Address = void*;

  template <class T>
  static void* address_of(T& argument) {
    if constexpr (std::is_pointer_v<T>) {
      return const_cast<void*>(static_cast<const void*>(argument));
    } else {
      static_assert(std::is_same_v<T, std::int64_t> || std::is_same_v<T, char>);
      return &argument;
    }
  }

  void (*function_)();
};

/// The OpenBLAS in NumPy's or SciPy's wheel, or else an installed LAPACK.
class Lapack {
 public:
  /// Opens it on first need, so hold no lock. Throws LoadError, saying what to install, if there is none.
  static const Lapack& get();

  /// The same, but null if there is none.
  static const Lapack* find();

  /// The version for `dtype` of a routine such as "getrf". Complex types may have another stem.
  LapackRoutine routine(DType dtype, std::string_view real, std::string_view complex = {}) const;

  /// How a build spells its names, and how wide its integers are.
  struct Dialect {
    const char* prefix;
    const char* suffix;
    DType integer;
  };

  DType integer_type() const noexcept { return dialect_.integer; }

 private:
  Lapack(SharedLibrary library, Dialect dialect) : library_(library), dialect_(dialect) {}
  static const Lapack* search();

  SharedLibrary library_;
  Dialect dialect_;
};

}  // namespace cutwater::detail
