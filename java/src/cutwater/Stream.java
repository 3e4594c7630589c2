package cutwater;

import java.lang.foreign.MemorySegment;

/** An in-order queue of work. Work always waits for earlier work on the same memory, on any stream. */
public final class Stream extends Resource {
  /** A new stream on the current device. */
  public Stream() {
    this(Native.get("cw_stream_create", Device.CURRENT));
  }

  /** A new stream on a device. */
  public Stream(Device device) {
    this(Native.get("cw_stream_create", device.position()));
  }

  /** A new stream on a device. As in CUDA, a lower priority is more urgent. */
  public Stream(Device device, int priority) {
    this(Native.get("cw_stream_create_with_priority", device.position(), priority));
  }

  private Stream(long handle) {
    super(handle, "cw_stream_release");
  }

  /** This thread's current stream on a device. */
  public static Stream current(Device device) {
    return new Stream(Native.get("cw_stream_current", device.position()));
  }

  static Device deviceOf(Stream stream) {
    return stream == null ? Device.current() : stream.device();
  }

  /** Wraps a {@code CUstream} or {@code cudaStream_t}, which must outlive the result and its work. */
  public static Stream adopt(long nativeHandle, Device device) {
    return new Stream(Native.get("cw_stream_adopt", MemorySegment.ofAddress(nativeHandle), device.position()));
  }

  /** The {@code CUstream}, or 0 on the CPU device. */
  public long nativeHandle() {
    return Native.get("cw_stream_native", this);
  }

  /** The device that runs its work. */
  public Device device() {
    return new Device((int) Native.get("cw_stream_device", this));
  }

  /** As in CUDA, a lower one is more urgent. */
  public int priority() {
    return (int) query("priority");
  }

  /** Another owner of this stream, which is closed by itself. */
  public Stream share() {
    return new Stream(sharedHandle());
  }

  /** Makes this stream and its device current on this thread, until the result is closed. */
  public Use use() {
    return new Use(this);
  }

  /** Makes later work on this stream wait for the event's latest record. The host does not wait. */
  public void waitFor(Event event) {
    Native.call("cw_stream_wait", this, event);
  }

  /**
   * Runs {@code callback} on another thread, after the work so far and before any later. It may not use a device.
   * What it throws goes to that thread's handler of uncaught exceptions. After a fault on a GPU it may never run.
   */
  public void call(Runnable callback) {
    Callbacks.register(callback, device(), key -> {
      Native.call("cw_stream_call", this, Callbacks.ONCE, key);
      return null;
    });
  }

  /** Evaluates this stream's deferred results that are open and that nothing consumes, then waits. */
  public void synchronize() {
    Native.call("cw_stream_synchronize", this);
  }

  /**
   * Keeps a stream current. That is a property of the system's thread, so a virtual thread cannot have
   * one; it passes its stream to {@link Launch#on}, {@link Functions#call} and {@link Array#eval(Stream)} instead.
   */
  public static final class Use implements AutoCloseable {
    private Thread thread = Thread.currentThread();

    Use(Stream stream) {
      if (thread.isVirtual()) {
        throw new CutwaterException.InvalidValue(
            "A virtual thread has no current stream. Pass the stream to each launch and eval.");
      }
      Native.call("cw_stream_enter", stream);
    }

    /** Makes the previous stream current again. */
    @Override
    public void close() {
      if (thread == Thread.currentThread()) {
        thread = null;
        Native.call("cw_stream_leave");
      } else if (thread != null) {
        throw new CutwaterException.InvalidValue("Close this on the thread that called use().");
      }
    }
  }
}
