// The whole runtime over the fake driver: what needs a driver's capture, or two GPUs.

#include <thread>

#include "array/exchange/borrowing.hpp"
#include "array/exchange/loan.hpp"
#include "array/internals.hpp"
#include "array/libraries/cublas.hpp"
#include "core/system/installations.hpp"
#include "cutwater/buffer.hpp"
#include "cutwater/event.hpp"
#include "cutwater/graph.hpp"
#include "cutwater/memory_pool.hpp"
#include "fixture.hpp"
#include "runtime/internals.hpp"
#include "support/new_process.hpp"

namespace cutwater {
namespace {

namespace cuda = backend::cuda;
using Ints = std::vector<int>;

/// Plays another library, which captures in the global mode, as PyTorch does.
class OwnersCapture : public cuda::FakeGpu {
 protected:
  static SharedLibrary library() {
    std::string reason;
    return SharedLibrary::open(driver_file(), reason).value();
  }

  void begin() const {
    ASSERT_EQ(calls.capture_begin(handle, cuda::CaptureMode::global), cuda::Status::success);
  }

  cuda::ExecutableHandle end() const {
    cuda::GraphHandle graph = nullptr;
    cuda::ExecutableHandle executable = nullptr;
    if (calls.capture_end(handle, &graph) != cuda::Status::success)
      throw DeviceError("The capture was spoiled.");
    calls.graph_instantiate(&executable, graph, 0);
    calls.graph_destroy(graph);
    return executable;
  }

  const DeviceScope scope{Device("cuda:0")};
  const cuda::Driver calls{library()};
  const std::unique_ptr<backend::Stream> theirs = gpu().create_stream();
  cuda::OpaqueStream* const handle = static_cast<cuda::StreamHandle>(theirs->native_handle());
  const Stream adopted = Stream::adopt(handle, Device::current());
};

TEST_F(OwnersCapture, KeepsOurTemporariesUntilItsGraphGoes) {
  synchronize();
  const auto in = Buffer<int>::from_host(Ints{1, 2});
  const auto out = Buffer<int>::zeros(2, adopted);
  const std::size_t in_use = MemoryPool::of().usage().in_use;
  begin();
  out.copy_from(in.clone(adopted), adopted);
  out.slice(1, 1).copy_from(Ints{7}, adopted);
  const auto other = Buffer<int>::zeros(2);  // It would have the temporary's block.
  synchronize();
  cuda::ExecutableHandle graph = end();

  EXPECT_EQ(out.to_vector(adopted), (Ints{0, 0}));
  in.copy_from(Ints{3, 4}, adopted);
  calls.graph_launch(graph, handle);
  EXPECT_EQ(out.to_vector(adopted), (Ints{3, 7}));
  EXPECT_EQ(other.to_vector(), (Ints{0, 0}));
  EXPECT_GT(MemoryPool::of().usage().in_use, in_use + other.bytes());
  calls.executable_destroy(graph);
  synchronize();
  EXPECT_EQ(MemoryPool::of().usage().in_use, in_use + other.bytes());
}

TEST_F(OwnersCapture, SurvivesWhatCannotBeCaptured) {
  const auto values = Buffer<int>::zeros(2, adopted);
  begin();
  EXPECT_ERROR(values.to_vector(adopted), CaptureError, "download");
  EXPECT_ERROR(adopted.synchronize(), CaptureError, "wait");
  EXPECT_ERROR(Capture{adopted}, CaptureError, "open already");
  EXPECT_EQ(values.to_vector(), (Ints{0, 0}));
  values.fill(5, adopted);
  cuda::ExecutableHandle graph = end();
  calls.graph_launch(graph, handle);
  EXPECT_EQ(values.to_vector(adopted), (Ints{5, 5}));
  calls.executable_destroy(graph);
}

TEST_F(OwnersCapture, IsToldApartFromTheNext) {
  synchronize();
  const std::size_t in_use = MemoryPool::of().usage().in_use;
  cuda::ExecutableHandle graphs[2] = {};
  for (std::size_t index = 0; index < 2; ++index) {
    begin();
    Buffer<char>::zeros(100 << index, adopted);
    graphs[index] = end();
  }
  calls.executable_destroy(graphs[0]);
  synchronize();
  EXPECT_EQ(MemoryPool::of().usage().in_use, in_use + 200);
  calls.executable_destroy(graphs[1]);
  synchronize();
}

TEST_F(OwnersCapture, ThatRefusesOurTokenDoesNotKeepIt) {
  const auto token = std::make_shared<int>();
  begin();
  driver.failures["cuGraphRetainUserObject"] = 2;
  EXPECT_THROW(theirs->give_to_owners_graph(token), OutOfMemoryError);
  EXPECT_EQ(token.use_count(), 1);
  calls.executable_destroy(end());
}

/// Another library borrows an array of two ones.
class Lending : public OwnersCapture {
 protected:
  static Array ones() { return {Buffer<int>::from_host(Ints{1, 1}).memory(), DType::int32, {2}}; }

