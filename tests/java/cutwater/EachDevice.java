package cutwater;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

  /** What a program prints, given the device's name and then the arguments. It must succeed. */
  String run(String program, String... arguments) throws IOException, InterruptedException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command = new ArrayList<>(List.of(java, "--enable-native-access=ALL-UNNAMED"));
    String library = System.getProperty("cutwater.library");
    if (library != null) {
      command.add("-Dcutwater.library=" + library);
    }
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), program, device.name()));
    command.addAll(List.of(arguments));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String printed = new String(process.getInputStream().readAllBytes());
    assertEquals(0, process.waitFor(), printed);
    return printed;
  }

  static void assertRefused(Class<? extends CutwaterException> type, String phrase, Executable action) {
    String message = assertThrows(type, action).getMessage();
    assertTrue(message.contains(phrase), message);
  }
}
