"""References with more digits and range than the type under test.

On Windows, NumPy's long double is only a double. There, mpmath's numbers in arrays of objects take its
place for float64. Python's `cmath` replaces the C library's complex functions, which overflow early and miss
special values.
"""

import cmath
import math

import numpy as np

HAS_LONG_DOUBLE = np.finfo(np.longdouble).nmant > np.finfo(np.float64).nmant

if not HAS_LONG_DOUBLE:
    from mpmath import mp

    mp.prec = 113
    mp.mpc.sqrt, mp.mpc.log = (
        (lambda z: mp.sqrt(z)),
        (lambda z: mp.log(z)),
    )  # NumPy calls an object's methods.

REAL_FUNCTIONS = {
    "pow": lambda x, y: x**y,
    "log2": lambda x: mp.log(x, 2),
    "logaddexp": lambda x, y: max(x, y) + mp.log1p(mp.exp(-abs(x - y))),
}

# NumPy's numeric types that no array holds.
LONG_TYPES = [np.longdouble, np.clongdouble] if HAS_LONG_DOUBLE else []


def extended(host):
    """The same values, in a type whose arithmetic is more exact."""
    if HAS_LONG_DOUBLE or host.real.itemsize < 8:
        return host.astype(np.clongdouble if host.dtype.kind == "c" else np.longdouble)
    return np.frompyfunc(mp.convert, 1, 1)(host)


def rounded(exact):
    """In the widest of NumPy's own types."""
    if np.asarray(exact).dtype != object:
        return exact
    values = np.asarray(exact).astype(complex)
    return values if values.imag.any() else values.real


def real_function(name, function, operands):
    """NumPy's `function` in extended precision. Special values come from NumPy, since mpmath has no -0."""
    results = function(*(x.astype(np.float64).astype(np.longdouble) for x in operands))
    if HAS_LONG_DOUBLE or operands[0].itemsize < 8:
        return results
    ordinary = np.all([np.isfinite(x) & (x != 0) for x in (results, *operands)], axis=0)
    exact = extended(results)
    precise = np.frompyfunc(REAL_FUNCTIONS.get(name) or getattr(mp, name), len(operands), 1)
    exact[ordinary] = precise(*(extended(x[ordinary]) for x in operands))
    return exact


def complex_function(name, z):
    """The function with the C standard's branch cuts and special values."""
    if HAS_LONG_DOUBLE:
        values = getattr(np, name)(z.astype(np.clongdouble))
        if name == "acosh":  # C17 changed this, and older wheels of NumPy follow C99.
            values[(z.real == 0) & np.isnan(z.imag)] = complex(math.nan, math.pi / 2)
        return values
    if name == "log2":
        return (complex_function("log", z).view(float) / math.log(2)).view(complex)
    return np.array([by_cmath(name, each) for each in z.tolist()])


def by_cmath(name, z):
    """`cmath` raises an error where C raises a flag, so those values are found in other ways."""
    # C17 changed these, and older versions of Python follow C99.
    if name == "tan" and z.imag == 0 and not cmath.isfinite(z):
        return complex(math.nan, z.imag)
    if name == "tanh" and z.real == 0 and not cmath.isfinite(z):
        return complex(z.real, math.nan)
    if name == "acosh" and z.real == 0 and cmath.isnan(z):
        return complex(math.nan, math.pi / 2)
    function = getattr(cmath, name)
    try:
        return function(z)
    except OverflowError:
        return complex(getattr(mp, name)(z))
    except ValueError:
        if cmath.isfinite(z):  # A pole.
            return getattr(np, name)(z)
        # An infinite angle gives what a NaN gives.
        return function(
            complex(math.nan, z.imag) if name in ("sin", "cos", "tan") else complex(z.real, math.nan)
        )
