"""Loops over rows and elements run many lines to a launch, and agree with NumPy."""

import numpy as np
import pytest

import cutwater as cw

from expect import INTEGERS, numbered, refused, same, seeds

pytestmark = pytest.mark.usefixtures("device")


def check(program, *inputs, most_launches, rtol=0):
    arrays = [cw.asarray(x) for x in inputs]
    before = cw.stats().launches
    got = program(cw, *arrays).numpy()
    assert cw.stats().launches - before <= most_launches
    np.testing.assert_allclose(got, program(np, *(x.copy() for x in inputs)), rtol=rtol, strict=True)
    return got


def lu(xp, a):
    for i in range(len(a)):
        for j in range(i):
            a[i, j] -= a[i, :j] @ a[:j, j]
            a[i, j] /= a[j, j]
        for j in range(i, len(a)):
            a[i, j] -= a[i, :i] @ a[:i, j]
    return a


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_a_factorization_by_elements_takes_few_launches_and_repeats(dtype):
    host = (np.random.default_rng(0).random((20, 20)) / 4 + 1 + 30 * np.eye(20)).astype(dtype)
    first, second = (check(lu, host, most_launches=100, rtol=50 * np.finfo(dtype).eps) for _ in range(2))
    assert first.tobytes() == second.tobytes()


def test_a_recursion_whose_writes_overlap_what_they_read():
    def durbin(xp, r):
        y, alpha, beta = xp.zeros_like(r), -r[0], 1.0
        y[0] = alpha
        for k in range(1, len(r)):
            beta *= 1.0 - alpha * alpha
            alpha = -(r[k] + xp.dot(xp.flip(r[:k]), y[:k])) / beta
            y[:k] += alpha * xp.flip(y[:k])
            y[1 : k + 1] = y[:k]
            y[0] = alpha
        return y

    check(durbin, 0.1 / np.arange(1, 151), most_launches=80, rtol=1e-10)


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, "float32", "float64"])
def test_each_type_is_cast_reduced_and_assigned_as_in_numpy(dtype):
    def sweep(xp, x):
        out = xp.zeros((24, 4, 6))
        for i in range(24):
            block = x[i : i + 4, 2 * i : 2 * i + 70]
            out[i, :, 0] = block.sum(1)
            out[i, 0] += block[:, :6].max(0) * 0.5
            out[i, 1, 1] = block[1].argmax()
            out[i, 2:, 2:] = xp.where(block[:2, :4] > 0, xp.arange(4), -1)[::-1]
        return out

    check(sweep, np.random.default_rng(0).integers(0, 9, (30, 120)).astype(dtype), most_launches=20)


def test_values_that_were_taken_on_the_way_keep_what_they_saw():
    def program(xp, x):
        kept = []
        for i in range(1, 60):
            kept.append(x[i - 1 : i + 1] * 2)
            x[i] += x[:i].sum() % 7
        return xp.concat([x, *kept[::9]])

    check(program, np.arange(60), most_launches=30)


def test_a_loop_that_branches_on_elements_compiles_one_kernel():
    def bubble(xp, x):
        for end in range(len(x), 1, -1):
            for i in range(1, end):
                if x[i - 1] > x[i]:
                    x[i - 1], x[i] = x[i], x[i - 1]
        return x

    before = cw.stats().compiles
    check(bubble, np.random.default_rng(0).permutation(12).astype("int16"), most_launches=70)
    assert cw.stats().compiles - before <= 2


def test_a_bad_index_spoils_only_the_lines_that_read_it():
    _, x = numbered((40,))
    spoiled, clean, other = x[cw.arange(40) + 1].eval(), cw.zeros(40, cw.int64), x.copy().eval()
    total = spoiled[1]
    for i in range(1, 20):
        other[i] += other[i - 1]
        clean[i] = other[:i].sum()
        total = total + other[i]
    with refused(IndexError, "index 40"):
        cw.synchronize()
    same(clean[:20], np.cumsum(np.r_[0, np.arange(1, 20).cumsum()]))
    with refused(IndexError, "index 40"):
        total.item()


@pytest.mark.parametrize(
    ("index_type", "dtype"), [("int32", "float64"), ("uint8", "int16"), ("int64", "complex128")]
)
def test_a_sparse_product_by_rows_takes_few_launches(index_type, dtype):
    def by_rows(xp, starts, columns, values, x):
        y = xp.empty(len(starts) - 1, x.dtype)
        for i in range(len(y)):
            entries = slice(starts[i], starts[i + 1])
            y[i] = values[entries] @ x[columns[entries]]
        return y

    rng = np.random.default_rng(0)
    starts = np.r_[0, rng.integers(0, 9, 400).cumsum()]
    columns = rng.integers(0 if index_type == "uint8" else -50, 50, starts[-1]).astype(index_type)
    values, x = (rng.integers(-9, 9, count).astype(dtype) for count in (starts[-1], 50))
    check(by_rows, starts, columns, values, x, most_launches=120)


