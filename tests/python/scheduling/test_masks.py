"""`x[mask]` waits for its length only when something asks for it, and nothing else shows that."""

import threading

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same, seeds

pytestmark = pytest.mark.usefixtures("device")


def counting(shape, dtype="int32"):
    return np.arange(1, np.prod(shape) + 1, dtype=dtype).reshape(shape)


def on_both(program, *inputs):
    """Every array that the program is given or returns must end as NumPy's does."""
    ours, theirs = [cw.asarray(x) for x in inputs], [x.copy() for x in inputs]
    for got, wanted in zip([*program(cw, *ours), *ours], [*program(np, *theirs), *theirs], strict=True):
        same(got, np.asarray(wanted))


def test_masked_updates_launch_nothing_until_their_result_is_needed():
    def escape(xp, z, c):
        for _ in range(5):
            inside = abs(z) < 50
            z[inside] = z[inside] ** 2 + xp.floor(c[inside])
            c[inside] -= 1
        return z

    z, c = counting((9, 11), "float64") % 4, counting((9, 11), "float64") % 3
    ours = cw.asarray(z), cw.asarray(c)
    with counts(launches=0):
        got = escape(cw, *ours)
    same(got, escape(np, z, c))


@pytest.mark.parametrize(
    "statement",
    [
        "x[x > 2] = 12 // x[x > 2]",
        "x[(x > 2) & (y < 4)] = x[(x > 2) & (y < 4)] * 2 + y[(x > 2) & (y < 4)]",
        "x[~(abs(y - 3) > 1)] += y[~(abs(y - 3) > 1)]",
    ],
)
def test_a_mask_that_is_written_out_each_time_does_not_wait(statement):
    hosts = {"x": counting((40,)) % 7, "y": counting((40,)) % 5}
    arrays = {name: cw.asarray(host) for name, host in hosts.items()}
    with counts(launches=0):
        exec(statement, arrays)
    exec(statement, hosts)
    same(arrays["x"], hosts["x"])


@pytest.mark.parametrize(
    "statement",
    [
        "x[x > 3] = x[x < 4] * 10",
        "x[x % 2 == 0] = x[x % 2 == 1] * 10",
        "x[x > 3] = x[x[::-1] > 3] * 10",
        "x[x > 3] = x[(x > 3)[::-1]] * 10",
        "x[x > 3] = x[y > 3] * 10",
        "chosen = x[x > 3] * 10; x[:] = y; x[x > 3] = chosen",
        "x[:4] = x[x > 3] + x[y > 3]",
        "m, n = x > 3, y > 3; a, b = x[m], x[n]; m[:], n[:] = y > 3, x > 3; x[:4] = a * 10 + b",
    ],
)
def test_masks_that_only_look_alike_are_told_apart(statement):
    def program(_, x, y):
        exec(statement, {"x": x, "y": y})
        return []

    on_both(program, np.arange(8), np.arange(8)[::-1].copy())


def test_rows_under_a_mask_broadcast_with_one_row():
    position, velocity = counting((50, 3)), counting((50, 3)) % 7
    alive = np.arange(50) % 3 == 0
    p, v, m, g = map(cw.asarray, (position, velocity, alive, np.array([0, 0, -9], "int32")))
    with counts(launches=1):
        p[m] += v[m] * 2 + g
        p.eval()
    position[alive] += velocity[alive] * 2 + np.array([0, 0, -9], "int32")
    same(p, position)


@pytest.mark.parametrize("name", ["sum", "prod", "any", "all", "mean", "var", "std"])
@pytest.mark.parametrize("dtype", ["bool", "int8", "float16"])
def test_a_reduction_of_a_selection_is_one_launch(name, dtype):
    host = (counting((6, 7)) % 4).astype(dtype)
    mask = counting((6, 7)) % 5 == 1
    x, m = cw.asarray(host), cw.asarray(mask)
    with counts(launches=1):
        got = getattr(x[m], name)().numpy()
    np.testing.assert_allclose(got, getattr(host[mask], name)(), rtol=2e-3, strict=True)


@pytest.mark.parametrize("selected", [[], [0], [1, 2], [1, 3], [2, 4]])
@pytest.mark.parametrize("name", ["sum", "prod", "any", "all", "mean", "var", "std"])
def test_only_the_selected_special_values_reach_a_reduction(name, selected):
    x = cw.asarray([np.nan, 3, 5, np.inf, np.nan, 0])
    mask = cw.asarray(np.isin(np.arange(6), selected))
    for options in [{}, {"ddof": 2}] if name in {"var", "std"} else [{}]:
        same(getattr(x[mask], name)(**options), getattr(x[mask].eval(), name)(**options).numpy())


def test_a_selection_keeps_its_value_when_its_array_or_mask_is_written():
    def program(xp, x, y, m):
        old = x[m]
        x[m] = y[m] + 1
        y[m] = old
        turned = ~m[m]
        m[m] = turned
        return old, turned, x[m]

    on_both(program, counting(20), -counting(20), counting(20) % 3 == 0)


