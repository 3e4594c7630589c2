package cutwater;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each typed array function, against what NumPy gives. */
abstract class FunctionTest extends EachDevice {
  static class CpuFunctionTest extends FunctionTest {}

  static class CudaFunctionTest extends FunctionTest {}

  private Array m;
  private Array v;
  private Array s;
  private Array n;
  private Array k;
  private Array z;

  @BeforeEach
  void upload() {
    m = Array.of(new double[] {3, 1, 2, 6, 4, 5}, 2, 3);
    v = Array.of(new double[] {3, 1, 2});
    s = Array.of(new double[] {4, 1, 1, 3}, 2, 2);
    n = Array.of(new double[] {1, Double.NaN, 3});
    k = Array.of(new long[] {2, 0, 2});
    z = Array.of(MemorySegment.ofArray(new double[] {3, 6, 1, 2, 2, 4}), DType.COMPLEX128, 3);
  }

  @Test
  void arraysAreCreated() {
    check(Creation.zeros(2, 1), "2 1: 0 0");
    check(Creation.ones(of(2), DType.INT8), "2: 1 1");
    check(Creation.full(of(1), new Complex(1, 2)), "1: 1 2");
    check(Creation.arange(1, 6, 2), "3: 1 3 5");
    check(Creation.linspace(0, 1, 4, false), "4: 0 0.25 0.5 0.75");
    check(Creation.eye(2, 3, 1), "2 3: 0 1 0 0 0 1");
    check(Creation.tril(m), "2 3: 3 0 0 6 4 0");
    check(Creation.triu(m, 1), "2 3: 0 1 2 0 0 5");
    check(Creation.diag(m, 1), "2: 1 5");
    check(Creation.meshgrid(List.of(v, k), "ij").get(1), "3 3: 2 0 2 2 0 2 2 0 2");
  }

  @Test
  void viewsAreTaken() {
    check(Views.transpose(m), "3 2: 3 6 1 4 2 5");
    check(Views.matrixTranspose(m), "3 2: 3 6 1 4 2 5");
    check(Views.moveaxis(m, of(0), 1), "3 2: 3 6 1 4 2 5");
    check(Views.swapaxes(m, 0, 1), "3 2: 3 6 1 4 2 5");
    check(Views.ravel(m), "6: 3 1 2 6 4 5");
    check(Views.atLeast(v, 2), "1 3: 3 1 2");
    check(Views.reshape(m, of(3, 2), true), "3 2: 3 1 2 6 4 5");
    check(Views.flip(m, 1), "2 3: 2 1 3 5 4 6");
    check(Views.expandDims(v, 1), "3 1: 3 1 2");
    check(Views.squeeze(v.reshape(1, 3)), "3: 3 1 2");
    check(Views.rot90(m, 3), "3 2: 6 3 4 1 5 2");
    check(Views.diagonal(m, 1), "2: 1 5");
    check(Views.realView(z), "3: 3 1 2");
    check(Views.imagView(z), "3: 6 2 4");
    check(Views.viewAs(z, DType.FLOAT64), "6: 3 6 1 2 2 4");
    check(Views.unstack(m, 1).get(2), "2: 2 5");
    check(Views.split(m, 3, 1).get(1), "2 1: 1 4");
    check(Views.splitAt(v, 1).get(1), "2: 1 2");
    check(Views.arraySplit(v, 2).get(0), "2: 3 1");
    check(Views.slidingWindowView(v, 2), "2 2: 3 1 1 2");
  }

  @Test
  void arraysAreArranged() {
    check(Arranging.copy(m), "2 3: 3 1 2 6 4 5");
    check(Arranging.stack(List.of(v, v), 1), "3 2: 3 3 1 1 2 2");
    check(Arranging.vstack(List.of(m, v)), "3 3: 3 1 2 6 4 5 3 1 2");
    check(Arranging.hstack(List.of(v, v)), "6: 3 1 2 3 1 2");
    check(Arranging.columnStack(List.of(v, v)), "3 2: 3 3 1 1 2 2");
    check(Arranging.dstack(List.of(v, v)), "1 3 2: 3 3 1 1 2 2");
    check(Arranging.roll(m, of(1), 1), "2 3: 2 3 1 5 6 4");
    check(Arranging.tile(v, 2), "6: 3 1 2 3 1 2");
    check(Arranging.repeat(m, 2, 0), "4 3: 3 1 2 3 1 2 6 4 5 6 4 5");
    check(Arranging.pad(v, of(1, 2), "constant", List.of(8, 9)), "6: 8 3 1 2 9 9");
  }