  /// The borrower lets go at once, and its read, into `seen`, is still to run.
  void lend(const Array& array, void* stream, bool stream_lasts) {
    const detail::Loan loan(
        array, Stream::current(),
        {detail::Borrower::Kind::stream, std::bit_cast<std::uintptr_t>(stream), stream_lasts});
    driver.slow_work.emplace_back(
        [this, data = std::bit_cast<const int*>(loan.address())] { seen.push_back(*data); });
  }

  void TearDown() override { synchronize(); }

  const std::unique_ptr<backend::Stream> stranger = gpu().create_stream();
  Ints seen;
};

TEST_F(Lending, EndsWithoutWaitingAndOurNextWriteFollowsAStreamThatMayBeGone) {
  const Array array = ones();
  lend(array, stranger->native_handle(), false);
  EXPECT_EQ(seen, Ints{});
  Buffer<int>(array.memory()).fill(2);
  EXPECT_EQ(seen, Ints{1});
}

TEST_F(Lending, KeepsThePoolFromReusingWhatIsStillRead) {
  for (int round = 0; round < 100; ++round) {
    lend(ones(), stranger->native_handle(), false);
    Buffer<int>::zeros(2);
  }
  EXPECT_GT(seen.size(), 80U);
  synchronize();
  EXPECT_EQ(seen, Ints(100, 1));
}

TEST_F(Lending, GivesBorrowedMemoryBackInAProgramThatNeverWaits) {
  const Array owner = ones();
  void* const pointer = std::bit_cast<void*>(detail::ArrayInternals::storage(owner).address);
  int released = 0;
  for (int round = 0; round < 100; ++round) {
    const auto release = [&] { EXPECT_LT(released++, std::ssize(seen)); };
    lend({Memory::borrow(pointer, 8, release), DType::int32, {2}}, stranger->native_handle(), false);
  }
  EXPECT_GT(released, 80);
  synchronize();
}

TEST_F(Lending, EndsInsideAnotherLibrarysCaptureAndLeavesItWhole) {
  for (const bool on_the_captured_stream : {false, true}) {
    const Array array = ones();
    std::optional<detail::Loan> loan;
    void* const stream = on_the_captured_stream ? handle : stranger->native_handle();
    loan.emplace(array, Stream::current(),
                 detail::Borrower{detail::Borrower::Kind::stream, std::bit_cast<std::uintptr_t>(stream),
                                  on_the_captured_stream});
    driver.slow_work.emplace_back(
        [this, data = std::bit_cast<const int*>(loan->address())] { seen = {*data}; });
    seen.clear();
    begin();
    loan.reset();
    Buffer<int>(array.memory()).fill(2);
    EXPECT_EQ(seen, Ints{1});
    calls.executable_destroy(end());
  }
}

TEST_F(Lending, ThatHasEndedDoesNotHoldUpACaptureOfTheSameMemory) {
  const Array array = ones();
  lend(array, stranger->native_handle(), false);
  begin();
  Buffer<int>(array.memory()).fill(2, adopted);
  calls.executable_destroy(end());
  EXPECT_EQ(seen, Ints{1});
}

TEST_F(Lending, OnAStreamThatLastsIsOrderedByAnEventAlone) {
  const Array array = ones();
  lend(array, stranger->native_handle(), true);
  driver.calls.clear();
  Buffer<int>(array.memory()).fill(2);
  EXPECT_EQ(calls_of("cuStreamWaitEvent"), 1);
  EXPECT_EQ(calls_of("cuMemFree_v2"), 0);
  driver.slow_work.clear();
}

using Runtime = cuda::FakeGpu;

TEST_F(Runtime, WithoutConcurrentAccessTheHostNeverMeetsAKernelInManagedMemory) {
  testing::in_new_process([this] {
    driver.concurrent_managed_access = false;
    const DeviceScope scope{Device("cuda:0")};
    const auto ours = Buffer<int>::uninitialized(2, MemoryKind::managed);
    ours.fill(3);
    EXPECT_EQ(ours.host_view()[1], 3);
    EXPECT_EQ(calls_of("cuMemAllocManaged"), 0);

    const auto address = gpu().allocate_managed(8);
    const Array theirs =
        detail::borrow_array({.address = address, .dtype = DType::int32, .shape = {2}, .managed = true},
                             [this, address] { gpu().free(address); }, Stream::current(), {});
    int ended = 0;
    driver.slow_work.emplace_back([&] { ++ended; });
    theirs.memory().host_view();
    EXPECT_EQ(ended, 1);
    driver.slow_work.emplace_back([&] { ++ended; });
    const detail::Loan to_the_host(theirs, Stream::current(), {});
    EXPECT_EQ(ended, 2);
  });
}

TEST_F(Runtime, ALargeProductWithoutCublasSaysOnceHowToGetTheDriversVersion) {
  testing::in_new_process([this] {
    driver.version = 12040;
    detail::DeviceState& device = detail::Internals::state(Device("cuda:0"));
    const auto said_for = [&](double multiplications) {
      ::testing::internal::CaptureStderr();
      detail::cublas::Library::find(device, multiplications);
      return ::testing::internal::GetCapturedStderr();
    };
    const std::string missing = testing::message_of<LoadError>(
        [&] { detail::open_library(detail::NvidiaLibrary::cublas, device.properties()); });
    if (testing::mentions(missing, {"nothing was thrown"})) return;  // This machine has cuBLAS 12.
    EXPECT_TRUE(testing::mentions(missing, {nvidia_library_file("cublas", 12), "cutwater[cuda12]"}));
    EXPECT_EQ(said_for(1e6), "");
    EXPECT_TRUE(testing::mentions(said_for(1e9), {"cuBLAS", "pip install 'cutwater[cuda12]'"}));
    EXPECT_EQ(said_for(1e9), "");
  });
}

TEST(HowToGet, NamesTheExtraThatSuitsTheDriverAndTheGpu) {
  for (const auto& [architecture, version, extra] :
       {std::tuple{90, 13000, "[cuda13]"}, {90, 12080, "[cuda12]"}, {70, 13000, "[cuda12]"}}) {
    EXPECT_TRUE(testing::mentions(
        how_to_get(detail::NvidiaLibrary::cufft, {.architecture = architecture, .driver_version = version}),
        {extra}));
  }
}

TEST_F(Runtime, ReplayIsOneLaunchInTheDriver) {
  const DeviceScope scope{Device("cuda:0")};
  const auto values = Buffer<int>::zeros(2);
  const Graph graph = capture([&] { values.copy_from(Buffer<int>::from_host(Ints{1, 2})); });
  EXPECT_EQ(values.to_vector(), (Ints{0, 0}));
  driver.calls.clear();
  graph.replay();
  EXPECT_EQ(driver.calls, (std::vector<std::string>{"cuCtxGetCurrent", "cuGraphLaunch"}));
  EXPECT_EQ(values.to_vector(), (Ints{1, 2}));
}

TEST_F(Runtime, BufferThatAGraphUsedIsDroppedAndReusedOnAnotherStream) {
  const DeviceScope scope{Device("cuda:0")};
  const Stream other;
  auto values = Buffer<int>::zeros(2, other);
  capture([&] { values.fill(1); }).replay();
  values = {};
  EXPECT_EQ(Buffer<int>::zeros(2, other).to_vector(), (Ints{0, 0}));
}

TEST_F(Runtime, CaptureThatOtherCodeSpoilsLeavesTheDeviceUsable) {
  const DeviceScope scope{Device("cuda:0")};
  const auto values = Buffer<int>::zeros(2);
  const auto spoil = [&] {
    values.fill(1);
    gpu().adopt_stream(Stream::current().native_handle())->synchronize();
  };
  EXPECT_ERROR(capture(spoil), CaptureError, "begin it again");
  capture([&] { values.fill(2); }).replay();
  EXPECT_EQ(values.to_vector(), (Ints{2, 2}));
}

TEST_F(Runtime, EventsAndGraphsThatACallbackDropsAreDestroyedOnAnotherThread) {
  const DeviceScope scope{Device("cuda:0")};
  auto things = std::make_optional(std::pair(Event(), capture([] {})));
  things->first.record();
  const auto destroyed = [this] {
    const std::lock_guard lock(detail::Internals::state(Device::current()).lock);
    return calls_of("cuEventDestroy_v2") + calls_of("cuGraphExecDestroy");
  };
  driver.calls.clear();
  long in_callback = -1;
  Stream::current().call([&] {  // The fake runs it at once, on this thread.
    things.reset();
    in_callback = destroyed();
  });
  EXPECT_EQ(in_callback, 0);
  while (destroyed() != 2) std::this_thread::yield();
}

TEST_F(Runtime, CopyBetweenGpusIsPeerToPeerAndDoesNotWait) {
  const Stream first{Device("cuda:0")};
  const Stream second{Device("cuda:1")};
  const auto source = Buffer<int>::from_host(Ints{1, 2}, first);
  const auto target = Buffer<int>::zeros(2, second);
  driver.calls.clear();
  target.copy_from(source, second);
  target.copy_from(source, first);
  EXPECT_EQ(calls_of("cuMemcpyPeerAsync"), 2);
  EXPECT_EQ(calls_of("cuCtxEnablePeerAccess"), 1);
  EXPECT_EQ(calls_of("cuStreamQuery") + calls_of("cuEventQuery"), 0);
  EXPECT_EQ(target.to_vector(), (Ints{1, 2}));
}

TEST_F(Runtime, HostMemoryIsPinnedOnceAndUnpinnedBeforeItsRelease) {
  const DeviceScope scope{Device("cuda:0")};
  Ints host{1, 2};
  long unpinned = 0;
  auto pinned = Buffer<int>::pin(host, [&] { unpinned = calls_of("cuMemHostUnregister"); });
  EXPECT_ERROR(Buffer<int>::pin(host), ValueError, "pinned already");
  EXPECT_EQ(pinned.clone().to_vector(), host);
  pinned = {};
  EXPECT_EQ(unpinned, 1);
}

}  // namespace
}  // namespace cutwater