def test_a_selection_keeps_its_value_when_another_thread_writes():
    x, m = cw.asarray(counting(20)), cw.asarray(counting(20) % 3 == 0)

    def overwrite():
        x.fill(-1)
        m.fill(True)
        cw.synchronize()

    chosen = x[m]
    writer = threading.Thread(target=overwrite)
    writer.start()
    writer.join()
    same(chosen, counting(20)[2::3])


def test_selections_under_other_masks_meet_by_position():
    def program(xp, x, y, first, second):
        x[first] = y[second]
        y[second] += x[first] * y[::4]
        return (x[first] - y[second],)

    on_both(program, counting(20), -counting(20), counting(20) <= 5, counting(20) % 4 == 1)


def test_an_overlapping_selection_is_read_before_it_is_assigned():
    def program(xp, x, m):
        later, earlier = x[1:], x[:-1]
        later[m] = earlier[m]
        return ()

    on_both(program, counting(21), counting(20) % 4 != 0)


def test_a_selection_that_is_kept_takes_only_its_own_memory():
    x, labels = cw.asarray(np.ones(1 << 18)), cw.asarray(np.arange(1 << 18) % 64)
    masks = [(labels == label).eval() for label in range(64)]
    before = cw.stats().bytes_in_use
    parts = [x[mask] * 2 for mask in masks]
    cw.synchronize()
    assert cw.stats().bytes_in_use - before <= 1.5 * x.nbytes
    assert [part.shape for part in parts] == [(1 << 12,)] * 64


def test_a_mask_is_counted_once_until_it_is_written():
    host, x = numbered((40,))
    keep = x % 3 == 1
    flip = cw.compile("__global__ void flip(bool* m) { m[threadIdx.x] ^= true; }").kernel("flip")
    assert len(x[keep]) == 14
    with counts(launches=0):
        again = (x * 2)[keep]
        assert len(again) == 14
    same(again, host[::3] * 2)
    same(x[:30][keep[:30]], host[:30:3])
    same(x[10:][keep[10:]], host[12::3])
    keep[1] = True
    assert len(x[keep]) == 15
    flip(keep, threads=40, block=40)
    assert len(x[keep]) == 25


def test_a_selection_is_an_ordinary_array():
    x, m = cw.asarray(counting(12)), cw.asarray(counting(12) % 2 == 0)
    chosen = alias = x[m]
    chosen += 1
    chosen.shape = (2, 3)
    chosen[0] = 0
    assert alias.tolist() == [[0, 0, 0], [9, 11, 13]]
    same(x, counting(12))
    with refused(TypeError):
        x[m] += 0.5
    with refused(ValueError, "(6,)", "(12,)"):
        x[m] + x
    with refused(IndexError, "(11,)"):
        x[m[1:]]


@pytest.mark.parametrize("seed", seeds(6))
def test_random_masked_statements_agree_with_numpy(seed):
    statements = [
        "a[m] = b[m] + 1",
        "b[m] -= a[m] % 5",
        "t = a[m]",
        "t += 2",
        "t = t * 3 % 11",
        "m = a % 3 != 0",
        "m ^= b % 2 == 0",
        "m[m] = a[m] % 4 != 1",
        "a += 1",
        "a, b = b, a",
        "a[m] = a[::-1][m]",
        "kept.append(t.sum())",
        "kept.append(xp.where(a[m] > b[m], a[m], -1))",
        "kept.append((a[m] - b[m]).sum())",
    ]
    text = "\n".join(np.random.default_rng(seed).choice(statements, 25))

    def program(xp, a, b, m):
        names = {"xp": xp, "a": a, "b": b, "m": m, "t": a[m], "kept": []}
        exec(text, names)
        return names["t"], names["m"], *names["kept"]

    on_both(program, counting(40, "int64"), counting(40, "int64") % 7, counting(40) % 3 == 0)


def test_a_loop_that_names_its_selections_does_not_count_them():
    x, labels = cw.asarray(counting(50_000, "float64")), cw.asarray(counting(50_000) % 4)
    means = []
    with counts(launches=0):
        for label in range(4):
            chosen = x[labels == label]
            means.append(chosen.mean() * 2)
    x += 1
    host, host_labels = counting(50_000, "float64"), counting(50_000) % 4
    same(cw.stack(means), np.array([host[host_labels == label].mean() * 2 for label in range(4)]))
    same(chosen, host[host_labels == 3])


def test_a_selection_that_has_been_reduced_can_be_used_in_a_capture():
    x = cw.asarray(counting(20))
    chosen = x[x % 2 == 0]
    total = chosen.sum()
    with cw.capture() as graph:
        running = cw.cumsum(chosen)
    graph.replay()
    assert running[-1].item() == total.item() == 110
