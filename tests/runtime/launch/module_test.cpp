#include "cutwater/module.hpp"

#include <filesystem>
#include <fstream>
#include <thread>

#include "cutwater/error.hpp"
#include "runtime/operation.hpp"
#include "support/each_device.hpp"
#include "support/errors.hpp"
#include "support/hold.hpp"
#include "support/new_process.hpp"
#include "support/scratch_folder.hpp"

namespace cutwater {
namespace {

using Ints = std::vector<int>;

constexpr const char* with_variables = R"(
  __constant__ int my_constant = 314;
  namespace ns {
  __device__ int table[4] = {1, 2, 3, 4};
  template <class T, int N> __global__ void add(T* out) { *out = table[0] += my_constant * N; }
  }
  extern "C" __global__ void get(int* out) { *out = my_constant + ns::table[0]; }
  extern "C" __global__ void stray(int* out) { out[1LL << 40] = 1; })";

constexpr const char* without_variables = R"(
  namespace ns { template <class T, int N> __global__ void put(T* out) { *out = N; } }
  __global__ void overloaded(int* out) { *out = 1; }
  __global__ void overloaded(int* out, const int* in) { *out = 2; })";

const LaunchOptions one_thread{.threads = 1};

class Modules : public testing::EachDevice {
 protected:
  static int result_of(const Kernel& kernel) {
    const auto out = Buffer<int>::zeros(1);
    kernel(one_thread, out);
    return out.to_vector().at(0);
  }
};

TEST_P(Modules, SymbolIsReadAndWrittenAndSeenByKernels) {
  const Module module = compile(with_variables);
  EXPECT_EQ(module.symbol<int>("my_constant").to_vector(), Ints{314});
  module.symbol<int>("my_constant").fill(1000);
  module.symbol<int>("ns::table", 4).slice(0, 1).copy_from(Ints{20});
  EXPECT_EQ(result_of(module.kernel("get")), 1020);
}

TEST_P(Modules, AFileIsCompiledByItsPathWithTheHeadersBesideIt) {
  const testing::ScratchFolder scratch;
  const std::filesystem::path path = scratch / "get.cu";
  std::ofstream(scratch / "value.h") << "constexpr int value = 5;";
  std::ofstream(path)
      << "#include \"value.h\"\n__global__ void get(int* out) { *out = value + MORE; } // \xe9";
  const CompileOptions options{.options = {"-DMORE=2"}};
  for (const Module& module :
       {compile(path, options), compile(path.string(), options), compile_file(path, options)})
    EXPECT_EQ(result_of(module.kernel("get")), 7);
  EXPECT_ERROR(compile_file(scratch / "absent"), CompileError, "Cannot read", "absent");
}

TEST_P(Modules, SymbolIsNeverFreedAndKeepsItsModuleLoaded) {
  const std::size_t in_use = stats().bytes_in_use;
  const auto middle = compile(with_variables).symbol<int>("ns::table", 4).slice(1, 2);
  synchronize();
  EXPECT_EQ(middle.to_vector(), (Ints{2, 3}));
  EXPECT_EQ(stats().bytes_in_use, in_use);
}

TEST_P(Modules, WrongNamesAndSizesSayWhatIsThere) {
  const Module module = compile(with_variables);
  EXPECT_ERROR(module.symbol<double>("my_constant"), ValueError, "my_constant", "4 bytes", "8 bytes");
  EXPECT_ERROR(module.symbol<int>("my_constant", (SIZE_MAX >> 2) + 2), ValueError, "4 bytes");
  EXPECT_ERROR(module.symbol<int>("table"), LoadError, "no variable \"table\"",
               "has: ns::table, my_constant.");
  EXPECT_ERROR(module.kernel("strey"), LoadError, "no kernel \"strey\"", "has: stray, get.");
  EXPECT_ERROR(module.kernel("ns::add"), LoadError, "Name a template with its arguments");
  EXPECT_ERROR(module.kernel("ns::add<int>"), CompileError, "ns::add");
  EXPECT_EQ(result_of(module.kernel("get")), 315);
}

TEST_P(Modules, TemplateIsCompiledWhenFirstAskedForAndOnlyThen) {
  const Module module = compile(without_variables);
  const Kernel four = module.kernel("ns::put<int,2+2>");
  EXPECT_EQ(four.signature(), "ns::put<int, 4>(int* out)");
  EXPECT_EQ(result_of(module.kernel("ns::put<int, 5>")), 5);
  const std::uint64_t compiles = stats().compiles;
  EXPECT_EQ(&module.kernel("ns::put< int, 4 >").name(), &four.name());
  EXPECT_EQ(result_of(compile(without_variables).kernel("ns::put<int,2+2>")), 4);
  EXPECT_EQ(stats().compiles, compiles);
}

