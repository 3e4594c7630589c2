package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;

/** A kernel of a {@link Module}, which it keeps loaded. */
public final class Kernel extends Resource {
  // A launch has constant handles and a buffer for each thread, so that it compiles to one direct call.
  private static final MethodHandle LAUNCH =
      NativeLibrary.function(
          "cw_kernel_launch",
          FunctionDescriptor.of(
              JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle LAUNCH_THREADS =
      NativeLibrary.function(
          "cw_kernel_launch_threads",
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private static final long SIZES_BYTES = 6 * Long.BYTES;
  private static final int USUAL_ARGUMENTS = 64;
  private static final ThreadLocal<MemorySegment> BUFFER =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(SIZES_BYTES + USUAL_ARGUMENTS * Value.BYTES, Long.BYTES));

  /**
   * An argument whose bytes pass as they are, such as a struct. Only their number is checked.
   *
   * @param bytes they are copied when this is made
   */
  public record Unchecked(MemorySegment bytes) {
    /** Copies the bytes. */
    public Unchecked {
      bytes = Arena.ofAuto().allocate(bytes.byteSize()).copyFrom(bytes).asReadOnly();
    }
  }

  /**
   * An argument for the parameter of a name, wherever that is in the signature.
   *
   * @param name the parameter's
   * @param value any argument
   */
  public record Named(String name, Object value) {
    /** Refuses a null name. */
    public Named {
      Native.required(name, "name");
    }
  }

  /**
   * An argument that goes to no parameter, but is ordered and kept alive as the others are. See {@link #reads}.
   *
   * @param items arrays and memory
   * @param written whether the kernel writes them
   */
  public record Reached(List<Resource> items, boolean written) {}

  /**
   * What the compiler made of a kernel.
   *
   * @param maxThreads the most threads in a block
   * @param registers each thread's
   * @param staticShared the bytes of shared memory that the kernel declares itself
   * @param maxDynamicShared the most bytes of shared memory that a launch may add
   * @param localBytes each thread's local memory
   * @param cluster the three sizes of the cluster that it requires, or zeros
   */
  public record Attributes(
      int maxThreads, int registers, long staticShared, long maxDynamicShared, long localBytes, List<Long> cluster) {}

  /**
   * A launch that fills the device.
   *
   * @param grid the blocks
   * @param block the threads in each
   */
  public record Occupancy(long grid, long block) {}

  private final String signature;

  Kernel(long handle) {
    super(handle, "cw_kernel_release");
    signature = Native.string(Native.get("cw_kernel_signature", this));
  }

  /** Such as "fill(float* out, float value, int n)". */
  public String signature() {
    return signature;
  }

  /** Its limits, and what it uses. */
  public Attributes attributes() {
    long[] facts = Native.getAll(3, "cw_kernel_describe", this);
    List<Long> cluster = List.of(query("cluster_x"), query("cluster_y"), query("cluster_z"));
    return new Attributes(
        (int) facts[0], (int) facts[1], facts[2], query("max_dynamic_shared"), query("local_bytes"), cluster);
  }

  /** The block that gives the highest occupancy, and the grid that fills the device with it. */
  public Occupancy occupancy() {
    return occupancy(0, 0);
  }

  /** The same for blocks of {@code threads} threads, unless that is 0, with dynamic shared bytes. */
  public Occupancy occupancy(long threads, long shared) {
    long[] sizes = Native.getAll(2, "cw_kernel_occupancy", this, threads, shared);
    return new Occupancy(sizes[0], sizes[1]);
  }

  /** Asks a GPU to give shared memory this share of the store that it splits with the L1 cache. */
  public void preferShared(int percent) {
    Native.call("cw_kernel_prefer_shared", this, percent);
  }

  /** The device that runs it. */
  public Device device() {
    return new Device((int) query("device"));
  }

  /** Another owner of this kernel, which is closed by itself. */
  public Kernel share() {
    return new Kernel(sharedHandle());
  }

  /** Arrays and memory that a launch reads through addresses that it finds elsewhere. */
  public static Reached reads(Resource... items) {
    return new Reached(List.of(items), false);
  }

  /** The same for what it writes. */
  public static Reached writes(Resource... items) {
    return new Reached(List.of(items), true);
  }

  /**
   * Checks the arguments against the signature, and enqueues the kernel. A pointer takes a contiguous {@link Array},
   * {@link Memory}, a {@link PointerTable} or null; a number converts to its parameter's type if it fits. A struct, a
   * vector or an array takes a List of its members in order, or a Map or a record of them by name.
   *
   * @throws CutwaterException.LaunchRefused if one does not suit; nothing runs
   */
  public void launch(Launch where, Object... arguments) {
    MemorySegment buffer = BUFFER.get();
    boolean plain = arguments.length <= USUAL_ARGUMENTS;
    for (int index = 0; plain && index < arguments.length; ++index) {
      plain = Value.writeArgument(buffer, SIZES_BYTES + index * Value.BYTES, arguments[index]);
    }
    if (plain) {
      enqueue(where, buffer, buffer.address() + SIZES_BYTES, arguments.length, arguments);
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment values = values(arena, arguments);
      enqueue(where, buffer, values.address(), Value.count(values), arguments);
    }
  }

  private MemorySegment values(Arena arena, Object[] arguments) {
    try {
      return Value.list(arena, Value.Use.LAUNCH, Arrays.asList(arguments));
    } catch (CutwaterException.LaunchRefused problem) {
      throw new CutwaterException.LaunchRefused(signature + ": " + problem.getMessage());
    }
  }

  private void enqueue(Launch where, MemorySegment buffer, long values, long count, Object[] arguments) {
    long stream = where.stream == null ? 0 : where.stream.handle();
    long grid = buffer.address();
    try {
      if (where.sizes == null) {
        Native.check((int) LAUNCH_THREADS.invokeExact(handle(), where.threads, where.shared, stream, values, count));
      } else {
        MemorySegment.copy(where.sizes, 0, buffer, JAVA_LONG, 0, where.sizes.length);
        long block = grid + SIZES_BYTES / 2;
        if (where.cooperative || where.cluster != null) {
          int cooperative = where.cooperative ? 1 : 0;
          Native.call(
              "cw_kernel_launch_together",
              this, grid, block, where.cluster, cooperative, where.shared, stream, values, count);
        } else {
          Native.check((int) LAUNCH.invokeExact(handle(), grid, block, where.shared, stream, values, count));
        }
      }
    } catch (Throwable problem) {
      throw Native.unchecked(problem);
    } finally {
      Reference.reachabilityFence(this);
      Reference.reachabilityFence(where);
      Reference.reachabilityFence(arguments);
      Reference.reachabilityFence(buffer);
    }
  }
}
