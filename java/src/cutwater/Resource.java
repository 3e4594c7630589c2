package cutwater;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;

/** Something native, which is released by {@link #close}, or else after it becomes unreachable. */
public abstract sealed class Resource implements AutoCloseable
    permits Array, Device, Event, Generator, Graph, Kernel, Memory, Memory.Access, Module, PointerTable, Profile,
        Stream {
  private static final Cleaner CLEANER = Cleaner.create();

  private final Cleaner.Cleanable cleanable;
  private volatile long handle;

  @SuppressWarnings("this-escape")
  Resource(long handle, String releaseFunction) {
    this.handle = handle;
    cleanable = CLEANER.register(this, () -> Native.call(releaseFunction, MemorySegment.ofAddress(handle)));
  }

  /** For one that holds nothing native. */
  Resource() {
    handle = -1;
    cleanable = () -> {};
  }

  final boolean isClosed() {
    return handle == 0;
  }

  final long handle() {
    long current = handle;
    if (current == 0) {
      throw new CutwaterException.Closed(
          "This " + getClass().getSimpleName() + " has been closed, by close() or by the end of its Scope.");
    }
    return current;
  }

  final long sharedHandle() {
    return Native.get("cw_share", this);
  }

  final long query(String property) {
    return Native.get("cw_query", this, property);
  }

  /** Releases this object without waiting. What was made from it stays valid. It may be called again. */
  @Override
  public final synchronized void close() {
    handle = 0;
    cleanable.clean();
  }
}
