package cutwater;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Kernels and variables, loaded on the device that was current. They keep it loaded after it is closed.
 * Import this class by name, since {@code java.lang} has one too.
 */
public final class Module extends Resource {
  private static final long ANY_SIZE = -1; // UINT64_MAX

  private Module(long handle) {
    super(handle, "cw_module_release");
  }

  /** Compiles CUDA C++ with NVRTC's options, or finds it in the cache. */
  public static Module compile(String source, String... options) {
    return compile(source, List.of(options), Map.of());
  }

  /** The same, with the texts of headers by their {@code #include} names. */
  public static Module compile(String source, List<String> options, Map<String, String> headers) {
    String[] words = List.copyOf(options).toArray(String[]::new);
    return new Module(Native.get("cw_module_compile", source, words, inTurn(headers), Device.CURRENT));
  }

  /** The same, with what messages call the source, and folders to search for headers. */
  public static Module compile(
      String source, String name, List<Path> folders, List<String> options, Map<String, String> headers) {
    String[] paths = folders.stream().map(Path::toString).toArray(String[]::new);
    String[] words = List.copyOf(options).toArray(String[]::new);
    return new Module(
        Native.get("cw_module_compile_with", source, name, paths, words, inTurn(headers), Device.CURRENT));
  }

  /** Compiles sources, given as text by name, and links them with link-time optimisation. */
  public static Module link(Map<String, String> sources, String... options) {
    String[] words = List.of(options).toArray(String[]::new);
    return new Module(Native.get("cw_module_link", inTurn(sources), words, null, Device.CURRENT));
  }

  private static String[] inTurn(Map<String, String> texts) {
    return texts.entrySet().stream()
        .flatMap(text -> List.of(text.getKey(), text.getValue()).stream())
        .toArray(String[]::new);
  }

  /** Loads PTX, a cubin or a fatbin, told apart by content. It needs no NVRTC. */
  public static Module load(byte[] image) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocateFrom(ValueLayout.JAVA_BYTE, image);
      return new Module(Native.get("cw_module_load", bytes, bytes.byteSize(), Device.CURRENT));
    }
  }

  /** The same, and tells a GPU's driver how to assemble PTX. A {@code maxRegisters} of 0 means no limit. */
  public static Module load(byte[] image, int maxRegisters, boolean lineInfo) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocateFrom(ValueLayout.JAVA_BYTE, image);
      return new Module(
          Native.get("cw_module_load_with", bytes, bytes.byteSize(), maxRegisters, lineInfo ? 1 : 0, Device.CURRENT));
    }
  }

  /** Loads an image from a file. */
  public static Module load(Path file) {
    return new Module(Native.get("cw_module_load_file", file.toString(), Device.CURRENT));
  }

  /** By its name in the source, such as "fill" or {@code "ns::scale<float, 4>"}. */
  public Kernel kernel(String name) {
    return new Kernel(Native.get("cw_module_kernel", this, name));
  }

  /** An array over a {@code __device__} or {@code __constant__} variable of exactly its size. */
  public Array symbol(String name, DType dtype, long... shape) {
    try (Memory memory = Memory.from("cw_module_symbol", this, name, dtype.bytes(shape))) {
      return memory.asArray(dtype, shape);
    }
  }

  /** A variable of any size as untyped memory, such as for a struct. */
  public Memory symbol(String name) {
    return Memory.from("cw_module_symbol", this, name, ANY_SIZE);
  }

  /** The compiler's warnings. */
  public String log() {
    return Native.string(Native.get("cw_module_log", this));
  }

  /** Writes PTX or a cubin for the device, as the file's name ends in ".ptx" or ".cubin". */
  public void save(Path file) {
    save(file, 0);
  }

  /** The same for an architecture, such as 90. */
  public void save(Path file, int architecture) {
    Native.call("cw_module_save", this, file.toString(), architecture);
  }

  /** What {@link #save} would write, as {@code form} is "ptx" or "cubin". An architecture of 0 is the device's. */
  public byte[] image(String form, int architecture) {
    long[] image = Native.getAll(2, "cw_module_image", this, form, architecture);
    return Native.bytes(image[0], image[1]);
  }

  /** The device that it is loaded on. */
  public Device device() {
    return new Device((int) query("device"));
  }

  /** Another owner of this module, which is closed by itself. */
  public Module share() {
    return new Module(sharedHandle());
  }

  /** Waits for the module's work and unloads it now. Its kernels and symbols can no longer be used. */
  public void unload() {
    Native.call("cw_module_close", this);
  }
}
