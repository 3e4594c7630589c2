package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/**
 * Java code that the library calls later, on any thread. One C function serves for all of a kind: its context is a
 * key. None lets an exception reach C, which would end the process.
 */
@SuppressWarnings("restricted")
final class Callbacks {
  /** {@code devices} are those whose work may lead to a call. */
  private record Target(Object code, List<Device> devices) {}

  /** Runs a Runnable, and forgets it. */
  static final MemorySegment ONCE = function("once", FunctionDescriptor.ofVoid(JAVA_LONG));

  static final MemorySegment ALLOCATE =
      function("allocate", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  static final MemorySegment RELEASE = function("release", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG));

  private static final MemorySegment PRINT =
      function("print", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final long PRINTER = 0;

  private static final Map<Long, Target> TARGETS = new ConcurrentHashMap<>();
  private static final AtomicLong KEYS = new AtomicLong(PRINTER);

  static {
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(Callbacks::finish, "cutwater-callbacks"));
    } catch (IllegalStateException _) {
      // The first use is in another shutdown hook, which must wait for its own work.
    }
  }

  private Callbacks() {}

  /** Gives {@code handOver} the context that finds {@code code}. If that throws, the code is forgotten. */
  static <T> T register(Object code, Device device, LongFunction<T> handOver) {
    long key = KEYS.incrementAndGet();
    TARGETS.put(key, new Target(Native.required(code, "callback"), List.of(device)));
    try {
      return handOver.apply(key);
    } catch (Throwable problem) {
      TARGETS.remove(key);
      throw problem;
    }
  }

  static synchronized void setPrinter(Consumer<String> printer) {
    if (printer == null) {
      Native.call("cw_set_print", null, PRINTER);
      TARGETS.remove(PRINTER);
    } else {
      TARGETS.put(PRINTER, new Target(printer, Device.all().stream().filter(device -> !device.isGpu()).toList()));
      Native.call("cw_set_print", PRINT, PRINTER);
    }
  }

  private static void once(long key) {
    guarded(() -> {
      try {
        ((Runnable) TARGETS.get(key).code).run();
      } finally {
        TARGETS.remove(key); // Not before, so that `finish` waits for code that is running.
      }
    });
  }

  private static long allocate(long key, long bytes, long nativeStream) {
    try {
      return ((Device.Allocator) TARGETS.get(key).code).allocate(bytes, nativeStream);
    } catch (Throwable problem) {
      report(problem);
      return 0;
    }
  }

  private static void release(long key, long address) {
    guarded(() -> ((Device.Allocator) TARGETS.get(key).code).release(address));
  }

  @SuppressWarnings("unchecked")
  private static void print(long key, long text, long bytes) {
    guarded(() -> {
      Target target = TARGETS.get(key);
      Consumer<String> printer = target == null ? System.out::print : (Consumer<String>) target.code;
      printer.accept(new String(Native.bytes(text, bytes), StandardCharsets.UTF_8));
    });
  }

  private static void guarded(Runnable code) {
    try {
      code.run();
    } catch (Throwable problem) {
      report(problem);
    }
  }

  private static void report(Throwable problem) {
    Thread thread = Thread.currentThread();
    try {
      thread.getUncaughtExceptionHandler().uncaughtException(thread, problem);
    } catch (Throwable _) {
      // The virtual machine too ignores what a handler throws.
    }
  }

  /** A call into a virtual machine that has gone would crash, so the work that leads to one ends first. */
  private static void finish() {
    for (Device device : TARGETS.values().stream().flatMap(target -> target.devices.stream()).distinct().toList()) {
      guarded(device::synchronize);
    }
  }

  private static MemorySegment function(String name, FunctionDescriptor type) {
    try {
      var method = MethodHandles.lookup().findStatic(Callbacks.class, name, type.toMethodType());
      return Linker.nativeLinker().upcallStub(method, type, Arena.global());
    } catch (ReflectiveOperationException problem) {
      throw new LinkageError("Callbacks has no " + name + ".", problem);
    }
  }
}
