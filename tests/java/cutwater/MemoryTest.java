package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

@SuppressWarnings("restricted")
abstract class MemoryTest extends EachDevice {
  static class CpuMemoryTest extends MemoryTest {
    @Test
    void anAllocatorSuppliesThePool() {
      Map<Long, Long> lent = new ConcurrentHashMap<>();
      device.setAllocator(new Device.Allocator() {
        @Override
        public long allocate(long bytes, long nativeStream) {
          long address = bytes > 1 << 24 ? 0 : Arena.global().allocate(bytes, 256).address();
          lent.put(address, bytes);
          return address;
        }

        @Override
        public void release(long address) {
          lent.remove(address);
        }
      });
      long address;
      try (var memory = Memory.allocate(3 << 20); var access = memory.access(Memory.Mode.WRITE, null)) {
        address = access.address();
        assertTrue(lent.get(address) >= 3 << 20);
        assertRefused(CutwaterException.OutOfMemory.class, "", () -> Memory.allocate(1 << 25));
      } finally {
        device.synchronize();
        device.setAllocator(null);
      }
      assertFalse(lent.containsKey(address));
    }
  }

  static class CudaMemoryTest extends MemoryTest {}

  private static MemorySegment ints(int... values) {
    return MemorySegment.ofArray(values);
  }

  @Test
  void memoryIsFilledCopiedAndViewed() {
    try (var memory = Memory.allocate(16); var head = memory.slice(0, 4); var tail = memory.slice(12, 4)) {
      memory.fill(ints(1, 2), null);
      head.copyFrom(ints(7), null);
      tail.copyFrom(head, null);
      int[] found = new int[4];
      memory.copyTo(MemorySegment.ofArray(found), null);
      assertArrayEquals(new int[] {7, 2, 1, 7}, found);
      Array array = memory.asArray(DType.INT32, 2, 2);
      assertArrayEquals(found, array.toIntArray());
      assertEquals(8, array.select(0, 1).memory().bytes());
      assertEquals(Memory.Kind.DEVICE, memory.kind());
      assertEquals(device, memory.device());
      KernelTest.fill().launch(Launch.threads(1), head, 0f, 1);
      assertArrayEquals(new int[] {0, 2, 1, 7}, array.toIntArray());
    }
  }

  @Test
  void aHostViewKeepsItsMemoryUntilItsArenaCloses() {
    var kinds = Map.of(
        Memory.Kind.PINNED, Memory.allocatePinned(8, null), Memory.Kind.MANAGED, Memory.allocateManaged(8, null));
    kinds.forEach((kind, memory) -> {
      assertEquals(kind, memory.kind());
      memory.fill(ints(5), null);
      MemorySegment host;
      try (Arena arena = Arena.ofConfined()) {
        host = memory.hostView(arena);
        memory.close();
        device.trimMemory();
        assertArrayEquals(new int[] {5, 5}, host.toArray(JAVA_INT));
      }
      assertThrows(IllegalStateException.class, () -> host.get(JAVA_INT, 0));
    });
  }

  @Test
  void pinnedMemoryIsGivenBackAfterItsLastUse() throws InterruptedException {
    Semaphore released = new Semaphore(0);
    MemorySegment host = Arena.ofAuto().allocate(4096, 4096);
    try (Memory pinned = Memory.pin(host, released::release, null)) {
      pinned.fill(ints(9), null);
      device.synchronize();
      assertEquals(9, host.get(JAVA_INT, 4092));
      assertEquals(0, released.availablePermits());
    }
    device.synchronize();
    assertTrue(released.tryAcquire(30, TimeUnit.SECONDS));
  }

