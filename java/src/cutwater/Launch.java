package cutwater;

/** Where a launch runs. It is immutable, so one can serve many launches. */
public final class Launch {
  /** The grid's three sizes and then the block's; null where they are to be chosen. */
  final long[] sizes;

  final long threads;
  final long shared;
  final Stream stream;

  /** Null where blocks form no clusters. */
  final long[] cluster;

  final boolean cooperative;

  private Launch(long[] sizes, long threads, long shared, Stream stream, long[] cluster, boolean cooperative) {
    this.sizes = sizes;
    this.threads = threads;
    this.shared = shared;
    this.stream = stream;
    this.cluster = cluster;
    this.cooperative = cooperative;
  }

  /** At least this many threads, in a grid and a block that are chosen. */
  public static Launch threads(long count) {
    return new Launch(null, count, 0, null, null, false);
  }

  /** A row of {@code grid} blocks of {@code block} threads. */
  public static Launch of(long grid, long block) {
    return of(grid, 1, 1, block, 1, 1);
  }

  /** A grid and a block of three dimensions. */
  public static Launch of(long gridX, long gridY, long gridZ, long blockX, long blockY, long blockZ) {
    return new Launch(new long[] {gridX, gridY, gridZ, blockX, blockY, blockZ}, 0, 0, null, null, false);
  }

  /** The same, with this many bytes of dynamic shared memory. */
  public Launch shared(long bytes) {
    return new Launch(sizes, threads, bytes, stream, cluster, cooperative);
  }

  /** The same, on a stream instead of the thread's current one. */
  public Launch on(Stream queue) {
    return new Launch(sizes, threads, shared, queue, cluster, cooperative);
  }

  /** The same, with all blocks resident at once, so that the grid can synchronize. */
  public Launch cooperative() {
    return new Launch(chosenSizes(), threads, shared, stream, cluster, true);
  }

  /** The same, in clusters of this many blocks. They need compute capability 9.0. */
  public Launch cluster(long x, long y, long z) {
    return new Launch(chosenSizes(), threads, shared, stream, new long[] {x, y, z}, cooperative);
  }

  private long[] chosenSizes() {
    if (sizes == null) {
      throw new CutwaterException.InvalidValue("Blocks that work together need a grid. Start from Launch.of.");
    }
    return sizes;
  }
}
