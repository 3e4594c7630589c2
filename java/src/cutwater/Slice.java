package cutwater;

/**
 * {@code start:stop:step} among the indices of {@link Indexing}, under Python's rules. Long's least and greatest
 * values are the open ends.
 *
 * @param start the first position
 * @param stop where to end, which is left out
 * @param step what to add each time; it may be negative
 */
public record Slice(long start, long stop, long step) {
  /** A whole axis. */
  public static final Slice ALL = new Slice(0, Long.MAX_VALUE);

  /** With a step of one. */
  public Slice(long start, long stop) {
    this(start, stop, 1);
  }
}
