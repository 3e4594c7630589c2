package cutwater;

/** Reductions and scans. Without {@code axes}, a reduction takes all; {@code keepDims} leaves each with length one. */
public final class Statistics {
  private Statistics() {}

  /** The sum. */
  public static Array sum(Array array, long[] axes, boolean keepDims, DType dtype) {
    return Functions.one("sum", array, axes, keepDims, dtype);
  }

  /** The same, with {@code keepDims} false and {@code dtype} null. */
  public static Array sum(Array array, long... axes) {
    return Functions.one("sum", array, axes);
  }

  /** The same, with {@code axes} null, {@code keepDims} false and {@code dtype} null. */
  public static Array sum(Array array) {
    return Functions.one("sum", array);
  }

  /** The product. */
  public static Array prod(Array array, long[] axes, boolean keepDims, DType dtype) {
    return Functions.one("prod", array, axes, keepDims, dtype);
  }

  /** The same, with {@code keepDims} false and {@code dtype} null. */
  public static Array prod(Array array, long... axes) {
    return Functions.one("prod", array, axes);
  }

  /** The same, with {@code axes} null, {@code keepDims} false and {@code dtype} null. */
  public static Array prod(Array array) {
    return Functions.one("prod", array);
  }

  /** The least element. */
  public static Array min(Array array, long[] axes, boolean keepDims) {
    return Functions.one("min", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array min(Array array, long... axes) {
    return Functions.one("min", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array min(Array array) {
    return Functions.one("min", array);
  }

  /** The greatest element. */
  public static Array max(Array array, long[] axes, boolean keepDims) {
    return Functions.one("max", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array max(Array array, long... axes) {
    return Functions.one("max", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array max(Array array) {
    return Functions.one("max", array);
  }

  /** The position of the first least element. */
  public static Array argmin(Array array, long[] axes, boolean keepDims) {
    return Functions.one("argmin", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array argmin(Array array, long... axes) {
    return Functions.one("argmin", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array argmin(Array array) {
    return Functions.one("argmin", array);
  }

  /** The position of the first greatest element. */
  public static Array argmax(Array array, long[] axes, boolean keepDims) {
    return Functions.one("argmax", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array argmax(Array array, long... axes) {
    return Functions.one("argmax", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array argmax(Array array) {
    return Functions.one("argmax", array);
  }

  /** Whether any element is true. */
  public static Array any(Array array, long[] axes, boolean keepDims) {
    return Functions.one("any", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array any(Array array, long... axes) {
    return Functions.one("any", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array any(Array array) {
    return Functions.one("any", array);
  }

  /** Whether all elements are true. */
  public static Array all(Array array, long[] axes, boolean keepDims) {
    return Functions.one("all", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array all(Array array, long... axes) {
    return Functions.one("all", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array all(Array array) {
    return Functions.one("all", array);
  }

  /** The mean. */
  public static Array mean(Array array, long[] axes, boolean keepDims) {
    return Functions.one("mean", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array mean(Array array, long... axes) {
    return Functions.one("mean", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array mean(Array array) {
    return Functions.one("mean", array);
  }

  /** The variance, whose divisor is the count less {@code correction}. */
  public static Array var(Array array, long[] axes, boolean keepDims, double correction) {
    return Functions.one("var", array, axes, keepDims, correction);
  }

  /** The same, with {@code keepDims} false and {@code correction} 0. */
  public static Array var(Array array, long... axes) {
    return Functions.one("var", array, axes);
  }

  /** The same, with {@code axes} null, {@code keepDims} false and {@code correction} 0. */
  public static Array var(Array array) {
    return Functions.one("var", array);
  }

  /** The square root of the variance. */
  public static Array stddev(Array array, long[] axes, boolean keepDims, double correction) {
    return Functions.one("stddev", array, axes, keepDims, correction);
  }

  /** The same, with {@code keepDims} false and {@code correction} 0. */
  public static Array stddev(Array array, long... axes) {
    return Functions.one("stddev", array, axes);
  }

  /** The same, with {@code axes} null, {@code keepDims} false and {@code correction} 0. */
  public static Array stddev(Array array) {
    return Functions.one("stddev", array);
  }

  /** The sum, without NaNs. */
  public static Array nansum(Array array, long[] axes, boolean keepDims, DType dtype) {
    return Functions.one("nansum", array, axes, keepDims, dtype);
  }

  /** The same, with {@code keepDims} false and {@code dtype} null. */
  public static Array nansum(Array array, long... axes) {
    return Functions.one("nansum", array, axes);
  }

  /** The same, with {@code axes} null, {@code keepDims} false and {@code dtype} null. */
  public static Array nansum(Array array) {
    return Functions.one("nansum", array);
  }

  /** The product, without NaNs. */
  public static Array nanprod(Array array, long[] axes, boolean keepDims, DType dtype) {
    return Functions.one("nanprod", array, axes, keepDims, dtype);
  }

  /** The same, with {@code keepDims} false and {@code dtype} null. */
  public static Array nanprod(Array array, long... axes) {
    return Functions.one("nanprod", array, axes);
  }

  /** The same, with {@code axes} null, {@code keepDims} false and {@code dtype} null. */
  public static Array nanprod(Array array) {
    return Functions.one("nanprod", array);
  }

  /** The least element, without NaNs. */
  public static Array nanmin(Array array, long[] axes, boolean keepDims) {
    return Functions.one("nanmin", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array nanmin(Array array, long... axes) {
    return Functions.one("nanmin", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array nanmin(Array array) {
    return Functions.one("nanmin", array);
  }

  /** The greatest element, without NaNs. */
  public static Array nanmax(Array array, long[] axes, boolean keepDims) {
    return Functions.one("nanmax", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array nanmax(Array array, long... axes) {
    return Functions.one("nanmax", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array nanmax(Array array) {
    return Functions.one("nanmax", array);
  }

  /** The mean, without NaNs. */
  public static Array nanmean(Array array, long[] axes, boolean keepDims) {
    return Functions.one("nanmean", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array nanmean(Array array, long... axes) {
    return Functions.one("nanmean", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array nanmean(Array array) {
    return Functions.one("nanmean", array);
  }

  /** The variance, without NaNs. */
  public static Array nanvar(Array array, long[] axes, boolean keepDims, double correction) {
    return Functions.one("nanvar", array, axes, keepDims, correction);
  }

  /** The same, with {@code keepDims} false and {@code correction} 0. */
  public static Array nanvar(Array array, long... axes) {
    return Functions.one("nanvar", array, axes);
  }

  /** The same, with {@code axes} null, {@code keepDims} false and {@code correction} 0. */
  public static Array nanvar(Array array) {
    return Functions.one("nanvar", array);
  }

  /** The standard deviation, without NaNs. */
  public static Array nanstd(Array array, long[] axes, boolean keepDims, double correction) {
    return Functions.one("nanstd", array, axes, keepDims, correction);
  }

  /** The same, with {@code keepDims} false and {@code correction} 0. */
  public static Array nanstd(Array array, long... axes) {
    return Functions.one("nanstd", array, axes);
  }

  /** The same, with {@code axes} null, {@code keepDims} false and {@code correction} 0. */
  public static Array nanstd(Array array) {
    return Functions.one("nanstd", array);
  }

  /** The greatest element less the least. */
  public static Array ptp(Array array, long[] axes, boolean keepDims) {
    return Functions.one("ptp", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array ptp(Array array, long... axes) {
    return Functions.one("ptp", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array ptp(Array array) {
    return Functions.one("ptp", array);
  }

  /** The weighted mean. */
  public static Array average(Array array, Array weights, long[] axes, boolean keepDims) {
    return Functions.one("average", array, weights, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array average(Array array, Array weights, long... axes) {
    return Functions.one("average", array, weights, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array average(Array array, Array weights) {
    return Functions.one("average", array, weights);
  }

  /** The median. */
  public static Array median(Array array, long[] axes, boolean keepDims) {
    return Functions.one("median", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array median(Array array, long... axes) {
    return Functions.one("median", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array median(Array array) {
    return Functions.one("median", array);
  }

  /** How many elements are not zero. */
  public static Array countNonzero(Array array, long[] axes, boolean keepDims) {
    return Functions.one("count_nonzero", array, axes, keepDims);
  }

  /** The same, with {@code keepDims} false. */
  public static Array countNonzero(Array array, long... axes) {
    return Functions.one("count_nonzero", array, axes);
  }

  /** The same, with {@code axes} null and {@code keepDims} false. */
  public static Array countNonzero(Array array) {
    return Functions.one("count_nonzero", array);
  }

  /** How often each integer from zero occurs, or the sum of its weights. */
  public static Array bincount(Array array, Array weights, long minlength) {
    return Functions.one("bincount", array, weights, minlength);
  }

  /** The same, with {@code minlength} 0. */
  public static Array bincount(Array array, Array weights) {
    return Functions.one("bincount", array, weights);
  }

  /** The same, with {@code weights} null and {@code minlength} 0. */
  public static Array bincount(Array array) {
    return Functions.one("bincount", array);
  }

  /** The running sums along an axis, which a vector need not name. */
  public static Array cumulativeSum(Array array, Integer axis, DType dtype, boolean includeInitial) {
    return Functions.one("cumulative_sum", array, axis, dtype, includeInitial);
  }

  /** The same, with {@code dtype} null and {@code includeInitial} false. */
  public static Array cumulativeSum(Array array, Integer axis) {
    return Functions.one("cumulative_sum", array, axis);
  }

  /** The same, with {@code axis} null, {@code dtype} null and {@code includeInitial} false. */
  public static Array cumulativeSum(Array array) {
    return Functions.one("cumulative_sum", array);
  }

  /** The running products along an axis, which a vector need not name. */
  public static Array cumulativeProd(Array array, Integer axis, DType dtype, boolean includeInitial) {
    return Functions.one("cumulative_prod", array, axis, dtype, includeInitial);
  }

  /** The same, with {@code dtype} null and {@code includeInitial} false. */
  public static Array cumulativeProd(Array array, Integer axis) {
    return Functions.one("cumulative_prod", array, axis);
  }

  /** The same, with {@code axis} null, {@code dtype} null and {@code includeInitial} false. */
  public static Array cumulativeProd(Array array) {
    return Functions.one("cumulative_prod", array);
  }
}
