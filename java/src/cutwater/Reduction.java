package cutwater;

/** A way to combine the elements along axes. See {@link Array#reduce}. */
public enum Reduction {
  // In the order of cutwater.h.
  SUM, PROD, MIN, MAX, ARGMIN, ARGMAX, ANY, ALL, MEAN, VAR, STD
}
