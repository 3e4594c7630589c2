package cutwater;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cutwater.CutwaterException.Closed;
import cutwater.CutwaterException.InvalidType;
import cutwater.CutwaterException.InvalidValue;
import cutwater.CutwaterException.LaunchRefused;
import cutwater.CutwaterException.OutOfRange;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Each mistake is an exception, after which the library still works. */
abstract class MisuseTest extends EachDevice {
  static class CpuMisuseTest extends MisuseTest {}

  static class CudaMisuseTest extends MisuseTest {}

  private static final Launch ONE = Launch.threads(1);
  private static final String SOURCE = "__device__ int one = 1; __global__ void put(float* out) { *out = one; }";

  @Test
  void aClosedOrUnloadedModuleIsRefused() {
    Module module = Module.compile(SOURCE);
    Kernel put = module.kernel("put");
    Memory one = module.symbol("one");
    Array out = Array.of(new float[1]);
    module.unload();
    assertRefused(Closed.class, "close", () -> put.launch(ONE, out));
    assertRefused(Closed.class, "close", () -> module.kernel("put"));
    assertRefused(Closed.class, "close", () -> one.fill(MemorySegment.ofArray(new int[1]), null));
    module.close();
    assertRefused(Closed.class, "Module", () -> module.symbol("one"));
    assertArrayEquals(new float[1], out.toFloatArray());
  }

  @Test
  void anotherDevicesMemoryIsRefused() throws Exception {
    assertEquals("", run("cutwater.MisuseTest$TwoDevices"));
  }

  /** It is a process of its own, since the number of CPU devices is fixed at their first use. */
  static final class TwoDevices {
    public static void main(String[] arguments) {
      Cutwater.configure("cpu_devices", "2");
      try (var _ = Device.named(arguments[0]).use()) {
        Kernel put = Module.compile(SOURCE).kernel("put");
        Array here = Array.of(new float[1]);
        Array there = here.toDevice(Device.named("cpu:1"));
        assertRefused(LaunchRefused.class, "cpu:1", () -> put.launch(ONE, there));
        assertRefused(LaunchRefused.class, "cpu:1", () -> put.launch(ONE, there.memory()));
        assertRefused(LaunchRefused.class, "`reads` wants arrays on", () -> put.launch(ONE, here, Kernel.reads(there)));
        assertRefused(LaunchRefused.class, "cpu:1", () -> put.launch(ONE.on(new Stream(there.device())), here));
        assertRefused(CutwaterException.class, "cpu:1", () -> here.add(there));
        assertRefused(CutwaterException.class, "cpu:1", () -> here.matmul(there));
        assertRefused(CutwaterException.class, "cpu:1", () -> PointerTable.of(List.of(here, there)));
        put.launch(ONE, here);
        assertArrayEquals(new float[] {1}, here.toFloatArray());
      }
    }
  }

  @Test
  void aWrongTypeIsRefused() {
    Kernel put = Module.compile(SOURCE).kernel("put");
    Array reals = Array.of(new double[] {1, 2});
    for (Object wrong : List.of(reals, 1, "out", new Event(), new Generator(), new Complex(1, 2), List.of(1))) {
      assertRefused(LaunchRefused.class, "put(", () -> put.launch(ONE, wrong));
    }
    assertRefused(OutOfRange.class, "float64", () -> Indexing.take(reals, reals));
    assertRefused(InvalidType.class, "Stream", () -> Functions.call(null, "sort", new Stream()));
    assertRefused(InvalidType.class, "Event", () -> PointerTable.of(List.of(new Event())));
    assertRefused(InvalidType.class, "Memory", () -> reals.add(reals.memory()));
    assertRefused(CutwaterException.class, "axis", () -> Functions.call(null, "sort", reals, "last"));
    assertRefused(CutwaterException.class, "array", () -> Sorting.sort(null));
    assertRefused(CutwaterException.class, "sorted", () -> Functions.call(null, "sorted", reals));
    assertRefused(CutwaterException.Overflow.class, "uint64", () -> reals.add(BigInteger.TWO.pow(64)));
    assertRefused(CutwaterException.LinalgFailed.class, "ingular", () -> Linalg.inv(Creation.zeros(2, 2)));
  }

