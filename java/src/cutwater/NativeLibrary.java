package cutwater;

import java.io.File;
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
import java.time.Duration;

/** Finds the C library: where the property {@code cutwater.library} says, else in this jar. */
@SuppressWarnings("restricted")
final class NativeLibrary {
  private static final String FILE = System.mapLibraryName("cutwater_c");
  private static final String FOLDER_PREFIX = "cutwater-library-";
  private static final SymbolLookup SYMBOLS = open();

  private NativeLibrary() {}

  static MethodHandle function(String name, FunctionDescriptor descriptor) {
    MemorySegment address = SYMBOLS.find(name).orElseThrow(() -> new UnsatisfiedLinkError(
        FILE + " has no " + name + ", so it is older than this jar. Use the two from one version."));
    return Linker.nativeLinker().downcallHandle(address, descriptor);
  }

  private static SymbolLookup open() {
    String chosen = System.getProperty("cutwater.library");
    if (chosen != null) {
      return SymbolLookup.libraryLookup(Path.of(chosen), Arena.global());
    }
    String system = System.getProperty("os.name").split(" ")[0]; // Windows adds its version.
    String platform = system + "-" + System.getProperty("os.arch");
    String remedy = " Build " + FILE + ", and give its path with -Dcutwater.library.";
    try (InputStream packed = NativeLibrary.class.getResourceAsStream(platform + "/" + FILE)) {
      if (packed == null) {
        throw new UnsatisfiedLinkError("This jar has no library for " + platform + "." + remedy);
      }
      Path folder = Files.createTempDirectory(FOLDER_PREFIX);
      Path file = folder.resolve(FILE);
      try {
        Files.copy(packed, file, StandardCopyOption.REPLACE_EXISTING);
        return SymbolLookup.libraryLookup(file, Arena.global());
      } finally {
        if (!remove(folder)) {
          removeEarlierCopies(folder.getParent());
        }
      }
    } catch (IOException | IllegalArgumentException problem) {
      throw new UnsatisfiedLinkError("Cannot load the jar's library: " + problem + "." + remedy);
    }
  }

  private static boolean remove(Path folder) {
    try {
      Files.deleteIfExists(folder.resolve(FILE));
      Files.delete(folder);
      return true;
    } catch (IOException inUse) {
      return false;
    }
  }

  /**
   * Windows removes no library while a process has it loaded, so each run removes those of runs that have ended. A
   * recent one is spared, since its process may be about to load it.
   */
  private static void removeEarlierCopies(Path temporaryFiles) {
    long recent = System.currentTimeMillis() - Duration.ofMinutes(1).toMillis();
    File[] folders = temporaryFiles.toFile().listFiles((parent, name) -> name.startsWith(FOLDER_PREFIX));
    for (File folder : folders == null ? new File[0] : folders) {
      if (folder.lastModified() < recent) {
        remove(folder.toPath());
      }
    }
  }
}
