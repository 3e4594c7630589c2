package cutwater;

import java.util.function.Consumer;

/** The process's settings, totals and scopes. */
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

  /** The C library's version, such as "0.2.0". */
  public static String version() {
    return Native.text("cw_version");
  }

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

  /** Reads a setting, as {@link #configure} would take it. */
  public static String setting(String name) {
    return Native.string(Native.get("cw_setting", name));
  }

  /**
   * Gives {@code printer} what kernels on the CPU device print, or if it is null, the standard output again. It is
   * called on the device's threads, and may not use a device.
   */
  public static void setPrinter(Consumer<String> printer) {
    Callbacks.setPrinter(printer);
  }

  /**
   * The schedule that would compute the arrays, as text for people. Without arrays, it is that of synchronizing the
   * current device. It enqueues and compiles nothing.
   */
  public static String explain(Array... arrays) {
    return Native.string(Native.get("cw_explain", arrays, (long) arrays.length));
  }

  /** Names a stretch of this thread's time for Nsight, through NVTX, until the result is closed. */
  public static Region range(String name) {
    return new Region("cw_range_enter", "cw_range_leave", name);
  }

  /**
   * Operations on borrowed memory are enqueued at once, since its owner may change it. Until the result is closed,
   * the caller promises that it will not, and this thread fuses them too.
   */
  public static Region fuse() {
    return new Region("cw_fuse_enter", "cw_fuse_leave");
  }

  private static long stat(String name) {
    return Native.get("cw_stat", name);
  }
}
