package cutwater;

import java.util.List;
import java.util.stream.IntStream;

/** A GPU, or a CPU device that executes PTX. Two objects that name one device are equal. */
public final class Device extends Resource {
  /**
   * The bytes of a device's pool.
   *
   * @param inUse what live arrays asked for
   * @param reserved what the pool holds, in use or not
   * @param peak the most in use so far
   */
  public record MemoryUsage(long inUse, long reserved, long peak) {}

  /** Someone else's source of device memory. Both methods run on any thread. */
  public interface Allocator {
    /** Memory for work on a {@code CUstream}, aligned to 16 bytes, or 0 if there is none. */
    long allocate(long bytes, long nativeStream);

    /** Takes memory back, once the work on it has ended. */
    void release(long address);
  }

  static final int CURRENT = -1;

  private final int position;
  private final String name;
  private final String model;
  private final int architecture;
  private final long totalMemory;

  Device(int position) {
    this.position = position;
    long[] facts = Native.getAll(4, "cw_device_describe", position);
    name = Native.string(facts[0]);
    model = Native.string(facts[1]);
    architecture = (int) facts[2];
    totalMemory = facts[3];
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

  /** The compute capability, such as 90 for 9.0. */
  public int architecture() {
    return architecture;
  }

  /** In bytes. */
  public long totalMemory() {
    return totalMemory;
  }

  /** The bytes that nobody has taken. */
  public long freeMemory() {
    return property("free_memory");
  }

  /** Whether it is a GPU, and not a CPU device. */
  public boolean isGpu() {
    return property("is_gpu") != 0;
  }

  /** The number in its name. */
  public int index() {
    return (int) property("index");
  }

  /** How many multiprocessors it has. */
  public int multiprocessors() {
    return (int) property("multiprocessors");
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
    trimMemory(0);
  }

  /** The same, until at most {@code keep} bytes are reserved. */
  public void trimMemory(long keep) {
    Native.call("cw_pool_trim", position(), Native.size(keep));
  }

  /** The pool's bytes as they are now. */
  public MemoryUsage memoryUsage() {
    long[] bytes = Native.getAll(3, "cw_pool_usage", position());
    return new MemoryUsage(bytes[0], bytes[1], bytes[2]);
  }

  /** Sets the most bytes that this device's pool may reserve. A negative number means no limit. */
  public void setMemoryLimit(long bytes) {
    Native.call("cw_pool_set_limit", position(), Math.max(bytes, -1L));
  }

  /** The most bytes that this device's pool may reserve, or -1 without a limit. */
  public long memoryLimit() {
    return property("pool_limit");
  }

  /** Starts the peak of {@link #memoryUsage} again from what is in use. */
  public void resetPeakMemory() {
    Native.call("cw_pool_reset_peak", position());
  }

  /**
   * Trims the pool, which takes further memory from {@code allocator}, or if that is null, from the driver again. An
   * allocator is never collected, since its memory may come back at any time. Its addresses cannot be checked.
   */
  public void setAllocator(Allocator allocator) {
    if (allocator == null) {
      Native.call("cw_pool_set_allocator", position(), null, null, 0L);
      return;
    }
    Callbacks.register(allocator, new Device(position()), key -> {
      Native.call("cw_pool_set_allocator", position(), Callbacks.ALLOCATE, Callbacks.RELEASE, key);
      return null;
    });
  }

  private long property(String property) {
    return Native.get("cw_device_query", position(), property);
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
