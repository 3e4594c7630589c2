package cutwater;

import java.util.ArrayList;
import java.util.List;

/**
 * Closes the arrays that its thread makes while it is open, so that an expression's temporaries need
 * no names.
 *
 * {@snippet :
 * try (Scope scope = new Scope()) {
 *   return scope.keep(a.add(b).pow(2));
 * }
 * }
 */
public final class Scope implements AutoCloseable {
  private static final ThreadLocal<Scope> INNERMOST = new ThreadLocal<>();

  private final Scope outer = INNERMOST.get();
  private final List<Array> arrays = new ArrayList<>();
  private int openAtLastLook;
  private boolean closed;

  /** Opens a scope on this thread. */
  public Scope() {
    INNERMOST.set(this);
  }

  static void adopt(Array array) {
    Scope scope = INNERMOST.get();
    if (scope != null) {
      scope.add(array);
    }
  }

  /** Lets an array outlive this scope, and returns it. It passes to the enclosing scope, if any. */
  public Array keep(Array array) {
    if (arrays.remove(array) && outer != null) {
      outer.add(array);
    }
    return array;
  }

  /** Closes the arrays that were not kept. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    if (INNERMOST.get() != this) {
      throw new CutwaterException.InvalidValue("Close scopes innermost first, on the thread that made them.");
    }
    closed = true;
    INNERMOST.set(outer);
    arrays.forEach(Array::close);
    arrays.clear();
  }

  /** A scope around a long loop forgets the arrays that were closed by hand, each time that it has doubled. */
  private void add(Array array) {
    if (arrays.size() > 2 * openAtLastLook) {
      arrays.removeIf(Array::isClosed);
      openAtLastLook = arrays.size();
    }
    arrays.add(array);
  }
}
