package cutwater;

import java.util.List;

/** Copies, joins, repeats and pads arrays. */
public final class Arranging {
  private Arranging() {}

  /** A row-major copy. */
  public static Array copy(Array array) {
    return Functions.one("copy", array);
  }

  /** Joins arrays of one shape along a new axis. */
  public static Array stack(List<Array> arrays, int axis) {
    return Functions.one("stack", arrays, axis);
  }

  /** The same, with {@code axis} 0. */
  public static Array stack(List<Array> arrays) {
    return Functions.one("stack", arrays);
  }

  /** Joins along the first axis, with vectors as rows. */
  public static Array vstack(List<Array> arrays) {
    return Functions.one("vstack", arrays);
  }

  /** Joins along the second axis, or vectors end to end. */
  public static Array hstack(List<Array> arrays) {
    return Functions.one("hstack", arrays);
  }

  /** Joins along the second axis, with vectors as columns. */
  public static Array columnStack(List<Array> arrays) {
    return Functions.one("column_stack", arrays);
  }

  /** Joins along the third axis. */
  public static Array dstack(List<Array> arrays) {
    return Functions.one("dstack", arrays);
  }

  /** Shifts the elements, and those that leave one end enter at the other. */
  public static Array roll(Array array, long[] shifts, long... axes) {
    return Functions.one("roll", array, shifts, axes);
  }

  /** The same, with {@code axes} null. */
  public static Array roll(Array array, long... shifts) {
    return Functions.one("roll", array, shifts);
  }

  /** Repeats the whole array along each axis. */
  public static Array tile(Array array, long... repetitions) {
    return Functions.one("tile", array, repetitions);
  }

  /** Repeats each element, as often as a number or an array says. */
  public static Array repeat(Array array, Object counts, Integer axis) {
    return Functions.one("repeat", array, counts, axis);
  }

  /** The same, with {@code axis} null. */
  public static Array repeat(Array array, Object counts) {
    return Functions.one("repeat", array, counts);
  }

  /**
   * Adds elements at each end. {@code widths} and {@code values} hold what goes before and after each axis in turn, or
   * one pair or one number for all. {@code mode} is "constant", "edge", "reflect", "symmetric" or "wrap".
   */
  public static Array pad(Array array, long[] widths, String mode, Object values) {
    return Functions.one("pad", array, widths, mode, values);
  }

  /** The same, with {@code values} 0. */
  public static Array pad(Array array, long[] widths, String mode) {
    return Functions.one("pad", array, widths, mode);
  }

  /** The same, with {@code mode} "constant" and {@code values} 0. */
  public static Array pad(Array array, long... widths) {
    return Functions.one("pad", array, widths);
  }
}
