#include "runtime/failing_device.hpp"

#include <vector>

#include "backend/cpu/cpu.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "runtime/internals.hpp"

namespace cutwater::testing {
namespace {

using backend::Address;
using backend::Region;
using State = FailingDevice::State;

template <class Interface>
class Wrapper : public Interface {
 public:
  Wrapper(State& state, std::unique_ptr<Interface> wrapped) : state_(state), inner_(std::move(wrapped)) {}

  static Interface& unwrap(Interface& wrapper) { return *static_cast<Wrapper&>(wrapper).inner_; }

 protected:
  /// The wrapped object, unless this call is one to fail.
  Interface& attempt(std::string_view name) {
    state_.enter(name);
    return *inner_;
  }

  State& state_;
  std::unique_ptr<Interface> inner_;
};

/// Counts itself in one field of Live.
class Counter {
 public:
  explicit Counter(int& count) : count_(++count) {}
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;
  ~Counter() { --count_; }

 private:
  int& count_;
};

class Event final : public Wrapper<backend::Event> {
 public:
  using Wrapper::Wrapper;

  void synchronize() override { attempt("synchronize").synchronize(); }
  bool done() override { return attempt("done").done(); }
  double seconds_since(backend::Event& start) override {
    return attempt("time").seconds_since(unwrap(start));
  }
  void* native_handle() override { return nullptr; }
};

class Executable final : public Wrapper<backend::Executable> {
 public:
  using Wrapper::Wrapper;

  void* native_handle() override { return nullptr; }

 private:
  Counter counter_{state_.live.graphs};
};

class Module final : public Wrapper<backend::Module> {
 public:
  using Wrapper::Wrapper;

  backend::Function* function(const std::string& name) override { return attempt("function").function(name); }
  std::optional<Region> global(const std::string& name) override { return attempt("global").global(name); }
  void unload() override { attempt("unload").unload(); }

 private:
  Counter counter_{state_.live.modules};
};

class Stream final : public Wrapper<backend::Stream> {
 public:
  using Wrapper::Wrapper;

  void upload(Address target, const void* pinned, std::size_t bytes) override {
    attempt("upload").upload(target, pinned, bytes);
  }
  void download(void* pinned, Address source, std::size_t bytes) override {
    attempt("download").download(pinned, source, bytes);
  }
  void copy(Address target, Address source, std::size_t bytes) override {
    attempt("copy").copy(target, source, bytes);
  }
  void copy_from_peer(Address target, backend::Device& peer, Address source, std::size_t bytes) override {
    attempt("copy_from_peer").copy_from_peer(target, peer, source, bytes);
  }
  void fill(Address target, std::span<const std::byte> pattern, std::size_t count) override {
    attempt("fill").fill(target, pattern, count);
  }
  void launch(const backend::Launch& launch) override { attempt("launch").launch(launch); }
  void call(std::function<void()> callback) override { attempt("call").call(std::move(callback)); }
  void record(backend::Event& event) override { attempt("record").record(Event::unwrap(event)); }
  void wait(backend::Event& event) override { attempt("wait").wait(Event::unwrap(event)); }
  void synchronize() override { attempt("synchronize").synchronize(); }
  bool done() override { return attempt("done").done(); }
  void* native_handle() override { return nullptr; }
  int priority() override { return attempt("priority").priority(); }
  void begin_capture() override { attempt("begin_capture").begin_capture(); }

  std::unique_ptr<backend::Executable> end_capture(bool keep) override {
    std::unique_ptr<backend::Executable> graph = inner_->end_capture(keep);  // It ends even where this fails.
    attempt("end_capture");
    return graph ? std::make_unique<Executable>(state_, std::move(graph)) : nullptr;
  }

  void replay(backend::Executable& graph) override { attempt("replay").replay(Executable::unwrap(graph)); }
  std::uint64_t owners_capture() override { return 0; }
  void give_to_owners_graph(std::shared_ptr<void> /*token*/) override {}
};

class Backend final : public Wrapper<backend::Device> {
 public:
  using Wrapper::Wrapper;

  const backend::Properties& properties() const override { return inner_->properties(); }
  std::size_t free_memory() override { return attempt("free_memory").free_memory(); }

  Address allocate(std::size_t bytes) override {
    return counted(attempt("allocate").allocate(bytes), state_.live.allocations);
  }
  Address allocate_managed(std::size_t bytes) override {
    return counted(attempt("allocate_managed").allocate_managed(bytes), state_.live.allocations);
  }
  void free(Address address) noexcept override {
    inner_->free(address);
    --state_.live.allocations;
  }
  void set_extent(Address address, std::size_t bytes) noexcept override {
    inner_->set_extent(address, bytes);
  }

  void attach(Region region) override {
    attempt("attach").attach(region);
    ++state_.live.regions;
  }
  void detach(Region region) noexcept override {
    inner_->detach(region);
    --state_.live.regions;
  }

  void* allocate_pinned(std::size_t bytes) override {
    return attempt("allocate_pinned").allocate_pinned(bytes);
  }
  void free_pinned(void* memory) noexcept override { inner_->free_pinned(memory); }
  Address pin(std::span<std::byte> host) override {
    return counted(attempt("pin").pin(host), state_.live.regions);
  }
  void unpin(std::span<std::byte> host) noexcept override {
    inner_->unpin(host);
    --state_.live.regions;
  }

  std::unique_ptr<backend::Stream> create_stream(int priority) override {
    return std::make_unique<Stream>(state_, attempt("create_stream").create_stream(priority));
  }
  std::unique_ptr<backend::Stream> adopt_stream(void* handle) override {
    return inner_->adopt_stream(handle);
  }
  std::unique_ptr<backend::Event> create_event(bool timed) override {
    return std::make_unique<Event>(state_, attempt("create_event").create_event(timed));
  }
  std::unique_ptr<backend::Module> load(const std::string& image,
                                        const backend::Assembly& assembly) override {
    return std::make_unique<Module>(state_, attempt("load").load(image, assembly));
  }

 private:
  static Address counted(Address address, int& count) {
    ++count;
    return address;
  }
};

Device make_device(State& state) {
  static auto* const all = new std::vector<detail::DeviceState*>;  // A device lives until the process ends.
  auto failing = std::make_unique<Backend>(state, backend::cpu::create_device());
  all->push_back(new detail::DeviceState(std::move(failing), DeviceKind::cpu, 9));
  return detail::Internals::handle(*all->back());
}

}  // namespace

void FailingDevice::State::enter(std::string_view name) {
  if (!plan.out_of_memory.empty() && !plan.out_of_memory.contains(name)) return;
  ++calls;
  if (plan.call == 0 || calls < plan.call || (calls > plan.call && !plan.lasts)) return;
  if (plan.out_of_memory.empty()) throw DeviceError(cat("The planned failure of ", name, '.'));
  throw OutOfMemoryError(cat("The planned shortage in ", name, '.'));
}

FailingDevice::FailingDevice() : state_(new State), device_(make_device(*state_)) {}

void FailingDevice::fail(Plan plan) const {
  state_->plan = std::move(plan);
  state_->calls = 0;
}

}  // namespace cutwater::testing
