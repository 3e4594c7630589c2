package cutwater;

/** A point in a stream. One that was never recorded is done. */
public final class Event extends Resource {
  /** An event that has not been recorded. */
  public Event() {
    this(Native.get("cw_event_create"));
  }

  private Event(long handle) {
    super(handle, "cw_event_release");
  }

  /** Marks the end of the stream's work so far, deferred results included. Null is the current stream. */
  public void record(Stream stream) {
    Native.call("cw_event_record", this, stream);
  }

  /** Whether the work before the latest record has ended. It does not wait. */
  public boolean done() {
    return Native.get("cw_event_done", this) != 0;
  }

  /** Waits for the work before the latest record. */
  public void synchronize() {
    Native.call("cw_event_synchronize", this);
  }

  /** Waits for both events, and gives the device's time between them. */
  public double secondsSince(Event start) {
    return Double.longBitsToDouble(Native.get("cw_event_seconds_since", this, start));
  }

  /** The {@code CUevent} of the latest record, or 0. */
  public long nativeHandle() {
    return query("native");
  }

  /** Another owner of this event, which is closed by itself. */
  public Event share() {
    return new Event(sharedHandle());
  }
}
