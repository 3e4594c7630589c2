#include "backend/cpu/stream.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/cpu.hpp"
#include "backend/cpu/event.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "backend/cpu/execute/grid.hpp"
#include "backend/cpu/memory/piece.hpp"
#include "backend/cpu/module.hpp"
#include "backend/cpu/queue/queue.hpp"
#include "backend/cpu/recorded_launch.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cpu {
namespace {

bool fits(const Dim3& size, const Dim3& limit) {
  return std::min({size.x, size.y, size.z}) >= 1 && size.x <= limit.x && size.y <= limit.y &&
         size.z <= limit.z;
}

/// A replay makes the recorded calls again, so each is checked against the memory as it is then.
struct CpuGraph final : Executable {
  void* native_handle() override { return nullptr; }

  std::vector<std::function<void(Stream&)>> calls;
};

class CpuStream final : public Stream {
 public:
  CpuStream(std::shared_ptr<AddressSpace> memory, const Properties& properties, int priority)
      : memory_(std::move(memory)),
        properties_(properties),
        priority_(std::clamp(priority, most_urgent, 0)) {}

  void upload(Address target, const void* pinned, std::size_t bytes) override {
    if (bytes == 0) return;
    if (graph_) return keep([=](Stream& stream) { stream.upload(target, pinned, bytes); });
    queue_->push([to = piece(target, bytes), pinned] {
      std::memcpy(to.data, pinned, to.bytes);
      to.mark_written();
    });
  }

  void download(void* pinned, Address source, std::size_t bytes) override {
    if (bytes == 0) return;
    if (graph_) return keep([=](Stream& stream) { stream.download(pinned, source, bytes); });
    queue_->push([from = piece(source, bytes), pinned] { std::memcpy(pinned, from.data, from.bytes); });
  }

  void copy(Address target, Address source, std::size_t bytes) override {
    if (bytes == 0) return;
    if (graph_) return keep([=](Stream& stream) { stream.copy(target, source, bytes); });
    queue_->push([to = piece(target, bytes), from = piece(source, bytes)] {
      if (const std::shared_ptr<Poison> found = poison_in(from.extent)) return to.inherit(*found);
      std::memmove(to.data, from.data, to.bytes);
      carry_written(to, from);
    });
  }

  void copy_from_peer(Address target, Device& /*peer*/, Address source, std::size_t bytes) override {
    if (bytes == 0) return;
    queue_->push([to = piece(target, bytes), source] {
      if (const std::shared_ptr<Poison> found = poison_at(source)) return to.inherit(*found);
      std::memcpy(to.data, reinterpret_cast<const void*>(source), to.bytes);  // All of it is the host's.
      to.mark_written();
    });
  }

  void fill(Address target, std::span<const std::byte> pattern, std::size_t count) override {
    if (count == 0) return;
    std::array<std::byte, 64> line{};
    for (std::size_t i = 0; i < line.size(); ++i) line[i] = pattern[i % pattern.size()];
    if (graph_) {
      return keep([=, size = pattern.size()](Stream& stream) {
        stream.fill(target, {line.data(), size}, count);
      });
    }
    queue_->push([to = piece(target, count * pattern.size()), line] {
      const u64 whole = to.bytes / line.size() * line.size();
      for (u64 done = 0; done < whole; done += line.size())
        std::memcpy(to.data + done, line.data(), line.size());
      std::memcpy(to.data + whole, line.data(), to.bytes - whole);
      to.mark_written();
    });
  }

  void launch(const Launch& launch) override { launch_observed(launch, {}); }

  void launch_observed(const Launch& launch, Observer observer) {
    const auto& function = static_cast<const CpuFunction&>(*launch.function);
    check_limits(launch, *function.program());
    if (graph_) return keep(RecordedLaunch(launch));
    auto grid = std::make_shared<Grid>(function.program(), memory_, launch, std::move(observer.touched));
    auto interrupt = [queued = std::weak_ptr(grid)](bool is_running) {
      if (const std::shared_ptr<Grid> alive = queued.lock()) alive->interrupt(is_running);
    };
    auto run = [grid = std::move(grid), failed = std::move(observer.failed)] {
      try {
        grid->run();
      } catch (const KernelFault& fault) {
        if (!failed) throw;
        failed(fault);
      }
    };
    queue_->push(std::move(run), std::move(interrupt));
  }

  void call(std::function<void()> callback) override { queue_->push(std::move(callback)); }