  @Test
  void aWrongSizeOrSegmentIsRefused() {
    Array array = Array.of(new int[2]);
    Memory memory = array.memory();
    assertRefused(InvalidValue.class, "negative", () -> Memory.allocate(-1));
    assertRefused(OutOfRange.class, "8", () -> memory.slice(4, 8));
    assertRefused(InvalidValue.class, "8", () -> memory.copyTo(MemorySegment.ofArray(new int[1]), null));
    assertRefused(InvalidValue.class, "pinned", () -> memory.hostView(Arena.ofAuto()));
    assertRefused(InvalidValue.class, "native", () -> Memory.pin(MemorySegment.ofArray(new int[1]), () -> {}, null));
    assertRefused(InvalidValue.class, "strides", () -> array.asStrided(new long[] {1, 1}, new long[] {1}, 0));
    assertRefused(InvalidValue.class, "null", () -> Array.fromDLPack(MemorySegment.NULL, null));
    assertRefused(InvalidValue.class, "null", () -> new Stream().call(null));
    assertRefused(OutOfRange.class, "2", () -> array.get(2));
    MemorySegment gone;
    try (Arena arena = Arena.ofConfined()) {
      gone = arena.allocate(8);
    }
    assertThrows(IllegalStateException.class, () -> memory.copyTo(gone, null));
    memory.close();
  }

  @Test
  void anObjectMayBeClosedWhileAnotherThreadUsesIt() throws Exception {
    Kernel put = Module.compile(SOURCE).kernel("put");
    Array out = Array.of(new float[1]);
    closeDuringUse(() -> Array.of(new float[1]), array -> put.launch(ONE, array));
    closeDuringUse(() -> Array.of(new float[4], 2, 2), Array::toFloatArray);
    closeDuringUse(() -> Memory.allocate(4), memory -> put.launch(ONE, memory));
    closeDuringUse(put::share, kernel -> kernel.launch(ONE, out));
    closeDuringUse(() -> Module.compile(SOURCE), module -> module.kernel("put").close());
    closeDuringUse(Stream::new, stream -> put.launch(ONE.on(stream), out));
    closeDuringUse(Event::new, Event::synchronize);
    closeDuringUse(Generator::new, generator -> generator.spawn().close());
    closeDuringUse(() -> PointerTable.of(List.of(out)), table -> table.memory().close());
    closeDuringUse(() -> Graph.capture(() -> put.launch(ONE, out)), Graph::replay);
    assertArrayEquals(new float[] {1}, out.toFloatArray());
  }

  @Test
  void whatBelongsToAThreadIsNotClosedOnAnother() throws Exception {
    try (var threads = Executors.newSingleThreadExecutor(); var use = device.use(); var scope = new Scope();
        var fusing = Cutwater.fuse(); var range = Cutwater.range("mine")) {
      for (Runnable close : List.<Runnable>of(use::close, scope::close, fusing::close, range::close)) {
        assertInstanceOf(InvalidValue.class, failureOf(threads.submit(close)));
      }
    }
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      assertInstanceOf(InvalidValue.class, failureOf(threads.submit(Cutwater::fuse)));
    }
  }

  @Test
  void whatACallbackThrowsGoesToTheHandler() throws Exception {
    var handled = new CompletableFuture<Throwable>();
    Thread.UncaughtExceptionHandler previous = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler((_, problem) -> handled.complete(problem));
    try (Stream stream = new Stream(device)) {
      stream.call(() -> Array.of(new int[1]).toIntArray());
      stream.synchronize();
      assertInstanceOf(CutwaterException.class, handled.get(30, TimeUnit.SECONDS));
    } finally {
      Thread.setDefaultUncaughtExceptionHandler(previous);
    }
  }

  @Test
  void aProgramMayEndBeforeItsCallbacksRun() throws Exception {
    for (String ending : List.of("return", "exit")) {
      assertEquals("called released", run("cutwater.MisuseTest$Leaving", ending));
    }
  }

  static final class Leaving {
    static Memory held;

    public static void main(String[] arguments) {
      Stream stream = new Stream(Device.named(arguments[0]));
      stream.call(() -> new CompletableFuture<>().completeOnTimeout(null, 300, TimeUnit.MILLISECONDS).join());
      stream.call(() -> System.out.print("called"));
      held = Memory.pin(Arena.global().allocate(4096, 4096), () -> System.out.print(" too soon"), stream);
      try (var pinned = Memory.pin(Arena.global().allocate(4096, 4096), () -> System.out.print(" released"), stream)) {
        pinned.fill(MemorySegment.ofArray(new int[1]), stream);
      }
      if (arguments[1].equals("exit")) {
        System.exit(0);
      }
    }
  }

  private <T extends Resource> void closeDuringUse(Supplier<T> make, Consumer<T> use) throws Exception {
    try (var threads = Executors.newSingleThreadExecutor()) {
      for (int round = 0; round < 10; ++round) {
        T object = make.get();
        CountDownLatch used = new CountDownLatch(1);
        Future<?> user = threads.submit(() -> {
          while (true) {
            use.accept(object);
            used.countDown();
          }
        });
        boolean worked = used.await(60, TimeUnit.SECONDS);
        object.close();
        assertInstanceOf(Closed.class, failureOf(user));
        assertTrue(worked);
      }
    }
  }

  private static Throwable failureOf(Future<?> work) {
    return assertThrows(ExecutionException.class, work::get).getCause();
  }
}
