package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Calls any array function or element-wise operation by its name in C, such as "matmul" or "add", on a stream that
 * the caller names. That suits a virtual thread, which has no current stream. {@link Linalg} and its kin are the same
 * functions with types, on the current stream.
 */
public final class Functions {
  /**
   * A function that {@link #call} knows.
   *
   * @param name such as "sort"
   * @param parameters such as "array array, int axis=-1, bool descending=false"
   * @param results how many arrays it gives, or -1 where the arguments decide
   */
  public record Signature(String name, String parameters, int results) {}

  private static final long USUAL_RESULTS = 8;

  private Functions() {}

  /** All that the library has. */
  public static List<Signature> all() {
    return LongStream.range(0, Native.get("cw_function_count"))
        .mapToObj(index -> Native.getAll(3, "cw_function_describe", index))
        .map(facts -> new Signature(Native.string(facts[0]), Native.string(facts[1]), (int) facts[2]))
        .toList();
  }

  /**
   * Gives the function's results. An argument is an operand, a {@code long[]}, String, Path, {@link DType}, {@link
   * Device}, {@link Generator} or {@link Slice}, or a List of them. Null, or none at the end, is the parameter's
   * default. A null stream is the current one.
   */
  public static List<Array> call(Stream stream, String name, Object... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment values = Value.list(arena, Value.Use.CALL, Arrays.asList(arguments));
      MemorySegment given = arena.allocate(JAVA_LONG);
      long capacity = USUAL_RESULTS;
      while (true) {
        MemorySegment results = arena.allocate(JAVA_LONG, capacity);
        try {
          Native.call("cw_call", name, values, Value.count(values), stream, results, capacity, given);
          return Arrays.stream(results.toArray(JAVA_LONG)).limit(given.get(JAVA_LONG, 0)).mapToObj(Array::new).toList();
        } catch (CutwaterException.OutOfRange problem) {
          if (given.get(JAVA_LONG, 0) <= capacity) {
            throw problem;
          }
          capacity = given.get(JAVA_LONG, 0);
          given.fill((byte) 0);
        }
      }
    } finally {
      Reference.reachabilityFence(arguments);
    }
  }

  static Array one(String name, Object... arguments) {
    return call(null, name, arguments).getFirst();
  }

  static List<Array> several(String name, Object... arguments) {
    return call(null, name, arguments);
  }

  static void run(String name, Object... arguments) {
    call(null, name, arguments);
  }
}
