#include <memory>

#include "base/bindings.hpp"
#include "base/masked_arrays.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/graph.hpp"

namespace cutwater::python {
namespace {

/// A Capture that lasts for a `with` block.
class CaptureBlock {
 public:
  explicit CaptureBlock(std::optional<Stream> stream) : stream_(std::move(stream)) {}

  Graph enter() {
    if (capture_ != nullptr) throw CaptureError("This capture is open already. Call `capture` for another.");
    settle_selections();
    capture_ = new Capture(choose_stream({}, stream_));
    thread_ = PyThread_get_thread_ident();
    return capture_->graph();
  }

  void leave(bool failed) {
    if (capture_ == nullptr || thread_ != PyThread_get_thread_ident()) {
      throw CaptureError("This thread is not in that `with` block. Leave it on the thread that entered it.");
    }
    const std::unique_ptr<Capture> capture(std::exchange(capture_, nullptr));
    if (!failed) capture->end();
  }

 private:
  std::optional<Stream> stream_;
  Capture* capture_ = nullptr;  // It leaks unless the block is left, since only its own thread may end it.
  unsigned long thread_ = 0;
};

}  // namespace

void bind_graphs(nb::module_& module) {
  nb::class_<Graph>(module, "Graph",
                    "Recorded work. It keeps alive all the memory and the modules that it names.")
      .def(
          "replay",
          [](const Graph& self, MaybeStream stream) { stream ? self.replay(*stream) : self.replay(); },
          "stream"_a = nb::none(), as_call,
          "Enqueues the work, on the arrays that the capture named and with the numbers that it had.")
      .def_prop_ro(
          "kernels", [](const Graph& self) { return in_call([&] { return self.kernels(); }); },
          "How many kernels a replay launches.")
      .def_prop_ro("device", &Graph::device, "The device that it was captured on.")
      .def_prop_ro(
          "native_handle",
          [](const Graph& self) {
            return reinterpret_cast<std::uintptr_t>(in_call([&] { return self.native_handle(); }));
          },
          "The `CUgraphExec`, or 0 on the CPU device.")
      .def("__repr__", [](const Graph& self) { return cat("<Graph on ", self.device().name(), '>'); });

  nb::class_<CaptureBlock>(
      module, "capture",
      "A `with` block in which this thread's work is recorded instead of run. It gives the Graph.\n\n"
      "What needs a result, such as a download or a wait, raises CaptureError.")
      .def(nb::init<std::optional<Stream>>(), "stream"_a = nb::none())
      .def("__enter__", &CaptureBlock::enter, as_call)
      .def("__exit__", [](CaptureBlock& self, const nb::args& exception) {
        const bool failed = exception.size() == 3 && !exception[0].is_none();
        in_call([&] { self.leave(failed); });
      });
}

}  // namespace cutwater::python
