package cutwater;

/**
 * A number with a type of its own, as a NumPy scalar has. As an operand it promotes as an array of that type would.
 * In a launch it suits a parameter of which an image gives only the size.
 *
 * @param value a primitive number, or a {@code BigInteger} for a uint64 that no long holds
 * @param dtype its type
 */
public record Scalar(Number value, DType dtype) {
  /** Refuses null. */
  public Scalar {
    Native.required(value, "number");
    Native.required(dtype, "type");
  }
}