  @Test
  void indicesChoose() {
    check(Indexing.gather(m, List.of(Indexing.ELLIPSIS, k)), "2 3: 2 3 2 5 6 5");
    check(Indexing.take(m, k, 1), "2 3: 2 3 2 5 6 5");
    check(Indexing.takeAlongAxis(v, k), "3: 2 3 2");
    check(Indexing.compress(v, Array.apply(Op.LESS, v, 3)), "2: 1 2");
    check(Indexing.nonzero(k).get(0), "2: 0 2");
    check(Indexing.flatnonzero(k), "2: 0 2");
    check(Indexing.argwhere(k), "2 1: 0 2");
  }

  @Test
  void elementFunctionsTakeOptions() {
    check(Numerics.elementwise("p - q", List.of(v, 1), DType.FLOAT32, "less_one", "q, p"), "3: -2 0 -1");
    check(Numerics.clip(v, null, 2), "3: 2 1 2");
    check(Numerics.isclose(v, v.add(0.25), 0.1, 0), "3: 1 0 0");
    check(Numerics.allclose(v, v), ": 1");
    check(Numerics.arrayEqual(n, n, true), ": 1");
    check(Numerics.around(v.divide(3), 1), "3: 1 0.3 0.7");
    check(Numerics.nanToNum(n, 7), "3: 1 7 3");
    check(Numerics.angle(z), "3: 1.10715 1.10715 1.10715");
    check(Numerics.deg2rad(v), "3: 0.0523599 0.0174533 0.0349066");
    check(Numerics.rad2deg(v), "3: 171.887 57.2958 114.592");
    check(Numerics.diff(m, 0), "1 3: 3 3 3");
    check(Numerics.gradient(v, 0, 2), "3: -1 -0.25 0.5");
  }

  @Test
  void reductionsAndScansRun() {
    check(Statistics.sum(m, of(0), true, null), "1 3: 9 5 7");
    check(Statistics.prod(m, 1), "2: 6 120");
    check(Statistics.min(m, 0), "3: 3 1 2");
    check(Statistics.max(m), ": 6");
    check(Statistics.argmin(m, 1), "2: 1 1");
    check(Statistics.argmax(m), ": 3");
    check(Statistics.any(k), ": 1");
    check(Statistics.all(k), ": 0");
    check(Statistics.mean(m, 1), "2: 2 5");
    check(Statistics.var(v, null, false, 1), ": 1");
    check(Statistics.stddev(v), ": 0.816497");
    check(Statistics.nansum(n), ": 4");
    check(Statistics.nanprod(n), ": 3");
    check(Statistics.nanmin(n), ": 1");
    check(Statistics.nanmax(n), ": 3");
    check(Statistics.nanmean(n), ": 2");
    check(Statistics.nanvar(n), ": 1");
    check(Statistics.nanstd(n), ": 1");
    check(Statistics.ptp(v), ": 2");
    check(Statistics.average(v, v), ": 2.33333");
    check(Statistics.median(m), ": 3.5");
    check(Statistics.countNonzero(k), ": 2");
    check(Statistics.bincount(k, v, 4), "4: 1 0 5 0");
    check(Statistics.cumulativeSum(v, null, null, true), "4: 0 3 4 6");
    check(Statistics.cumulativeProd(m, 1), "2 3: 3 3 6 6 24 120");
  }

  @Test
  void arraysAreSortedAndSearched() {
    check(Sorting.sort(m, -1, true), "2 3: 3 2 1 6 5 4");
    check(Sorting.argsort(k), "3: 1 0 2");
    check(Sorting.searchsorted(Sorting.sort(v), 2, "right"), ": 2");
    check(Sorting.unique(k, false, false, true, false).get(1), "2: 1 2");
    check(Sorting.isin(k, 2, true), "3: 0 1 0");
  }

  @Test
  void productsAreTaken() {
    check(Linalg.matmul(s, m), "2 3: 18 8 13 21 13 17");
    check(Linalg.tensordot(s, m, 1), "2 3: 18 8 13 21 13 17");
    check(Linalg.tensordotAxes(m, m, of(1), 1), "2 2: 14 32 32 77");
    check(Linalg.vecdot(m, v), "2: 14 32");
    check(Linalg.dot(m, v), "2: 14 32");
    check(Linalg.outer(v, k), "3 3: 6 0 6 2 0 2 4 0 4");
    check(Linalg.cross(m, v), "2 3: 0 0 0 3 3 -6");
    check(Linalg.trace(m, 1), ": 6");
    check(Linalg.einsum("ij,j->i", List.of(m, v)), "2: 14 32");
  }

