package cutwater;

import java.util.List;

/**
 * Products and linear algebra. A matrix is the last two axes, and any others make a batch. A {@code triangle} is
 * "lower" or "upper", and a {@code basis} is "reduced" or "complete". A matrix that does not suit, such as a singular
 * one, is a {@link CutwaterException.LinalgFailed}.
 */
public final class Linalg {
  /**
   * A determinant.
   *
   * @param sign of magnitude one, or zero for a singular matrix
   * @param logAbsDet the logarithm of the magnitude
   */
  public record SignedLog(Array sign, Array logAbsDet) {
    static SignedLog of(List<Array> results) {
      return new SignedLog(results.get(0), results.get(1));
    }
  }

  /**
   * A matrix as {@code q r}.
   *
   * @param q orthonormal columns
   * @param r upper triangular
   */
  public record Qr(Array q, Array r) {
    static Qr of(List<Array> results) {
      return new Qr(results.get(0), results.get(1));
    }
  }

  /**
   * What a matrix only scales.
   *
   * @param values the eigenvalues
   * @param vectors a column of length one for each
   */
  public record Eigensystem(Array values, Array vectors) {
    static Eigensystem of(List<Array> results) {
      return new Eigensystem(results.get(0), results.get(1));
    }
  }

  /**
   * A matrix as {@code u diag(s) vh}.
   *
   * @param u orthonormal columns
   * @param s real, and descending
   * @param vh orthonormal rows
   */
  public record Svd(Array u, Array s, Array vh) {
    static Svd of(List<Array> results) {
      return new Svd(results.get(0), results.get(1), results.get(2));
    }
  }

  /**
   * The best fit.
   *
   * @param solution the shortest of those that fit best
   * @param residuals squared, for each column of {@code b}; empty unless {@code a} is tall and has full rank
   * @param rank of {@code a}, as an array of no axes
   * @param singularValues of {@code a}
   */
  public record LeastSquares(Array solution, Array residuals, Array rank, Array singularValues) {
    static LeastSquares of(List<Array> results) {
      return new LeastSquares(results.get(0), results.get(1), results.get(2), results.get(3));
    }
  }

  private Linalg() {}

  /** The matrix product. */
  public static Array matmul(Array a, Array b) {
    return Functions.one("matmul", a, b);
  }

  /** Writes the matrix product to {@code target}. */
  public static void matmulInto(Array target, Array a, Array b) {
    Functions.run("matmul_into", target, a, b);
  }

  /** Sums products over the last {@code count} axes of {@code a} and the first of {@code b}. */
  public static Array tensordot(Array a, Array b, long count) {
    return Functions.one("tensordot", a, b, count);
  }

  /** The same, with {@code count} 2. */
  public static Array tensordot(Array a, Array b) {
    return Functions.one("tensordot", a, b);
  }

  /** Sums products over pairs of axes. */
  public static Array tensordotAxes(Array a, Array b, long[] axesOfA, long... axesOfB) {
    return Functions.one("tensordot_axes", a, b, axesOfA, axesOfB);
  }

  /** The inner products along an axis, with {@code a} conjugated. */
  public static Array vecdot(Array a, Array b, int axis) {
    return Functions.one("vecdot", a, b, axis);
  }

  /** The same, with {@code axis} -1. */
  public static Array vecdot(Array a, Array b) {
    return Functions.one("vecdot", a, b);
  }

  /** Sums products over the last axis of {@code a}, and the second last or only axis of {@code b}. */
  public static Array dot(Array a, Array b) {
    return Functions.one("dot", a, b);
  }

  /** Each element of {@code a} times each of {@code b}. */
  public static Array outer(Array a, Array b) {
    return Functions.one("outer", a, b);
  }

  /** The cross products of vectors of three along an axis. */
  public static Array cross(Array a, Array b, int axis) {
    return Functions.one("cross", a, b, axis);
  }

  /** The same, with {@code axis} -1. */
  public static Array cross(Array a, Array b) {
    return Functions.one("cross", a, b);
  }

  /** The sum of a diagonal. */
  public static Array trace(Array array, long offset, int axis1, int axis2, DType dtype) {
    return Functions.one("trace", array, offset, axis1, axis2, dtype);
  }

  /** The same, with {@code axis1} 0, {@code axis2} 1 and {@code dtype} null. */
  public static Array trace(Array array, long offset) {
    return Functions.one("trace", array, offset);
  }

  /** The same, with {@code offset} 0, {@code axis1} 0, {@code axis2} 1 and {@code dtype} null. */
  public static Array trace(Array array) {
    return Functions.one("trace", array);
  }

  /** Sums products as subscripts such as "ij,jk" say. */
  public static Array einsum(String subscripts, List<Array> arrays) {
    return Functions.one("einsum", subscripts, arrays);
  }

  /** The {@code x} for which {@code a x = b}. */
  public static Array solve(Array a, Array b) {
    return Functions.one("solve", a, b);
  }

  /** The inverse. */
  public static Array inv(Array array) {
    return Functions.one("inv", array);
  }

