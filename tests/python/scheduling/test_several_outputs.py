"""Results that share their inputs or their shape share a kernel."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_reductions_of_one_input_are_one_pass(axis):
    host, x = numbered((37, 129))
    with counts(launches=1):
        low, high, total = x.min(axis), x.max(axis), x.sum(axis)
        same(high, host.max(axis))
        same(low, host.min(axis))
        same(total, host.sum(axis))


def test_three_fields_of_different_types_are_updated_by_one_kernel():
    def step(xp, u, v, count):
        inside = u * u + v * v < 5000
        return xp.where(inside, u - v, u), xp.where(inside, 2 * u * v, v), count + inside

    hosts, arrays = zip(*(numbered((5, 33), dtype) for dtype in ("float32", "float64", "uint8")), strict=True)
    with counts(launches=1):
        fields = step(cw, *arrays)
        cw.synchronize()
    for field, expected in zip(fields, step(np, *hosts), strict=True):
        same(field, expected)


def test_nine_rolled_fields_are_mixed_and_stacked_by_one_kernel():
    def step(xp, f):
        moved = [xp.roll(f[k], (k // 3 - 1, k % 3 - 1), (0, 1)) for k in range(9)]
        density = sum(moved)
        return xp.stack([part + 0.5 * (density - part) for part in moved])

    host, f = numbered((9, 20, 64), "float32")
    with counts(launches=1):
        same(step(cw, f), step(np, host))


def test_a_field_is_written_by_the_kernel_that_reduces_it():
    host, x = numbered((3000,), "int64")
    with counts(launches=1):
        y = x * 3 + 1
        total = (y * y).sum()
        cw.synchronize()
    same(y, host * 3 + 1)
    same(total, ((host * 3 + 1) ** 2).sum())


def test_more_results_than_a_kernel_holds_are_shared_among_a_few():
    host, x = numbered((50,))
    before = cw.stats().launches
    results = [x * k for k in range(100)]
    cw.synchronize()
    assert cw.stats().launches - before <= 8
    same(np.stack([result.numpy() for result in results]), host * np.arange(100, dtype=np.int32)[:, None])


def test_a_scan_a_sort_and_a_product_leave_the_lines_around_them_pending():
    host, x = numbered((6, 6), "float64")

    def program(xp, x):
        return xp.sort(xp.cumsum(x * -2, axis=0), axis=0) @ (x + 1) - 1

    with counts(launches=0):
        result = program(cw, x)
    same(result, program(np, host))


def test_a_bad_index_spoils_only_the_output_that_it_went_into():
    host, x = numbered((4,))
    indices = cw.asarray([0, 1, 9, 2])
    with counts(launches=1):
        bad, good = x[indices] + 1, indices * 2
        with refused(IndexError, "index 9"):
            cw.synchronize()
    same(good, [0, 2, 18, 4])
    with refused(IndexError, "index 9"):
        bad.numpy()
    same(x, host)


def test_a_result_owes_nothing_to_the_spoiled_array_whose_memory_it_takes():
    host, x = numbered((4,))
    spoiled = x[cw.asarray([0, 1, 9, 2])].eval()
    from_spoiled, clean = spoiled + x, x * 2
    del spoiled
    with refused(IndexError, "index 9"):
        cw.synchronize()
    same(clean, host * 2)
    with refused(IndexError, "index 9"):
        from_spoiled.numpy()


def test_indices_are_checked_before_an_output_takes_their_memory():
    host, x = numbered((64,), "float64")
    order = np.arange(64)[::-1].copy()
    taken = x[cw.asarray(order)]
    centred, total = taken - taken.mean(), (x * x).sum()
    del taken
    same(centred, host[order] - host.mean())
    same(total, (host * host).sum())
