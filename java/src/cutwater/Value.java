package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.RecordComponent;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * An operand that a C function takes by value, and the code that writes any cw_value. It writes them in place, where
 * C's makers would cost a call each.
 */
record Value(Object content) {
  /** What takes a value. Each takes arrays and numbers, and some classes of its own. */
  enum Use { OPERAND, CALL, LAUNCH }

  /** The kinds of cutwater.h, in its order. */
  enum Kind {
    NULL, BOOL, INTEGER, UNSIGNED, REAL, ARRAY, MEMORY, BYTES, COMPLEX, TEXT, INTEGERS, LIST, TABLE, GENERATOR,
    READS, WRITES
  }

  static final MemoryLayout LAYOUT = MemoryLayout.structLayout(JAVA_INT, JAVA_INT, JAVA_LONG);
  static final long BYTES = 16;

  private static final int DEEPEST = 32;

  /** Operands, whose numbers take the type of the arrays beside them. */
  static MemorySegment list(Arena arena, Object... contents) {
    return list(arena, Use.OPERAND, Arrays.asList(contents));
  }

  /** It may hold more values than {@code contents}, since a name is one of its own. See {@link #count}. */
  static MemorySegment list(Arena arena, Use use, List<?> contents) {
    return new Writer(arena, use, 0).list(contents);
  }

  static long count(MemorySegment values) {
    return values.byteSize() / BYTES;
  }

  /**
   * Writes a launch's argument, unless it needs memory of its own. Real numbers keep their type, for a parameter of
   * which only the size is known.
   */
  static boolean writeArgument(MemorySegment to, long at, Object content) {
    return switch (content) {
      case null -> write(to, at, Kind.NULL, 0, 0);
      case Float real -> write(to, at, Kind.REAL, DType.FLOAT32.ordinal() + 1, bits(real));
      case Double real -> write(to, at, Kind.REAL, DType.FLOAT64.ordinal() + 1, bits(real));
      case Memory memory -> write(to, at, Kind.MEMORY, 0, memory.handle());
      case PointerTable table -> write(to, at, Kind.TABLE, 0, table.handle());
      case Kernel.Unchecked(MemorySegment bytes) ->
          write(to, at, Kind.BYTES, Math.toIntExact(bytes.byteSize()), bytes.address());
      default -> writeOperand(to, at, content);
    };
  }

  /** The number that C gave: a Long, a BigInteger where no long holds it, or a Double. */
  static Number read(MemorySegment value) {
    long bits = value.get(JAVA_LONG, 8);
    Kind kind = Kind.values()[value.get(JAVA_INT, 0)];
    if (kind == Kind.REAL) {
      return Double.longBitsToDouble(bits);
    }
    return kind == Kind.UNSIGNED && bits < 0 ? new BigInteger(Long.toUnsignedString(bits)) : Long.valueOf(bits);
  }

  private record Writer(Arena arena, Use use, int depth) {
    MemorySegment list(List<?> contents) {
      if (depth > DEEPEST) {
        throw refusal("lists nest more than " + DEEPEST + " deep. Does one hold itself?");
      }
      Object[] items = contents.toArray();
      long names = Arrays.stream(items).filter(this::isNamed).count();
      MemorySegment values = arena.allocate(LAYOUT, items.length + names);
      long at = 0;
      for (int index = 0; index < items.length; ++index, at += BYTES) {
        Object item = items[index];
        if (isNamed(item)) {
          Kernel.Named named = (Kernel.Named) item;
          text(values, at, named.name());
          at += BYTES;
          item = named.value();
        }
        if (!any(values, at, item)) {
          String found = item == null ? "null" : "a " + item.getClass().getSimpleName();
          throw refusal("%s %d is %s. Pass a primitive number, or upload host data with Array.of."
              .formatted(depth == 0 ? "argument" : "item", index + 1, found));
        }
      }
      return values;
    }

    private boolean isNamed(Object item) {
      return use == Use.LAUNCH && item instanceof Kernel.Named;
    }

    private boolean any(MemorySegment to, long at, Object content) {
      if (content instanceof Complex(double real, double imaginary)) {
        return use == Use.LAUNCH
            ? nested(to, at, Kind.LIST, List.of(real, imaginary)) // To a kernel, it is a struct of two members.
            : write(to, at, Kind.COMPLEX, 0, arena.allocateFrom(JAVA_DOUBLE, real, imaginary).address());
      }
      return switch (use) {
        case OPERAND -> writeOperand(to, at, content);
        case CALL -> writeOperand(to, at, content) || forCall(to, at, content);
        case LAUNCH -> writeArgument(to, at, content) || forLaunch(to, at, content);
      };
    }