  @Test
  void matricesAreFactored() {
    check(Linalg.solve(s, m), "2 3: 0.272727 -0.0909091 0.0909091 1.90909 1.36364 1.63636");
    check(Linalg.inv(s), "2 2: 0.272727 -0.0909091 -0.0909091 0.363636");
    check(Linalg.matrixPower(s, 3), "2 2: 75 38 38 37");
    check(Linalg.det(s), ": 11");
    check(Linalg.slogdet(s).logAbsDet(), ": 2.3979");
    check(Linalg.cholesky(s, "upper"), "2 2: 2 0.5 0 1.65831");
    check(Linalg.qr(m).r().map(Op.ABS), "2 3: 6.7082 4.02492 5.36656 0 0.894427 0.447214");
    check(Linalg.eigh(s).values(), "2: 2.38197 4.61803");
    check(Linalg.eigvalsh(s), "2: 2.38197 4.61803");
    check(Linalg.eig(s).values().map(Op.REAL).reduce(Reduction.MAX), ": 4.61803");
    check(Linalg.eigvals(s).map(Op.REAL).reduce(Reduction.MIN), ": 2.38197");
    check(Linalg.svd(m).s(), "2: 9.50803 0.77287");
    check(Linalg.svd(m, "reduced").vh().map(Op.ABS), "2 3: 0.703947 0.428667 0.566307 0.581199 0.805964 0.112382");
    check(Linalg.svdvals(m), "2: 9.50803 0.77287");
    check(Linalg.matrixRank(m), ": 2");
    check(Linalg.pinv(m), "3 2: 0.722222 -0.222222 -0.944444 0.444444 -0.111111 0.111111");
    check(Linalg.lstsq(Views.transpose(m), v).solution(), "2: 1 0");
    check(Linalg.lstsq(Views.transpose(m), v).singularValues(), "2: 9.50803 0.77287");
    check(Linalg.vectorNorm(m, 1), "2: 3.74166 8.77496");
    check(Linalg.matrixNorm(m, "nuc"), ": 10.2809");
    check(Linalg.norm(m, 1), ": 9");
  }

  @Test
  void signalsAreTransformed() {
    check(Fft.fft(v, 2), "2: 4 0 2 0");
    check(Fft.ifft(z, 2, -1, "forward"), "2: 4 8 2 4");
    check(Fft.rfft(v), "2: 6 0 1.5 0.866025");
    check(Fft.irfft(z), "4: 1.75 -0.75 0.75 1.25");
    check(Fft.hfft(z), "4: 7 5 3 -3");
    check(Fft.ihfft(v), "2: 2 0 0.5 -0.288675");
    check(Fft.fftn(s), "2 2: 9 0 1 0 1 0 5 0");
    check(Fft.ifftn(s), "2 2: 2.25 0 0.25 0 0.25 0 1.25 0");
    check(Fft.rfftn(s), "2 2: 9 0 1 0 1 0 5 0");
    check(Fft.irfftn(s), "2 2: 2.25 0.25 0.25 1.25");
    check(Fft.fftfreq(4, 0.5), "4: 0 0.5 -1 -0.5");
    check(Fft.rfftfreq(4), "3: 0 0.25 0.5");
    check(Fft.fftshift(v), "3: 2 3 1");
    check(Fft.ifftshift(v), "3: 1 2 3");
  }

  @Test
  void writesReachOnlyTheChosenElements() {
    Indexing.scatter(m, List.of(0, new Slice(1, 3)), 9);
    Indexing.scatterAdd(m, List.of(1, k), 10);
    check(m, "2 3: 3 9 9 16 4 25");
    check(m.get(Slice.ALL, null, of(2, 0)), "2 1 2: 9 3 25 16");
    Indexing.putAlongAxis(v, k, 0);
    Numerics.applyInPlace("add", v, 1);
    check(v, "3: 1 2 1");
    Array target = Creation.zeros(2, 2);
    Linalg.matmulInto(target, s, s);
    check(target.matmul(s), "2 2: 75 38 38 37");
  }

  @Test
  void aFileHoldsAnArray(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("m.npy");
    Creation.saveNpy(file, m);
    check(Creation.loadNpy(file), "2 3: 3 1 2 6 4 5");
    byte[] contents = Files.readAllBytes(file);
    assertEquals("NUMPY", new String(contents, 1, 5));
    check(Creation.loadNpy(contents), "2 3: 3 1 2 6 4 5");
    assertRefused(CutwaterException.class, "absent.npy", () -> Creation.loadNpy(folder.resolve("absent.npy")));
  }

