"""Each line of these tables runs in NumPy and in cutwater, which must give, write or raise the same."""

import io
import warnings

import numpy as np
import pytest

import cutwater as cw

from expect import refused, same

NAN = np.nan
ARRAYS = {
    "v": np.array([3.0, -1.5, 4.0, 1.0, -5.0, 9.0]),
    "u": np.array([0.5, 1.0, 2.5, 3.0, 4.5, 7.0]),
    "m": np.array([[2.0, 7.0, 1.0], [8.0, 2.5, -8.0]]),
    "s": np.array([[4.0, 1.0, 2.0], [0.5, 3.0, -1.0], [2.0, 7.0, 5.0]]),
    "t": np.arange(24.0).reshape(2, 3, 4) ** 2 % 11,
    "gaps": np.array([[1.0, NAN, 3.0, 8.0], [NAN, 5.0, -2.0, NAN]]),
    "z": np.array([1 + 2j, -3j, 4, -1 - 1j]),
    "i": np.array([3, 1, 4, 1, 5, 0]),
    "j": np.array([5, 9, 2, 3]),
    "octets": np.uint8([[5, 200], [17, 255]]),
}

VALUES = """
xp.apply_along_axis(lambda line, k: line[:2] * k, 0, m, 2), xp.apply_over_axes(xp.sum, t, (0, -1))
xp.piecewise(v, [v < 0, v > 3], [xp.negative, 7, lambda x: x * 2]), xp.piecewise(v, v < 0, [1])
xp.ediff1d(m, to_end=[1.0, 2], to_begin=0.5)
xp.gradient(v, u), xp.gradient(v, u, edge_order=2)
xp.gradient(m, 3, axis=1), xp.gradient(i)
xp.interp(v, u, v, left=-7), xp.interp(v, u[:4], z), xp.interp(v, u, v, period=4)
xp.trapezoid(m), xp.trapezoid(m, u[:3]), xp.trapezoid(m, dx=0.5, axis=0)
xp.unwrap(v), xp.unwrap(i, period=4)
xp.asanyarray(v), xp.asarray_chkfinite([1.0, 2]), xp.require(m, "float32", ["F", "W"]).flags.f_contiguous
xp.zeros_like(np.ones((2, 3), "int8")), xp.full_like(m, u[:3]), xp.ones_like(m.T).strides
xp.digitize(v, u), xp.digitize(v, u[::-1], True)
xp.bincount(i[:0], u[:0], 2)
xp.histogram2d(v, u, (2, 3)), xp.histogram2d(v, u, [-5, 0, 9], weights=u, density=True)
xp.histogramdd(t.reshape(8, 3), 2, [(0, 5), None, (1, 9)])
[xp.histogram_bin_edges(t, rule) for rule in ("auto", "doane", "fd", "rice", "scott", "sqrt", "sturges")]
xp.choose(i % 2, [v, u]), xp.choose(i, [v, u, 0], mode="wrap"), xp.choose(i, m[0], mode="clip")
xp.choose(j % 2, [octets.ravel(), 7]), xp.geomspace(1e-300, 1e300, 4)[1:]
xp.histogramdd(m.T.astype("float32"), 3, [(0, 1), None])
xp.compress([0, 1, 1], m, 1), xp.extract(m > 2, m), xp.select([v < 0, v < 4], [u, 2], -1)
xp.ravel_multi_index((i, i), (6, 7), order="F"), xp.ravel_multi_index((i, i), (2, 3), ("wrap", "clip"))
xp.unravel_index(j, (2, 5)), xp.unravel_index(j, (2, 5), "F"), xp.ix_([0, 1], i > 2)
xp.place(m, m > 2, [10, 20]), xp.putmask(v, v < 2, u[:4]), m, v
xp.put(m.T, [0, 7, -2], [10, 20], "wrap"), xp.copyto(v, u, where=v < 0), m, v
xp.fill_diagonal(s, [1, 2]), xp.fill_diagonal(t.reshape(8, 3), -1, True), s, t
xp.common_type(i, v.astype("float32")), xp.min_scalar_type(300), xp.min_scalar_type(v)
xp.block([[m, m[:, :1]], [u[:3], 0]]), xp.append(m, u), xp.roll(v, 2.0), xp.resize(v, (2, 4))
xp.insert(m, 1, [10, 20], 1), xp.insert(v, [4, 0, -1], 7), xp.delete(m, [0, 2], 1), xp.delete(v, slice(1, 4))
xp.trim_zeros(i - 3), xp.trim_zeros(i, "b"), xp.trim_zeros(i * 0), xp.atleast_1d(2.5, v)
xp.array_equiv(m, m[None]), xp.array_equiv(m, v), xp.isrealobj(z)
xp.iscomplex(z), xp.isreal(z), xp.isneginf(v * np.inf), xp.isposinf(v * np.inf)
xp.diag_indices(3), xp.diag_indices_from(s), xp.diagflat(m[:, :1], 1), xp.mask_indices(3, xp.triu, 1)
xp.tril_indices(3, -1, 2), xp.triu_indices(2, 1, 3), xp.tril_indices_from(m), xp.triu_indices_from(m, 1)
xp.vander(v, 3), xp.vander(j, increasing=True)
xp.around(v / 7, 2), xp.i0(v), xp.sinc(v - 1), xp.real(v) is v
xp.nan_to_num(gaps, nan=u[:4]), xp.real_if_close(z * 0 + 1), xp.angle(z, True)
xp.packbits(i > 2), xp.packbits(octets, 0, "little"), xp.unpackbits(octets, 1, count=-3)
xp.unpackbits(octets)
xp.pad(m, 2, "linear_ramp", end_values=(1, 2)), xp.pad(v, (8, 1), "reflect", reflect_type="odd")
xp.pad(i, 2, "mean", stat_length=3), xp.pad(m, 1, "maximum"), xp.pad(v, 1, "median")
xp.poly(v[:3]), xp.poly(s), xp.sort(xp.roots([1, -3, 2, 0])), xp.roots([5 + 0j, 0])
xp.polyadd(v, u[:2]), xp.polysub(u[:2], v), xp.polymul(v, u[:2]), xp.polyder(v, 2), xp.polyint(v, 2, [1, 2])
xp.polyval(u[:3], m), xp.polyval(m, u[:3])
xp.polyfit(u, v, 2, full=True), xp.polyfit(u, v, 1, w=u, cov=True)
(p := xp.poly1d(u[:3]))(v), p * p - 2, p(p), p**2 / 4, p.deriv(), p.integ(), p[1], p[7]
(p := xp.poly1d(u[:3])).order, str(p), p == p, p.roots.size
xp.kron(m, u[:2]), xp.vdot(z, z[::-1]), xp.cross(s, m[0], axisa=0, axisc=0)
xp.matmul(t, t, axes=[(0, 1), (1, 0), (2, 0)]), xp.matmul(t, u[:3], axes=[(0, 1), 0, 1])
xp.einsum("ii->i", s).__setitem__(..., 0), xp.einsum("i...->...i", t).strides, xp.einsum("ji", m), s
xp.mgrid[m[:, :1] : m[:, 1:2] : len(m) * 1j, 0 : m[:, :1] : 2j], xp.ogrid[m[:, :1] : m[:, 1:2] : 3j, :2]
xp.round(b := v > 0), b.round(), xp.conj(b), b.conj(), b.conjugate(), xp.angle(b)
m == None, m != ..., object() == m, xp.empty((0, 3)).strides, xp.zeros((2, 0)).strides, m[:0].strides
xp.cumsum(abs(v) / 3, out=xp.zeros(len(v), "int8")), xp.cumprod(i, out=xp.zeros(i.size, bool))
xp.c_[v, u], xp.r_[1:4, 0, v], xp.r_["0,2,0", v, u], xp.r_[0:1:3j], xp.mgrid[3:], xp.ogrid[:2, 0:1:3j]
xp.fromfunction(lambda a, b: a * 10 + b, (2, 3)), xp.indices((2, 3)), xp.indices((2, 3), sparse=True)
xp.geomspace(1, 1000, 4), xp.geomspace(-u[:2], -8, 3, axis=1), xp.logspace(0, 2, 3, base=u[:2], axis=1)
xp.amax(m, 0), xp.amin(m), xp.nanargmax(gaps, 1), xp.nanargmin(gaps)
xp.nancumsum(gaps, 1), xp.nancumprod(gaps)
xp.mean(m, 0, out=j[:3]), xp.mean(m, 1, where=m > 0)
xp.intersect1d(i, j, return_indices=True), xp.setdiff1d(i, j), xp.union1d(i, j)
xp.setxor1d(i, j), xp.setxor1d(i, j, assume_unique=True), xp.unique(i.reshape(3, 2) % 2, True, True, True, 0)
xp.bartlett(5), xp.blackman(4), xp.hamming(5), xp.hanning(1), xp.hanning(0), xp.kaiser(5, 3)
[(xp.convolve(v, u[:4], mode), xp.correlate(u[:4], v, mode)) for mode in ("full", "same", "valid")]
xp.correlate(z, z[:2], "same"), xp.convolve(j, i), xp.convolve(xp.arange(1100.0), xp.ones(1100))
xp.sort_complex(v), xp.sort(v[xp.argpartition(v, 2)[:3]]), xp.lexsort((v, i))
xp.nanmedian(gaps, 1), xp.nanpercentile(gaps, [30, 80], 1), xp.nanquantile(gaps, 0.4, keepdims=True)
[xp.quantile(v, [0, 0.25, 0.5, 0.9], method=method) for method in ("nearest", "hazen", "closest_observation")]
xp.cov(m, fweights=[1, 2, 3], aweights=u[:3]), xp.cov(m.T, m[:1], False), xp.cov(m[:0]), xp.corrcoef(v, u)
xp.linalg.cond(s), xp.linalg.cond(s, 1), xp.linalg.cond(s * 0, "fro"), xp.linalg.lstsq(m.T, u[:3])
xp.linalg.multi_dot([u[:2], m, s, m.T]), xp.linalg.tensorinv(s[None], 2), xp.linalg.tensorsolve(s, m[0], (0,))
xp.linalg.qr(m.T, "raw"), xp.linalg.qr(z.reshape(1, 2, 2), "raw")
xp.fft.fftn(m, axes=(1, 0, 1)), xp.fft.irfftn(xp.fft.rfftn(m, (4, 2), (1, 1)), axes=(0, 0))
xp.fft.fft(v[:4], out=z) is z, xp.fft.rfft2(m, (-1, 4)), z
series.polycompanion(u[:4]), series.polyvalfromroots(v, u[:2]), series.polyvander(v, 2), series.polyval(v, m)
utilities.as_series([i, z]), utilities.trimcoef(u[::-1], 1), utilities.trimseq(i)
xp.lib.stride_tricks.as_strided(v, (2, 3), (16, 8))
xp.array_repr(m), xp.array_str(m, precision=1)
xp.format_float_positional(v[1]), xp.format_float_scientific(v[1])
xp.fromiter(range(3), "int8"), xp.fromstring("1 2.5", sep=" "), xp.genfromtxt(["1,", "3,4"], delimiter=",")
xp.savetxt(text := io.StringIO(), m), text.seek(0), xp.loadtxt(text)
"""

