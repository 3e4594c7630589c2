package cutwater;

import java.util.List;

/** The element-wise functions that take options, comparisons of whole arrays, and differences. */
public final class Numerics {
  private Numerics() {}

  /** Replaces {@code target} by an operation, such as "add", of it and {@code operand}. */
  public static void applyInPlace(String operation, Array target, Object operand) {
    Functions.run("apply_in_place", operation, target, operand);
  }

  /**
   * As {@code Array.elementwise}, which can also be told the result's type, the kernel's name, and the operands' names
   * with commas between.
   */
  public static Array elementwise(String code, List<?> operands, DType dtype, String name, String parameters) {
    return Functions.one("elementwise", code, operands, dtype, name, parameters);
  }

  /** The same, with {@code name} null and {@code parameters} null. */
  public static Array elementwise(String code, List<?> operands, DType dtype) {
    return Functions.one("elementwise", code, operands, dtype);
  }

  /** Each element, held between two bounds. A null bound is none. */
  public static Array clip(Array array, Object min, Object max) {
    return Functions.one("clip", array, min, max);
  }

  /** Whether each pair differs by at most {@code atol + rtol * abs(b)}. */
  public static Array isclose(Array a, Array b, double rtol, double atol, boolean equalNan) {
    return Functions.one("isclose", a, b, rtol, atol, equalNan);
  }

  /** The same, with {@code equalNan} false. */
  public static Array isclose(Array a, Array b, double rtol, double atol) {
    return Functions.one("isclose", a, b, rtol, atol);
  }

  /** The same, with {@code rtol} 1e-5, {@code atol} 1e-8 and {@code equalNan} false. */
  public static Array isclose(Array a, Array b) {
    return Functions.one("isclose", a, b);
  }

  /** Whether all pairs are close, as an array of no axes. */
  public static Array allclose(Array a, Array b, double rtol, double atol, boolean equalNan) {
    return Functions.one("allclose", a, b, rtol, atol, equalNan);
  }

  /** The same, with {@code equalNan} false. */
  public static Array allclose(Array a, Array b, double rtol, double atol) {
    return Functions.one("allclose", a, b, rtol, atol);
  }

  /** The same, with {@code rtol} 1e-5, {@code atol} 1e-8 and {@code equalNan} false. */
  public static Array allclose(Array a, Array b) {
    return Functions.one("allclose", a, b);
  }

  /** Whether the shapes and the elements are equal, as an array of no axes. */
  public static Array arrayEqual(Array a, Array b, boolean equalNan) {
    return Functions.one("array_equal", a, b, equalNan);
  }

  /** The same, with {@code equalNan} false. */
  public static Array arrayEqual(Array a, Array b) {
    return Functions.one("array_equal", a, b);
  }

  /** Each element rounded to some decimals, with ties to even. */
  public static Array around(Array array, int decimals) {
    return Functions.one("around", array, decimals);
  }

  /** The same, with {@code decimals} 0. */
  public static Array around(Array array) {
    return Functions.one("around", array);
  }

  /** With finite numbers in place of NaN and the infinities. */
  public static Array nanToNum(Array array, double nan, Double posinf, Double neginf) {
    return Functions.one("nan_to_num", array, nan, posinf, neginf);
  }

  /** The same, with {@code posinf} null and {@code neginf} null. */
  public static Array nanToNum(Array array, double nan) {
    return Functions.one("nan_to_num", array, nan);
  }

  /** The same, with {@code nan} 0, {@code posinf} null and {@code neginf} null. */
  public static Array nanToNum(Array array) {
    return Functions.one("nan_to_num", array);
  }

  /** The phase of each element, in radians. */
  public static Array angle(Array array) {
    return Functions.one("angle", array);
  }

  /** Degrees as radians. */
  public static Array deg2rad(Array array) {
    return Functions.one("deg2rad", array);
  }

  /** Radians as degrees. */
  public static Array rad2deg(Array array) {
    return Functions.one("rad2deg", array);
  }

  /** The differences between neighbours along an axis, taken {@code order} times. */
  public static Array diff(Array array, int axis, int order) {
    return Functions.one("diff", array, axis, order);
  }

  /** The same, with {@code order} 1. */
  public static Array diff(Array array, int axis) {
    return Functions.one("diff", array, axis);
  }

  /** The same, with {@code axis} -1 and {@code order} 1. */
  public static Array diff(Array array) {
    return Functions.one("diff", array);
  }

  /** The slope along an axis, from central differences. */
  public static Array gradient(Array array, int axis, double spacing, int edgeOrder) {
    return Functions.one("gradient", array, axis, spacing, edgeOrder);
  }

  /** The same, with {@code edgeOrder} 1. */
  public static Array gradient(Array array, int axis, double spacing) {
    return Functions.one("gradient", array, axis, spacing);
  }

  /** The same, with {@code spacing} 1 and {@code edgeOrder} 1. */
  public static Array gradient(Array array, int axis) {
    return Functions.one("gradient", array, axis);
  }
}
