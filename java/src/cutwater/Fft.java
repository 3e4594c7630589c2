package cutwater;

/**
 * Discrete Fourier transforms. The input is first cut or padded to {@code n} or {@code s}, if given. {@code norm} is
 * "backward", "ortho" or "forward".
 */
public final class Fft {
  private Fft() {}

  /** The transform along an axis. */
  public static Array fft(Array array, Integer n, int axis, String norm) {
    return Functions.one("fft", array, n, axis, norm);
  }

  /** The same, with {@code axis} -1 and {@code norm} "backward". */
  public static Array fft(Array array, Integer n) {
    return Functions.one("fft", array, n);
  }

  /** The same, with {@code n} null, {@code axis} -1 and {@code norm} "backward". */
  public static Array fft(Array array) {
    return Functions.one("fft", array);
  }

  /** The inverse of {@code fft}. */
  public static Array ifft(Array array, Integer n, int axis, String norm) {
    return Functions.one("ifft", array, n, axis, norm);
  }

  /** The same, with {@code axis} -1 and {@code norm} "backward". */
  public static Array ifft(Array array, Integer n) {
    return Functions.one("ifft", array, n);
  }

  /** The same, with {@code n} null, {@code axis} -1 and {@code norm} "backward". */
  public static Array ifft(Array array) {
    return Functions.one("ifft", array);
  }

  /** The frequencies from zero up of a real signal. */
  public static Array rfft(Array array, Integer n, int axis, String norm) {
    return Functions.one("rfft", array, n, axis, norm);
  }

  /** The same, with {@code axis} -1 and {@code norm} "backward". */
  public static Array rfft(Array array, Integer n) {
    return Functions.one("rfft", array, n);
  }

  /** The same, with {@code n} null, {@code axis} -1 and {@code norm} "backward". */
  public static Array rfft(Array array) {
    return Functions.one("rfft", array);
  }

  /** The inverse of {@code rfft}. */
  public static Array irfft(Array array, Integer n, int axis, String norm) {
    return Functions.one("irfft", array, n, axis, norm);
  }

  /** The same, with {@code axis} -1 and {@code norm} "backward". */
  public static Array irfft(Array array, Integer n) {
    return Functions.one("irfft", array, n);
  }

  /** The same, with {@code n} null, {@code axis} -1 and {@code norm} "backward". */
  public static Array irfft(Array array) {
    return Functions.one("irfft", array);
  }

  /** The real spectrum of a signal with Hermitian symmetry, from its first half. */
  public static Array hfft(Array array, Integer n, int axis, String norm) {
    return Functions.one("hfft", array, n, axis, norm);
  }

  /** The same, with {@code axis} -1 and {@code norm} "backward". */
  public static Array hfft(Array array, Integer n) {
    return Functions.one("hfft", array, n);
  }

  /** The same, with {@code n} null, {@code axis} -1 and {@code norm} "backward". */
  public static Array hfft(Array array) {
    return Functions.one("hfft", array);
  }

  /** The inverse of {@code hfft}. */
  public static Array ihfft(Array array, Integer n, int axis, String norm) {
    return Functions.one("ihfft", array, n, axis, norm);
  }

  /** The same, with {@code axis} -1 and {@code norm} "backward". */
  public static Array ihfft(Array array, Integer n) {
    return Functions.one("ihfft", array, n);
  }

  /** The same, with {@code n} null, {@code axis} -1 and {@code norm} "backward". */
  public static Array ihfft(Array array) {
    return Functions.one("ihfft", array);
  }

  /** The transform along the axes, or along all. */
  public static Array fftn(Array array, long[] s, long[] axes, String norm) {
    return Functions.one("fftn", array, s, axes, norm);
  }

  /** The same, with {@code axes} null and {@code norm} "backward". */
  public static Array fftn(Array array, long... s) {
    return Functions.one("fftn", array, s);
  }

  /** The same, with {@code s} null, {@code axes} null and {@code norm} "backward". */
  public static Array fftn(Array array) {
    return Functions.one("fftn", array);
  }

  /** The inverse of {@code fftn}. */
  public static Array ifftn(Array array, long[] s, long[] axes, String norm) {
    return Functions.one("ifftn", array, s, axes, norm);
  }

  /** The same, with {@code axes} null and {@code norm} "backward". */
  public static Array ifftn(Array array, long... s) {
    return Functions.one("ifftn", array, s);
  }

  /** The same, with {@code s} null, {@code axes} null and {@code norm} "backward". */
  public static Array ifftn(Array array) {
    return Functions.one("ifftn", array);
  }

  /** As {@code fftn} for a real signal, with half of the last axis. */
  public static Array rfftn(Array array, long[] s, long[] axes, String norm) {
    return Functions.one("rfftn", array, s, axes, norm);
  }

  /** The same, with {@code axes} null and {@code norm} "backward". */
  public static Array rfftn(Array array, long... s) {
    return Functions.one("rfftn", array, s);
  }

  /** The same, with {@code s} null, {@code axes} null and {@code norm} "backward". */
  public static Array rfftn(Array array) {
    return Functions.one("rfftn", array);
  }

  /** The inverse of {@code rfftn}. */
  public static Array irfftn(Array array, long[] s, long[] axes, String norm) {
    return Functions.one("irfftn", array, s, axes, norm);
  }

  /** The same, with {@code axes} null and {@code norm} "backward". */
  public static Array irfftn(Array array, long... s) {
    return Functions.one("irfftn", array, s);
  }

  /** The same, with {@code s} null, {@code axes} null and {@code norm} "backward". */
  public static Array irfftn(Array array) {
    return Functions.one("irfftn", array);
  }

  /** The frequency of each element that {@code fft} gives. */
  public static Array fftfreq(long n, double spacing, DType dtype) {
    return Functions.one("fftfreq", n, spacing, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public static Array fftfreq(long n, double spacing) {
    return Functions.one("fftfreq", n, spacing);
  }

  /** The same, with {@code spacing} 1 and {@code dtype} float64. */
  public static Array fftfreq(long n) {
    return Functions.one("fftfreq", n);
  }

  /** The frequency of each element that {@code rfft} gives. */
  public static Array rfftfreq(long n, double spacing, DType dtype) {
    return Functions.one("rfftfreq", n, spacing, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public static Array rfftfreq(long n, double spacing) {
    return Functions.one("rfftfreq", n, spacing);
  }

  /** The same, with {@code spacing} 1 and {@code dtype} float64. */
  public static Array rfftfreq(long n) {
    return Functions.one("rfftfreq", n);
  }

  /** With frequency zero moved to the middle. */
  public static Array fftshift(Array array, long... axes) {
    return Functions.one("fftshift", array, axes);
  }

  /** The same, with {@code axes} null. */
  public static Array fftshift(Array array) {
    return Functions.one("fftshift", array);
  }

  /** The inverse of {@code fftshift}. */
  public static Array ifftshift(Array array, long... axes) {
    return Functions.one("ifftshift", array, axes);
  }

  /** The same, with {@code axes} null. */
  public static Array ifftshift(Array array) {
    return Functions.one("ifftshift", array);
  }
}
