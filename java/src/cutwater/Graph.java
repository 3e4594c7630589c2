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
    return capture(null, work);
  }

  /** The same, with a stream that is current meanwhile. */
  public static Graph capture(Stream stream, Runnable work) {
    if (Thread.currentThread().isVirtual()) {
      throw new CutwaterException.InvalidValue("A virtual thread cannot capture. Use a platform thread.");
    }
    Native.call("cw_capture_enter", stream);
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

  /** The device that it was recorded on. */
  public Device device() {
    return new Device((int) query("device"));
  }

  /** How many launches it holds. */
  public long kernels() {
    return query("kernels");
  }

  /** The {@code CUgraphExec}, or 0 on the CPU device. */
  public long nativeHandle() {
    return query("native");
  }

  /** Another owner of this graph, which is closed by itself. */
  public Graph share() {
    return new Graph(sharedHandle());
  }
}
