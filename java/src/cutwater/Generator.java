package cutwater;

/**
 * A sequence of random numbers, under NumPy's names. A draw is deferred and fused like any expression, and integers are
 * the same on every device. A parameter is an Array or a number; a null {@code size} is what they broadcast to.
 */
public final class Generator extends Resource {
  /**
   * All that decides what is drawn next.
   *
   * @param key what the seed became
   * @param position how many elements have been drawn
   * @param children how many generators have been spawned
   */
  public record State(long key, long position, long children) {}

  /** From a seed of some words, or with none, from the system's entropy. */
  public Generator(long... seed) {
    this("cw_generator_create", seed, (long) seed.length);
  }

  private Generator(String function, Object... arguments) {
    super(Native.get(function, arguments), "cw_generator_release");
  }

  /** The state as it is now. */
  public State state() {
    long[] words = Native.getAll(3, "cw_generator_state", this);
    return new State(words[0], words[1], words[2]);
  }

  /** Goes on from a state. */
  public void setState(State state) {
    Native.call("cw_generator_set_state", this, state.key, state.position, state.children);
  }

  /** A generator that is independent of this one, and of those from earlier calls. */
  public Generator spawn() {
    return new Generator("cw_generator_spawn", this);
  }

  /** Another owner of this one sequence, which is closed by itself. */
  public Generator share() {
    return new Generator("cw_share", this);
  }

