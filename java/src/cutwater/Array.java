package cutwater;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.function.Function;

/**
 * A strided view of device memory. Operands broadcast and promote as the Array API standard says, and
 * negative axes and indices count from the end.
 *
 * <p>An operation's result is deferred: it is computed, fused with the operations around it, when its
 * value is needed. It always has the value that it would have had if computed on its own line.
 */
public final class Array extends Resource {
  private record Layout(DType dtype, int device, long[] shape, long[] strides) {}

  Array(long handle) {
    super(handle, "cw_array_release");
    Scope.adopt(this);
  }

  static Array from(String function, Object... arguments) {
    return new Array(Native.get(function, arguments));
  }

  // Making arrays, on the current stream

  /** Uploads row-major values, which the caller may change once this returns. */
  public static Array of(MemorySegment values, DType dtype, long... shape) {
    return of(null, values, dtype, shape);
  }

  /** The same, on a stream instead of the current one. */
  public static Array of(Stream stream, MemorySegment values, DType dtype, long... shape) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment host = values.isNative() ? values : arena.allocate(values.byteSize()).copyFrom(values);
      return from("cw_array_upload", host, host.byteSize(), dtype.ordinal(), shape, (long) shape.length, stream);
    }
  }

  /** Uploads float64 values. With no shape, the result has one axis. */
  public static Array of(double[] values, long... shape) {
    return of(MemorySegment.ofArray(values), DType.FLOAT64, orFlat(shape, values.length));
  }

  /** Uploads float32 values. With no shape, the result has one axis. */
  public static Array of(float[] values, long... shape) {
    return of(MemorySegment.ofArray(values), DType.FLOAT32, orFlat(shape, values.length));
  }

  /** Uploads int64 values. With no shape, the result has one axis. */
  public static Array of(long[] values, long... shape) {
    return of(MemorySegment.ofArray(values), DType.INT64, orFlat(shape, values.length));
  }

  /** Uploads int32 values. With no shape, the result has one axis. */
  public static Array of(int[] values, long... shape) {
    return of(MemorySegment.ofArray(values), DType.INT32, orFlat(shape, values.length));
  }

  /** Uploads int16 values. With no shape, the result has one axis. */
  public static Array of(short[] values, long... shape) {
    return of(MemorySegment.ofArray(values), DType.INT16, orFlat(shape, values.length));
  }

  /** Uploads int8 values. With no shape, the result has one axis. */
  public static Array of(byte[] values, long... shape) {
    return of(MemorySegment.ofArray(values), DType.INT8, orFlat(shape, values.length));
  }

  /** An array whose contents are unset. */
  public static Array empty(DType dtype, long... shape) {
    return from("cw_array_empty", dtype.ordinal(), shape, (long) shape.length, null);
  }

  /** An array of one value. */
  public static Array full(Number value, DType dtype, long... shape) {
    return from("cw_array_full", new Value(value), dtype.ordinal(), shape, (long) shape.length, null);
  }

  /** {@code start}, {@code start + step} and so on, short of {@code stop}. */
  public static Array arange(Number start, Number stop, Number step, DType dtype) {
    return from("cw_array_arange", new Value(start), new Value(stop), new Value(step), dtype.ordinal(), null);
  }

  // Reading

  /** The element type. */
  public DType dtype() {
    return layout().dtype;
  }

  /** The length of each axis. */
  public long[] shape() {
    return layout().shape;
  }

  /** The step along each axis, in elements. */
  public long[] strides() {
    return layout().strides;
  }

  /** The number of elements. */
  public long size() {
    return query("size");
  }

  /** Whether it is row-major with no gaps. */
  public boolean isContiguous() {
    return query("is_contiguous") != 0;
  }

  /** Another owner of this array, which is closed by itself. */
  public Array share() {
    return new Array(sharedHandle());
  }

  /** The device that holds the elements. */
  public Device device() {
    return new Device(layout().device);
  }

  /** Enqueues the work that this array needs, and returns it. */
  public Array eval() {
    return eval(null);
  }

  /** The same, on {@code stream} instead of the stream that was current when this was made. */
  public Array eval(Stream stream) {
    Native.call("cw_array_eval", this, stream);
    return this;
  }

  /** Waits, and writes the elements in row-major order to a segment of exactly their size. */
  public void copyTo(MemorySegment target) {
    Native.writing(target, host -> Native.call("cw_array_download", this, host, host.byteSize()));
  }

  /** The same, on a stream. */
  public void copyTo(MemorySegment target, Stream stream) {
    Native.writing(target, host -> Native.call("cw_array_download_on", this, host, host.byteSize(), stream));
  }

  /** Waits, and gives the elements of a float64 array in row-major order. */
  public double[] toDoubleArray() {
    return download(DType.FLOAT64, host -> host.toArray(JAVA_DOUBLE));
  }

  /** Waits, and gives the elements of a float32 array in row-major order. */
  public float[] toFloatArray() {
    return download(DType.FLOAT32, host -> host.toArray(JAVA_FLOAT));
  }

  /** Waits, and gives the elements of an int64 array in row-major order. */
  public long[] toLongArray() {
    return download(DType.INT64, host -> host.toArray(JAVA_LONG));
  }

  /** Waits, and gives the elements of an int32 array in row-major order. */
  public int[] toIntArray() {
    return download(DType.INT32, host -> host.toArray(JAVA_INT));
  }

  /** Waits, and gives the elements of an int16 array in row-major order. */
  public short[] toShortArray() {
    return download(DType.INT16, host -> host.toArray(JAVA_SHORT));
  }

  /** Waits, and gives the elements of an int8 array in row-major order. */
  public byte[] toByteArray() {
    return download(DType.INT8, host -> host.toArray(JAVA_BYTE));
  }

  // Views

  /** The view from {@code start} up to {@code stop} along an axis. */
  public Array slice(int axis, long start, long stop) {
    return slice(axis, start, stop, 1);
  }

  /** The same with a step, under Python's rules. Long's least and greatest values are the open ends. */
  public Array slice(int axis, long start, long stop, long step) {
    return from("cw_array_slice", this, (long) axis, start, stop, step);
  }

  /** The view of one position along an axis, without that axis. */
  public Array select(int axis, long index) {
    return from("cw_array_select", this, (long) axis, index);
  }

  /** A view with the axes in the given order. */
  public Array permuteDims(long... axes) {
    return from("cw_array_permute_dims", this, axes, (long) axes.length);
  }

  /** The elements in a new shape, in which one length may be -1. It copies only where no view exists. */
  public Array reshape(long... shape) {
    return from("cw_array_reshape", this, shape, (long) shape.length);
  }

  /** A view that repeats elements to fill the shape. It cannot be written. */
  public Array broadcastTo(long... shape) {
    return from("cw_array_broadcast_to", this, shape, (long) shape.length);
  }

  /** Any view that lies within the storage. {@code offset} counts from this array's first element. */
  public Array asStrided(long[] shape, long[] strides, long offset) {
    if (shape.length != strides.length) {
      throw new CutwaterException.InvalidValue(
          "A shape of %d axes needs as many strides, got %d.".formatted(shape.length, strides.length));
    }
    return from("cw_array_as_strided", this, shape, strides, (long) shape.length, offset);
  }

  /** The memory of a contiguous array. {@link Memory#asArray} is the reverse. */
  public Memory memory() {
    return Memory.from("cw_array_memory", this);
  }

  // DLPack 1.x

  /**
   * Takes over a {@code DLManagedTensorVersioned} whose pending work is on {@code stream}, unless this throws. A
   * read-only one is copied. The pointer cannot be checked.
   */
  public static Array fromDLPack(MemorySegment tensor, Stream stream) {
    return from("cw_array_from_dlpack", tensor, stream);
  }

  /** Lends this array, ready for work on {@code stream}, until the consumer calls the tensor's deleter. */
  public MemorySegment toDLPack(Stream stream) {
    return MemorySegment.ofAddress(Native.get("cw_array_to_dlpack", this, stream));
  }

  // Copies

  /** Writes an Array or a number here, broadcast and cast. It may overlap this view: it is read first. */
  public void assign(Object value) {
    Native.call("cw_array_assign", this, new Value(value));
  }

  /** A row-major copy, of this type or another. */
  public Array asType(DType dtype) {
    return from("cw_array_astype", this, dtype.ordinal());
  }

  /** A view of this array if it is row-major with no gaps, else a copy that is. */
  public Array contiguous() {
    return from("cw_array_ascontiguousarray", this);
  }

  /** A view of this array if it is on the device, else a copy there. */
  public Array toDevice(Device device) {
    return from("cw_array_to_device", this, device.position());
  }

  /** Joins arrays along an axis. */
  public static Array concat(int axis, Array... arrays) {
    return from("cw_array_concat", arrays, (long) arrays.length, (long) axis);
  }

  /**
   * Copies a block of rows from a contiguous array of this type to this one, in one launch. Strides and offsets
   * count elements.
   */
  public void copy2d(
      Array source, long rows, long columns, long stride, long sourceStride, long offset, long sourceOffset) {
    Native.call("cw_array_copy2d", this, source, rows, columns, stride, sourceStride, offset, sourceOffset);
  }

  // Operations

  /** Any element-wise operation. Each operand is an Array, a number, a boolean, a Scalar or a Complex. */
  public static Array apply(Op op, Object... operands) {
    try (Arena arena = Arena.ofConfined()) {
      return from("cw_array_apply", op.ordinal(), Value.list(arena, operands), (long) operands.length);
    } finally {
      Reference.reachabilityFence(operands);
    }
  }

  /**
   * The same for CUDA C++ that computes one element: a function, or an expression such as {@code "a * x + y"},
   * whose operands are its single small letters in the alphabet's order.
   */
  public static Array elementwise(String code, Object... operands) {
    try (Arena arena = Arena.ofConfined()) {
      return from("cw_array_elementwise", code, Value.list(arena, operands), (long) operands.length);
    } finally {
      Reference.reachabilityFence(operands);
    }
  }

  /** An operation of one operand, such as {@link Op#SQRT}. */
  public Array map(Op op) {
    return apply(op, this);
  }

  /** Each element plus an Array's, or a number. */
  public Array add(Object other) {
    return apply(Op.ADD, this, other);
  }

  /** Each element minus an Array's, or a number. */
  public Array subtract(Object other) {
    return apply(Op.SUBTRACT, this, other);
  }

  /** Each element times an Array's, or a number. */
  public Array multiply(Object other) {
    return apply(Op.MULTIPLY, this, other);
  }

  /** Each element divided by an Array's, or a number. */
  public Array divide(Object other) {
    return apply(Op.DIVIDE, this, other);
  }

  /** Each element to the power of an Array's, or a number. */
  public Array pow(Object other) {
    return apply(Op.POW, this, other);
  }

  /** The matrix product. {@link Linalg} has the other products. */
  public Array matmul(Array other) {
    return Linalg.matmul(this, other);
  }

  /** The elements that indices choose, under NumPy's rules. {@link Indexing} says what an index may be. */
  public Array get(Object... indices) {
    return Indexing.gather(this, Arrays.asList(indices));
  }

  /** Reduces over the axes, or over all if none is given. */
  public Array reduce(Reduction reduction, long... axes) {
    return reduce(reduction, false, axes);
  }

  /** The same; {@code keepDims} leaves each reduced axis in the result, with length one. */
  public Array reduce(Reduction reduction, boolean keepDims, long... axes) {
    long[] chosen = axes.length == 0 ? null : axes;
    return from("cw_array_reduce", reduction.ordinal(), this, chosen, (long) axes.length, keepDims ? 1 : 0);
  }

  @Override
  public String toString() {
    return "Array of " + dtype() + " " + Arrays.toString(shape());
  }

  private static long[] orFlat(long[] shape, int length) {
    return shape.length == 0 ? new long[] {length} : shape;
  }

  private <T> T download(DType expected, Function<MemorySegment, T> convert) {
    Layout layout = layout();
    if (layout.dtype != expected) {
      throw new CutwaterException.InvalidType(
          "The array holds %s, not %s. Convert it with asType.".formatted(layout.dtype, expected));
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment host = arena.allocate(expected.bytes(layout.shape), Long.BYTES);
      copyTo(host);
      return convert.apply(host);
    }
  }

  /** It excludes {@code close}, since the two lists last only as long as the handle. */
  private synchronized Layout layout() {
    long[] facts = Native.getAll(5, "cw_array_describe", this);
    long ndim = facts[2];
    return new Layout(
        DType.values()[(int) facts[0]], (int) facts[1], Native.longs(facts[3], ndim), Native.longs(facts[4], ndim));
  }
}