  /** A whole power, which may be negative. */
  public static Array matrixPower(Array array, long exponent) {
    return Functions.one("matrix_power", array, exponent);
  }

  /** The determinant. */
  public static Array det(Array array) {
    return Functions.one("det", array);
  }

  /** The determinant's sign, and the logarithm of its magnitude. */
  public static SignedLog slogdet(Array array) {
    return SignedLog.of(Functions.several("slogdet", array));
  }

  /** The triangular factor of a positive definite matrix. */
  public static Array cholesky(Array array, String triangle) {
    return Functions.one("cholesky", array, triangle);
  }

  /** The same, with {@code triangle} "lower". */
  public static Array cholesky(Array array) {
    return Functions.one("cholesky", array);
  }

  /** An orthonormal factor and an upper triangular one. */
  public static Qr qr(Array array, String basis) {
    return Qr.of(Functions.several("qr", array, basis));
  }

  /** The same, with {@code basis} "reduced". */
  public static Qr qr(Array array) {
    return Qr.of(Functions.several("qr", array));
  }

  /** The eigenvalues, ascending, and eigenvectors of a Hermitian matrix. */
  public static Eigensystem eigh(Array array, String triangle) {
    return Eigensystem.of(Functions.several("eigh", array, triangle));
  }

  /** The same, with {@code triangle} "lower". */
  public static Eigensystem eigh(Array array) {
    return Eigensystem.of(Functions.several("eigh", array));
  }

  /** The eigenvalues of a Hermitian matrix, ascending. */
  public static Array eigvalsh(Array array, String triangle) {
    return Functions.one("eigvalsh", array, triangle);
  }

  /** The same, with {@code triangle} "lower". */
  public static Array eigvalsh(Array array) {
    return Functions.one("eigvalsh", array);
  }

  /** The eigenvalues and eigenvectors of any square matrix. */
  public static Eigensystem eig(Array array) {
    return Eigensystem.of(Functions.several("eig", array));
  }

  /** The eigenvalues of any square matrix. */
  public static Array eigvals(Array array) {
    return Functions.one("eigvals", array);
  }

  /** The singular value decomposition. */
  public static Svd svd(Array array, String basis) {
    return Svd.of(Functions.several("svd", array, basis));
  }

  /** The same, with {@code basis} "complete". */
  public static Svd svd(Array array) {
    return Svd.of(Functions.several("svd", array));
  }

  /** The singular values, descending. */
  public static Array svdvals(Array array) {
    return Functions.one("svdvals", array);
  }

  /** How many singular values exceed {@code rtol} times the greatest. */
  public static Array matrixRank(Array array, Object rtol) {
    return Functions.one("matrix_rank", array, rtol);
  }

  /** The same, with {@code rtol} null. */
  public static Array matrixRank(Array array) {
    return Functions.one("matrix_rank", array);
  }

  /** The pseudo-inverse. */
  public static Array pinv(Array array, Object rtol) {
    return Functions.one("pinv", array, rtol);
  }

  /** The same, with {@code rtol} null. */
  public static Array pinv(Array array) {
    return Functions.one("pinv", array);
  }

  /** The {@code x} that brings {@code a x} nearest to {@code b}. */
  public static LeastSquares lstsq(Array a, Array b, Double rtol) {
    return LeastSquares.of(Functions.several("lstsq", a, b, rtol));
  }

  /** The same, with {@code rtol} null. */
  public static LeastSquares lstsq(Array a, Array b) {
    return LeastSquares.of(Functions.several("lstsq", a, b));
  }

  /** The norm of the vectors along the axes, or of all elements. */
  public static Array vectorNorm(Array array, long[] axes, boolean keepDims, double order) {
    return Functions.one("vector_norm", array, axes, keepDims, order);
  }

  /** The same, with {@code keepDims} false and {@code order} 2. */
  public static Array vectorNorm(Array array, long... axes) {
    return Functions.one("vector_norm", array, axes);
  }

  /** The same, with {@code axes} null, {@code keepDims} false and {@code order} 2. */
  public static Array vectorNorm(Array array) {
    return Functions.one("vector_norm", array);
  }

  /** A matrix's norm, whose {@code order} is a number, "fro" or "nuc". */
  public static Array matrixNorm(Array array, Object order, boolean keepDims) {
    return Functions.one("matrix_norm", array, order, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array matrixNorm(Array array, Object order) {
    return Functions.one("matrix_norm", array, order);
  }

  /** The same, with {@code order} "fro" and {@code keepDims} false. */
  public static Array matrixNorm(Array array) {
    return Functions.one("matrix_norm", array);
  }

  /** A vector's or a matrix's norm, as NumPy chooses. */
  public static Array norm(Array array, Object order, long[] axes, boolean keepDims) {
    return Functions.one("norm", array, order, axes, keepDims);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array norm(Array array, Object order) {
    return Functions.one("norm", array, order);
  }

  /** The same, with {@code order} null, {@code axes} null and {@code keepDims} false. */
  public static Array norm(Array array) {
    return Functions.one("norm", array);
  }
}
