package cutwater;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

abstract class ArrayTest extends EachDevice {
  static class CpuArrayTest extends ArrayTest {}

  static class CudaArrayTest extends ArrayTest {}

  private static Array matrix() {
    return Array.of(new int[] {1, 2, 3, 4, 5, 6}, 2, 3);
  }

  @Test
  void eachPrimitiveTypeMakesTheRoundTrip() {
    assertArrayEquals(new double[] {0.1, -0.0}, Array.of(new double[] {0.1, -0.0}).toDoubleArray());
    assertArrayEquals(new float[] {0.1f}, Array.of(new float[] {0.1f}).toFloatArray());
    assertArrayEquals(new long[] {Long.MIN_VALUE}, Array.of(new long[] {Long.MIN_VALUE}).toLongArray());
    assertArrayEquals(new int[0], Array.of(new int[0]).toIntArray());
    assertArrayEquals(new short[] {-2}, Array.of(new short[] {-2}).toShortArray());
    assertArrayEquals(new byte[] {-3}, Array.of(new byte[] {-3}).toByteArray());
  }

  @Test
  void segmentsCarryTheOtherTypes() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment halves = arena.allocateFrom(ValueLayout.JAVA_SHORT, Float.floatToFloat16(1.5f));
      Array doubled = Array.of(halves, DType.FLOAT16, 1).multiply(2);
      short[] onHeap = new short[1];
      doubled.copyTo(halves);
      doubled.copyTo(MemorySegment.ofArray(onHeap));
      assertEquals(3, Float.float16ToFloat(halves.get(ValueLayout.JAVA_SHORT, 0)));
      assertEquals(3, Float.float16ToFloat(onHeap[0]));
      assertRefused(CutwaterException.InvalidValue.class, "read-only", () -> doubled.copyTo(halves.asReadOnly()));
      assertRefused(CutwaterException.InvalidValue.class, "8 bytes", () -> doubled.copyTo(arena.allocate(8)));
    }
  }

  @Test
  void anExpressionIsOneLaunch() {
    Array a = Array.of(new double[] {1, 2, 3});
    long before = Cutwater.stats().launches();
    Array result = a.add(a).pow(2).subtract(a).divide(0.5).map(Op.NEGATIVE);
    assertArrayEquals(new double[] {-6, -28, -66}, result.toDoubleArray());
    assertEquals(before + 1, Cutwater.stats().launches());
  }

  @Test
  void theExamplePrintsFive400s() throws ReflectiveOperationException {
    PrintStream console = System.out;
    var printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed));
    try {
      Class.forName("AddAndSquare").getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    } finally {
      System.setOut(console);
    }
    assertEquals("[400.0, 400.0, 400.0, 400.0, 400.0]", printed.toString().strip());
  }

  @Test
  void viewsShareTheirBase() {
    Array base = matrix();
    Array view = base.permuteDims(1, 0).slice(0, Long.MAX_VALUE, Long.MIN_VALUE, -2);
    assertArrayEquals(new long[] {2, 2}, view.shape());
    assertArrayEquals(new long[] {-2, 3}, view.strides());
    assertEquals(device, view.device());
    assertEquals(4, view.size());
    assertArrayEquals(new int[] {3, 6, 1, 4}, view.contiguous().toIntArray());
    view.select(-1, 1).assign(0);
    base.reshape(-1).slice(0, 0, 2).assign(base.select(0, 1).slice(0, 1, 2).broadcastTo(2));
    assertArrayEquals(new int[] {5, 5, 3, 0, 5, 0}, base.toIntArray());
  }

  @Test
  void arraysAreMadeJoinedAndReduced() {
    Array joined = Array.concat(0, Array.arange(0, 6, 2, DType.INT32), Array.full(7, DType.INT32, 1));
    Array chosen = Array.apply(Op.WHERE, Array.apply(Op.LESS, 2, joined), joined, -1);
    assertArrayEquals(new float[] {-1, -1, 4, 7}, chosen.asType(DType.FLOAT32).toFloatArray());
    assertArrayEquals(new long[] {21}, matrix().reduce(Reduction.SUM).toLongArray());
    assertArrayEquals(new double[] {1.5, 1.5, 1.5}, matrix().reduce(Reduction.STD, 0).toDoubleArray());
    assertArrayEquals(new long[] {2, 1}, matrix().reduce(Reduction.MAX, true, 1).shape());
    assertArrayEquals(matrix().toIntArray(), matrix().toDevice(Device.named("cpu")).toIntArray());
  }

  @Test
  void opHasEachRowOfTheTableInOrder() throws IOException {
    String table = Files.readString(Path.of("include/cutwater/operations.def"));
    var rows = Pattern.compile("^CUTWATER_OPERATION\\((\\w+)", Pattern.MULTILINE).matcher(table).results();
    assertEquals(
        rows.map(row -> row.group(1).toUpperCase(Locale.ROOT)).toList(),
        Arrays.stream(Op.values()).map(Op::name).toList());
  }

  @Test
  void closingAnInputLeavesItsViewsAndDeferredResults() {
    Array base = matrix();
    Array row = base.select(0, 1);
    Array deferred = base.select(0, 0).multiply(10);
    base.close();
    base.close();
    assertArrayEquals(new int[] {14, 25, 36}, row.add(deferred).toIntArray());
    assertRefused(CutwaterException.Closed.class, "closed", () -> row.add(base));
  }

  @Test
  void aScopeClosesWhatItDoesNotKeep() {
    Array temporary;
    Array kept;
    try (var _ = new Scope()) {
      try (Scope inner = new Scope()) {
        temporary = matrix().add(1);
        kept = inner.keep(temporary.multiply(2));
      }
      assertRefused(CutwaterException.Closed.class, "Scope", temporary::shape);
      assertArrayEquals(new int[] {4, 6, 8, 10, 12, 14}, kept.toIntArray());
    }
    assertRefused(CutwaterException.Closed.class, "Scope", kept::shape);
  }

  @Test
  void aScopeForgetsWhatWasClosedByHand() throws InterruptedException {
    var first = new WeakReference<>(matrix());
    first.get().close();
    for (int round = 0; round < 10; ++round) {
      matrix().close();
    }
    for (int attempt = 0; attempt < 300 && first.get() != null; ++attempt) {
      System.gc();
      Thread.sleep(10);
    }
    assertNull(first.get());
  }

  @Test
  void theCleanerReleasesAForgottenArray() throws InterruptedException {
    long large = 1 << 26;
    Thread unscoped = new Thread(() -> {
      try (var _ = device.use()) {
        Array.empty(DType.INT8, large).eval();
      }
    });
    unscoped.start();
    unscoped.join();
    for (int attempt = 0; attempt < 3000 && Cutwater.stats().bytesInUse() >= large; ++attempt) {
      System.gc();
      Thread.sleep(10);
    }
    assertEquals(0, Cutwater.stats().bytesInUse() / large);
    assertTrue(Cutwater.stats().bytesReserved() >= large);
  }

  @Test
  void eachMistakeHasItsOwnException() {
    Array a = matrix();
    assertRefused(CutwaterException.InvalidValue.class, "(3, 2)", () -> a.add(a.permuteDims(1, 0)));
    assertRefused(CutwaterException.InvalidValue.class, "bytes", () -> Array.of(new int[5], 2, 3));
    assertRefused(CutwaterException.InvalidValue.class, "2 operand", () -> a.map(Op.ADD));
    assertRefused(CutwaterException.InvalidType.class, "asType", a::toDoubleArray);
    assertRefused(CutwaterException.InvalidType.class, "int[]", () -> a.add(new int[3]));
    assertRefused(CutwaterException.InvalidType.class, "null", () -> a.assign(null));
    assertRefused(CutwaterException.OutOfRange.class, "2", () -> a.select(0, 2));
    assertRefused(CutwaterException.Overflow.class, "int32", () -> a.add(1L << 40));
    assertRefused(CutwaterException.OutOfMemory.class, "bytes", () -> Array.empty(DType.INT8, 1L << 50).eval());
    assertRefused(CutwaterException.DeviceFailed.class, "cpu:0", () -> Device.named("cuda:99"));
  }
}
