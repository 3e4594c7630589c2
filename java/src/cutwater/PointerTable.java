package cutwater;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;

/**
 * The addresses of some arrays or memory, in device memory, for a parameter such as {@code const float* const*}. It
 * keeps them alive, and a launch checks and orders each as if it were an argument.
 */
public final class PointerTable extends Resource {
  private PointerTable(long handle) {
    super(handle, "cw_table_release");
  }

  /** Each entry is an {@link Array}, {@link Memory} or null. */
  public static PointerTable of(List<? extends Resource> entries) {
    return of(entries, null);
  }

  /** The same, uploaded on a stream. */
  public static PointerTable of(List<? extends Resource> entries, Stream stream) {
    List<Resource> kept = new ArrayList<>(entries);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment values = Value.list(arena, Value.Use.CALL, kept);
      return new PointerTable(Native.get("cw_table_create", values, Value.count(values), stream));
    } finally {
      Reference.reachabilityFence(kept);
    }
  }

  /** The number of entries. */
  public long size() {
    return query("size");
  }

  /** The memory that holds the addresses. */
  public Memory memory() {
    return Memory.from("cw_table_memory", this);
  }

  /** Another owner of this table, which is closed by itself. */
  public PointerTable share() {
    return new PointerTable(sharedHandle());
  }
}
