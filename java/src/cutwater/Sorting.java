package cutwater;

import java.util.List;

/** Sorts, searches and sets. */
public final class Sorting {
  private Sorting() {}

  /** A sorted copy. */
  public static Array sort(Array array, int axis, boolean descending) {
    return Functions.one("sort", array, axis, descending);
  }

  /** The same, with {@code descending} false. */
  public static Array sort(Array array, int axis) {
    return Functions.one("sort", array, axis);
  }

  /** The same, with {@code axis} -1 and {@code descending} false. */
  public static Array sort(Array array) {
    return Functions.one("sort", array);
  }

  /** The positions that would sort the array. Equal elements keep their order. */
  public static Array argsort(Array array, int axis, boolean descending) {
    return Functions.one("argsort", array, axis, descending);
  }

  /** The same, with {@code descending} false. */
  public static Array argsort(Array array, int axis) {
    return Functions.one("argsort", array, axis);
  }

  /** The same, with {@code axis} -1 and {@code descending} false. */
  public static Array argsort(Array array) {
    return Functions.one("argsort", array);
  }

  /** Where each value belongs in a sorted vector. {@code side} is "left" or "right". */
  public static Array searchsorted(Array array, Object values, String side, Array sorter) {
    return Functions.one("searchsorted", array, values, side, sorter);
  }

  /** The same, with {@code sorter} null. */
  public static Array searchsorted(Array array, Object values, String side) {
    return Functions.one("searchsorted", array, values, side);
  }

  /** The same, with {@code side} "left" and {@code sorter} null. */
  public static Array searchsorted(Array array, Object values) {
    return Functions.one("searchsorted", array, values);
  }

  /** The distinct values in order, then those of the other three arrays that were asked for. */
  public static List<Array> unique(
      Array array, boolean indices, boolean inverseIndices, boolean counts, boolean equalNan) {
    return Functions.several("unique", array, indices, inverseIndices, counts, equalNan);
  }

  /**
   * The same, with {@code indices} false, {@code inverseIndices} false, {@code counts} false and {@code equalNan}
   * false.
   */
  public static List<Array> unique(Array array) {
    return Functions.several("unique", array);
  }

  /** Whether each element is among the candidates. */
  public static Array isin(Object elements, Object candidates, boolean invert) {
    return Functions.one("isin", elements, candidates, invert);
  }

  /** The same, with {@code invert} false. */
  public static Array isin(Object elements, Object candidates) {
    return Functions.one("isin", elements, candidates);
  }
}
