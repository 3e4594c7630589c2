package cutwater;

/** The process's settings and totals. */
public final class Cutwater {
  private Cutwater() {}

  /**
   * Totals over all devices.
   *
   * @param launches kernels enqueued
   * @param compiles runs of the compiler; a cache hit is none
   * @param bytesInUse device memory that live arrays asked for
   * @param bytesReserved device memory that the pools hold, in use or not
   */
  public record Stats(long launches, long compiles, long bytesInUse, long bytesReserved) {}

  /** The totals as they are now. */
  public static Stats stats() {
    return new Stats(stat("launches"), stat("compiles"), stat("bytes_in_use"), stat("bytes_reserved"));
  }

  /**
   * Changes a setting, such as "device" or "cache_dir", for all threads. The value is written as it is
   * in that setting's environment variable.
   */
  public static void configure(String name, String value) {
    Native.call("cw_configure", name, value);
  }

  private static long stat(String name) {
    return Native.get("cw_stat", name);
  }
}
