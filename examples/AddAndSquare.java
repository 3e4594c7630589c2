import cutwater.Array;
import cutwater.Scope;
import java.util.Arrays;

/**
 * Adds two arrays and squares the sum, in one kernel.
 *
 * <p>Run it with: java --enable-native-access=ALL-UNNAMED -cp cutwater.jar AddAndSquare.java
 */
public class AddAndSquare {
  public static void main(String[] arguments) {
    double[] values = new double[1000];
    Arrays.fill(values, 0, 5, 10.0);

    try (var _ = new Scope()) { // It closes all four arrays.
      Array a = Array.of(values);
      Array b = Array.of(values);
      double[] squares = a.add(b).pow(2).toDoubleArray();
      System.out.println(Arrays.toString(Arrays.copyOf(squares, 5)));
    }
  }
}
