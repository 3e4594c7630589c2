package cutwater;

import java.util.UUID;
import java.util.concurrent.CountDownLatch;

/** A program that ends with objects alive, and with daemon threads in the middle of work and of a compile. */
final class Exiting {
  private Exiting() {}

  public static void main(String[] arguments) throws InterruptedException {
    Device device = Device.named(arguments[0]);
    CountDownLatch started = new CountDownLatch(2);
    repeat(device, started, () -> Array.of(new float[100_000]).toFloatArray());
    repeat(device, started, () -> Module.compile("__global__ void k() {} // " + UUID.randomUUID()));
    started.await();
    Thread.sleep(50);
    if (arguments[1].equals("exit")) {
      System.exit(0);
    }
  }

  private static void repeat(Device device, CountDownLatch started, Runnable work) {
    Thread.ofPlatform().daemon().start(() -> {
      try (var _ = new Stream(device).use()) {
        started.countDown();
        while (true) {
          work.run();
        }
      }
    });
  }
}