  /** Uniform from 0 up to 1. */
  public Array random(long[] size, DType dtype) {
    return Functions.one("random", this, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array random(long... size) {
    return Functions.one("random", this, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array random() {
    return Functions.one("random", this);
  }

  /** Uniform from {@code low} up to {@code high}. */
  public Array uniform(Object low, Object high, long[] size, DType dtype) {
    return Functions.one("uniform", this, low, high, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array uniform(Object low, Object high, long... size) {
    return Functions.one("uniform", this, low, high, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array uniform(Object low, Object high) {
    return Functions.one("uniform", this, low, high);
  }

  /** From {@code low} up to {@code high}, which is left out unless {@code endpoint}. */
  public Array integers(Object low, Object high, long[] size, DType dtype, boolean endpoint) {
    return Functions.one("integers", this, low, high, size, dtype, endpoint);
  }

  /** The same, with {@code dtype} int64 and {@code endpoint} false. */
  public Array integers(Object low, Object high, long... size) {
    return Functions.one("integers", this, low, high, size);
  }

  /** The same, with {@code size} null, {@code dtype} int64 and {@code endpoint} false. */
  public Array integers(Object low, Object high) {
    return Functions.one("integers", this, low, high);
  }

  /** Normal, with mean 0 and standard deviation 1. */
  public Array standardNormal(long[] size, DType dtype) {
    return Functions.one("standard_normal", this, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array standardNormal(long... size) {
    return Functions.one("standard_normal", this, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array standardNormal() {
    return Functions.one("standard_normal", this);
  }

  /** Normal, with mean {@code loc} and standard deviation {@code scale}. */
  public Array normal(Object loc, Object scale, long[] size, DType dtype) {
    return Functions.one("normal", this, loc, scale, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array normal(Object loc, Object scale, long... size) {
    return Functions.one("normal", this, loc, scale, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array normal(Object loc, Object scale) {
    return Functions.one("normal", this, loc, scale);
  }

  /** Numbers whose logarithms are normal. */
  public Array lognormal(Object mean, Object sigma, long[] size, DType dtype) {
    return Functions.one("lognormal", this, mean, sigma, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array lognormal(Object mean, Object sigma, long... size) {
    return Functions.one("lognormal", this, mean, sigma, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array lognormal(Object mean, Object sigma) {
    return Functions.one("lognormal", this, mean, sigma);
  }

  /** Exponential, with mean 1. */
  public Array standardExponential(long[] size, DType dtype) {
    return Functions.one("standard_exponential", this, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array standardExponential(long... size) {
    return Functions.one("standard_exponential", this, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array standardExponential() {
    return Functions.one("standard_exponential", this);
  }

  /** Exponential, with mean {@code scale}. */
  public Array exponential(Object scale, long[] size, DType dtype) {
    return Functions.one("exponential", this, scale, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array exponential(Object scale, long... size) {
    return Functions.one("exponential", this, scale, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array exponential(Object scale) {
    return Functions.one("exponential", this, scale);
  }

  /** Gamma, with scale 1. */
  public Array standardGamma(Object shape, long[] size, DType dtype) {
    return Functions.one("standard_gamma", this, shape, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array standardGamma(Object shape, long... size) {
    return Functions.one("standard_gamma", this, shape, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array standardGamma(Object shape) {
    return Functions.one("standard_gamma", this, shape);
  }

  /** Gamma, with mean {@code shape * scale}. */
  public Array gamma(Object shape, Object scale, long[] size, DType dtype) {
    return Functions.one("gamma", this, shape, scale, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array gamma(Object shape, Object scale, long... size) {
    return Functions.one("gamma", this, shape, scale, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array gamma(Object shape, Object scale) {
    return Functions.one("gamma", this, shape, scale);
  }

  /** Beta, with mean {@code a / (a + b)}. */
  public Array beta(Object a, Object b, long[] size, DType dtype) {
    return Functions.one("beta", this, a, b, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array beta(Object a, Object b, long... size) {
    return Functions.one("beta", this, a, b, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array beta(Object a, Object b) {
    return Functions.one("beta", this, a, b);
  }

  /** Chi-squared, with {@code df} degrees of freedom. */
  public Array chisquare(Object df, long[] size, DType dtype) {
    return Functions.one("chisquare", this, df, size, dtype);
  }

  /** The same, with {@code dtype} float64. */
  public Array chisquare(Object df, long... size) {
    return Functions.one("chisquare", this, df, size);
  }

  /** The same, with {@code size} null and {@code dtype} float64. */
  public Array chisquare(Object df) {
    return Functions.one("chisquare", this, df);
  }

  /** Poisson counts, with mean {@code lam}. */
  public Array poisson(Object lam, long... size) {
    return Functions.one("poisson", this, lam, size);
  }

  /** The same, with {@code size} null. */
  public Array poisson(Object lam) {
    return Functions.one("poisson", this, lam);
  }

  /** The successes in {@code n} trials of probability {@code p}. */
  public Array binomial(Object n, Object p, long... size) {
    return Functions.one("binomial", this, n, p, size);
  }

  /** The same, with {@code size} null. */
  public Array binomial(Object n, Object p) {
    return Functions.one("binomial", this, n, p);
  }

  /** An Array's slices along an axis, or the integers below a number, in a random order. */
  public Array permutation(Object items, int axis) {
    return Functions.one("permutation", this, items, axis);
  }

  /** The same, with {@code axis} 0. */
  public Array permutation(Object items) {
    return Functions.one("permutation", this, items);
  }

  /** Permutes an array in place. */
  public void shuffle(Array array, int axis) {
    Functions.run("shuffle", this, array, axis);
  }

  /** The same, with {@code axis} 0. */
  public void shuffle(Array array) {
    Functions.run("shuffle", this, array);
  }

  /** Picks among an Array's slices along an axis, or the integers below a number, with probabilities {@code p}. */
  public Array choice(Object items, long[] size, boolean replace, Array p, int axis) {
    return Functions.one("choice", this, items, size, replace, p, axis);
  }

  /** The same, with {@code replace} true, {@code p} null and {@code axis} 0. */
  public Array choice(Object items, long... size) {
    return Functions.one("choice", this, items, size);
  }

  /** The same, with {@code size} null, {@code replace} true, {@code p} null and {@code axis} 0. */
  public Array choice(Object items) {
    return Functions.one("choice", this, items);
  }
}
