#pragma once

// The stand-ins for NVIDIA's driver, runtime and cuBLAS are faces of one session, in one shared object. It
// sits straight on the CPU backend, and adds no order that CUDA does not promise. The devices that it
// presents share one address space, as GPUs with peer access do.
//
// One lock guards the session. A call holds it throughout, except while it waits.

#include <array>
#include <atomic>
#include <mutex>
#include <set>

#include "backend/backend.hpp"
#include "stand_ins/session/handles.hpp"

namespace cutwater::stand_in {

using backend::Address;
using backend::Region;

/// Of the interfaces that the stand-ins have.
inline constexpr int cuda_version = 13000;

enum class Face : std::uint8_t { driver, runtime, cublas, linker };

/// An exported function.
struct Symbol {
  const char* name;
  Face face;
  bool has_stream_per_thread = false;  ///< Its null stream is the thread's own, and not the legacy one.
};

/// The call that this thread is in.
class Call {
 public:
  explicit Call(const Symbol& called);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  static const Symbol& symbol();

  /// Lets other threads' calls run while it exists. Hold on to each object that is needed afterwards.
  class Unlocked {
   public:
    Unlocked();
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
    ~Unlocked();
  };

 private:
  const Symbol& symbol_;
  Call* outer_;
  std::unique_lock<std::mutex> lock_;
};

struct Context {
  static constexpr const char* noun = "context";

  /// As on a GPU, the context's calls fail from then on, unless the run is to keep going. Any thread may call
  /// it.
  void note(const KernelFault& error) const;
  void require_sound() const;

  int device = 0;
  bool is_primary = false;
  bool is_active = true;
  int retains = 0;
  unsigned flags = 0;
  int cache_preference = 0;
  /// By `CUlimit`, as a GPU starts. Only the heap's binds.
  std::array<std::size_t, 7> limits{1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
  std::set<int> peers;
  std::shared_ptr<std::atomic<Status>> fault = std::make_shared<std::atomic<Status>>();
  Handle<Context> handle;
};

/// What each thread has. It has no destructor, so that it lasts through the program's exit.
struct ThreadState {
  Handle<Context> current() const { return depth != 0 ? contexts[depth - 1] : Handle<Context>{}; }
  void push(Handle<Context> context);
  void set_current(Handle<Context> context);

  std::array<Handle<Context>, 256> contexts;
  std::size_t depth = 0;
  Status last_error = Status::success;
  int capture_mode = 0;
  bool is_in_callback = false;
};

inline thread_local ThreadState this_thread;

/// `cuInit`. The runtime's calls do it by themselves. `finish_work` runs at exit.
void start_session(void (*finish_work)());
bool has_started();

/// These answer `not_initialized` before the start.
backend::Device& device();
int device_count();

/// Whether the `check` setting is on.
bool is_checked();

/// Gives the number back, or answers `invalid_device`.
int checked_device(int number);

std::shared_ptr<Context> primary_context(int device);

/// For the runtime, that of device 0 if the thread has none. It may have faulted.
std::shared_ptr<Context> current_context();

/// The same, but it answers with any fault.
std::shared_ptr<Context> sound_context();

}  // namespace cutwater::stand_in