  @Test
  void aLentPointerIsBorrowedAndItsOperationsFuse() throws InterruptedException {
    Semaphore released = new Semaphore(0);
    try (var owner = Array.of(new int[] {1, 2}).memory(); var access = owner.access(Memory.Mode.READ, null)) {
      try (var _ = new Scope(); var borrowed = Memory.borrow(access.address(), 8, released::release, null)) {
        long before = Cutwater.stats().launches();
        try (var _ = Cutwater.fuse()) {
          assertArrayEquals(new int[] {4, 6}, borrowed.asArray(DType.INT32, 2).add(1).multiply(2).toIntArray());
          assertEquals(before + 1, Cutwater.stats().launches());
        }
      }
      device.synchronize();
      assertTrue(released.tryAcquire(30, TimeUnit.SECONDS));
    }
  }

  @Test
  void aDLPackTensorSharesItsMemory() {
    Array base = Array.of(new int[] {1, 2, 3, 4, 5, 6}, 2, 3);
    MemorySegment tensor = base.toDLPack(null).reinterpret(80);
    assertEquals(1, tensor.get(JAVA_INT, 0)); // The major version.
    assertArrayEquals(new long[] {2, 3}, Native.longs(tensor.get(JAVA_LONG, 56), tensor.get(JAVA_INT, 48)));
    Array.fromDLPack(tensor, null).select(0, 0).assign(0);
    assertArrayEquals(new int[] {0, 0, 0, 4, 5, 6}, base.toIntArray());
  }

  @Test
  void stridesAndBlocksReachAnyElements() {
    Array source = Array.arange(0, 8, 1, DType.INT32);
    Array view = source.asStrided(new long[] {2, 2}, new long[] {1, 3}, 1);
    assertArrayEquals(new int[] {1, 4, 2, 5}, view.toIntArray());
    assertFalse(view.isContiguous());
    assertTrue(source.isContiguous());
    Array target = Array.of(new int[9]);
    target.copy2d(source, 2, 2, 3, 4, 4, 1);
    assertArrayEquals(new int[] {0, 0, 0, 0, 1, 2, 0, 5, 6}, target.toIntArray());
  }

  @Test
  void thePoolTellsItsUsageAndItsLimit() {
    long large = 1 << 25;
    device.resetPeakMemory();
    try (var _ = Memory.allocate(large)) {
      Device.MemoryUsage usage = device.memoryUsage();
      assertTrue(usage.inUse() >= large && usage.reserved() >= usage.inUse(), usage.toString());
    }
    assertTrue(device.memoryUsage().peak() >= device.memoryUsage().inUse() + large);
    device.trimMemory(Long.MAX_VALUE);
    assertTrue(device.memoryUsage().reserved() >= large);
    device.resetPeakMemory();
    assertTrue(device.memoryUsage().peak() < device.memoryUsage().inUse() + large);
    assertEquals(-1, device.memoryLimit());
    assertTrue(device.freeMemory() > 0 && device.freeMemory() <= device.totalMemory());
  }

  @Test
  void numbersMayBeTypedUnsignedOrComplex() {
    assertEquals(DType.INT32, Array.of(new byte[1]).add(new Scalar(1, DType.INT32)).dtype());
    BigInteger greatest = BigInteger.TWO.pow(64).subtract(BigInteger.ONE);
    assertArrayEquals(new long[] {-1}, Array.full(greatest, DType.UINT64, 1).asType(DType.INT64).toLongArray());
    Array turned = Array.of(new float[] {3}).multiply(new Complex(1, 2));
    assertArrayEquals(new float[] {6}, turned.map(Op.IMAG).toFloatArray());
    assertEquals(greatest, DType.UINT64.limit("max"));
    assertEquals(-128L, DType.INT8.limit("min"));
    assertEquals(Math.ulp(1.0), DType.FLOAT64.limit("eps"));
    assertEquals(DType.INT16, DType.INT8.promote(DType.UINT8));
    assertEquals(List.of(false, true), List.of(
        DType.INT32.canCast(DType.INT8, "safe"), DType.INT32.canCast(DType.INT8, "same_kind")));
  }
}
