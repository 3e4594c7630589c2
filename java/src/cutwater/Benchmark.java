package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Times what some code enqueues, by the device's clock. The code runs on the caller's thread, and must evaluate its
 * arrays. A benchmark is immutable, so one can serve many measurements.
 */
@SuppressWarnings("restricted")
public final class Benchmark {
  /**
   * The device's time for one run, in seconds.
   *
   * @param median of the runs
   * @param minimum of the runs
   * @param maximum of the runs
   * @param spread the width of the middle half of the runs
   */
  public record Timing(double median, double minimum, double maximum, double spread) {}

  /**
   * What tuning found.
   *
   * @param <T> the candidates' class
   * @param best the fastest candidate
   * @param medians each one's seconds in the candidates' order, or NaN for one that was not timed
   */
  public record Tuning<T>(T best, List<Double> medians) {}

  private final int warmup;
  private final int repeat;
  private final double seconds;
  private final Stream stream;

  /** Two runs to warm up, then as many as fit in a tenth of a second, on the current stream. */
  public Benchmark() {
    this(2, 0, 0.1, null);
  }

  private Benchmark(int warmup, int repeat, double seconds, Stream stream) {
    this.warmup = warmup;
    this.repeat = repeat;
    this.seconds = seconds;
    this.stream = stream;
  }

  /** The same, with this many runs that are not timed. */
  public Benchmark warmup(int runs) {
    return new Benchmark(runs, repeat, seconds, stream);
  }

  /** The same, with this many runs that are timed. */
  public Benchmark repeat(int runs) {
    return new Benchmark(warmup, runs, seconds, stream);
  }

  /** The same, with as many runs as fit in about this time. */
  public Benchmark seconds(double time) {
    return new Benchmark(warmup, 0, time, stream);
  }

  /** The same, with a stream that is current meanwhile. */
  public Benchmark on(Stream queue) {
    return new Benchmark(warmup, repeat, seconds, queue);
  }

  /** Times {@code work}. What it throws ends the measurement, and is thrown again here. */
  public Timing time(Runnable work) {
    Work calls = new Work(_ -> work.run());
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment timing = arena.allocate(JAVA_DOUBLE, 4);
      Native.call("cw_benchmark", calls.function(arena, false), null, warmup, repeat, seconds, stream, timing);
      double[] times = timing.toArray(JAVA_DOUBLE);
      return new Timing(times[0], times[1], times[2], times[3]);
    } catch (CutwaterException problem) {
      throw calls.causeOr(problem);
    }
  }

  /**
   * Times {@code work} with each candidate, and passes over those that fail to compile, load, launch or find memory.
   * The result is kept in the kernel cache under the key, each candidate's {@code toString} and the device's model.
   */
  public <T> Tuning<T> tune(String key, List<T> candidates, Consumer<? super T> work) {
    List<T> kept = List.copyOf(candidates);
    String[] names = kept.stream().map(Object::toString).toArray(String[]::new);
    Work calls = new Work(position -> work.accept(kept.get((int) position)));
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment best = arena.allocate(JAVA_LONG);
      MemorySegment medians = arena.allocate(JAVA_DOUBLE, names.length);
      Native.call(
          "cw_tune", key, names, (long) names.length, calls.function(arena, true), null, warmup, repeat, seconds,
          stream, best, medians);
      return new Tuning<>(
          kept.get((int) best.get(JAVA_LONG, 0)), Arrays.stream(medians.toArray(JAVA_DOUBLE)).boxed().toList());
    } catch (CutwaterException problem) {
      throw calls.causeOr(problem);
    }
  }

  /** Carries an exception across C, as a status. */
  private static final class Work {
    private final LongConsumer code;
    private Throwable thrown;

    Work(LongConsumer code) {
      this.code = code;
    }

    MemorySegment function(Arena arena, boolean takesCandidate) {
      try {
        MethodType type = MethodType.methodType(int.class, long.class, long.class);
        MethodHandle run = MethodHandles.lookup().findVirtual(Work.class, "run", type).bindTo(this);
        FunctionDescriptor plain = FunctionDescriptor.of(JAVA_INT, JAVA_LONG);
        return takesCandidate
            ? Linker.nativeLinker().upcallStub(run, plain.appendArgumentLayouts(JAVA_LONG), arena)
            : Linker.nativeLinker().upcallStub(MethodHandles.insertArguments(run, 1, 0L), plain, arena);
      } catch (ReflectiveOperationException problem) {
        throw new LinkageError("Work has no run.", problem);
      }
    }

    int run(long context, long candidate) {
      try {
        thrown = null;
        code.accept(candidate);
        return 0;
      } catch (Throwable problem) {
        thrown = problem;
        return CutwaterException.statusOf(problem);
      }
    }

    RuntimeException causeOr(CutwaterException problem) {
      return thrown == null ? problem : Native.unchecked(thrown);
    }
  }
}
