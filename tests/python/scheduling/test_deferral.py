"""Deferral saves launches, compiles and memory, and changes no result."""

import numpy as np
import pytest

import cutwater as cw

from expect import FLOATS, counts, numbered, same

pytestmark = pytest.mark.usefixtures("device")


def gelu(x, line=lambda result: result):
    cube = line(line(x * x) * x)
    inner = line(0.7978845608 * line(x + line(0.044715 * cube)))
    return line(line(0.5 * x) * line(1.0 + line(cw.tanh(inner))))


def test_an_expression_is_one_launch_when_its_value_is_needed():
    _, array = numbered((1000,), "float32")
    with counts(launches=0, bytes_in_use=0):
        result = gelu(array)
    with counts(launches=1, bytes_in_use=result.nbytes):
        assert result.eval() is result
    with counts(launches=0):
        result.eval().numpy()


def test_held_intermediates_cost_no_launch():
    host, array = numbered((1000,), "float64")
    with counts(launches=1):
        total = array + array
        square = total**2
        same(square, (host + host) ** 2)
    same(total, host + host)


def test_views_and_casts_fuse_on_both_sides():
    host, array = numbered((4, 30, 20, 3), "uint8")
    mean = np.array([0.4, 0.5, 0.6], np.float32)

    def normalise(xp, images, mean):
        return xp.permute_dims(xp.astype(images[:, 1:], xp.float32) / 255.0 - mean, (0, 3, 1, 2))

    with counts(launches=1):
        result = cw.ascontiguousarray(normalise(cw, array, cw.asarray(mean))).eval()
    same(result, normalise(np, host, mean))


@pytest.mark.parametrize("dtype", FLOATS)
def test_fused_and_line_by_line_give_the_same_bits(dtype):
    array = cw.asarray(np.random.default_rng(0).normal(size=5000).astype(dtype))
    with counts(launches=9):
        apart = gelu(array, cw.Array.eval)
    with counts(launches=1):
        assert gelu(array).numpy().tobytes() == apart.numpy().tobytes()


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_product_is_rounded_before_it_is_added(dtype):
    x, y, z = np.random.default_rng(0).normal(size=(3, 5000)).astype(dtype)
    same(cw.asarray(x) * cw.asarray(y) + cw.asarray(z), x * y + z)


def test_new_numbers_and_sizes_compile_nothing(device):
    def step(size, scale):
        host, array = numbered((size, 64), "float32")
        same(array * scale + array[0] / (scale + 1), host * scale + host[0] / (scale + 1))

    step(32, 3.0)
    if device.kind == "cpu":  # It has a second kernel, for all large sizes.
        step(8192, 3.0)
    with counts(compiles=0):
        for size, scale in [(32, 0.25), (48, -7), (1024, 1e9), (20_000, 1.5)]:
            step(size, scale)


def test_a_write_first_evaluates_what_still_reads_the_old_values():
    host, array = numbered((4, 5))
    readers = [array + 1, (array * 2).T[1:], array.sum(axis=0), array.copy(), cw.concat([array, array])]
    array[1:] *= 0
    for reader, expected in zip(
        readers, [host + 1, (host * 2).T[1:], host.sum(axis=0), host, np.concat([host, host])], strict=True
    ):
        same(reader, expected)


def test_a_write_to_an_intermediate_reaches_only_later_readers():
    host, array = numbered((6,))
    middle = array * 2
    earlier = middle + 1
    middle[::2] = 0
    same(middle + 1, np.where(host % 2 == 1, 0, host * 2) + 1)
    same(earlier, host * 2 + 1)
    same(array, host)


def test_a_very_long_chain_runs_in_steady_memory_and_drops_safely():
    _, array = numbered((4,), "uint32")
    ceiling = cw.stats().bytes_in_use + 100 * array.nbytes
    for _ in range(300):
        for _ in range(1000):
            array = array + array
        assert cw.stats().bytes_in_use <= ceiling
    del array


def test_a_time_loop_reaches_a_steady_set_of_kernels():
    def relax(u):
        for step in range(5000):
            u = u + 1e-3 / (step + 1) * (u - u * u * u)
        return u

    host = np.linspace(0.1, 2, 100)
    before = cw.stats().compiles
    same(relax(cw.asarray(host)), relax(host))
    assert cw.stats().compiles - before <= 10


def test_an_expression_nested_to_the_right_is_split_too():
    total = cw.zeros(3)
    for k in range(40):
        total = cw.full(3, float(k)) + total
    assert total.numpy().tolist() == [780] * 3


def test_an_expression_of_many_inputs_is_split_to_fit_the_parameters():
    hosts = np.random.default_rng(0).integers(0, 100, (201, 2, 2, 2, 2, 2, 2), np.int32)
    arrays = [cw.asarray(host) for host in hosts]
    same(
        sum(arrays[1:200], arrays[0]) + arrays[200].T, hosts[:200].sum(axis=0, dtype=np.int32) + hosts[200].T
    )
    views = [
        cw.permute_dims(array, np.roll(range(6), shift))[::-1] for shift, array in enumerate(arrays[:30])
    ]
    expected = [host.transpose(np.roll(range(6), shift))[::-1] for shift, host in enumerate(hosts[:30])]
    same(sum(views), sum(expected))
