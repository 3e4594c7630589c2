package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Fails when C gains something that Java lacks. */
class CoverageTest {
  private static final Path HEADER = Path.of("include/cutwater.h");

  /** Java writes each cw_value in place. {@link #valuesAreWhatTheMakersMake} compares it with these. */
  private static final List<String> MAKERS = List.of(
      "null", "bool", "integer", "unsigned", "real", "typed", "array", "memory", "table", "generator", "unchecked",
      "complex", "text", "integers", "list", "reads", "writes");

  /** The rows that {@link Array} reaches through a C function of their own. */
  private static final Set<String> ARRAY_METHODS = Set.of(
      "empty", "assign", "ascontiguousarray", "astype", "to_device", "copy2d", "concat", "permute_dims",
      "broadcast_to", "as_strided");

  private static final List<Class<?>> FAMILIES = List.of(
      Creation.class, Views.class, Arranging.class, Indexing.class, Numerics.class, Statistics.class, Sorting.class,
      Linalg.class, Fft.class, Generator.class);

  @Test
  void javaCallsEachFunctionOfTheHeaderAndNoOther() throws IOException {
    Set<String> called = new TreeSet<>();
    MAKERS.forEach(maker -> called.add("cw_value_" + maker));
    try (var sources = Files.list(Path.of("java/src/cutwater"))) {
      for (Path source : sources.toList()) {
        called.addAll(find("\"(cw_\\w+)\"", source));
      }
    }
    Set<String> declared = new TreeSet<>(find("CW_API [^;(]*\\b(cw_\\w+)\\(", HEADER));
    assertEquals(List.of(), declared.stream().filter(name -> !called.contains(name)).toList(), "Java lacks these.");
    assertEquals(List.of(), called.stream().filter(name -> !declared.contains(name)).toList(), "C lacks these.");
  }

  @Test
  void eachArrayFunctionHasAMethodWithAllItsParameters() throws IOException {
    List<Functions.Signature> functions = Functions.all();
    List<String> operations = Arrays.stream(Op.values()).map(op -> op.name().toLowerCase(Locale.ROOT)).toList();
    List<String> rows = find("CUTWATER_FUNCTION\\((\\w+)", Path.of("include/cutwater/functions.def"));
    assertTrue(functions.stream().map(Functions.Signature::name).toList().containsAll(rows));
    assertTrue(functions.contains(new Functions.Signature("matmul", "array a, array b", 1)));
    List<Method> methods = FAMILIES.stream().flatMap(family -> Arrays.stream(family.getMethods())).toList();
    assertEquals(List.of(), functions.stream()
        .filter(row -> !ARRAY_METHODS.contains(row.name()) && !operations.contains(row.name()))
        .filter(row -> methods.stream().noneMatch(method -> binds(method, row)))
        .toList());
  }

  @Test
  void eachEnumHasTheHeadersOrder() throws IOException {
    assertEquals(constants("CW_BOOL", "CW_"), names(DType.values()));
    assertEquals(constants("CW_SUM", "CW_"), names(Reduction.values()));
    assertEquals(constants("CW_READ", "CW_"), names(Memory.Mode.values()));
    assertEquals(constants("CW_VALUE_NULL", "CW_VALUE_"), names(Value.Kind.values()));
    for (Op op : Op.values()) {
      assertEquals(op, Op.named(op.name().toLowerCase(Locale.ROOT)));
    }
    for (DType dtype : DType.values()) {
      assertEquals(dtype.name().toLowerCase(Locale.ROOT), dtype.standardName());
    }
  }

  @Test
  void eachKindOfFailureHasAnException() throws IOException {
    List<String> statuses = find("X\\((CW_\\w+), \\d+\\)", HEADER);
    for (int status = 2; status < statuses.size(); ++status) {
      assertEquals(CutwaterException.class, CutwaterException.of(status, "").getClass().getSuperclass());
    }
    assertEquals("an unknown status: Why.", CutwaterException.of(statuses.size(), "Why.").getMessage());
  }