DEPRECATED = """
xp.row_stack([v, u])
xp.fft.rfftn(m, (2, 4))
xp.fft.fftn(m, (None, 4), (0, 1))
"""

ERRORS = """
xp.apply_along_axis(xp.sum, 2, m)
xp.apply_over_axes(lambda a, axis: a.sum(), t, 0)
xp.piecewise(v, [v < 0], [1, 2, 3])
xp.ediff1d(i, to_end=0.5)
xp.gradient(m, 1, 2, 3)
xp.gradient(v, u[:2])
xp.interp(v, u, v[:2])
xp.interp(z, u, v)
xp.asarray_chkfinite(gaps)
xp.require(m, None, ["C", "F"])
xp.digitize(v, v)
xp.digitize(z, u)
xp.histogram2d(v, u[:2])
xp.histogramdd(m, (2, 2))
xp.choose(i, [v, u])
xp.compress(m, v)
xp.select([v < 0], [1, 2])
xp.select([v], [1])
xp.place(v, v < 0, [])
xp.putmask(i, i > 0, v)
xp.ravel_multi_index((i, i), (2, 3))
xp.unravel_index(j, (2, 2))
xp.unravel_index(v, (2, 2))
xp.finfo("int8")
xp.insert(v, 9, 0)
xp.delete(v, 9)
xp.block([[v], v])
xp.roll(v, "a")
xp.roll(v, None)
xp.roll(m, [[1, 2]], 0)
xp.repeat(v[:2], [[1, 2]])
xp.reshape(v, 6, copy="no")
xp.indices((3,), bool)
xp.isposinf(z)
xp.diag_indices_from(m)
xp.tril_indices_from(v)
xp.fill_diagonal(octets, -1, True)
xp.vander(m)
xp.i0(z)
xp.nan_to_num(u[:4], nan=gaps)
xp.packbits(v)
xp.unpackbits(i)
xp.poly(m)
xp.roots(m)
xp.polyval(v[0, ...], v)
xp.polyder(v, -1)
xp.polyint(v, -1)
xp.polyint(v, 3, [1, 2])
xp.polyfit(u, v[:2], 1)
xp.poly1d(v) ** -1
xp.poly1d(v) ** 2.0
xp.vdot(v, z)
xp.cross(v, v)
xp.cross(1, v[:3])
xp.matmul(t, t, axes=[0, (1, 0), (2, 0)])
xp.einsum("ii->i", m)
xp.einsum("i,i", v, v, dtype="int64")
xp.r_["x", v]
xp.geomspace(0, 1)
xp.nanargmax(gaps[:1], 0)
xp.convolve(v, v[:0])
xp.correlate(v, u, "half")
xp.argpartition(v, 6)
xp.nanpercentile(v, 101)
xp.percentile(v, t)
xp.cov(t)
xp.cov(m, fweights=[1, 2])
xp.cov(m, fweights=[1, 2, 0.5])
xp.cov(m, aweights=[1, 2, -1])
xp.linalg.cond(m, 1)
xp.linalg.multi_dot([m])
xp.linalg.multi_dot([m, u[:3], m])
xp.linalg.tensorinv(m, 1)
xp.linalg.tensorsolve(m, u[:2])
series.polycompanion(u[:1])
series.polyvander(v, -1)
utilities.as_series([m])
utilities.trimcoef(v, -1)
"""


