package cutwater;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

abstract class KernelTest extends EachDevice {
  static class CpuKernelTest extends KernelTest {
    @Test
    void aWriteOutOfBoundsIsAFault() {
      fill().launch(Launch.threads(5), Array.empty(DType.FLOAT32, 4), 1, 5);
      assertRefused(CutwaterException.KernelFault.class, "`out`", device::synchronize);
    }
  }

  static class CudaKernelTest extends KernelTest {}

  private static final String SOURCE =
      """
      __device__ int my_constant = 314;
      extern "C" __global__ void fill(float* out, float value, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) out[i] = value;
      }""";

  static Kernel fill() {
    try (Module module = Module.compile(SOURCE)) {
      return module.kernel("fill");
    }
  }

  @Test
  void aGraphReplaysWithNewContents() {
    Array in = Array.of(new float[] {1, 2});
    Array out = Array.of(new float[2]);
    Kernel fill = fill();
    try (Graph graph = Graph.capture(() -> out.assign(in.add(in)));
        Stream urgent = new Stream(device, -1)) {
      assertArrayEquals(new float[2], out.toFloatArray());
      fill.launch(Launch.threads(1), in, 5, 1);
      graph.replay(urgent);
      assertArrayEquals(new float[] {10, 4}, out.toFloatArray());
    }
    assertRefused(CutwaterException.CaptureRefused.class, "download", () -> Graph.capture(in::toFloatArray));
    assertArrayEquals(new float[] {5, 2}, in.toFloatArray());
  }

  @Test
  void blocksThatWorkTogetherMustFit() {
    Array out = Array.of(new float[2]);
    Kernel fill = fill();
    fill.launch(Launch.of(2, 1).cooperative().cluster(1, 1, 1), out, 7, 2);
    assertArrayEquals(new float[] {7, 7}, out.toFloatArray());
    Class<CutwaterException.LaunchRefused> refusal = CutwaterException.LaunchRefused.class;
    assertRefused(refusal, "cooperative", () -> fill.launch(Launch.of(1 << 20, 1).cooperative(), out, 7, 2));
    assertRefused(refusal, "`cluster`", () -> fill.launch(Launch.of(2, 1).cluster(99, 1, 1), out, 7, 2));
    assertRefused(CutwaterException.InvalidValue.class, "Launch.of", () -> Launch.threads(2).cooperative());
  }

  @Test
  void aMemoryLimitHoldsUntilItIsLifted() {
    device.trimMemory();
    device.setMemoryLimit(1024);
    try {
      assertRefused(CutwaterException.OutOfMemory.class, "limit", () -> Array.empty(DType.FLOAT32, 1000));
    } finally {
      device.setMemoryLimit(-1);
    }
    assertEquals(1000, Array.empty(DType.FLOAT32, 1000).size());
  }

  @Test
  void aKernelOutlivesItsModuleAndConvertsNumbers() {
    Array out = Array.of(new float[4]);
    try (Kernel fill = fill()) {
      assertEquals("fill(float* out, float value, int n)", fill.signature());
      fill.launch(Launch.of(2, 2), out, 3.14, 3L);
      fill.launch(Launch.threads(2).shared(16), out, 2, 2);
      fill.launch(Launch.threads(1), out, new Kernel.Unchecked(MemorySegment.ofArray(new float[] {1})), 1);
      fill.launch(Launch.threads(1), null, 1f, 0);
    }
    assertArrayEquals(new float[] {1, 2, 3.14f, 0}, out.toFloatArray());
  }

  @Test
  void aWrongLaunchIsRefused() {
    Kernel fill = fill();
    Array out = Array.of(new float[4]);
    Launch one = Launch.threads(1);
    var refused = CutwaterException.LaunchRefused.class;
    assertRefused(refused, "float64", () -> fill.launch(one, Array.of(new double[4]), 1, 1));
    assertRefused(refused, "float[]", () -> fill.launch(one, new float[4], 1, 1));
    assertRefused(refused, "`n`", () -> fill.launch(one, out, 1, 1L << 31));
    assertRefused(refused, "got 100", () -> fill.launch(one, new Object[100]));
    assertRefused(refused, "`block`", () -> fill.launch(Launch.of(1, 1, 1, 32, 32, 2), out, 1, 1));
    assertArrayEquals(new float[4], out.toFloatArray());
  }