  @Test
  void valuesAreWhatTheMakersMake() throws Throwable {
    try (Arena arena = Arena.ofConfined(); var array = Array.of(new int[1]); var memory = Memory.allocate(1);
        var table = PointerTable.of(List.of(array)); var generator = new Generator(1)) {
      var makers = new Makers(arena, new ArrayList<>());
      makers.same(null, "null");
      makers.same(true, "bool", 1);
      makers.same(-3, "integer", -3L);
      makers.same(BigInteger.ONE.shiftLeft(63), "unsigned", Long.MIN_VALUE);
      makers.same(0.5, "real", 0.5);
      makers.same(new Scalar(3, DType.INT8), "typed", makers.make("integer", 3L), DType.INT8.ordinal());
      makers.same(array, "array", array.handle());
      makers.same(memory, "memory", memory.handle());
      makers.same(generator, "generator", generator.handle());
      makers.same(table, "table", table.handle());
      makers.pointing(new Kernel.Unchecked(arena.allocate(5)), "unchecked", 5);
      makers.pointing(new Complex(1, 2), "complex");
      makers.pointing("text", "text");
      makers.pointing(new long[2], "integers", 2);
      makers.pointing(List.of(1, 2, 3), "list", 3);
      makers.pointing(Kernel.reads(array), "reads", 1);
      makers.pointing(Kernel.writes(array, memory), "writes", 2);
      assertEquals(Set.copyOf(MAKERS), Set.copyOf(makers.compared));
    }
  }

  private record Makers(Arena arena, List<String> compared) {
    void same(Object content, String maker, Object... arguments) throws Throwable {
      assertArrayEquals(make(maker, arguments).toArray(JAVA_INT), write(content).toArray(JAVA_INT), maker);
      compared.add(maker);
    }

    /** For a maker whose first parameter is an address, which Java chooses. */
    void pointing(Object content, String maker, int... count) throws Throwable {
      MemorySegment written = write(content);
      long address = written.get(JAVA_LONG, 8);
      MemorySegment made = count.length == 0 ? make(maker, address) : make(maker, address, count[0]);
      assertArrayEquals(made.toArray(JAVA_INT), written.toArray(JAVA_INT), maker);
      compared.add(maker);
    }

    MemorySegment write(Object content) {
      boolean launch = content instanceof PointerTable || content instanceof Kernel.Reached;
      return Value.list(arena, launch ? Value.Use.LAUNCH : Value.Use.CALL, Arrays.asList(content));
    }

    MemorySegment make(String maker, Object... arguments) throws Throwable {
      MemoryLayout[] layouts = Arrays.stream(arguments).map(argument -> switch (argument) {
        case Integer _ -> JAVA_INT;
        case Long _ -> JAVA_LONG;
        case Double _ -> JAVA_DOUBLE;
        default -> Value.LAYOUT;
      }).toArray(MemoryLayout[]::new);
      var function = NativeLibrary.function("cw_value_" + maker, FunctionDescriptor.of(Value.LAYOUT, layouts));
      return (MemorySegment) function.bindTo(arena).invokeWithArguments(arguments);
    }
  }

  private static boolean binds(Method method, Functions.Signature row) {
    int receiver = method.getDeclaringClass() == Generator.class ? 1 : 0;
    return method.getName().equalsIgnoreCase(row.name().replace("_", ""))
        && method.getParameterCount() + receiver == row.parameters().split(", ").length;
  }

  private static List<String> constants(String first, String prefix) throws IOException {
    String body = find("enum \\{\\s*(" + first + ",[^}]*)\\}", HEADER).getFirst();
    return Arrays.stream(body.split(",")).map(name -> name.strip().substring(prefix.length())).toList();
  }

  private static List<String> names(Enum<?>[] constants) {
    return Arrays.stream(constants).map(Enum::name).toList();
  }

  /** Each match's first group, outside comments. */
  private static List<String> find(String pattern, Path file) throws IOException {
    String code = Files.readString(file).replaceAll("(?s)/\\*.*?\\*/|//[^\n]*", "");
    return Pattern.compile(pattern).matcher(code).results().map(match -> match.group(1)).toList();
  }
}
