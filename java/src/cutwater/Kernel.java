package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;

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
  private static final ThreadLocal<MemorySegment> BUFFER = ThreadLocal.withInitial(() -> buffer(USUAL_ARGUMENTS));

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

  private final String signature;

  Kernel(long handle) {
    super(handle, "cw_kernel_release");
    signature = Native.string(Native.get("cw_kernel_signature", this));
  }

  /** Such as "fill(float* out, float value, int n)". */
  public String signature() {
    return signature;
  }

  /**
   * Checks the arguments against the signature, and enqueues the kernel. A pointer takes a contiguous
   * {@link Array} or null; a number converts to its parameter's type if it fits.
   *
   * @throws CutwaterException.LaunchRefused if one does not suit; nothing runs
   */
  public void launch(Launch where, Object... arguments) {
    MemorySegment buffer = arguments.length <= USUAL_ARGUMENTS ? BUFFER.get() : buffer(arguments.length);
    for (int index = 0; index < arguments.length; ++index) {
      if (!Value.writeArgument(buffer, SIZES_BYTES + index * Value.BYTES, arguments[index])) {
        throw new CutwaterException.LaunchRefused(
            "%s: argument %d is %s. Pass a primitive number, or upload host data with Array.of."
                .formatted(signature(), index + 1, Value.describe(arguments[index])));
      }
    }
    long stream = where.stream == null ? 0 : where.stream.handle();
    long grid = buffer.address();
    long values = grid + SIZES_BYTES;
    long count = arguments.length;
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

  private static MemorySegment buffer(int arguments) {
    return Arena.ofAuto().allocate(SIZES_BYTES + arguments * Value.BYTES, Long.BYTES);
  }
}