    private boolean forCall(MemorySegment to, long at, Object content) {
      return switch (content) {
        case null -> write(to, at, Kind.NULL, 0, 0);
        case String text -> text(to, at, text);
        case Path file -> text(to, at, file.toString());
        case DType dtype -> write(to, at, Kind.INTEGER, 0, dtype.ordinal());
        case Device device -> write(to, at, Kind.INTEGER, 0, device.position());
        case Generator generator -> write(to, at, Kind.GENERATOR, 0, generator.handle());
        case Memory _, Kernel.Unchecked _ -> writeArgument(to, at, content);
        case long[] numbers ->
            write(to, at, Kind.INTEGERS, numbers.length, arena.allocateFrom(JAVA_LONG, numbers).address());
        case int[] numbers -> forCall(to, at, Arrays.stream(numbers).asLongStream().toArray());
        case Slice(long start, long stop, long step) -> nested(to, at, Kind.LIST, List.of(start, stop, step));
        case Object[] items -> nested(to, at, Kind.LIST, Arrays.asList(items));
        case List<?> items -> nested(to, at, Kind.LIST, items);
        default -> false;
      };
    }

    private boolean forLaunch(MemorySegment to, long at, Object content) {
      return switch (content) {
        case Kernel.Reached(List<Resource> items, boolean written) ->
            nested(to, at, written ? Kind.WRITES : Kind.READS, items);
        case List<?> members -> nested(to, at, Kind.LIST, members);
        case Map<?, ?> members -> nested(to, at, Kind.LIST, members.entrySet().stream()
            .map(member -> new Kernel.Named(String.valueOf(member.getKey()), member.getValue()))
            .toList());
        case Kernel.Named _, Scalar _ -> false;
        case Record struct -> nested(to, at, Kind.LIST, membersOf(struct));
        default -> false;
      };
    }

    private List<Kernel.Named> membersOf(Record struct) {
      List<Kernel.Named> members = new ArrayList<>();
      for (RecordComponent component : struct.getClass().getRecordComponents()) {
        var accessor = component.getAccessor();
        accessor.trySetAccessible();
        try {
          members.add(new Kernel.Named(component.getName(), accessor.invoke(struct)));
        } catch (ReflectiveOperationException problem) {
          throw refusal("cannot read " + accessor + ": " + problem + ". Make the record public, or pass a Map.");
        }
      }
      return members;
    }

    private boolean text(MemorySegment to, long at, String text) {
      return write(to, at, Kind.TEXT, 0, Native.terminated(text, arena).address());
    }

    private boolean nested(MemorySegment to, long at, Kind kind, List<?> items) {
      MemorySegment values = new Writer(arena, use, depth + 1).list(items);
      return write(to, at, kind, Math.toIntExact(count(values)), values.address());
    }

    private CutwaterException refusal(String problem) {
      return use == Use.LAUNCH
          ? new CutwaterException.LaunchRefused(problem)
          : new CutwaterException.InvalidType("In this call, " + problem);
    }
  }

  private static boolean writeOperand(MemorySegment to, long at, Object content) {
    return switch (content) {
      case Array array -> write(to, at, Kind.ARRAY, 0, array.handle());
      case Integer _, Long _, Short _, Byte _ -> write(to, at, Kind.INTEGER, 0, ((Number) content).longValue());
      case Double _, Float _ -> write(to, at, Kind.REAL, 0, bits((Number) content));
      case Boolean truth -> write(to, at, Kind.BOOL, 0, truth ? 1 : 0);
      case BigInteger whole -> writeWhole(to, at, whole);
      case Scalar(Number number, DType dtype) -> {
        boolean written = writeOperand(to, at, number);
        to.set(JAVA_INT, at + 4, dtype.ordinal() + 1);
        yield written;
      }
      case null, default -> false;
    };
  }

  private static boolean writeWhole(MemorySegment to, long at, BigInteger whole) {
    boolean signed = whole.bitLength() < Long.SIZE;
    if (!signed && (whole.signum() < 0 || whole.bitLength() > Long.SIZE)) {
      throw new CutwaterException.Overflow(whole + " fits neither int64 nor uint64. Pass it as a double.");
    }
    return write(to, at, signed ? Kind.INTEGER : Kind.UNSIGNED, 0, whole.longValue());
  }

  private static long bits(Number real) {
    return Double.doubleToRawLongBits(real.doubleValue());
  }

  private static boolean write(MemorySegment to, long at, Kind kind, int detail, long bits) {
    to.set(JAVA_INT, at, kind.ordinal());
    to.set(JAVA_INT, at + 4, detail);
    to.set(JAVA_LONG, at + 8, bits);
    return true;
  }
}
