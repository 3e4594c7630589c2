package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/** A GPU, or a CPU device that executes PTX. Two objects that name one device are equal. */
public final class Device extends Resource {
  static final int CURRENT = -1;

  private final int position;
  private final String name;
  private final String model;
  private final long totalMemory;

  Device(int position) {
    this.position = position;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG, 3);
      Native.call("cw_device_describe", position, out, out.asSlice(8), null, out.asSlice(16));
      name = Native.string(out.getAtIndex(JAVA_LONG, 0));
      model = Native.string(out.getAtIndex(JAVA_LONG, 1));
      totalMemory = out.getAtIndex(JAVA_LONG, 2);
    }
  }

  /** By name, such as "cuda", "cuda:1" or "cpu". */
  public static Device named(String name) {
    return new Device((int) Native.get("cw_device_find", name));
  }

  /** The device of this thread's current stream: by default the first GPU, else the CPU. */
  public static Device current() {
    return named(null);
  }

  /** The GPUs, then the CPU devices. */
  public static List<Device> all() {
    return IntStream.range(0, (int) Native.get("cw_device_count")).mapToObj(Device::new).toList();
  }

  /** Such as "cuda:0". */
  public String name() {
    return name;
  }

  /** Such as "NVIDIA H100 80GB HBM3". */
  public String model() {
    return model;
  }

  /** In bytes. */
  public long totalMemory() {
    return totalMemory;
  }

  /** Makes this device current on this thread, until the result is closed. It keeps its current stream. */
  public Stream.Use use() {
    try (Stream current = Stream.current(this)) {
      return current.use();
    }
  }

  /** Evaluates the deferred results that are open and that nothing consumes, then waits for all streams. */
  public void synchronize() {
    Native.call("cw_device_synchronize", position());
  }

  /** Frees the memory that this device's pool has cached, waiting for the work on it. */
  public void trimMemory() {
    Native.call("cw_pool_trim", position(), 0L);
  }

  /** Sets the most bytes that this device's pool may reserve. A negative number means no limit. */
  public void setMemoryLimit(long bytes) {
    Native.call("cw_pool_set_limit", position(), Math.max(bytes, -1L));
  }

  int position() {
    handle(); // It throws once this is closed.
    return position;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Device device && device.position == position;
  }

  @Override
  public int hashCode() {
    return position;
  }

  @Override
  public String toString() {
    return name;
  }
}
