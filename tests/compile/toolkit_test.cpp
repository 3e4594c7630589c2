#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>

#include "compile/fixture.hpp"
#include "compile/nvrtc.hpp"
#include "support/new_process.hpp"

// The choice of a toolkit lasts for a process, so each test has its own. The search opens nothing, so empty
// files can stand for libraries.

namespace cutwater::compiler {
namespace {

using testing::in_new_process;

class ToolkitSearch : public EmptyCache {
 protected:
  static void choose(const std::string& path) {
    Settings changed = settings();
    changed.nvrtc = path;
    configure(changed);
  }

  /// This machine's own toolkit may follow them.
  static std::vector<std::string> first_folders(const Target& target, std::size_t count) {
    std::vector<std::string> folders = find_include_folders(find_toolkit(target));
    folders.resize(count);
    return folders;
  }

  std::string place(const std::string& name) const { return real_path(scratch.write(name, "")); }
};

TEST_F(ToolkitSearch, TakesTheWheelThatTheDriverCanLoadWithItsHeaders) {
  in_new_process([&] {
    choose("");
    const std::string thirteen = place("nvidia/cu13/lib/libnvrtc.so.13");
    const std::string twelve = place("nvidia/cuda_nvrtc/lib/libnvrtc.so.12");
    const std::vector new_headers{parent_folder(place("nvidia/cu13/include/cuda_fp16.h")),
                                  real_path(scratch.path()) + "/nvidia/cu13/include/cccl"};
    place("nvidia/cu13/include/cccl/cuda/std/version");
    const std::vector old_headers{parent_folder(place("nvidia/cuda_runtime/include/cuda_fp16.h"))};
    add_search_folder(scratch.path());

    EXPECT_EQ(find_toolkit(cpu).library, thirteen);
    EXPECT_EQ(find_toolkit(hopper).library, thirteen);
    EXPECT_EQ(find_toolkit({90, true, 12080}).library, twelve);
    EXPECT_EQ(find_toolkit({70, true, 13000}).library, twelve);
    EXPECT_EQ(first_folders(hopper, 2), new_headers);
    EXPECT_EQ(first_folders({90, true, 12080}, 1), old_headers);
  });
}

TEST_F(ToolkitSearch, HeadersThatTheWheelsLackComeFromAnotherInstallation) {
  in_new_process([&] {
    choose("");
    place("nvidia/cu13/lib/libnvrtc.so.13");
    place("conda/lib/libnvrtc.so.13");
    place("conda/include/cuda_fp16.h");
    place("conda/include/cccl/cuda/std/version");
    const std::vector both{parent_folder(place("nvidia/cu13/include/cuda_fp16.h")),
                           real_path(scratch.path()) + "/conda/include/cccl"};
    add_search_folder(scratch.path());
    setenv("CONDA_PREFIX", (scratch.path() + "/conda").c_str(), 1);
    EXPECT_EQ(first_folders(hopper, 2), both);
  });
}

TEST_F(ToolkitSearch, VirtualEnvironmentComesBeforeCondaAndTheToolkit) {
  in_new_process([&] {
    choose("");
    const std::string wheel = place("venv/lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13");
    const std::string conda = place("conda/lib/libnvrtc.so.12");
    place("conda/lib/libnvrtc.so.13");
    place("toolkit/lib64/libnvrtc.so.12");
    setenv("VIRTUAL_ENV", (scratch / "venv").c_str(), 1);
    setenv("CONDA_PREFIX", (scratch / "conda").c_str(), 1);
    setenv("CUDA_HOME", (scratch / "toolkit").c_str(), 1);
    EXPECT_EQ(find_toolkit(cpu).library, wheel);
    EXPECT_EQ(find_toolkit({90, true, 12080}).library, conda);
  });
}

TEST_F(ToolkitSearch, WrongSettingIsAnErrorThatCanBeMended) {
  in_new_process([&] {
    choose(scratch / "nowhere");
    EXPECT_ERROR(build(""), CompileError, "CUTWATER_NVRTC", "nowhere", "libnvrtc.so.13");
    choose(place("libnvrtc.so.13"));
    EXPECT_ERROR(build("", {90, true, 12080}), CompileError, "needs NVRTC 12");
    EXPECT_ERROR(build(""), CompileError, "could not be opened", "libnvrtc.so.13");
  });
}

TEST_F(ToolkitSearch, MissingNvrtcSaysHowToGetIt) {
  const Target old_driver{90, true, 12000};
  const std::string message = testing::message_of<CompileError>([&] { find_toolkit(old_driver); });
  if (!testing::mentions(message, {"Compiling needs"}))
    GTEST_SKIP() << "NVRTC 12 is installed, or one is chosen.";
  EXPECT_TRUE(testing::mentions(
      message, {"NVRTC 12", "cutwater[cuda12]", "pip install nvidia-cuda-nvrtc-cu12", "CUTWATER_NVRTC"}));
}

TEST_F(ToolkitSearch, MissingHeadersNameTheExtraOfNvrtcsOwnVersion) {
  const std::string extra = cat("cutwater[cuda", find_toolkit().major_version, ']');
  for (const char* absent : {"crt/absent.h", "cuda/std/absent", "thrust/absent.h"})
    EXPECT_ERROR(build(cat("#include <", absent, ">")), CompileError, extra);
  EXPECT_FALSE(
      testing::mentions(testing::message_of<CompileError>([&] { build("#include <mine.h>"); }), {extra}));
}

TEST_F(ToolkitSearch, NvrtcWithoutItsBuiltinsSaysWhatIsMissing) {
  in_new_process([&] {
    const Toolkit& toolkit = find_toolkit();
    const Toolkit alone{.library = scratch / "libnvrtc.so"};
    std::filesystem::copy_file(toolkit.library, alone.library);
    const std::string message =
        testing::message_of<CompileError>([&] { run_nvrtc(alone, {.name = "k.cu"}); });
    // The loader may know of another copy.
    if (testing::mentions(message, {"nothing was thrown"})) return;
    EXPECT_TRUE(testing::mentions(message, {"Put libnvrtc-builtins.so.", "failed to open"}));
  });
}

TEST_F(ToolkitSearch, CompileNeedsNoLargeStack) {
  in_new_process([&] {
    const rlimit small{256 << 10, 256 << 10};
    ASSERT_EQ(setrlimit(RLIMIT_STACK, &small), 0);
    const std::string nested = std::string(1000, '(') + "1" + std::string(1000, ')');
    EXPECT_EQ(build("__global__ void k(int* p) { *p = " + nested + "; }").kernels.size(), 1);
  });
}

}  // namespace
}  // namespace cutwater::compiler
