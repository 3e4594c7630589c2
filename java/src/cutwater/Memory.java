package cutwater;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/**
 * A range of untyped device memory, which a launch takes for any pointer. The two sides of a copy must have the
 * same size: slice the larger. A null stream is the thread's current one.
 */
@SuppressWarnings("restricted")
public final class Memory extends Resource {
  /** Where memory lies. */
  public enum Kind {
    // In the order of cutwater.h.
    DEVICE, PINNED, MANAGED
  }

  /** What work does with the pointer of an {@link Access}. */
  public enum Mode {
    // In the order of cutwater.h.
    READ, WRITE
  }

  /** A device pointer that is lent to the caller's own work until this is closed. */
  public static final class Access extends Resource {
    private final long address;

    private Access(long handle, long address) {
      super(handle, "cw_access_release");
      this.address = address;
    }

    /** The device pointer. */
    public long address() {
      handle(); // It throws once this is closed.
      return address;
    }
  }

  private Memory(long handle) {
    super(handle, "cw_memory_release");
  }

  static Memory from(String function, Object... arguments) {
    return new Memory(Native.get(function, arguments));
  }

  /** Memory with unset contents, on the current device. */
  public static Memory allocate(long bytes) {
    return allocate(bytes, null);
  }

  /** The same, on a stream's device. */
  public static Memory allocate(long bytes, Stream stream) {
    return from("cw_memory_allocate", Native.size(bytes), stream);
  }

  /** Host memory that kernels reach too. Copies with it do not wait. See {@link #hostView}. */
  public static Memory allocatePinned(long bytes, Stream stream) {
    return from("cw_memory_allocate_pinned", Native.size(bytes), stream);
  }

  /** Memory whose pages move to whichever side touches them. See {@link #hostView}. */
  public static Memory allocateManaged(long bytes, Stream stream) {
    return from("cw_memory_allocate_managed", Native.size(bytes), stream);
  }

  /**
   * Pins a native segment where it lies. Its arena must stay open until {@code release} runs, which is once, on
   * any thread, after the last use has ended. If this throws, {@code release} never runs.
   */
  public static Memory pin(MemorySegment host, Runnable release, Stream stream) {
    if (!host.isNative() || host.isReadOnly()) {
      throw new CutwaterException.InvalidValue("Only a writable native segment can be pinned. Use an Arena.");
    }
    Native.required(release, "callback");
    Runnable keeping = () -> {
      Reference.reachabilityFence(host); // An automatic arena lasts as long as its segments.
      release.run();
    };
    return Callbacks.register(
        keeping, Stream.deviceOf(stream),
        key -> from("cw_memory_pin", host, host.byteSize(), Callbacks.ONCE, key, stream));
  }

  /**
   * Wraps device memory that someone else owns, and whose pending work is on {@code stream}. It must stay valid
   * until {@code release} runs, as for {@link #pin}.
   */
  public static Memory borrow(long address, long bytes, Runnable release, Stream stream) {
    return Callbacks.register(
        release, Stream.deviceOf(stream),
        key -> from("cw_memory_borrow", address, Native.size(bytes), Callbacks.ONCE, key, stream));
  }

  /** The size. */
  public long bytes() {
    return Native.get("cw_memory_bytes", this);
  }

  /** The device whose work uses it. */
  public Device device() {
    return new Device((int) query("device"));
  }

  /** Where it lies. */
  public Kind kind() {
    return Kind.values()[(int) query("kind")];
  }

  /** Another owner of this range, which is closed by itself. */
  public Memory share() {
    return new Memory(sharedHandle());
  }

  /** A part of this range, which shares it. */
  public Memory slice(long offset, long bytes) {
    return from("cw_memory_slice", this, Native.size(offset), Native.size(bytes));
  }

  /** A row-major view of all of this range. */
  public Array asArray(DType dtype, long... shape) {
    return Array.from("cw_array_from_memory", this, dtype.ordinal(), shape, (long) shape.length);
  }

  /**
   * Waits for the work so far on pinned or managed memory, and gives it to the host. The segment keeps the memory
   * alive until {@code arena} is closed. Ask again after enqueuing more work.
   */
  public MemorySegment hostView(Arena arena) {
    Memory kept = slice(0, bytes());
    try {
      MemorySegment host = MemorySegment.ofAddress(Native.get("cw_memory_host_view", kept));
      return host.reinterpret(kept.bytes(), arena, _ -> kept.close());
    } catch (Throwable problem) {
      kept.close();
      throw problem;
    }
  }

  /** Uploads bytes, which the caller may change once this returns. */
  public void copyFrom(MemorySegment source, Stream stream) {
    Native.reading(source, host -> Native.call("cw_memory_upload", this, host, host.byteSize(), stream));
  }

  /** Copies memory that may overlap this, or be on another device. */
  public void copyFrom(Memory source, Stream stream) {
    Native.call("cw_memory_copy", this, source, stream);
  }

  /** Downloads, and waits. */
  public void copyTo(MemorySegment target, Stream stream) {
    Native.writing(target, host -> Native.call("cw_memory_download", this, host, host.byteSize(), stream));
  }

  /** Repeats a pattern, whose size must divide this range's. */
  public void fill(MemorySegment pattern, Stream stream) {
    Native.reading(pattern, host -> Native.call("cw_memory_fill", this, host, host.byteSize(), stream));
  }

  /**
   * Lends the pointer to work that the caller enqueues on {@code stream} before it closes the result. That work is
   * ordered with the library's as a launch would be, so neither side has to wait.
   */
  public Access access(Mode mode, Stream stream) {
    long[] lent = Native.getAll(2, "cw_memory_access", this, mode.ordinal(), stream);
    return new Access(lent[0], lent[1]);
  }
}
