"""Runs each family of the library's kernels once, on narrow and wide types, and compares with NumPy."""

import numpy as np
import scipy

import cutwater as cw


def add_at(xp, target, indices, values):
    total = target.copy()
    xp.add.at(total, indices, values)
    return total


def assigned(target, indices, values):
    result = target.copy()
    result[indices] = values
    return result


def eliminated(a):
    a = a.copy()
    for i in range(1, len(a)):
        for j in range(i):
            a[i, j] -= a[i, :j].sum() - a[j, j]
    return a


def scipy_of(xp):
    return cw.scipy if xp is cw else scipy


def log_sum_exp(xp, x):
    top = x.max(0)
    return top + xp.log(xp.exp(x - top).sum(0))


def programs(rng):
    def whole(shape, dtype, end=8):
        return rng.integers(0, end, shape).astype(dtype)

    labels = whole(3000, "int64", 50)
    yield lambda xp, h: h[1:] * 2, whole(1001, "float16")
    yield lambda xp, u: ~xp.roll(u, (1, 1), (0, 1)) + u, whole((40, 64), "uint8")
    yield lambda xp, h: sum(xp.pad(h, 2)[1:-3, k : k + 61] for k in range(5)), whole((40, 61), "float16")
    yield lambda xp, a: eliminated(a), whole((12, 12), "int64")
    yield log_sum_exp, whole((3000, 40), "float32")
    yield lambda xp, z: xp.sqrt(z * z) + xp.exp(z * 0), whole(100, "complex128")
    yield lambda xp, x: xp.ascontiguousarray(x.T), whole((300, 200), "float32")
    yield lambda xp, x: xp.ascontiguousarray(x.transpose(2, 0, 1)), whole((90, 70, 3), "uint8")
    yield lambda xp, x: x.max(1) + x.var(1), whole((30, 3000), "float32")
    yield lambda xp, x: x - x.max(1, keepdims=True), whole((600, 100), "float16")
    yield lambda xp, x: x - x.max(0), whole((250, 1000), "float32")
    yield lambda xp, x: x.argmax(0) + x.mean(0), whole((3000, 40), "float64")
    yield (
        lambda xp, p, c: ((p[:, None] - c) ** 2).sum(2).min(1),
        whole((400, 4), "int32"),
        whole((5, 4), "int32"),
    )
    yield lambda xp, x: (xp.sqrt(x[:, None] + x) / (x + 1) % 9).sum(1), whole(70, "float32")
    yield lambda xp, x: xp.sin(x / 3 % 5) + 2, whole(70, "float64")
    yield lambda xp, u: xp.concat([u, u[:, 3:], u[:, :50]], axis=1), whole((9, 101), "uint8", 256)
    yield lambda xp, x, i: x[i], whole((50, 8), "int16"), labels
    yield lambda xp, x, i: assigned(x, i, i), whole(50, "int64"), labels
    yield lambda xp, x, i: assigned(x, i, i), whole(4_200_000, "int8"), whole(530_000, "int64", 4_200_000)
    yield add_at, whole(50, "float64"), labels, whole(3000, "float64")
    yield lambda xp, i, w: xp.bincount(i, w) + xp.bincount(i), labels, whole(3000, "float64")
    yield lambda xp, x: x[x > 3], whole(5000, "int8")
    yield lambda xp, x: xp.cumsum(x), whole(20000, "float64")
    yield lambda xp, x: xp.cumsum(x, axis=0), whole((100, 30), "int64")
    yield lambda xp, x: xp.sort(x), whole((5, 300), "float64", 1000)
    yield lambda xp, x: xp.argsort(x, stable=True), whole(33000, "float64", 1000)
    yield lambda xp, x, y: xp.searchsorted(x, y), np.arange(8, dtype="float32"), whole(100, "float32")
    yield lambda xp, x: xp.median(x), whole(17000, "float64", 1000)
    yield lambda xp, x: xp.partition(x, 9)[:, 9], whole((2, 1100), "int16", 1000)
    yield lambda xp, x: xp.histogram(x, 5)[0], whole(100, "float32")
    yield lambda xp, x, y: xp.interp(x, y, y * y), whole(100, "float32"), np.arange(0.5, 7)
    yield lambda xp, x: scipy_of(xp).ndimage.median_filter(x, 3), whole((20, 50), "float32")
    yield lambda xp, x: scipy_of(xp).ndimage.sobel(x), whole((20, 50), "float64")
    yield lambda xp, x: scipy_of(xp).ndimage.rotate(x, 20, order=1), whole((9, 9), "float64") + 1
    yield lambda xp, z: xp.fft.irfft(z) + 10, whole(33, "complex128")
    yield lambda xp, a: a @ a, whole((70, 70), "int32")
    yield (
        lambda xp, a, x: scipy_of(xp).sparse.csr_matrix(a) @ x,
        whole((40, 50), "float64", 2),
        whole(50, "float64"),
    )
    yield lambda xp, x: scipy_of(xp).signal.lfilter([1, 2], [1, -0.5], x), whole((3, 3000), "float64")
    yield (
        lambda xp, x: xp.cbrt(x) + xp.fmod(x, 3) + scipy_of(xp).special.gammaln(x + 1),
        whole(100, "float64"),
    )
    roots = whole((40, 3, 3), "complex64") + 1j * whole((40, 3, 3), "float32")
    definite = roots @ roots.conj().mT + 400 * np.eye(3, dtype="float32")
    yield lambda xp, a: xp.linalg.inv(a) + xp.linalg.cholesky(a) + 10, definite
    yield lambda xp, a: xp.linalg.det(a) + xp.linalg.solve(a, a[0, 0])[:, 0], definite.real.astype("float64")
    yield lambda xp, a: xp.linalg.eigh(a).eigenvalues, definite
    yield lambda xp, a: xp.linalg.svd(a).S, definite.real.astype("float64")


if __name__ == "__main__":
    for program, *inputs in programs(np.random.default_rng(0)):
        np.testing.assert_allclose(
            program(cw, *map(cw.asarray, inputs)).numpy(), program(np, *inputs), rtol=1e-5
        )
    assert abs(cw.random.default_rng(0).standard_normal(2000, cw.float32).mean().item()) < 0.2
    assert abs(cw.random.default_rng(0).gamma(2.0, size=2000).mean().item() - 2) < 0.2
