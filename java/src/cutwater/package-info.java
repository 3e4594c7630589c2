/**
 * Drives a GPU, or a CPU device that runs the same kernels.
 *
 * <p>{@link cutwater.Array} operations are deferred, and fuse into single kernels. {@link
 * cutwater.Linalg}, {@link cutwater.Fft} and their kin hold the other array functions. {@link
 * cutwater.Module} gives your own kernels, whose launches are checked. Any thread may use any object.
 * Closing one never waits, and never harms queued work, views or deferred results; an object that is
 * not closed is released after the garbage collector finds it.
 */
package cutwater;
