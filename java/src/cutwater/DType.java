package cutwater;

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
