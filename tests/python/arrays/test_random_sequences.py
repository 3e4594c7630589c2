"""A seed fixes a sequence, which is Philox's, however and wherever it is drawn."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cutwater as cw
from cutwater.random import default_rng

from expect import counts, same
from processes import needs_linux, output_of_code

DRAWS = 20_000


def philox(counter, key):
    """Philox4x32-10 as its paper defines it, on integers whose first word is the lowest."""
    a, b, c, d = (counter >> shift & 0xFFFFFFFF for shift in range(0, 128, 32))
    for step in range(10):
        first, second = 0xD2511F53 * a, 0xCD9E8D57 * c
        a, b = second >> 32 ^ b ^ key + step * 0x9E3779B9, second
        c, d = first >> 32 ^ d ^ (key >> 32) + step * 0xBB67AE85, first
        a, b, c, d = (word & 0xFFFFFFFF for word in (a, b, c, d))
    return a | b << 32 | c << 64 | d << 96


def test_the_reference_gives_the_published_answers():
    assert philox(0, 0) == 0x9B00DBD8_BC57AC4C_E169C58D_6627E8D5
    assert philox(2**128 - 1, 2**64 - 1) == 0x6D5451FD_A20BC7C6_41C83B0E_408F276D
    digits_of_pi = (0x03707344_13198A2E_85A308D3_243F6A88, 0x299F31D0_A4093822)
    assert philox(*digits_of_pi) == 0x24126EA1_5001E420_94FDCCEB_D16CFE09


@pytest.mark.parametrize("seed", [0, 0x299F31D0_A4093822, 2**64 - 1])
def test_each_element_is_philox_of_its_place(device, seed):
    rng = default_rng(seed)
    assert rng.integers(2**64, size=9, dtype=cw.uint64).tolist() == [
        philox(i, seed) % 2**64 for i in range(9)
    ]
    rng.random(2**40)
    expected = [(philox(2**40 + 9 + i, seed) % 2**64 >> 11) / 2**53 for i in range(6)]
    same(rng.random((2, 3)), np.reshape(expected, (2, 3)))


@pytest.mark.parametrize("skipped", [0, 1, 2**40 + 3])
def test_four_floats_share_a_block_of_philox(device, skipped):
    def bits(kind, place, width):
        return philox(kind << 126 | place // 4, 9) >> place % 4 * 32 // width * width & 2**width - 1

    rng = default_rng(9)
    rng.random(skipped)
    uniform = [(bits(1, skipped + i, 32) >> 8) / 2**24 for i in range(21)]
    same(rng.random(21, cw.float32), np.array(uniform, np.float32))
    normal = []
    for place in range(skipped + 21, skipped + 42):
        high, low = divmod(bits(2, place, 64), 2**24)
        wave = np.sin if place % 2 else np.cos
        normal.append(np.sqrt(-2 * np.log((high + 0.5) / 2**40)) * wave(2 * np.pi * (low / 2**24 - 0.5)))
    np.testing.assert_allclose(rng.standard_normal(21, cw.float32).numpy(), normal, atol=1e-5)


def test_integers_scale_all_128_bits(device):
    low, high = -(2**62), 2**63 - 1
    fractions = [bits % 2**64 << 64 | bits >> 64 for bits in (philox(i, 5) for i in range(50))]
    expected = [low + (fraction * (high - low) >> 128) for fraction in fractions]
    assert default_rng(5).integers(low, high, 50).tolist() == expected


def test_a_monte_carlo_estimate_is_one_launch_that_stores_no_sample(device):
    def estimate(rng, n):
        return 4 * (rng.random(n) ** 2 + rng.random(n) ** 2 < 1).sum().item() / n

    estimate(default_rng(0), 200_000)
    pool = cw.memory_pool()
    pool.reset_peak()
    before = pool.peak
    with counts(launches=1, compiles=0):
        assert estimate(default_rng(2**63), 200_000) == pytest.approx(np.pi, abs=0.02)
    assert pool.peak - before < 20_000


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_draw_keeps_its_value_however_it_is_computed(device, dtype):
    rng = default_rng(7)
    first, second = rng.normal(size=(6, 10), dtype=dtype), rng.normal(size=60, dtype=dtype)
    whole = default_rng(7).normal(size=120, dtype=dtype).numpy()
    same(cw.concat([first[0, 3:], second[1:]]), np.concatenate([whole[3:10], whole[61:]]))
    same(first.max(axis=0), whole[:60].reshape(6, 10).max(axis=0))
    same(second[::-7], whole[60:][::-7])
    same(first.T, whole[:60].reshape(6, 10).T)
    same(first - first, np.zeros((6, 10), dtype))
    same(second, whole[60:])


@pytest.mark.parametrize(("skipped", "extra"), [(0, 0), (3, 1001)])
def test_a_draw_that_fills_the_device_equals_its_pieces(device, skipped, extra):
    def draw():
        rng = default_rng(7)
        rng.random(skipped)
        return rng.standard_normal(count, cw.float32)

    count = device.multiprocessors * (1 << 17) + extra
    pieces = [piece.numpy() for piece in cw.array_split(draw(), 4)]
    same(draw(), np.concatenate(pieces))


def test_a_few_elements_of_a_huge_draw_cost_nothing(device):
    assert default_rng(8).random(2**50)[-2:].tolist() == [
        (philox(2**50 - back, 8) % 2**64 >> 11) / 2**53 for back in (2, 1)
    ]


def test_counts_are_the_same_on_every_device(device):
    def draws(rng):
        return [rng.poisson(50, DRAWS), rng.binomial(90, 0.3, DRAWS), rng.choice(3, 500, p=[0.1, 0.6, 0.3])]

    with cw.Device("cpu:1"):
        expected = draws(default_rng(9))
    for got, other in zip(draws(default_rng(9)), expected, strict=True):
        same(got, other.numpy())


def test_each_replay_draws_new_numbers_and_a_seed_repeats_them_all(device):
    def draws(rng):
        return rng.random(50), rng.integers(0, 2**40, 50), rng.permutation(50), rng.choice(10**6, 50, False)

    def replays(rng):
        with cw.capture() as graph:
            results = draws(rng)
        for _ in range(4):
            graph.replay()
            yield [result.tolist() for result in results]

    rng, plain = cw.random.default_rng(1), cw.random.default_rng(1)
    rounds = list(replays(rng))
    assert rounds == list(replays(cw.random.default_rng(1)))
    assert rounds[0] == [result.tolist() for result in draws(plain)]
    assert all(len(set(map(tuple, each))) == 4 for each in zip(*rounds, strict=True))
    assert len({number for each in rounds for number in each[0]}) == 200
    assert rng.random(5).tolist() == plain.random(5).tolist()


@pytest.mark.parametrize("kind", [cw.random.Generator, cw.random.RandomState])
@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))])
def test_a_copy_goes_on_from_the_same_state(device, kind, clone):
    rng = kind(11)
    rng.random(3), rng.spawn(1)
    twin = clone(rng)
    assert type(twin) is kind
    same(twin.random(8), rng.random(8).numpy())
    same(twin.spawn(1)[0].random(8), rng.spawn(1)[0].random(8).numpy())


def test_other_seeds_and_children_give_other_numbers(device):
    parent = default_rng(1)
    seeds = [None, None, 2**64 + 1, [1, 2], (2, 1), np.arange(3), np.random.SeedSequence(1), parent]
    generators = [*map(default_rng, seeds), *parent.spawn(2), *parent.spawn(1), *parent.spawn(1)[0].spawn(1)]
    samples = np.array([rng.random(DRAWS).numpy() for rng in generators])
    assert np.abs(np.corrcoef(samples) - np.eye(len(samples))).max() < 0.035
    assert default_rng(parent) is parent


def test_threads_share_out_one_sequence(device):
    rng = default_rng(12)

    def draw(_):
        with device:
            return rng.random(8).numpy()

    with ThreadPoolExecutor(4) as pool:
        same(
            np.sort(list(pool.map(draw, range(50))), axis=None), np.sort(default_rng(12).random(400).numpy())
        )


@needs_linux("fork")
def test_a_forked_child_draws_its_own_numbers_unless_a_seed_was_given():
    printed = output_of_code(
        """
        import multiprocessing
        unseeded, seeded = cw.random.default_rng(), cw.random.default_rng(1)
        reseeded = cw.random.RandomState(1)
        reseeded.seed()
        def work(_):
            generators = cw.random, unseeded.spawn(1)[0], unseeded, reseeded, seeded
            return [each.random().item() for each in generators]
        def distinct():
            with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
                return [len(set(draws)) for draws in zip(*pool.map(work, range(2), 1))]
        print(distinct())
        cw.random.seed(1)
        print(distinct()[0])
        """,
        device="cpu",
    )
    assert printed.splitlines() == ["[2, 2, 2, 2, 1]", "1"]
