#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "backend/cuda/module.hpp"

namespace cutwater::backend::cuda {

class GpuEvent final : public Event {
 public:
  GpuEvent(Context& context, bool timed);
  GpuEvent(const GpuEvent&) = delete;
  GpuEvent& operator=(const GpuEvent&) = delete;
  ~GpuEvent() override;

  bool done() override;
  void synchronize() override;
  double seconds_since(Event& start) override;
  void* native_handle() override { return handle_; }

  EventHandle handle() const noexcept { return handle_; }

 private:
  Context& context_;
  EventHandle handle_ = nullptr;
};

class GpuStream final : public Stream {
 public:
  /// A new stream.
  GpuStream(Context& context, int priority);

  /// Someone else's stream.
  GpuStream(Context& context, StreamHandle adopted);

  GpuStream(const GpuStream&) = delete;
  GpuStream& operator=(const GpuStream&) = delete;
  ~GpuStream() override;

  void upload(Address target, const void* pinned, std::size_t bytes) override;
  void download(void* pinned, Address source, std::size_t bytes) override;
  void copy(Address target, Address source, std::size_t bytes) override;
  void copy_from_peer(Address target, Device& peer, Address source, std::size_t bytes) override;
  void fill(Address target, std::span<const std::byte> pattern, std::size_t count) override;
  void launch(const Launch& launch) override;
  void gather_launches(bool gathers) override;
  void call(std::function<void()> callback) override;
  void record(Event& event) override;
  void wait(Event& event) override;
  void synchronize() override;
  bool done() override;
  bool drains_soon() override;
  void* native_handle() override;
  int priority() override;
  void begin_capture() override;
  std::unique_ptr<Executable> end_capture(bool keep) override;
  void replay(Executable& graph) override;
  std::uint64_t owners_capture() override { return open_capture().id; }
  void give_to_owners_graph(std::shared_ptr<void> token) override;

 private:
  struct OpenCapture {
    std::uint64_t id = 0;
    GraphHandle graph = nullptr;
  };

  /// Launches that have been held back, with copies of their parameters.
  struct Gathered {
    void add(GpuFunction& function, const PlainLaunch& launch);
    /// Points the launches at those copies.
    std::span<const PlainLaunch> complete() noexcept;
    void clear() noexcept;

    std::vector<PlainLaunch> launches;
    std::vector<GpuFunction*> functions;
    std::vector<std::byte> parameters;
  };

  bool is_gathering() const noexcept {
    const std::thread::id gatherer = gatherer_.load(std::memory_order_relaxed);
    return gatherer != std::thread::id() && gatherer == std::this_thread::get_id();
  }

  /// The handle, for work that must follow all that this thread has launched.
  StreamHandle queue() {
    if (is_gathering()) send_gathered();
    return handle_;
  }

  void send_gathered();
  void launch_plainly(GpuFunction& function, const PlainLaunch& launch);
  OpenCapture open_capture();
  bool may_relaunch();
  void enqueue(const Launch& launch);
  void fill_pairs(Address target, std::uint32_t low, std::uint32_t high, std::size_t count);

  Context& context_;
  const Driver& driver_;
  StreamHandle handle_ = nullptr;
  bool owned_;
  std::atomic<std::thread::id> gatherer_;
  Gathered gathered_;                         // Only that thread uses it.
  const std::string* last_kernel_ = nullptr;  // Of the user's, since the latest capture began.
  std::int64_t users_launches_ = 0;           // Likewise, of kernels with any code of the user's.
  std::atomic<bool> may_capture_{false};      // It has captured, or someone else has its handle.
};

}  // namespace cutwater::backend::cuda
