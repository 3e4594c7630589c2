package cutwater;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Timing, and the other ways to see what the library does. */
abstract class MeasuringTest extends EachDevice {
  static class CpuMeasuringTest extends MeasuringTest {
    @Test
    void aReportCountsTheLinesThatRan() {
      Report.start();
      try {
        KernelTest.fill().launch(Launch.threads(2), Array.of(new float[2]), 1, 2);
        device.synchronize();
        assertTrue(Report.table().contains("kernel.cu:4"), Report.table());
        assertTrue(Report.html().contains("<table"));
        assertTrue(Report.lcov().contains("DA:4,"), Report.lcov());
      } finally {
        Report.stop();
      }
    }

    @Test
    void aPrinterGetsWhatKernelsPrint() {
      StringBuffer printed = new StringBuffer();
      Cutwater.setPrinter(printed::append);
      try {
        Module.compile("__global__ void say() { printf(\"%d!\\n\", 42); }").kernel("say").launch(Launch.of(1, 1));
        device.synchronize();
      } finally {
        Cutwater.setPrinter(null);
      }
      assertEquals("42!\n", printed.toString());
    }
  }

  static class CudaMeasuringTest extends MeasuringTest {}

  @Test
  void explainingRunsNothing() {
    Array result = Array.of(new float[7]).add(1).map(Op.SQRT);
    Cutwater.Stats before = Cutwater.stats();
    assertTrue(Cutwater.explain(result).contains("sqrt"), Cutwater.explain(result));
    assertTrue(Cutwater.explain().contains("sqrt"), Cutwater.explain());
    assertEquals(before.launches(), Cutwater.stats().launches());
  }

  @Test
  void aBenchmarkRunsItsWorkAsOftenAsAsked() {
    Kernel fill = KernelTest.fill();
    Array out = Array.of(new float[64]);
    AtomicInteger runs = new AtomicInteger();
    try (Stream stream = new Stream(device)) {
      Benchmark.Timing timing = new Benchmark().warmup(1).repeat(6).on(stream)
          .time(() -> fill.launch(Launch.threads(64), out, runs.incrementAndGet(), 64));
      assertEquals(7, out.toFloatArray()[63]);
      assertTrue(0 < timing.minimum() && timing.minimum() <= timing.median() && timing.median() <= timing.maximum());
      assertTrue(timing.spread() <= timing.maximum() - timing.minimum());
    }
  }

  @Test
  void whatMeasuredWorkThrowsComesBack() {
    var thrown = new ArithmeticException();
    Benchmark brief = new Benchmark().seconds(0.001);
    assertSame(thrown, assertThrows(ArithmeticException.class, () -> brief.time(() -> {
      throw thrown;
    })));
    assertSame(thrown, assertThrows(ArithmeticException.class, () -> brief.tune("thrown", List.of(1, 2), _ -> {
      throw thrown;
    })));
  }

  @Test
  void tuningPassesOverWhatCannotRunAndRemembers() {
    Kernel fill = KernelTest.fill();
    Array out = Array.of(new float[64]);
    String key = UUID.randomUUID().toString();
    List<Integer> blocks = List.of(4096, 64);
    Benchmark brief = new Benchmark().repeat(2);
    var tuning = brief.tune(key, blocks, block -> fill.launch(Launch.of(1, block), out, 1, 64));
    assertEquals(64, tuning.best());
    assertTrue(tuning.medians().get(0).isNaN() && tuning.medians().get(1) > 0);
    assertEquals(64, brief.tune(key, blocks, _ -> out.assign(0)).best());
    assertEquals(1, out.toFloatArray()[0]);
  }

  @Test
  void aProfileCountsLaunchesAndShowsRanges() {
    Kernel fill = KernelTest.fill();
    Array out = Array.of(new float[64]);
    try (Profile profile = new Profile(device); Profile shared = profile.share()) {
      try (var _ = Cutwater.range("two fills")) {
        fill.launch(Launch.threads(64), out, 1, 64);
        fill.launch(Launch.threads(64), out, 2, 64);
      }
      assertRefused(CutwaterException.InvalidValue.class, "end", profile::table);
      profile.end();
      Profile.Row row = shared.rows().getFirst();
      assertEquals(List.of(new Profile.Row("fill", 2, row.seconds(), 512)), profile.rows());
      assertTrue(row.seconds() > 0 && row.seconds() < 60);
      assertTrue(profile.table().contains("fill"));
      assertTrue(profile.timeline().contains("\"two fills\""));
    }
  }

  @Test
  void callbacksRunInTheirStreamsOrder() {
    List<Integer> order = new CopyOnWriteArrayList<>();
    try (Stream stream = Stream.current(device)) {
      stream.call(() -> order.add(1));
      stream.call(() -> order.add(2));
      stream.synchronize();
    }
    assertEquals(List.of(1, 2), order);
  }

  @Test
  void objectsDescribeThemselves() throws IOException {
    assertTrue(Files.readString(Path.of("CMakeLists.txt")).contains("VERSION " + Cutwater.version()));
    assertEquals("1", Cutwater.setting("check"));
    assertEquals((device.isGpu() ? "cuda:" : "cpu:") + device.index(), device.name());
    assertTrue(device.architecture() >= 75 && device.architecture() < 1000);
    Kernel fill = KernelTest.fill();
    Array out = Array.of(new float[1]);
    try (var stream = new Stream(device, -1); var event = new Event();
        var graph = Graph.capture(stream, () -> fill.launch(Launch.threads(1), out, 1, 1))) {
      event.record(stream);
      assertEquals(-1, stream.priority());
      assertEquals(1, graph.kernels());
      assertEquals(device, graph.device());
      assertEquals(device.isGpu(), graph.nativeHandle() != 0);
      assertEquals(device.isGpu(), event.nativeHandle() != 0);
    }
  }

  @Test
  void aSharedObjectOutlivesTheOriginal() {
    Array out;
    Kernel fill;
    Stream stream;
    Event event;
    Memory memory;
    Module module;
    Graph graph;
    try (var a = Array.of(new float[1]); var k = KernelTest.fill(); var s = new Stream(); var e = new Event();
        var m = a.memory(); var c = Module.compile("__device__ int one = 1;");
        var g = Graph.capture(() -> k.launch(Launch.threads(1), a, 8, 1))) {
      out = a.share();
      fill = k.share();
      stream = s.share();
      event = e.share();
      memory = m.share();
      module = c.share();
      graph = g.share();
    }
    fill.launch(Launch.threads(1).on(stream), memory, 3, 1);
    event.record(stream);
    event.synchronize();
    assertArrayEquals(new float[] {3}, out.toFloatArray());
    graph.replay();
    assertArrayEquals(new float[] {8}, out.toFloatArray());
    assertArrayEquals(new int[] {1}, module.symbol("one", DType.INT32).toIntArray());
  }
}
