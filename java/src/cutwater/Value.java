package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;

/** An operand that a C function takes by value, and the code that writes any cw_value. */
record Value(Object content) {
  static final MemoryLayout LAYOUT = MemoryLayout.structLayout(JAVA_INT, JAVA_INT, JAVA_LONG);
  static final long BYTES = 16;

  private static final int NULL = 0;
  private static final int BOOL = 1;
  private static final int INTEGER = 2;
  private static final int REAL = 4;
  private static final int ARRAY = 5;
  private static final int UNCHECKED = 7;

  /** Operands, whose numbers take the type of the arrays beside them. */
  static MemorySegment list(Arena arena, Object... contents) {
    MemorySegment values = arena.allocate(LAYOUT, contents.length);
    for (int index = 0; index < contents.length; ++index) {
      if (!writeOperand(values, index * BYTES, contents[index])) {
        throw new CutwaterException.InvalidType(
            "An operand is an Array or a primitive number, got " + describe(contents[index]) + ".");
      }
    }
    return values;
  }

  /** A launch's real numbers keep their type, for a parameter of which only the size is known. */
  static boolean writeArgument(MemorySegment to, long at, Object content) {
    return switch (content) {
      case null -> write(to, at, NULL, 0, 0);
      case Float real -> write(to, at, REAL, DType.FLOAT32.ordinal() + 1, bits(real));
      case Double real -> write(to, at, REAL, DType.FLOAT64.ordinal() + 1, bits(real));
      case Kernel.Unchecked(MemorySegment bytes) ->
          write(to, at, UNCHECKED, Math.toIntExact(bytes.byteSize()), bytes.address());
      default -> writeOperand(to, at, content);
    };
  }

  static String describe(Object content) {
    return content == null ? "null" : "a " + content.getClass().getSimpleName();
  }

  private static boolean writeOperand(MemorySegment to, long at, Object content) {
    return switch (content) {
      case Array array -> write(to, at, ARRAY, 0, array.handle());
      case Integer _, Long _, Short _, Byte _ -> write(to, at, INTEGER, 0, ((Number) content).longValue());
      case Double _, Float _ -> write(to, at, REAL, 0, bits((Number) content));
      case Boolean truth -> write(to, at, BOOL, 0, truth ? 1 : 0);
      case null, default -> false;
    };
  }

  private static long bits(Number real) {
    return Double.doubleToRawLongBits(real.doubleValue());
  }

  private static boolean write(MemorySegment to, long at, int kind, int detail, long bits) {
    to.set(JAVA_INT, at, kind);
    to.set(JAVA_INT, at + 4, detail);
    to.set(JAVA_LONG, at + 8, bits);
    return true;
  }
}
