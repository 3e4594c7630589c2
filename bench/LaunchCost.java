import cutwater.Array;
import cutwater.DType;
import cutwater.Device;
import cutwater.Kernel;
import cutwater.Launch;
import cutwater.Module;
import java.util.Arrays;

/** Prints the time of a checked launch from Java, to set beside the bare driver call's in the same run. */
public class LaunchCost {
  private static final int BATCH = 20_000;
  private static final String SOURCE =
      """
      extern "C" __global__ void fill(float* out, float value, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) out[i] = value;
      }""";

  public static void main(String[] arguments) {
    Device device = Device.current();
    Kernel fill = Module.compile(SOURCE).kernel("fill");
    Array out = Array.empty(DType.FLOAT32, 1000);
    Launch where = Launch.of(4, 256);

    double[] microseconds = new double[15];
    for (int batch = 0; batch < microseconds.length; ++batch) {
      long start = System.nanoTime();
      for (int launch = 0; launch < BATCH; ++launch) {
        fill.launch(where, out, 1.5f, 1000);
      }
      device.synchronize();
      microseconds[batch] = (System.nanoTime() - start) / 1e3 / BATCH;
    }
    Arrays.sort(microseconds);
    System.out.printf("A launch from Java on %s: %.2f us%n", device, microseconds[microseconds.length / 2]);
  }
}
