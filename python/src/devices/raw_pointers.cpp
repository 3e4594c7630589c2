#include <memory>

#include "base/bindings.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

Array borrow(std::uintptr_t pointer, const Shape& shape, DType dtype, nb::handle owner, nb::handle release,
             MaybeDevice device, MaybeStream stream) {
  if (!release.is_none()) expect_function(release, "borrow: `release`");
  nb::object kept_owner = nb::borrow(owner);
  nb::object kept_release = nb::borrow(release);
  const Memory memory = in_call([&] {
    return Memory::borrow(
        reinterpret_cast<void*>(pointer), bytes_of(shape, dtype),
        [owner, release] { release_soon(owner.ptr(), release.ptr()); }, choose_stream(device, stream));
  });
  kept_owner.release();  // From here on, `release_soon` drops the two references.
  kept_release.release();
  return in_call([&] { return Array(memory, dtype, shape); });
}

/// A RawAccess that lasts for a `with` block.
class PointerLoan {
 public:
  PointerLoan(Array array, AccessMode mode, std::optional<Stream> stream)
      : array_(std::move(array)), mode_(mode), stream_(std::move(stream)) {}

  std::uintptr_t begin() {
    auto access = in_call([&] {
      return std::make_shared<RawAccess>(array_.memory(), mode_,
                                         stream_ ? *stream_ : Stream::current(array_.device()));
    });
    if (access_) throw ValueError("This access is already in a `with` block. Ask the array for another.");
    access_ = std::move(access);
    return reinterpret_cast<std::uintptr_t>(access_->pointer());
  }

  void end() {
    std::shared_ptr<RawAccess> access = std::move(access_);
    in_call([&] { access.reset(); });
  }

 private:
  Array array_;
  AccessMode mode_;
  std::optional<Stream> stream_;
  std::shared_ptr<RawAccess> access_;
};

template <AccessMode mode>
PointerLoan lend(const Array& array, MaybeStream stream) {
  return {array, mode, stream};
}

}  // namespace

void bind_raw_pointers(nb::module_& module) {
  const auto stream = "stream"_a = nb::none();
  module.def(
      "borrow", borrow, "pointer"_a, "shape"_a, "dtype"_a, nb::kw_only(), "owner"_a = nb::none(),
      "release"_a = nb::none(), "device"_a = nb::none(), stream,
      "A row-major Array over device memory that someone else owns, whose pending work is on `stream`.\n\n"
      "`owner` is kept alive, and `release` is called once, after the last view has gone and our work\n"
      "on the memory has ended.");

  nb::class_<PointerLoan>(
      module, "RawAccess",
      "Its `with` block gives an array's address, for work that the block enqueues on one\n"
      "stream. That work is ordered with cutwater's as a launch would be.")
      .def("__enter__", &PointerLoan::begin)
      .def("__exit__", [](PointerLoan& self, const nb::args&) { self.end(); });
  def_method("read_access", lend<AccessMode::read>, stream,
             "Lends a contiguous array's address for reading on `stream`. See `RawAccess`.");
  def_method("write_access", lend<AccessMode::write>, stream,
             "Lends a contiguous array's address for writing on `stream`. See `RawAccess`.");
}

}  // namespace cutwater::python
