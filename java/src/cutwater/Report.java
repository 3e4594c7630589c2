package cutwater;

/** The CPU device's counts of what each line of your kernels does, for the kernels that have ended since the start. */
public final class Report {
  private Report() {}

  /** Starts counting from nothing. */
  public static void start() {
    Native.call("cw_report_enable", 1);
  }

  /** Stops counting. */
  public static void stop() {
    Native.call("cw_report_enable", 0);
  }

  /** The counts, as text for people. */
  public static String table() {
    return text("table");
  }

  /** The counts beside the source, as a web page. */
  public static String html() {
    return text("html");
  }

  /** The lines that ran, for coverage tools. */
  public static String lcov() {
    return text("lcov");
  }

  private static String text(String form) {
    return Native.string(Native.get("cw_report_text", form));
  }
}
