package cutwater;

import java.util.List;

/**
 * Reads and writes the elements that indices choose, under NumPy's rules. Each of a list of indices is an integer, a
 * {@link Slice}, an Array of integers, a mask, a {@code long[]}, {@link #ELLIPSIS}, or null for a new axis.
 */
public final class Indexing {
  /** As many whole axes as the other indices leave. */
  public static final String ELLIPSIS = "...";

  private Indexing() {}

  /** The chosen elements. */
  public static Array gather(Array array, List<?> indices) {
    return Functions.one("gather", array, indices);
  }

  /** Writes an Array or a number to the chosen elements. */
  public static void scatter(Array array, List<?> indices, Object value) {
    Functions.run("scatter", array, indices, value);
  }

  /** Adds to the chosen elements, as often as each is chosen. */
  public static void scatterAdd(Array array, List<?> indices, Object value) {
    Functions.run("scatter_add", array, indices, value);
  }

  /** The given positions along an axis, or of the flattened array. */
  public static Array take(Array array, Array indices, Integer axis) {
    return Functions.one("take", array, indices, axis);
  }

  /** The same, with {@code axis} null. */
  public static Array take(Array array, Array indices) {
    return Functions.one("take", array, indices);
  }

  /** For each line along an axis, the positions that the same line of {@code indices} holds. */
  public static Array takeAlongAxis(Array array, Array indices, int axis) {
    return Functions.one("take_along_axis", array, indices, axis);
  }

  /** The same, with {@code axis} -1. */
  public static Array takeAlongAxis(Array array, Array indices) {
    return Functions.one("take_along_axis", array, indices);
  }

  /** Writes where {@code takeAlongAxis} would read. */
  public static void putAlongAxis(Array array, Array indices, Object value, int axis) {
    Functions.run("put_along_axis", array, indices, value, axis);
  }

  /** The same, with {@code axis} -1. */
  public static void putAlongAxis(Array array, Array indices, Object value) {
    Functions.run("put_along_axis", array, indices, value);
  }

  /** The elements where a mask is true. */
  public static Array compress(Array array, Array mask) {
    return Functions.one("compress", array, mask);
  }

  /** For each axis, the positions of the elements that are not zero. */
  public static List<Array> nonzero(Array array) {
    return Functions.several("nonzero", array);
  }

  /** The positions in the flattened array of the elements that are not zero. */
  public static Array flatnonzero(Array array) {
    return Functions.one("flatnonzero", array);
  }

  /** A row of positions for each element that is not zero. */
  public static Array argwhere(Array array) {
    return Functions.one("argwhere", array);
  }
}
