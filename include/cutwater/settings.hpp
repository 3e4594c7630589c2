#pragma once

#include <string>

namespace cutwater {

/// The process's settings. Each takes its default from the environment variable named beside it.
struct Settings {
  /// CUTWATER_DEVICE: "cuda", "cuda:1" or "cpu". Empty means the first GPU, else the CPU.
  std::string device;
  /// CUTWATER_CACHE_DIR: where compiled kernels are kept. Empty means the user's cache folder.
  std::string cache_dir;
  /// CUTWATER_NVRTC: the NVRTC library or its folder. It is read at the first compile.
  std::string nvrtc;
  /// CUTWATER_CHECK: the CPU device also finds races and reads of unwritten memory.
  bool check = false;
  /// CUTWATER_CPU_DEVICES: how many CPU devices there are. It is read when a device is first used.
  int cpu_devices = 1;
  /// CUTWATER_LOG: any of "compiles", "source" and "launches", with commas between, or "1" for the first.
  std::string log;
};

/// The settings in force. Throws ValueError if an environment variable holds a bad value.
Settings settings();

/// Replaces the settings, for all threads. Throws ValueError, and changes nothing, if one is bad.
void configure(const Settings& settings);

}  // namespace cutwater