  void run_on_host(std::function<void()> work, std::span<const Region> written,
                   std::span<const Touched> touched) {
    if (graph_) {
      return keep([work = std::move(work), regions = std::vector(written.begin(), written.end()),
                   named = std::vector(touched.begin(), touched.end())](Stream& stream) {
        cpu::run_on_host(stream, work, regions, named);
      });
    }
    std::vector<Piece> targets;
    for (const Region& region : written) targets.push_back(piece(region.address, region.bytes));
    std::vector<Extent> sources;  // With the targets, since a library may work in place.
    for (const Touched& each : touched) sources.push_back(piece(each.address, 1).extent);
    queue_->push([work = std::move(work), targets = std::move(targets), sources = std::move(sources)] {
      for (const Extent& source : sources) {
        const std::shared_ptr<Poison> found = poison_in(source);
        if (!found) continue;
        for (const Piece& target : targets) target.inherit(*found);
        return;
      }
      for (const Piece& target : targets) target.mark_written();
      work();
    });
  }

  void record(Event& event) override { static_cast<CpuEvent&>(event).set_marker(queue_->mark()); }

  void wait(Event& event) override {
    if (std::shared_ptr<Marker> marker = static_cast<CpuEvent&>(event).marker())
      queue_->stall_until(std::move(marker));
  }

  void synchronize() override { wait_for(*queue_->mark()); }

  bool done() override { return queue_->is_idle(); }

  void* native_handle() override { return nullptr; }

  int priority() override { return priority_; }

  void begin_capture() override { graph_ = std::make_unique<CpuGraph>(); }

  std::unique_ptr<Executable> end_capture(bool keep) override {
    if (!keep) graph_.reset();
    return std::move(graph_);
  }

  void replay(Executable& graph) override {
    for (const auto& call : static_cast<const CpuGraph&>(graph).calls) call(*this);
  }

  // No CPU stream is adopted.
  std::uint64_t owners_capture() override { return 0; }
  void give_to_owners_graph(std::shared_ptr<void> /*token*/) override {}

 private:
  /// A recent GPU's. Priorities are only remembered: each stream with work has a thread of its own.
  static constexpr int most_urgent = -5;

  void keep(std::function<void(Stream&)> call) { graph_->calls.push_back(std::move(call)); }

  Piece piece(Address address, u64 bytes) const {
    const std::optional<Extent> extent = memory_->find({address, bytes}, latest_epoch);
    if (!extent) {
      throw ValueError(cat("The ", count_bytes(bytes), " at ", hexadecimal(address),
                           " are not all inside one live allocation of the CPU device."));
    }
    return {memory_, extent->data(address), *extent, address - extent->address, bytes};
  }

  void check_limits(const Launch& launch, const Program& program) const {
    const Dim3& block = launch.block;
    const int most = launch.function->attributes().max_threads_per_block;
    const auto refuse = [&](const std::string& reason) {
      throw ArgumentError(cat(launch.name.empty() ? program.routines[0].name : launch.name, ": ", reason));
    };
    if (!fits(block, properties_.max_block) || block.x * block.y * block.z > most) {
      refuse(cat("a block of ", block, " is outside the limits of ", properties_.max_block, " and ", most,
                 " threads."));
    }
    if (!fits(launch.grid, properties_.max_grid)) {
      refuse(cat("a grid of ", launch.grid, " is outside the limit of ", properties_.max_grid, '.'));
    }
    if (launch.shared > properties_.max_shared_per_block ||
        program.static_shared > properties_.max_shared_per_block - launch.shared) {
      refuse(cat(launch.shared, " bytes of dynamic shared memory, beside ", program.static_shared,
                 " static, exceed the limit of ", properties_.max_shared_per_block, '.'));
    }
    if (launch.parameters.size() < program.parameter_bytes) {
      refuse(cat("it takes ", program.parameter_bytes, " bytes of parameters, and got ",
                 launch.parameters.size(), '.'));
    }
  }

  std::shared_ptr<AddressSpace> memory_;
  const Properties& properties_;
  int priority_;
  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
  std::unique_ptr<CpuGraph> graph_;  // While it captures.
};

}  // namespace

std::unique_ptr<Stream> create_stream(std::shared_ptr<AddressSpace> memory, const Properties& properties,
                                      int priority) {
  return std::make_unique<CpuStream>(std::move(memory), properties, priority);
}

void run_on_host(Stream& stream, std::function<void()> work, std::span<const Region> written,
                 std::span<const Touched> touched) {
  static_cast<CpuStream&>(stream).run_on_host(std::move(work), written, touched);
}

void launch_observed(Stream& stream, const Launch& launch, Observer observer) {
  static_cast<CpuStream&>(stream).launch_observed(launch, std::move(observer));
}

}  // namespace cutwater::backend::cpu