def lines(table):
    return pytest.mark.parametrize("line", table.strip().splitlines())


def run(line, xp):
    names = {name: xp.array(values) for name, values in ARRAYS.items()}
    modules = {"series": xp.polynomial.polynomial, "utilities": xp.polynomial.polyutils, "np": np, "io": io}
    return eval(line, {"xp": xp, "NAN": NAN, **modules, **names})


def agree(got, expected):
    if isinstance(expected, tuple | list):
        assert isinstance(got, tuple if isinstance(expected, tuple) else list)
        for pair in zip(got, expected, strict=True):
            agree(*pair)
    elif isinstance(expected, np.poly1d):
        assert isinstance(got, cw.poly1d)
        agree(got.coeffs, expected.coeffs)
    elif isinstance(got, cw.Array):
        np.testing.assert_allclose(got.numpy(), np.asarray(expected), 1e-9, 1e-9, strict=True)
    else:
        assert not isinstance(expected, np.ndarray)
        assert got == expected


@lines(VALUES)
def test_a_call_gives_what_numpy_gives(device, line):
    agree(run(line, cw), run(line, np))


@lines(DEPRECATED)
def test_what_numpy_deprecates_warns_and_works(device, line):
    with pytest.warns(DeprecationWarning, match="deprecated") as caught:
        got = run(line, cw)
    assert [each.filename for each in caught] == ["<string>"]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        agree(got, run(line.replace("row_stack", "vstack"), np))