  @Test
  void aSymbolIsAnArrayUntilItsModuleIsUnloaded() {
    Module module = Module.compile(SOURCE);
    Array constant = module.symbol("my_constant", DType.INT32);
    assertArrayEquals(new int[] {314}, constant.toIntArray());
    assertRefused(CutwaterException.InvalidValue.class, "8", () -> module.symbol("my_constant", DType.INT32, 2));
    module.unload();
    assertRefused(CutwaterException.Closed.class, "close", constant::toIntArray);
  }

  @Test
  void compileTakesOptionsAndHeadersAndShowsItsLog() {
    String source = "#include \"two.h\"\n__device__ int six = TWO * THREE;";
    Module module = Module.compile(source, List.of("-DTHREE=3"), Map.of("two.h", "#define TWO 2"));
    assertArrayEquals(new int[] {6}, module.symbol("six", DType.INT32).toIntArray());
    assertRefused(CutwaterException.CompileFailed.class, "(2)", () -> Module.compile("\nint x = nothing;"));
  }

  @Test
  void anImageLoadsFromBytesAndFromAFile(@TempDir Path folder) throws IOException {
    String ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .global .align 4 .u32 seven = 7;\n";
    Path file = Files.writeString(folder.resolve("seven.ptx"), ptx);
    for (Module module : List.of(Module.load(file), Module.load(Files.readAllBytes(file)))) {
      assertArrayEquals(new int[] {7}, module.symbol("seven", DType.INT32).toIntArray());
    }
    assertRefused(CutwaterException.LoadFailed.class, "not PTX", () -> Module.load(new byte[] {1, 2}));
  }

  @Test
  void eventsTimeAndOrderStreams() {
    Kernel fill = fill();
    Array out = Array.empty(DType.FLOAT32, 2);
    try (var first = new Stream(); var second = new Stream(device); var start = new Event(); var end = new Event()) {
      start.record(first);
      fill.launch(Launch.threads(2).on(first), out, 4, 2);
      end.record(first);
      second.waitFor(end);
      second.synchronize();
      assertTrue(end.done());
      assertTrue(end.secondsSince(start) >= 0);
      assertEquals(device, second.device());
      assertArrayEquals(new float[] {2, 2}, out.map(Op.SQRT).eval(second).toFloatArray());
    }
  }

  @Test
  void aDeviceDoesNotKeepTheStreamThatWasCurrentWhenItWasFound() {
    Array in = Array.of(new float[] {1}).eval();
    try (var stream = new Stream(device)) {
      Device found;
      try (var _ = stream.use()) {
        found = Device.current();
      }
      try (var _ = found.use()) {
        Array deferred = in.add(1);
        long before = Cutwater.stats().launches();
        stream.synchronize();
        assertEquals(before, Cutwater.stats().launches());
        assertArrayEquals(new float[] {2}, deferred.toFloatArray());
      }
    }
  }

  @Test
  void sourcesLinkAndSaveAndElementFunctionsRun(@TempDir Path folder) {
    Module module = Module.link(Map.of(
        "a.cu", "extern __device__ float three(); __global__ void put(float* out) { *out = three(); }",
        "b.cu", "__device__ float three() { int unused; return 3; }"));
    assertTrue(module.log().contains("unused"));
    Array out = Array.empty(DType.FLOAT32, 1);
    module.kernel("put").launch(Launch.of(1, 1), out);
    assertArrayEquals(new float[] {7}, Array.elementwise("a * x + 1", 2, out).toFloatArray());

    Module.compile("__global__ void saved() {}").save(folder.resolve("saved.ptx"));
    assertEquals("saved()", Module.load(folder.resolve("saved.ptx")).kernel("saved").signature());
  }

  @Test
  void freshThreadsAllocateLaunchAndClose() throws Exception {
    Kernel fill = fill();
    Array out = onFreshThread(Executors.newSingleThreadExecutor(), () -> {
      try (var _ = device.use()) {
        return Array.empty(DType.FLOAT32, 2);
      }
    });
    float[] values = onFreshThread(Executors.newVirtualThreadPerTaskExecutor(), () -> {
      assertRefused(CutwaterException.InvalidValue.class, "virtual", device::use);
      try (out; fill; var stream = new Stream(device)) {
        fill.launch(Launch.threads(2).on(stream), out, 5, 2);
        return out.toFloatArray();
      }
    });
    assertArrayEquals(new float[] {5, 5}, values);
  }

  @Test
  void aProgramEndsQuietlyInTheMiddleOfWork() throws Exception {
    for (String ending : List.of("return", "exit")) {
      assertEquals("", run("cutwater.Exiting", ending));
    }
  }

  private static <T> T onFreshThread(ExecutorService threads, Callable<T> work) throws Exception {
    try (threads) {
      return threads.submit(work).get();
    }
  }
}
