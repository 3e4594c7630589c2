"""Reading and assigning by arrays of indices and by masks."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same

I = np.array([2, -1, 0, 2])  # noqa: E741
J = np.array([[1], [-3]])
ROWS = np.array([True, False, True])
PLANE = np.arange(20).reshape(4, 5) % 3 == 0

# Of an array of shape (3, 4, 5).
KEYS = {
    "one array": (I,),
    "a middle axis": (slice(None), I),
    "the last axis": (..., J),
    "neighbours stay in place": (slice(None), I, J),
    "a slice between them puts them first": (I, slice(None, None, -2), J),
    "so does a new axis": (slice(None), I, None, I),
    "and an empty ellipsis": (slice(None), I, ..., I),
    "an integer counts as an array": (1, slice(1, 3), I),
    "a 0-d array": (slice(None), np.array(2)),
    "no indices": (slice(None), I[:0]),
    "nothing beside them": (I, slice(0, 0)),
    "a leading mask": (ROWS,),
    "a mask over the last axes": (slice(None), PLANE),
    "a mask beside an array": (ROWS, slice(None), J),
    "a mask apart from an integer": (1, None, PLANE),
    "a true 0-d mask": (slice(None), np.array(True)),
    "a false 0-d mask": (np.array(False),),
}


def uploaded(key):
    return tuple(cw.asarray(part) if isinstance(part, np.ndarray) else part for part in key)


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
def test_an_index_reads_what_numpy_does(device, key):
    host, x = numbered((3, 4, 5))
    same(x[uploaded(key)], host[key])
    same(x[key], host[key])


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
def test_an_index_assigns_what_numpy_does(device, key):
    host, x = numbered((3, 4, 5))
    values = -numbered(host[key].shape)[0]
    host[key] = values
    x[uploaded(key)] = cw.asarray(values)
    same(x, host)
    np.add.at(host, key, values)
    cw.scatter_add(x, key, values)
    same(x, host)


def test_lists_and_bools_are_indices_and_lists_are_values(device):
    host, x = numbered((3, 4))
    for key in ([2, 0], [], ([0, 1], (2, 3)), [True, False, True], True, (False, 1), np.True_):
        same(x[key], host[key])
    same(x[1, np.False_], host[1, np.False_])
    for array in (host, x):
        array[[0, 2]] = [[1.5], [2]]
        array[1] = (9, 8, 7, 6)
        array[:, 0] = np.array([0.5, -1.5, 3])
        array[[1], [1]] = np.int8(-4)
    same(x, host)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint64"])
def test_indices_have_any_integer_type(device, dtype):
    host, x = numbered((300,))
    indices = np.array([5, 127, 0, -128 if dtype[0] == "i" else 299], dtype)
    same(x[cw.asarray(indices)], host[indices])


@pytest.mark.parametrize("dtype", ["bool", "bfloat16", "complex64", "complex128"])
def test_elements_have_any_type(device, dtype):
    host, x = numbered((6,), dtype)
    values = np.array([0, 7, 8, 9]).astype(dtype)
    host[I] = values
    x[I] = values
    same(x, host)
    same(x[I], host[I])


@pytest.mark.parametrize(
    "view",
    [np.s_[:, :32], np.s_[:, 1:38], np.s_[::-1, ::-1], np.s_[:, ::3], np.s_[:, 4:7]],
    ids=["aligned", "unaligned", "flipped", "strided", "short"],
)
def test_rows_of_any_layout_are_gathered_and_scattered(device, view):
    host, x = numbered((50, 40))
    rows = np.random.default_rng(1).integers(-50, 50, 70)
    same(x[view][rows], host[view][rows])
    values = -numbered(host[view][rows].shape)[0]
    host[view][rows] = values
    x[view][rows] = values
    same(x, host)


def test_rows_of_an_odd_pitch_are_gathered(device):
    host, x = numbered((9, 67), "uint16")
    same(x[:, :64][I], host[:, :64][I])


@pytest.mark.parametrize(
    "text",
    [
        "v[i] * 2 + 1",
        "v[(i + 1) % 40]",
        "v[i[i]] - v[:1]",
        "xp.sum(v[i])",
        "xp.sum(m[i], axis=0)",
        "xp.max(m[:, i], axis=1)",
        "m[i] - xp.max(m[i], axis=1, keepdims=True) * v[i][:, None]",
        "m[i[:, None], i][1:, ::-1]",
        "xp.take_along_axis(m, m % 7, axis=1) + 1",
    ],
)
def test_a_gather_fuses_into_one_launch(device, text):
    host = {"v": numbered((40,), "int64")[0], "m": numbered((40, 40), "int64")[0]}
    host["i"] = np.random.default_rng(2).integers(-40, 40, 41)
    arrays = {name: cw.asarray(values) for name, values in host.items()}
    with counts(launches=1):
        got = eval(text, {"xp": cw, **arrays}).numpy()
    same(got, eval(text, {"xp": np, **host}))


def test_tables_and_indices_may_be_deferred(device):
    host, x = numbered((5, 8))
    same((x * 2)[cw.argmax(x % 7, axis=0)], (host * 2)[np.argmax(host % 7, axis=0)])
    same(cw.concat([x[I], x]), np.concatenate([host[I], host]))


def test_a_later_write_changes_no_earlier_result(device):
    host, x = numbered((6,))
    i = cw.asarray(I)
    first = x[i]
    x[...] = 0
    second = cw.asarray(host)[i]
    i[...] = 1
    same(first, host[I])
    same(second, host[I])


@pytest.mark.parametrize(
    "text", ["x[:] = x[i]", "x[i] = x", "x[x % 3000] = x[::-1] + 1", "x[i] += 5", "i[i] = i", "x[x > 9] *= 2"]
)
def test_an_assignment_reads_all_that_it_needs_first(device, text):
    host = {"x": numbered((3000,), "int64")[0], "i": np.random.default_rng(3).permutation(3000)}
    arrays = {name: cw.asarray(values) for name, values in host.items()}
    exec(text.replace("[i] = x", "[i] = x.copy()").replace("[i] = i", "[i.copy()] = i.copy()"), host)
    exec(text, arrays)
    same(arrays["x"], host["x"])
    same(arrays["i"], host["i"])


@pytest.mark.parametrize("length", [10, 100_000])
def test_the_last_value_for_a_repeated_index_is_stored(device, length):
    rng = np.random.default_rng(4)
    indices = rng.choice(rng.integers(0, length, 700), 3000)
    host, x = numbered((length,))
    for array in (host, x):
        array[indices] = -np.arange(3000, dtype=np.int32)
    same(x, host)


@pytest.mark.parametrize(
    ("shape", "dtype", "view"),
    [
        ((900,), "uint8", "x[::-3]"),
        ((300,), "complex128", "x"),
        ((300, 3), "float32", "x"),
        ((300, 4), "float64", "x[:, ::-1]"),
        ((2, 300), "int16", "x.T"),
        ((300, 40), "int32", "x"),
    ],
)
@pytest.mark.parametrize("spread", ["v", "v[::-1]", "v[:1]"])
def test_the_last_values_win_in_any_layout(device, shape, dtype, view, spread):
    rng = np.random.default_rng(5)
    indices = rng.integers(-300, 300, (20, 25))
    host, x = numbered(shape, dtype)
    values = rng.integers(0, 100, indices.shape + eval(view, {"x": host}).shape[1:]).astype(dtype)
    given = eval(spread, {"v": values})
    for place in np.ndindex(indices.shape):
        eval(view, {"x": host})[indices[place]] = np.broadcast_to(given, values.shape)[place]
    eval(view, {"x": x})[indices] = eval(spread, {"v": cw.asarray(values)})
    same(x, host)


@pytest.mark.parametrize("pattern", ["random", "crowded", "ordered"])
def test_the_last_value_wins_in_a_target_beyond_the_cache(device, pattern):
    length, count = 5_000_001, 700_003
    rng = np.random.default_rng(6)
    indices = rng.integers(length - 5000 if pattern == "crowded" else 0, length, count)
    if pattern == "ordered":
        indices.sort()
    indices[[0, 4096, -1]] = [0, 2**20, length - 1]
    values = rng.integers(1, 128, count).astype(np.int8)
    host, x = np.zeros(length, np.int8), cw.zeros(length, cw.int8)
    host[np.delete(indices, 77)] = np.delete(values, 77)
    indices[77] = length
    x[cw.asarray(indices)] = cw.asarray(values)
    with refused(IndexError, f"index {length} is out of range"):
        cw.synchronize()
    same(x, host)


def test_assigning_one_value_to_a_mask_is_one_launch_without_a_wait(device):
    host, x = numbered((3, 4, 5))
    plane, rows, row = cw.asarray(PLANE), cw.asarray(ROWS), cw.asarray(-host[0, 0])
    with cw.capture() as graph:  # A wait would be refused here.
        x[rows] = row
        x[:, plane] = 2.5
    with counts(launches=1):
        graph.replay()
    host[ROWS] = -host[0, 0]
    host[:, PLANE] = 2.5
    same(x, host)


def test_take_and_its_kin_agree_with_numpy(device):
    host, x = numbered((3, 4))
    same(cw.take(x, cw.asarray(J), axis=1), np.take(host, J, axis=1))
    same(x.T.take([11, -5]), host.T.take([11, -5]))
    same(x.take(2, 0), host.take(2, 0))
    same(cw.take_along_axis(x, cw.asarray(J), axis=0), np.take_along_axis(host, J, axis=0))
    same(cw.take_along_axis(x, cw.asarray(I), axis=None), np.take_along_axis(host, I, axis=None))
    np.put_along_axis(host, J, [[-1], [-2]], axis=0)
    cw.put_along_axis(x, cw.asarray(J), [[-1], [-2]], axis=0)
    same(x, host)


@pytest.mark.parametrize("dtype", ["int8", "int64", "float16", "float32", "complex128"])
def test_scatter_add_adds_each_value(device, dtype):
    rng = np.random.default_rng(5)
    indices, values = rng.integers(-7, 7, 600), rng.integers(0, 9, 600) * (1 + 2j if dtype[0] == "c" else 1)
    host, x = numbered((7,), dtype)
    np.add.at(host, indices, values.astype(dtype))
    cw.add.at(x, cw.asarray(indices), cw.asarray(values.astype(dtype)))
    same(x, host)


@pytest.mark.parametrize("bins", [3, 1000, 9000])
def test_bincount_counts_and_weighs(device, bins):
    rng = np.random.default_rng(6)
    labels, weights = rng.integers(0, bins, 5000), rng.integers(-99, 99, (5000, 2)).astype(np.float32)
    same(cw.bincount(cw.asarray(labels)), np.bincount(labels))
    same(
        cw.bincount(cw.asarray(labels)[::-1], cw.asarray(weights)[:, 1], minlength=bins + 2),
        np.bincount(labels[::-1], weights[:, 1], minlength=bins + 2),
    )
    same(cw.bincount(cw.asarray(labels[:0]), minlength=2), np.bincount(labels[:0], minlength=2))


def test_bincount_cannot_be_captured(device):
    labels = cw.asarray([1, 0, 1])
    with cw.capture(), refused(cw.CaptureError, "bincount"):
        cw.bincount(labels)


def test_weighted_bins_repeat_their_bits(device):
    rng = np.random.default_rng(7)
    labels, weights = cw.asarray(rng.integers(0, 5, 20_000)), cw.asarray(rng.standard_normal(20_000, "f"))
    assert len({cw.bincount(labels, weights).numpy().tobytes() for _ in range(5)}) == 1


@pytest.mark.parametrize(
    ("text", "builtin", "phrase"),
    [
        ("x[[0, 3]]", IndexError, "index 3 is out of range for axis 0, of length 3"),
        ("x[:, np.array([-5])] = 0", IndexError, "index -5 is out of range for axis 1, of length 4"),
        ("x[:0][i]", IndexError, "length 0"),
        ("x[i, i, i]", IndexError, "too many"),
        ("x[i, [0, 1]]", IndexError, "do not broadcast"),
        ("x[cw.ones(2)]", IndexError, "float64"),
        ("x[[0.5]]", IndexError, "list"),
        ("x[[[0], [1, 2]]]", IndexError, "list"),
        ("x['name']", IndexError, "str"),
        ("x[[True, False]]", IndexError, "mask of shape (2,)"),
        ("x[cw.zeros(1, int, device='cpu:1')]", ValueError, "to_device"),
        ("x[i] = [1, 2]", ValueError, "does not broadcast"),
        ("x[[True, False, True]] = x", ValueError, "does not broadcast"),
        ("x[i] = 2**40", OverflowError, "int32"),
        ("cw.broadcast_to(x, (3, 3, 4))[i] = 0", ValueError, "cannot be written"),
        ("cw.take(x, i, axis=2)", IndexError, "take"),
        ("cw.take_along_axis(x, i)", ValueError, "as many axes"),
        ("cw.take_along_axis(x, i[:, None])", IndexError, "do not broadcast"),
        ("cw.bincount(i)", ValueError, "-1 is negative"),
        ("cw.bincount(x)", ValueError, "1-d"),
        ("cw.bincount(cw.ones(2))", TypeError, "float64"),
        ("cw.bincount(i, cw.ones(2))", ValueError, "weights"),
    ],
)
def test_a_bad_call_is_refused_on_its_line(device, text, builtin, phrase):
    host, x = numbered((3, 4))
    with refused(builtin, phrase):
        exec(text, {"cw": cw, "np": np, "x": x, "i": cw.asarray(I)})
    same(x, host)


def test_complex_values_scattered_into_real_ones_warn(device):
    x = cw.zeros(3)
    with pytest.warns(cw.ComplexWarning):
        x[cw.asarray([0, 2])] = cw.asarray(2 + 1j)
    same(x, [2.0, 0, 2])