@lines(ERRORS)
def test_a_bad_call_raises_what_numpy_raises(device, line):
    with pytest.raises((IndexError, OverflowError, RuntimeError, TypeError, ValueError)) as theirs:
        run(line, np)
    with refused(next(each for each in theirs.type.__mro__ if not each.__name__.startswith(("_", "UFunc")))):
        run(line, cw)


def test_names_that_numpy_has_dropped_do_what_their_successors_do(device):
    host = ARRAYS["m"]
    x = cw.asarray(host)
    same(cw.asfarray(ARRAYS["i"], "int8"), ARRAYS["i"].astype(float))
    same(cw.msort(x), np.sort(host, 0))
    same(cw.in1d(x, [2, 8]), np.isin(host, [2, 8]).ravel())
    same(cw.fromDlpack(x.__dlpack__()), host)
    same(cw.fix(x / -3), np.trunc(host / -3))
    with pytest.warns(DeprecationWarning, match="deprecated"):
        same(cw.cross(x[:, :2], x), np.cross(host * [1, 1, 0], host))
    assert (cw.alltrue, cw.sometrue, cw.cumproduct) == (cw.all, cw.any, cw.cumprod)
    assert (cw.round_, cw.trapz) == (cw.round, cw.trapezoid)


def test_calls_that_later_versions_of_numpy_change_do_what_they_did_in_2_4(device):
    v, m = cw.asarray(ARRAYS["v"]), cw.asarray(ARRAYS["m"])
    same(cw.digitize(v, [NAN, NAN]), [2, 2, 2, 2, 2, 2])
    same(cw.digitize(v, [1.0, 1, 3, NAN]), [3, 0, 3, 2, 0, 3])
    assert (cw.isfortran(m.T), cw.isfortran(v)) == (True, False)
    with refused(TypeError):
        cw.roots(v[0, ...])
    with refused(IndexError):
        cw.fft.rfft2(m, axes=())


