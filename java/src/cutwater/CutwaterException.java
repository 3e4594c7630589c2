package cutwater;

/** The base of every exception that cutwater throws. */
@SuppressWarnings("serial")
public sealed class CutwaterException extends RuntimeException {
  CutwaterException(String message) {
    super(message);
  }

  /** The numbers are those of CW_STATUSES in cutwater.h. */
  static CutwaterException of(int status, String message) {
    return switch (status) {
      case 1 -> new CutwaterException(message);
      case 2, 8 -> new Closed(message);
      case 3 -> new LaunchRefused(message);
      case 4 -> new InvalidValue(message);
      case 5 -> new InvalidType(message);
      case 6 -> new OutOfRange(message);
      case 7 -> new Overflow(message);
      case 9 -> new CompileFailed(message);
      case 10 -> new LoadFailed(message);
      case 11 -> new OutOfMemory(message);
      case 12 -> new DeviceFailed(message);
      case 13 -> new KernelFault(message);
      case 14 -> new CaptureRefused(message);
      case 15 -> new LinalgFailed(message);
      default -> new CutwaterException(Native.text("cw_status_name", status) + ": " + message); // A newer library's.
    };
  }

  /** The reverse, as far as C tells the failures of a callback apart. */
  static int statusOf(Throwable problem) {
    return switch (problem) {
      case LaunchRefused _ -> 3;
      case CompileFailed _ -> 9;
      case LoadFailed _ -> 10;
      case OutOfMemory _ -> 11;
      default -> 1;
    };
  }

  /** An object was used after it was closed, or after its module was unloaded. */
  public static final class Closed extends CutwaterException {
    Closed(String message) {
      super(message);
    }
  }

  /** A launch's argument or size does not suit the kernel. Nothing ran. */
  public static final class LaunchRefused extends CutwaterException {
    LaunchRefused(String message) {
      super(message);
    }
  }

  /** A shape, size, axis, name or setting that does not suit the call. */
  public static final class InvalidValue extends CutwaterException {
    InvalidValue(String message) {
      super(message);
    }
  }

  /** An element type or a class that the call does not take. */
  public static final class InvalidType extends CutwaterException {
    InvalidType(String message) {
      super(message);
    }
  }

  /** An index or a range outside its array. */
  public static final class OutOfRange extends CutwaterException {
    OutOfRange(String message) {
      super(message);
    }
  }

  /** A number that does not fit the element type that it must take. */
  public static final class Overflow extends CutwaterException {
    Overflow(String message) {
      super(message);
    }
  }

  /** Source did not compile, or NVRTC is missing. The message holds the log, or the remedy. */
  public static final class CompileFailed extends CutwaterException {
    CompileFailed(String message) {
      super(message);
    }
  }

  /** An image could not be loaded, or lacks the kernel or symbol that was asked for. */
  public static final class LoadFailed extends CutwaterException {
    LoadFailed(String message) {
      super(message);
    }
  }

  /** Something that a graph cannot hold was asked for in a capture. */
  public static final class CaptureRefused extends CutwaterException {
    CaptureRefused(String message) {
      super(message);
    }
  }

  /** A device, or the host, has too little memory left. */
  public static final class OutOfMemory extends CutwaterException {
    OutOfMemory(String message) {
      super(message);
    }
  }

  /** A device does not exist or cannot be used. */
  public static final class DeviceFailed extends CutwaterException {
    DeviceFailed(String message) {
      super(message);
    }
  }

  /** A kernel did something illegal. The first wait after the launch throws this. */
  public static final class KernelFault extends CutwaterException {
    KernelFault(String message) {
      super(message);
    }
  }

  /** A matrix does not suit a function of {@link Linalg}: it is singular, say. */
  public static final class LinalgFailed extends CutwaterException {
    LinalgFailed(String message) {
      super(message);
    }
  }
}
