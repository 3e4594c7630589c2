#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace cutwater {

class KernelReport;

/// The process's settings. Each takes its default from the environment variable named beside it.
struct Settings {
  /// CUTWATER_DEVICE: "cuda", "cuda:1" or "cpu". Empty means the first GPU, else the CPU.
  std::string device;
  /// CUTWATER_CACHE_DIR: where compiled kernels are kept. Empty means the user's cache folder.
  std::string cache_dir;
  /// CUTWATER_CACHE_ONLY: what is not in that cache is a CompileError, and is not compiled.
  bool cache_only = false;
  /// CUTWATER_NVRTC: the NVRTC library or its folder. It is read at the first compile.
  std::string nvrtc;
  /// CUTWATER_CHECK: the CPU device also finds races and reads of unwritten memory.
  bool check = false;
  /// CUTWATER_CPU_DEVICES: how many CPU devices there are. It is read when a device is first used.
  int cpu_devices = 1;
  /// CUTWATER_LOG: any of "compiles", "source" and "launches", with commas between, or "1" for the first.
  std::string log;
  /// CUTWATER_TIME_LIMIT: the seconds after which a kernel of yours that still runs is a fault. 0 means
  /// never.
  double time_limit = 0;
  /// CUTWATER_CPU_VECTORS: the widest instructions that the CPU device may use: "avx512", "avx2" or
  /// "portable". Empty means the widest that the processor has.
  std::string cpu_vectors;
  /// CUTWATER_WAIT: how a thread waits for a GPU: "spin", "yield" or "block". Empty means to spin for 20 ms,
  /// then to block.
  std::string wait;
  /// CUTWATER_CPU_ARCHITECTURE: the CPU device presents a GPU of this compute capability, such as 75, with
  /// its limits. It is read when a device is first used.
  int cpu_architecture = 90;
  /// Receives what kernels on the CPU device print, in place of the standard output. It is called on the
  /// device's threads, and must not use a device.
  std::function<void(std::string_view)> print;
  /// CUTWATER_IGNORE: kinds of report that the CPU device does not make, with commas between.
  std::string ignore;
  /// CUTWATER_SUPPRESSIONS: a file that names known reports, which it does not make either.
  std::string suppressions;
  /// CUTWATER_KEEP_GOING: a kernel on the CPU device goes on after a report, and its fault lists them all.
  bool keep_going = false;
  /// If not null, the CPU device counts into it what each line of your kernels does.
  std::shared_ptr<KernelReport> report;
};

/// The settings in force. Throws ValueError if an environment variable holds a bad value.
Settings settings();

/// Replaces the settings, for all threads. Throws ValueError, and changes nothing, if one is bad.
void configure(const Settings& settings);

}  // namespace cutwater