  @Test
  void theArgumentsMayAskForManyResults() {
    List<Array> elements = Views.unstack(Array.arange(0, 40, 1, DType.INT32));
    assertEquals(40, elements.size());
    check(elements.getLast(), ": 39");
  }

  @Test
  void aVirtualThreadNamesItsStream() throws Exception {
    try (var threads = Executors.newVirtualThreadPerTaskExecutor(); var stream = new Stream(device)) {
      double[] product = threads.submit(() -> {
        Array row = Array.of(stream, MemorySegment.ofArray(new double[] {1, 2}), DType.FLOAT64, 2);
        Array zeros = Functions.call(stream, "zeros", 2).getFirst();
        assertEquals(device, zeros.device());
        Array sum = Functions.call(stream, "add", row, zeros).getFirst();
        double[] values = new double[3];
        Functions.call(stream, "matmul", sum, m).getFirst().copyTo(MemorySegment.ofArray(values), stream);
        return values;
      }).get();
      assertArrayEquals(new double[] {15, 9, 12}, product);
    }
  }

  @Test
  void eachDistributionHasItsMean() {
    try (Generator g = new Generator(7)) {
      long count = 4000;
      assertMean(0.5, g.random(count));
      assertMean(3, g.uniform(2, 4, count));
      assertMean(1.5, g.integers(1, 2, of(count), DType.INT64, true));
      assertMean(0, g.standardNormal(count));
      assertMean(5, g.normal(5, 0.5, count));
      assertMean(Math.exp(1.02), g.lognormal(1, 0.2, count));
      assertMean(1, g.standardExponential(count));
      assertMean(0.25, g.exponential(0.25, count));
      assertMean(2, g.standardGamma(2, count));
      assertMean(0.75, g.gamma(3, 0.25, count));
      assertMean(0.25, g.beta(1, 3, count));
      assertMean(2, g.chisquare(2, count));
      assertMean(1.5, g.poisson(1.5, count));
      assertMean(1, g.binomial(4, 0.25, count));
      check(g.choice(v, of(2), true, Array.of(new double[] {0, 0, 1}), 0), "2: 2 2");
      long[] ordered = Creation.arange(0, 30).toLongArray();
      Array shuffled = Array.of(ordered);
      g.shuffle(shuffled);
      for (Array mixed : List.of(shuffled, g.permutation(30))) {
        assertFalse(Arrays.equals(ordered, mixed.toLongArray()));
        assertArrayEquals(ordered, Arrays.stream(mixed.toLongArray()).sorted().toArray());
      }
    }
  }

  @Test
  void aGeneratorRepeatsFromItsState() {
    try (var g = new Generator(7); var shared = g.share(); var child = g.spawn(); var unseeded = new Generator()) {
      Generator.State start = g.state();
      assertEquals(new Generator.State(7, 0, 1), start);
      double[] first = g.random(4).toDoubleArray();
      assertEquals(4, shared.state().position());
      assertFalse(Arrays.equals(first, child.random(4).toDoubleArray()));
      assertFalse(Arrays.equals(first, unseeded.random(4).toDoubleArray()));
      shared.setState(start);
      assertArrayEquals(first, g.random(4).toDoubleArray());
    }
  }

  private static void assertMean(double expected, Array draws) {
    double[] values = draws.asType(DType.FLOAT64).toDoubleArray();
    assertEquals(4000, values.length);
    assertEquals(expected, Arrays.stream(values).average().orElseThrow(), 0.1);
    assertTrue(Arrays.stream(values).distinct().count() > 1);
  }

  private static long[] of(long... numbers) {
    return numbers;
  }

  /** {@code expected} is the shape, a colon, and the elements to six digits. A complex one is two numbers. */
  private static void check(Array result, String expected) {
    String[] parts = expected.split(":");
    assertArrayEquals(Arrays.stream(numbers(parts[0])).mapToLong(Math::round).toArray(), result.shape());
    boolean complex = result.dtype() == DType.COMPLEX128;
    double[] found = new double[(int) result.size() * (complex ? 2 : 1)];
    (complex ? result : result.asType(DType.FLOAT64)).copyTo(MemorySegment.ofArray(found));
    double[] wanted = numbers(parts[1]);
    assertEquals(wanted.length, found.length);
    for (int index = 0; index < wanted.length; ++index) {
      assertEquals(wanted[index], found[index], 1e-5 * Math.abs(wanted[index]) + 1e-9, expected);
    }
  }

  private static double[] numbers(String text) {
    return Arrays.stream(text.split(" ")).filter(word -> !word.isEmpty()).mapToDouble(Double::parseDouble).toArray();
  }
}
