package cutwater;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;

/** Makes arrays, and reads and writes NumPy's files. */
public final class Creation {
  private Creation() {}

  /** An array of zeros. */
  public static Array zeros(long[] shape, DType dtype) {
    return Functions.one("zeros", shape, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public static Array zeros(long... shape) {
    return Functions.one("zeros", shape);
  }

  /** An array of ones. */
  public static Array ones(long[] shape, DType dtype) {
    return Functions.one("ones", shape, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public static Array ones(long... shape) {
    return Functions.one("ones", shape);
  }

  /** An array of one number, whose kind gives the type. */
  public static Array full(long[] shape, Object value, DType dtype) {
    return Functions.one("full", shape, value, dtype);
  }

  /** The same, with {@code dtype} null. */
  public static Array full(long[] shape, Object value) {
    return Functions.one("full", shape, value);
  }

  /** {@code start}, {@code start + step} and so on, short of {@code stop}. */
  public static Array arange(Object start, Object stop, Object step, DType dtype) {
    return Functions.one("arange", start, stop, step, dtype);
  }

  /** The same, with {@code dtype} null. */
  public static Array arange(Object start, Object stop, Object step) {
    return Functions.one("arange", start, stop, step);
  }

  /** The same, with {@code step} 1 and {@code dtype} null. */
  public static Array arange(Object start, Object stop) {
    return Functions.one("arange", start, stop);
  }

  /** {@code count} evenly spaced numbers from {@code start} to {@code stop}. */
  public static Array linspace(Object start, Object stop, long count, boolean endpoint, DType dtype) {
    return Functions.one("linspace", start, stop, count, endpoint, dtype);
  }

  /** The same, with {@code dtype} null. */
  public static Array linspace(Object start, Object stop, long count, boolean endpoint) {
    return Functions.one("linspace", start, stop, count, endpoint);
  }

  /** The same, with {@code endpoint} true and {@code dtype} null. */
  public static Array linspace(Object start, Object stop, long count) {
    return Functions.one("linspace", start, stop, count);
  }

  /** A matrix with ones on diagonal {@code k}, and zeros elsewhere. */
  public static Array eye(long rows, long columns, long k, DType dtype) {
    return Functions.one("eye", rows, columns, k, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public static Array eye(long rows, long columns, long k) {
    return Functions.one("eye", rows, columns, k);
  }

  /** The same, with {@code k} 0 and {@code dtype} float64. */
  public static Array eye(long rows, long columns) {
    return Functions.one("eye", rows, columns);
  }

  /** A copy with zeros above diagonal {@code k}. */
  public static Array tril(Array array, long k) {
    return Functions.one("tril", array, k);
  }

  /** The same, with {@code k} 0. */
  public static Array tril(Array array) {
    return Functions.one("tril", array);
  }

  /** A copy with zeros below diagonal {@code k}. */
  public static Array triu(Array array, long k) {
    return Functions.one("triu", array, k);
  }

  /** The same, with {@code k} 0. */
  public static Array triu(Array array) {
    return Functions.one("triu", array);
  }

  /** A matrix with a vector on diagonal {@code k}, or that diagonal of a matrix. */
  public static Array diag(Array array, long k) {
    return Functions.one("diag", array, k);
  }

  /** The same, with {@code k} 0. */
  public static Array diag(Array array) {
    return Functions.one("diag", array);
  }

  /** The coordinates of each point of a grid. {@code indexing} is "xy" or "ij". */
  public static List<Array> meshgrid(List<Array> vectors, String indexing, boolean sparse) {
    return Functions.several("meshgrid", vectors, indexing, sparse);
  }

  /** The same, with {@code sparse} false. */
  public static List<Array> meshgrid(List<Array> vectors, String indexing) {
    return Functions.several("meshgrid", vectors, indexing);
  }

  /** The same, with {@code indexing} "xy" and {@code sparse} false. */
  public static List<Array> meshgrid(List<Array> vectors) {
    return Functions.several("meshgrid", vectors);
  }

  /** Reads a .npy file. */
  public static Array loadNpy(Path file) {
    return Functions.one("load_npy", file);
  }

  /** The same, from a file's contents. */
  public static Array loadNpy(byte[] contents) {
    return Functions.one("load_npy", new Kernel.Unchecked(MemorySegment.ofArray(contents)));
  }

  /** Waits, and writes a .npy file. */
  public static void saveNpy(Path path, Array array) {
    Functions.run("save_npy", path, array);
  }
}
