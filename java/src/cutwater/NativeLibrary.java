package cutwater;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Finds the C library: where the property {@code cutwater.library} says, else in this jar. */
@SuppressWarnings("restricted")
final class NativeLibrary {
  private static final SymbolLookup SYMBOLS = open();

  private NativeLibrary() {}

  static MethodHandle function(String name, FunctionDescriptor descriptor) {
    MemorySegment address = SYMBOLS.find(name).orElseThrow(() -> new UnsatisfiedLinkError(
        "libcutwater_c.so has no " + name + ", so it is older than this jar. Use the two from one version."));
    return Linker.nativeLinker().downcallHandle(address, descriptor);
  }

  private static SymbolLookup open() {
    String chosen = System.getProperty("cutwater.library");
    if (chosen != null) {
      return SymbolLookup.libraryLookup(Path.of(chosen), Arena.global());
    }
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    String remedy = " Build libcutwater_c.so, and give its path with -Dcutwater.library.";
    try (InputStream packed = NativeLibrary.class.getResourceAsStream(platform + "/libcutwater_c.so")) {
      if (packed == null) {
        throw new UnsatisfiedLinkError("This jar has no library for " + platform + "." + remedy);
      }
      Path folder = Files.createTempDirectory("cutwater");
      Path file = folder.resolve("libcutwater_c.so");
      try {
        Files.copy(packed, file, StandardCopyOption.REPLACE_EXISTING);
        return SymbolLookup.libraryLookup(file, Arena.global());
      } finally {
        Files.deleteIfExists(file);
        Files.delete(folder);
      }
    } catch (IOException | IllegalArgumentException problem) {
      throw new UnsatisfiedLinkError("Cannot load the jar's library: " + problem + "." + remedy);
    }
  }
}