def test_a_covariance_without_degrees_of_freedom_warns(device):
    with pytest.warns(RuntimeWarning, match="degrees of freedom"):
        same(cw.cov(cw.asarray([1.0, 2.0]), ddof=2), np.inf)


def test_byte_bounds_span_a_views_elements(device):
    host, x = ARRAYS["t"], cw.asarray(ARRAYS["t"])
    ours, theirs = cw.byte_bounds(x[::-1, 1:, ::2]), np.lib.array_utils.byte_bounds(host[::-1, 1:, ::2])
    assert [end - x.data.ptr for end in ours] == [end - host.ctypes.data for end in theirs]


def test_files_pass_to_and_from_numpy(device, tmp_path):
    host = ARRAYS["m"]
    cw.savez_compressed(tmp_path / "ours", cw.asarray(host), named=host.T)
    np.savez(tmp_path / "theirs", host, named=host.T)
    for load, name in (np.load, "ours.npz"), (cw.load, "theirs.npz"):
        with load(tmp_path / name) as archive:
            assert sorted(archive.files) == ["arr_0", "named"]
            same(archive["arr_0"], host)
            same(archive["named"], host.T)
    host.tofile(tmp_path / "raw")
    same(cw.fromfile(tmp_path / "raw"), host.ravel())


def test_subok_keeps_a_subclass(device):
    class Mine(cw.ndarray):
        pass

    x = cw.ones(2).view(Mine)
    for make in cw.copy, cw.empty_like, cw.zeros_like, cw.ones_like:
        assert (type(make(x, subok=True)), type(make(x, subok=False))) == (Mine, cw.Array)
    assert type(cw.full_like(x, 1, subok=True)) is Mine
    assert cw.asanyarray(x) is x


def test_memoize_remembers_until_it_is_cleared():
    calls = []
    remembering = cw.memoize(for_each_device=True)(calls.append)
    for device, argument in ("cpu:0", 1), ("cpu:0", 1), ("cpu:0", 2), ("cpu:1", 1):
        with cw.Device(device):
            remembering(argument)
    assert calls == [1, 2, 1]
    cw.clear_memo()
    with cw.Device("cpu:0"):
        remembering(1)
    assert calls == [1, 2, 1, 1]


def test_cupys_planning_switch_is_deprecated_and_remembered():
    for value in False, True:
        with pytest.warns(DeprecationWarning, match="enable_nd_planning"):
            cw.fft.config.enable_nd_planning = value
        with pytest.warns(DeprecationWarning, match="enable_nd_planning"):
            assert cw.fft.config.enable_nd_planning is value
