package cutwater;

/** Recorded work, which is enqueued again for the price of one launch. It keeps alive all that it names. */
public final class Graph extends Resource {
  private Graph(long handle) {
    super(handle, "cw_graph_release");
  }

  /**
   * Records what {@code work} enqueues on this thread's current device, instead of running it.
   *
   * @throws CutwaterException.CaptureRefused if it needs a result, as a download or a wait does
   */
  public static Graph capture(Runnable work) {
    if (Thread.currentThread().isVirtual()) {
      throw new CutwaterException.InvalidValue("A virtual thread cannot capture. Use a platform thread.");
    }
    Native.call("cw_capture_enter", (Object) null);
    try {
      work.run();
    } catch (Throwable problem) {
      Native.call("cw_capture_leave", (Object) null);
      throw problem;
    }
    return new Graph(Native.get("cw_capture_leave"));
  }

  /** Enqueues the work on the current stream, with the arrays and the numbers that the capture had. */
  public void replay() {
    replay(null);
  }

  /** The same, on a stream. */
  public void replay(Stream stream) {
    Native.call("cw_graph_replay", this, stream);
  }
}
