package cutwater;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;

/** Runs a test with one kind of device current, inside a Scope. A subclass for each kind names it. */
abstract class EachDevice {
  Device device;
  private Stream.Use use;
  private Scope scope;

  @BeforeEach
  void enter() {
    Cutwater.configure("check", "1");
    String kind = getClass().getSimpleName().startsWith("Cuda") ? "cuda" : "cpu";
    assumeTrue(Device.all().stream().anyMatch(found -> found.name().startsWith(kind)), "There is no GPU.");
    device = Device.named(kind);
    use = device.use();
    scope = new Scope();
  }

  @AfterEach
  void leave() {
    if (scope != null) {
      scope.close();
      use.close();
      device.synchronize();
    }
  }

  static void assertRefused(Class<? extends CutwaterException> type, String phrase, Executable action) {
    String message = assertThrows(type, action).getMessage();
    assertTrue(message.contains(phrase), message);
  }
}
