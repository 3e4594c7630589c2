package cutwater;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a launch takes besides arrays and numbers, and what modules and kernels tell. */
abstract class ArgumentTest extends EachDevice {
  static class CpuArgumentTest extends ArgumentTest {}

  static class CudaArgumentTest extends ArgumentTest {}

  private static final String SOURCE =
      """
      struct Job { float* data; int n; float2 line; };
      __device__ double three[3];
      __global__ void apply(Job job) {
        if (threadIdx.x < job.n) job.data[threadIdx.x] = job.line.x * threadIdx.x + job.line.y;
      }
      __global__ void firsts(float* out, const float* const* rows) {
        __shared__ volatile float staged[8];
        staged[threadIdx.x] = rows[threadIdx.x] ? *rows[threadIdx.x] : -1;
        out[threadIdx.x] = staged[threadIdx.x];
      }
      __global__ void follow(const unsigned long long* at) { *(float*)at[1] = *(float*)at[0]; }""";
  private static final Launch THREE = Launch.of(1, 3);

  private record Job(int n, Array data, Complex line) {}

  private static Kernel kernel(String name) {
    try (Module module = Module.compile(SOURCE)) {
      return module.kernel(name);
    }
  }

  @Test
  void aStructIsAListAMapOrARecord() {
    Kernel apply = kernel("apply");
    Array data = Array.of(new float[3]);
    apply.launch(THREE, List.of(data, 3, List.of(2, 1)));
    assertArrayEquals(new float[] {1, 3, 5}, data.toFloatArray());
    apply.launch(THREE, Map.of("line", Map.of("y", 7, "x", 1), "n", 2, "data", data));
    assertArrayEquals(new float[] {7, 8, 5}, data.toFloatArray());
    apply.launch(THREE, new Kernel.Named("job", new Job(1, data, new Complex(0, 9))));
    assertArrayEquals(new float[] {9, 8, 5}, data.toFloatArray());
  }

  @Test
  void aComplexNumberIsItsTwoParts() {
    Array out = Array.of(new double[2]);
    Module.compile("__global__ void parts(double2* out, double2 z) { *out = z; }").kernel("parts")
        .launch(Launch.of(1, 1), out.memory(), new Complex(0.1, -2));
    assertArrayEquals(new double[] {0.1, -2}, out.toDoubleArray());
  }

  @Test
  void aStructsMembersAreChecked() {
    Kernel apply = kernel("apply");
    Array data = Array.of(new float[3]);
    var refused = CutwaterException.LaunchRefused.class;
    assertRefused(refused, "int32", () -> apply.launch(THREE, new Job(3, Array.of(new int[3]), new Complex(0, 0))));
    assertRefused(refused, "line", () -> apply.launch(THREE, Map.of("data", data, "n", 3)));
    assertRefused(refused, "item 2 is a String", () -> apply.launch(THREE, List.of(data, "3", List.of(2, 1))));
    List<Object> endless = new ArrayList<>();
    endless.add(endless);
    assertRefused(refused, "itself", () -> apply.launch(THREE, endless));
    assertArrayEquals(new float[3], data.toFloatArray());
  }

  @Test
  void aTableKeepsItsEntriesAndChecksThem() {
    Array out = Array.of(new float[3]);
    PointerTable table;
    try (var first = Array.of(new float[] {4}); var last = Array.of(new float[] {6}).memory();
        var original = PointerTable.of(Arrays.asList(first, null, last))) {
      table = original.share();
    }
    kernel("firsts").launch(THREE, new Kernel.Named("rows", table), new Kernel.Named("out", out));
    assertArrayEquals(new float[] {4, -1, 6}, out.toFloatArray());
    assertEquals(3, table.size());
    PointerTable wrong = PointerTable.of(List.of(Array.of(new int[1])));
    assertRefused(CutwaterException.LaunchRefused.class, "int32", () -> kernel("firsts").launch(THREE, out, wrong));
  }

  @Test
  void aLaunchNamesWhatItReachesThroughAddresses() {
    Array source = Array.of(new float[] {5});
    Array target = Array.of(new float[1]);
    try (var table = PointerTable.of(List.of(source, target)); var addresses = table.memory()) {
      kernel("follow").launch(Launch.of(1, 1), addresses, Kernel.reads(source), Kernel.writes(target));
    }
    assertArrayEquals(new float[] {5}, target.toFloatArray());
  }

  @Test
  void aKernelTellsWhatItUses() {
    Kernel firsts = kernel("firsts");
    firsts.preferShared(50);
    Kernel.Attributes attributes = firsts.attributes();
    assertEquals(1024, attributes.maxThreads());
    assertEquals(32, attributes.staticShared());
    assertEquals(0, attributes.localBytes());
    assertEquals(List.of(0L, 0L, 0L), attributes.cluster());
    assertTrue(attributes.maxDynamicShared() >= 32768);
    assertEquals(64, firsts.occupancy(64, 0).block());
    assertTrue(firsts.occupancy().grid() >= device.multiprocessors());
    assertEquals(device, firsts.device());
  }

  @Test
  void aModuleGivesItsImageAndItsSymbols() {
    Module module = Module.compile(SOURCE);
    assertEquals(device, module.device());
    assertEquals(24, module.symbol("three").bytes());
    byte[] ptx = module.image("ptx", 75);
    assertTrue(new String(ptx, StandardCharsets.UTF_8).contains(".target sm_75"));
    assertEquals(24, Module.load(ptx, 32, true).symbol("three").bytes());
  }

  @Test
  void aSourceHasANameAndFoldersOfHeaders(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("two.h"), "#define TWO 2");
    String source = "#include \"two.h\"\n__device__ int two = TWO;";
    Module module = Module.compile(source, "a.cu", List.of(folder), List.of(), Map.of());
    assertArrayEquals(new int[] {2}, module.symbol("two", DType.INT32).toIntArray());
    module.save(folder.resolve("two.ptx"), 80);
    assertTrue(Files.readString(folder.resolve("two.ptx")).contains(".target sm_80"));
    assertRefused(CutwaterException.CompileFailed.class, "named.cu",
        () -> Module.compile("int x = nothing;", "named.cu", List.of(), List.of(), Map.of()));
  }
}
