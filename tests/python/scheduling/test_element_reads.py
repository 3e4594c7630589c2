"""Reading elements one by one gives current values, and waits for the device only now and then."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts
from kernels import kernel


def downloads_of(function):
    with cw.profile() as profile:
        result = function()
    return result, sum(row.calls for row in profile.rows if row.name == "download")


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float64", "complex128"])
def test_neighbouring_elements_share_a_download(device, dtype):
    host = np.arange(700).astype(dtype)
    x, y = cw.asarray(host), cw.asarray(host[::-1].copy())
    with counts(launches=0):
        pairs, downloads = downloads_of(lambda: [(x[i].item(), y[i].item()) for i in range(700)])
    assert pairs == list(zip(host.tolist(), host[::-1].tolist(), strict=True))
    assert downloads == 2 * -(-host.nbytes // 1024)


def test_each_kind_of_write_is_seen(device):
    x = cw.asarray(np.zeros(8, "float32"))

    def on_another_stream():
        with cw.Stream():
            x[3] = 4
            x.eval()

    writes = [
        lambda: x.__iadd__(1),
        lambda: x.__setitem__(3, 2),
        lambda: x.__setitem__(..., np.full(8, 3, "float32")),
        on_another_stream,
        lambda: cw.cumsum(cw.full(8, 1.25, "float32"), out=x),
        lambda: kernel("fill")(x, 6, 8, threads=8),
    ]
    for before, write in enumerate(writes):
        earlier = x[3]
        assert x[3].item() == before
        write()
        assert (earlier.item(), x[3].item(), x[3].item()) == (before, before + 1, before + 1)


def test_memory_that_is_used_again_shows_its_new_values(device):
    for value in range(5):
        assert cw.asarray(np.full(16, value))[7].item() == value


def test_an_array_that_is_partly_unset_can_be_read_where_it_is_set(device):
    x = cw.empty(100, cw.int32)
    x[:3] = cw.asarray([5, 6, 7])
    x.eval()
    assert [x[i].item() for i in range(3)] == [5, 6, 7]


def test_a_replay_is_seen(device):
    x = cw.asarray(np.zeros(4))
    assert x[1].item() == 0
    with cw.capture() as graph:
        x += 1
    for count in (1, 2):
        graph.replay()
        assert x[1].item() == count
