package cutwater;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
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
import java.util.function.Consumer;

/**
 * Calls the functions of cutwater.h by name. An argument's class gives its C type: an Integer is an
 * int32_t; a Long, a 64-bit integer; a Double, a double; a Resource, its handle; a Value, a cw_value. Strings,
 * arrays, segments and null are pointers. A function's first call fixes its types, so only a pointer may be null.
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
    return getAll(1, name, arguments)[0];
  }

  /** The same for the last {@code count} parameters. */
  static long[] getAll(int count, String name, Object... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment outputs = arena.allocate(JAVA_LONG, count);
      Object[] all = Arrays.copyOf(arguments, arguments.length + count, Object[].class);
      for (int index = 0; index < count; ++index) {
        all[arguments.length + index] = outputs.asSlice((long) index * Long.BYTES);
      }
      call(name, all);
      return outputs.toArray(JAVA_LONG);
    }
  }

  /** Calls a function that cannot fail, and gives its text. */
  static String text(String name, Object... arguments) {
    MemoryLayout[] layouts = Arrays.stream(arguments).map(Native::layoutOf).toArray(MemoryLayout[]::new);
    try {
      MethodHandle function = NativeLibrary.function(name, FunctionDescriptor.of(JAVA_LONG, layouts));
      return string((long) function.invokeWithArguments(arguments));
    } catch (Throwable problem) {
      throw unchecked(problem);
    }
  }

  /** Lets C read a segment, through a native copy if it is on the heap. */
  static void reading(MemorySegment source, Consumer<MemorySegment> call) {
    try (Arena arena = Arena.ofConfined()) {
      call.accept(source.isNative() ? source : arena.allocate(source.byteSize()).copyFrom(source));
    }
  }

  /** Lets C write a segment, in the same way. */
  static void writing(MemorySegment target, Consumer<MemorySegment> call) {
    if (target.isReadOnly()) {
      throw new CutwaterException.InvalidValue("The target segment is read-only.");
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment host = target.isNative() ? target : arena.allocate(target.byteSize());
      call.accept(host);
      if (host != target) {
        target.copyFrom(host);
      }
    }
  }

  /** C would take a negative size for a huge one. */
  static long size(long size) {
    if (size < 0) {
      throw new CutwaterException.InvalidValue("A size or an offset cannot be negative, got " + size + ".");
    }
    return size;
  }

  static <T> T required(T argument, String what) {
    if (argument == null) {
      throw new CutwaterException.InvalidValue("The " + what + " is null.");
    }
    return argument;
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

  static byte[] bytes(long address, long count) {
    return MemorySegment.ofAddress(address).reinterpret(count).toArray(JAVA_BYTE);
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

  static MemorySegment terminated(String text, Arena arena) {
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
      case Double _ -> JAVA_DOUBLE;
      case Value _ -> Value.LAYOUT;
      case null, default -> ADDRESS;
    };
  }
}
