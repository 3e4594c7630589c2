package cutwater;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Calls the functions of cutwater.h by name. An argument's class gives its C type: an Integer is an
 * int32_t; a Long, a 64-bit integer; a Resource, its handle; a Value, a cw_value. Strings, arrays,
 * segments and null are pointers. A function's first call fixes its types, so only a pointer may be null.
 */
@SuppressWarnings("restricted")
final class Native {
  private static final Map<String, MethodHandle> FUNCTIONS = new ConcurrentHashMap<>();
  private static final MethodHandle LAST_ERROR =
      NativeLibrary.function("cw_last_error", FunctionDescriptor.of(ADDRESS));

  private Native() {}

  static void call(String name, Object... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      Object[] lowered = new Object[arguments.length];
      Arrays.setAll(lowered, index -> lower(arguments[index], arena));
      MethodHandle function = FUNCTIONS.computeIfAbsent(name, unused -> link(name, arguments));
      check((int) function.invokeExact(lowered));
    } catch (Throwable problem) {
      throw unchecked(problem);
    } finally {
      Reference.reachabilityFence(arguments);
    }
  }

  /** Calls a function whose last parameter is an output of at most 64 bits, and gives that. */
  static long get(String name, Object... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment output = arena.allocate(JAVA_LONG);
      Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
      all[arguments.length] = output;
      call(name, all);
      return output.get(JAVA_LONG, 0);
    }
  }

  static void check(int status) throws Throwable {
    if (status != 0) {
      String message = string(((MemorySegment) LAST_ERROR.invokeExact()).address());
      throw CutwaterException.of(status, message.substring(message.indexOf(' ') + 1));
    }
  }

  static RuntimeException unchecked(Throwable problem) {
    if (problem instanceof Error error) {
      throw error;
    }
    return problem instanceof RuntimeException known ? known : new IllegalStateException(problem);
  }

  static String string(long address) {
    return MemorySegment.ofAddress(address).reinterpret(Long.MAX_VALUE).getString(0);
  }

  static long[] longs(long address, long count) {
    return MemorySegment.ofAddress(address).reinterpret(count * Long.BYTES).toArray(JAVA_LONG);
  }

  private static Object lower(Object argument, Arena arena) {
    return switch (argument) {
      case null -> MemorySegment.NULL;
      case Resource resource -> MemorySegment.ofAddress(resource.handle());
      case Value value -> Value.list(arena, value.content());
      case String text -> terminated(text, arena);
      case String[] texts -> list(texts, arena);
      case Resource[] resources -> list(resources, arena);
      case long[] numbers -> arena.allocateFrom(JAVA_LONG, numbers);
      default -> argument;
    };
  }

  private static MemorySegment terminated(String text, Arena arena) {
    if (text.indexOf('\0') >= 0) {
      throw new CutwaterException.InvalidValue("The text holds a zero character. Remove it.");
    }
    return arena.allocateFrom(text);
  }

  /** Pointers, ended by a null one. */
  private static MemorySegment list(Object[] items, Arena arena) {
    MemorySegment pointers = arena.allocate(ADDRESS, items.length + 1L);
    for (int index = 0; index < items.length; ++index) {
      pointers.setAtIndex(ADDRESS, index, (MemorySegment) lower(items[index], arena));
    }
    return pointers;
  }

  private static MethodHandle link(String name, Object[] arguments) {
    MemoryLayout[] layouts = Arrays.stream(arguments).map(Native::layoutOf).toArray(MemoryLayout[]::new);
    return NativeLibrary.function(name, FunctionDescriptor.of(JAVA_INT, layouts))
        .asSpreader(Object[].class, arguments.length)
        .asType(MethodType.methodType(int.class, Object[].class));
  }

  private static MemoryLayout layoutOf(Object argument) {
    return switch (argument) {
      case Integer _ -> JAVA_INT;
      case Long _ -> JAVA_LONG;
      case Value _ -> Value.LAYOUT;
      case null, default -> ADDRESS;
    };
  }
}
