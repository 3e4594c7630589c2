package cutwater;

import java.util.List;

/** Sees an array's elements in another arrangement. A result shares the storage, unless it says otherwise. */
public final class Views {
  private Views() {}

  /** The axes in reverse order. */
  public static Array transpose(Array array) {
    return Functions.one("transpose", array);
  }

  /** The last two axes swapped. */
  public static Array matrixTranspose(Array array) {
    return Functions.one("matrix_transpose", array);
  }

  /** Some axes in new positions, and the others in their order. */
  public static Array moveaxis(Array array, long[] source, long... destination) {
    return Functions.one("moveaxis", array, source, destination);
  }

  /** Two axes swapped. */
  public static Array swapaxes(Array array, int axis1, int axis2) {
    return Functions.one("swapaxes", array, axis1, axis2);
  }

  /** The elements along one axis. It copies only where no view exists. */
  public static Array ravel(Array array) {
    return Functions.one("ravel", array);
  }

  /** With axes of length one added, up to {@code rank} axes. */
  public static Array atLeast(Array array, int rank) {
    return Functions.one("at_least", array, rank);
  }

  /** The elements in a new shape. {@code copy} asks for a copy, or forbids one. */
  public static Array reshape(Array array, long[] shape, Boolean copy) {
    return Functions.one("reshape", array, shape, copy);
  }

  /** The elements in reverse order along the axes, or along all. */
  public static Array flip(Array array, long... axes) {
    return Functions.one("flip", array, axes);
  }

  /** The same, with {@code axes} null. */
  public static Array flip(Array array) {
    return Functions.one("flip", array);
  }

  /** With new axes of length one. */
  public static Array expandDims(Array array, long... axes) {
    return Functions.one("expand_dims", array, axes);
  }

  /** Without the given axes of length one, or without all such. */
  public static Array squeeze(Array array, long... axes) {
    return Functions.one("squeeze", array, axes);
  }

  /** The same, with {@code axes} null. */
  public static Array squeeze(Array array) {
    return Functions.one("squeeze", array);
  }

  /** Turned by quarters, from the first of two axes towards the second. */
  public static Array rot90(Array array, int turns, int axis1, int axis2) {
    return Functions.one("rot90", array, turns, axis1, axis2);
  }

  /** The same, with {@code axis1} 0 and {@code axis2} 1. */
  public static Array rot90(Array array, int turns) {
    return Functions.one("rot90", array, turns);
  }

  /** The same, with {@code turns} 1, {@code axis1} 0 and {@code axis2} 1. */
  public static Array rot90(Array array) {
    return Functions.one("rot90", array);
  }

  /** The diagonals of two axes, along a new last axis. */
  public static Array diagonal(Array array, long offset, int axis1, int axis2) {
    return Functions.one("diagonal", array, offset, axis1, axis2);
  }

  /** The same, with {@code axis1} 0 and {@code axis2} 1. */
  public static Array diagonal(Array array, long offset) {
    return Functions.one("diagonal", array, offset);
  }

  /** The same, with {@code offset} 0, {@code axis1} 0 and {@code axis2} 1. */
  public static Array diagonal(Array array) {
    return Functions.one("diagonal", array);
  }

  /** The real parts of a complex array. */
  public static Array realView(Array array) {
    return Functions.one("real_view", array);
  }

  /** The imaginary parts of a complex array. */
  public static Array imagView(Array array) {
    return Functions.one("imag_view", array);
  }

  /** The same bytes as another type. */
  public static Array viewAs(Array array, DType dtype) {
    return Functions.one("view_as", array, dtype);
  }

  /** Each position along an axis. */
  public static List<Array> unstack(Array array, int axis) {
    return Functions.several("unstack", array, axis);
  }

  /** The same, with {@code axis} 0. */
  public static List<Array> unstack(Array array) {
    return Functions.several("unstack", array);
  }

  /** {@code count} equal parts along an axis. */
  public static List<Array> split(Array array, long count, int axis) {
    return Functions.several("split", array, count, axis);
  }

  /** The same, with {@code axis} 0. */
  public static List<Array> split(Array array, long count) {
    return Functions.several("split", array, count);
  }

  /** The parts between positions along an axis. */
  public static List<Array> splitAt(Array array, long[] cuts, int axis) {
    return Functions.several("split_at", array, cuts, axis);
  }

  /** The same, with {@code axis} 0. */
  public static List<Array> splitAt(Array array, long... cuts) {
    return Functions.several("split_at", array, cuts);
  }

  /** {@code count} parts along an axis, whose lengths differ by at most one. */
  public static List<Array> arraySplit(Array array, long count, int axis) {
    return Functions.several("array_split", array, count, axis);
  }

  /** The same, with {@code axis} 0. */
  public static List<Array> arraySplit(Array array, long count) {
    return Functions.several("array_split", array, count);
  }

  /** Each window of a shape, along new last axes. */
  public static Array slidingWindowView(Array array, long[] window, long... axes) {
    return Functions.one("sliding_window_view", array, window, axes);
  }

  /** The same, with {@code axes} null. */
  public static Array slidingWindowView(Array array, long... window) {
    return Functions.one("sliding_window_view", array, window);
  }
}