@pytest.mark.parametrize("count", [12, 70])
def test_a_bad_index_among_small_gathers_spoils_only_its_own_result(count):
    host, x = numbered((count, 3))
    rows = cw.asarray(np.r_[np.arange(count - 1), count])
    sums = [x[rows[i : i + 1]].sum() for i in range(count)]
    with refused(IndexError, f"index {count}"):
        cw.synchronize()
    assert [total.item() for total in sums[:-1]] == host[:-1].sum(1).tolist()
    with refused(IndexError, f"index {count}"):
        sums[-1].item()


@pytest.mark.parametrize("bad", [0, 41, 69])
def test_a_bad_index_among_many_finished_gathers_spoils_only_its_own_result(bad):
    host, x = numbered((70,))
    pairs = [x[cw.asarray([i, 70 if i == bad else 0])].eval() for i in range(70)]
    results = [pair[0] + pair[1] for pair in pairs]
    before = cw.stats().launches
    with refused(IndexError, "index 70"):
        cw.synchronize()
    assert cw.stats().launches - before < 10
    with refused(IndexError, "index 70"):
        results.pop(bad).item()
    assert [result.item() for result in results] == np.delete(host + host[0], bad).tolist()


def test_a_bad_index_in_an_assignment_is_not_raised_by_an_array_that_only_shares_an_input():
    host, x = numbered((40,))
    shared, spoiled, clean = x[cw.arange(40)].eval(), x.copy().eval(), x.copy().eval()
    spoiled[cw.asarray([40])] = 0
    spoiled.eval()
    for i in range(1, 20):
        spoiled[i] += shared[i]
        clean[i] += shared[i]
    (spoiled[19] + clean[19]).eval()
    same(clean[1:20], 2 * host[1:20])
    with refused(IndexError, "index 40"):
        spoiled.numpy()


@pytest.mark.parametrize("side", [2, 3, 8])
def test_products_of_tiny_matrices_take_few_launches(side):
    def accumulate(xp, a):
        out = xp.zeros_like(a)
        for i in range(len(a)):
            for j in range(len(a)):
                out[j] += a[i] @ a[j].T
        return out

    check(accumulate, np.random.default_rng(0).integers(-9, 9, (12, side, side)) * 1j, most_launches=70)


STATEMENTS = [
    "a[i, :j] += a[k, 1 : j + 1] * s",
    "a[:i, j] = a[i - 1 :: -1, k] - v[:i]",
    "a[i, j] -= a[i, :k] @ a[:k, j]",
    "a[i - 1 : i + 1, :j] = a[:j, k - 1 : k + 1].T",
    "v[1 : j + 1] = v[:j]",
    "v[:j] = a[k, v[:j] % 12]",
    "a[:2, :j] += a[v[i - 1 : i + 1] % 12, :j]",
    "a[i - 1 : i + 1, :3] = a[:2, j - 1 : j + 1] @ a[k - 1 : k + 1, 3:6]",
    "a.reshape(3, 4, 12)[:, :3, :j] -= a.reshape(4, 3, 12)[1:, :, :j]",
    "v[k] = a[:i, :j].sum(0).max()",
    "v = v * 3 + a[k]",
    "v -= a[:, j]",
    "s = a[i, j] + s",
    "s = v[:k].sum()",
    "kept.append(a[k, :j] + 1)",
    "kept.append(v.copy())",
    "kept.append(s)",
    "del kept[-1:]",
    "w = xp.empty_like(v); w[:k] = v[:k]; w[k:] = i; v = w",
    "a = a.copy()",
    "seen.append(int(a[j, k]))",
]


@pytest.mark.parametrize("seed", seeds(10))
def test_a_random_loop_over_rows_and_elements_agrees_with_numpy(seed):
    def run(xp):
        rng = np.random.default_rng(seed)
        a = xp.asarray(rng.integers(-9, 9, (12, 12)))
        names = {"xp": xp, "a": a, "v": a[0] * 2, "s": a[1, 1], "kept": [], "seen": []}
        step = compile("\n".join(rng.choice(STATEMENTS, rng.integers(2, 7))), "step", "exec")
        for _ in range(rng.integers(10, 150)):
            names.update(zip("ijk", rng.integers(1, 11, 3).tolist(), strict=True))
            with np.errstate(over="ignore"):
                exec(step, names)
        return [*(names[name].tolist() for name in "avs"), [x.tolist() for x in names["kept"]], names["seen"]]

    assert run(cw) == run(np)
