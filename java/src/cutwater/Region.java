package cutwater;

/**
 * A stretch of one thread's work, from {@link Cutwater#range} or {@link Cutwater#fuse}. It belongs to the system's
 * thread, so a virtual thread cannot have one.
 */
public final class Region implements AutoCloseable {
  private final String leave;
  private Thread thread = Thread.currentThread();

  Region(String enter, String leave, Object... arguments) {
    if (thread.isVirtual()) {
      throw new CutwaterException.InvalidValue("A virtual thread cannot open a Region. Use a platform thread.");
    }
    this.leave = leave;
    Native.call(enter, arguments);
  }

  /** Ends the stretch. It may be called again. */
  @Override
  public void close() {
    if (thread == Thread.currentThread()) {
      thread = null;
      Native.call(leave);
    } else if (thread != null) {
      throw new CutwaterException.InvalidValue("Close a Region on the thread that opened it.");
    }
  }
}
