package cutwater;

import java.util.List;
import java.util.stream.LongStream;

/** Times each kernel, copy and replay that any thread enqueues on a device, from when it is made until it is ended. */
public final class Profile extends Resource {
  /**
   * The runs of one kernel, or the copies of one kind.
   *
   * @param name the kernel's, or the kind of copy
   * @param calls how many there were
   * @param seconds their total on the device
   * @param bytes of the arrays that they named
   */
  public record Row(String name, long calls, double seconds, long bytes) {}

  /** Synchronizes the device, and starts. A device has one profile at a time. */
  public Profile(Device device) {
    this(Native.get("cw_profile_begin", device.position()));
  }

  private Profile(long handle) {
    super(handle, "cw_profile_release");
  }

  /** Synchronizes, and stops. The results can be read only after this. */
  public void end() {
    Native.call("cw_profile_end", this);
  }

  /** The longest first. It excludes {@code close}, since the names may go with the profile. */
  public synchronized List<Row> rows() {
    return LongStream.range(0, query("rows"))
        .mapToObj(index -> Native.getAll(4, "cw_profile_row", this, index))
        .map(row -> new Row(Native.string(row[0]), row[1], Double.longBitsToDouble(row[2]), row[3]))
        .toList();
  }

  /** The rows, as text for people. */
  public String table() {
    return Native.string(Native.get("cw_profile_text", this, "table"));
  }

  /** JSON that Perfetto opens, with a track for each stream and for each thread's ranges. */
  public String timeline() {
    return Native.string(Native.get("cw_profile_text", this, "timeline"));
  }

  /** Another owner of this profile, which is closed by itself. */
  public Profile share() {
    return new Profile(sharedHandle());
  }
}
