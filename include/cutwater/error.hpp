#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "cutwater/dim3.hpp"

namespace cutwater {

/// The base of every error that cutwater throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A launch was refused before it ran.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// A shape, size, name or setting that does not suit the call.
class ValueError : public Error {
 public:
  using Error::Error;
};

/// A matrix is singular or not positive definite, or an iteration did not converge.
class LinAlgError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// An element type that the operation does not take.
class TypeError : public Error {
 public:
  using Error::Error;
};

/// An index or a range outside its array or buffer.
class IndexError : public Error {
 public:
  using Error::Error;
};

/// A number that does not fit the element type that it must take.
class OverflowError : public Error {
 public:
  using Error::Error;
};

/// An object was used after `close()`.
class ClosedError : public Error {
 public:
  using Error::Error;
};

/// Source did not compile, or no compiler was found. The message holds the compiler's log.
class CompileError : public Error {
 public:
  using Error::Error;
};

/// An image or a library could not be read or loaded, or lacks the kernel or symbol that was asked for.
class LoadError : public Error {
 public:
  using Error::Error;
};

/// Something that a graph cannot hold was asked for in a capture. The capture and its stream go on.
class CaptureError : public Error {
 public:
  using Error::Error;
};

class OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

/// A device does not exist or cannot be used, or its driver reported a failure.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A kernel did something illegal. It is thrown by the first wait that follows the launch.
class KernelFault : public Error {
 public:
  /// What is known of the fault. A GPU gives only `kind`.
  struct Site {
    std::string kind;  ///< Such as "out_of_bounds" or "misaligned".
    std::string kernel;
    std::string file;
    int line = 0;
    Dim3 block{0, 0, 0};
    Dim3 thread{0, 0, 0};
  };

  KernelFault(const std::string& message, Site site) : Error(message), site_(std::move(site)) {}

  const Site& site() const noexcept { return site_; }

 private:
  Site site_;
};

}  // namespace cutwater
