package cutwater;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** An element type. */
public enum DType {
  // In the order of cutwater.h.
  BOOL(1), INT8(1), INT16(2), INT32(4), INT64(8), UINT8(1), UINT16(2), UINT32(4), UINT64(8),
  FLOAT16(2), BFLOAT16(2), FLOAT32(4), FLOAT64(8), COMPLEX64(8), COMPLEX128(16);

  private final int bytes;

  DType(int bytes) {
    this.bytes = bytes;
  }

  /** The bytes in one element. */
  public int bytes() {
    return bytes;
  }

  /** What the library's messages call it, such as "float32". */
  public String standardName() {
    return Native.string(Native.getAll(2, "cw_dtype_describe", ordinal())[0]);
  }

  /**
   * Gives "bits", "min" or "max", and of a floating or complex type also "fraction_bits", "eps", "smallest_normal" or
   * "smallest_subnormal". It is a Double, a Long, or a BigInteger where no long holds it.
   */
  public Number limit(String name) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment number = arena.allocate(Value.LAYOUT);
      Native.call("cw_dtype_limit", ordinal(), name, number);
      return Value.read(number);
    }
  }

  /** The type of an operation on arrays of this type and the other. */
  public DType promote(DType other) {
    return values()[(int) Native.get("cw_dtype_promote", ordinal(), other.ordinal())];
  }

  /** {@code casting} is "no", "safe", "same_kind" or "unsafe", as in NumPy. */
  public boolean canCast(DType target, String casting) {
    return Native.get("cw_dtype_can_cast", ordinal(), target.ordinal(), casting) != 0;
  }

  long bytes(long[] shape) {
    long total = bytes;
    for (long length : shape) {
      if (length < 0 || Math.multiplyHigh(total, length) != 0 || total * length < 0) {
        throw new CutwaterException.InvalidValue("A length of the shape is negative or too large.");
      }
      total *= length;
    }
    return total;
  }
}