TEST_P(Modules, LateTemplatesShareTheModulesVariables) {
  const Module module = compile(with_variables);
  const Kernel get = module.kernel("get");
  const auto constant = module.symbol<int>("my_constant");
  constant.fill(10);
  const Kernel add_one = module.kernel("ns::add<int, 1>");
  EXPECT_EQ(result_of(add_one), 11);
  EXPECT_EQ(result_of(module.kernel("ns::add<int, 2>")), 31);
  constant.fill(100);
  EXPECT_EQ(result_of(add_one), 131);
  EXPECT_EQ(result_of(get), 231);
  EXPECT_EQ(module.symbol<int>("ns::table", 4).to_vector(), (Ints{131, 2, 3, 4}));
}

TEST_P(Modules, LateTemplateIsRefusedWhileAVariableCannotMove) {
  const Module module = compile(with_variables);
  {
    const auto access = module.symbol<int>("my_constant").write_access(Stream::current());
    EXPECT_ERROR(module.kernel("ns::add<int, 1>"), LoadError, "cannot be added now", "template __global__");
    EXPECT_ERROR(module.close(), ValueError, "my_constant");
  }
  EXPECT_EQ(result_of(module.kernel("ns::add<int, 1>")), 315);
}

TEST_P(Modules, OverloadIsChosenByItsParameters) {
  const Module module = compile(without_variables);
  EXPECT_ERROR(module.kernel("overloaded"), LoadError, "\"overloaded(int*)\"",
               "\"overloaded(int*, const int*)\"");
  EXPECT_EQ(result_of(module.kernel("overloaded(int *)")), 1);
  EXPECT_EQ(result_of(module.kernel("_Z10overloadedPi")), 1);
}

TEST_P(Modules, CloseWaitsForItsWorkAndEndsEveryUse) {
  const Module module = compile(with_variables);
  const Kernel get = module.kernel("get");
  const auto constant = module.symbol<int>("my_constant");
  const auto out = Buffer<int>::zeros(1);
  get(one_thread, out);
  std::atomic<bool> released = false;
  const testing::Hold hold(Stream::current());
  get(one_thread, out);
  const std::jthread releaser([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    released = true;
    hold.release();
  });
  module.close();
  EXPECT_TRUE(released);
  module.close();
  EXPECT_EQ(out.to_vector(), Ints{315});
  EXPECT_ERROR(get(one_thread, out), ClosedError, "closed");
  EXPECT_ERROR(constant.to_vector(), ClosedError, "closed");
  EXPECT_ERROR(module.kernel("get"), ClosedError, "closed");
  EXPECT_ERROR(compile(with_variables).kernel("get")(one_thread, constant), ClosedError, "closed");
  EXPECT_EQ(get.name(), "get");
}

TEST_P(Modules, InterruptedCloseLeavesTheModuleUsable) {
  struct Impatient final : BlockingListener {
    void on_block() noexcept override {}
    void on_poll() override { throw std::runtime_error("interrupted"); }
  };
  const Module module = compile(with_variables);
  const Kernel get = module.kernel("get");
  const auto out = Buffer<int>::zeros(1);
  get(one_thread, out);
  {
    const testing::Hold hold(Stream::current());
    const Impatient listener;
    get(one_thread, out);
    EXPECT_ERROR(module.close(), std::runtime_error, "interrupted");
  }
  EXPECT_EQ(result_of(get), 315);
}

TEST_P(Modules, FaultIsThrownOnceAndEverythingThenDiesQuietly) {
  testing::in_new_process([] {
    const Module module = compile(with_variables);
    const auto constant = module.symbol<int>("my_constant");
    EXPECT_ERROR(result_of(module.kernel("stray")), KernelFault, "stray");
    if (Device::current().kind() == DeviceKind::cuda) {
      EXPECT_ERROR(constant.to_vector(), DeviceError, "Restart");
    } else {
      EXPECT_EQ(result_of(module.kernel("get")), 315);
    }
  });
}

TEST_P(Modules, FileThatCannotBeLoadedIsNamed) {
  const testing::ScratchFolder folder;
  EXPECT_ERROR(load_file(folder / "absent.ptx"), LoadError, "absent.ptx", "No such file");
  EXPECT_ERROR(load_file(folder.path()), LoadError, "not a regular file");
  EXPECT_ERROR(load_file(folder.write("kernel.ptx", with_variables)), LoadError, "kernel.ptx", "compile()");
}

TEST_P(Modules, ThreadsShareOne) {
  const Module module = compile(with_variables);
  const auto table = module.symbol<int>("ns::table", 4);
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const StreamScope scope{Stream(module.device())};
      for (int round = 0; round < 20; ++round)
        module.kernel("ns::add<int, 1>")(one_thread, Buffer<int>::zeros(1));
    });
  }
  threads.clear();
  EXPECT_EQ(table.to_vector().at(0), 1 + 8 * 20 * 314);
}

ON_EACH_DEVICE(Modules);

}  // namespace
}  // namespace cutwater
