package cutwater;

/** The element-wise operations of the Array API standard, and {@code erf}. See {@link Array#apply}. */
public enum Op {
  // In the order of operations.def, whose row numbers are stable.
  ADD, SUBTRACT, MULTIPLY, DIVIDE, FLOOR_DIVIDE, REMAINDER, POW, MAXIMUM, MINIMUM, NEGATIVE,
  POSITIVE, ABS, SIGN, SQUARE, RECIPROCAL, CEIL, FLOOR, TRUNC, ROUND, EQUAL, NOT_EQUAL, LESS,
  LESS_EQUAL, GREATER, GREATER_EQUAL, ISFINITE, ISINF, ISNAN, SIGNBIT, LOGICAL_AND, LOGICAL_OR,
  LOGICAL_XOR, LOGICAL_NOT, BITWISE_AND, BITWISE_OR, BITWISE_XOR, BITWISE_INVERT,
  BITWISE_LEFT_SHIFT, BITWISE_RIGHT_SHIFT, SQRT, EXP, EXPM1, LOG, LOG1P, LOG2, LOG10, LOGADDEXP,
  SIN, COS, TAN, ASIN, ACOS, ATAN, ATAN2, SINH, COSH, TANH, ASINH, ACOSH, ATANH, HYPOT, COPYSIGN,
  NEXTAFTER, ERF, WHERE, REAL, IMAG, CONJ;

  /** By its name in the standard, such as "floor_divide". */
  public static Op named(String name) {
    return values()[(int) Native.get("cw_op_find", name)];
  }
}
