import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same

pytestmark = pytest.mark.usefixtures("device")


def noise(shape, dtype):
    host = np.random.default_rng(0).integers(0, 250, shape).astype(dtype)
    return host, cw.asarray(host)


@pytest.mark.parametrize("dtype", ["uint8", "float16", "int32", "float64"])
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((128, 192), (1, 0)),
        ((131, 67), (1, 0)),
        ((2, 40, 48, 3), (0, 3, 1, 2)),
        ((2, 3, 40, 48), (0, 2, 3, 1)),
        ((4, 33, 8, 16), (0, 2, 1, 3)),
        ((6, 5, 4, 7, 3, 5), (4, 1, 5, 0, 3, 2)),
        ((2, 700, 2, 8, 3), (4, 3, 2, 1, 0)),
    ],
)
def test_a_permutation_is_one_launch(shape, axes, dtype):
    host, array = noise(shape, dtype)
    with counts(launches=1):
        dense = cw.ascontiguousarray(cw.permute_dims(array, axes)).eval()
    assert dense.is_contiguous
    assert cw.ascontiguousarray(dense) is dense
    same(dense, host.transpose(axes))


@pytest.mark.parametrize(("dtype", "channels"), [("uint8", 4), ("uint8", 6), ("int16", 4), ("int8", 24)])
@pytest.mark.parametrize("start", [0, 1, 2])
def test_pixels_move_whole_from_any_start_to_any_place(dtype, channels, start):
    host, array = numbered((start + 37 * 41 * channels,), dtype)
    canvas = np.zeros((41, 39, channels), dtype)
    target = cw.asarray(canvas)
    for whole, source in [(canvas, host), (target, array)]:
        whole[::-1, 1:-1] = source[start:].reshape(37, 41, channels).swapaxes(0, 1)
    same(target, canvas)


def test_assigning_a_middle_row_leaves_its_neighbours():
    (host, array), (values, source) = noise((3, 1000), "float32"), numbered((3, 1000), "float32")
    array[1], host[1] = source[1], values[1]
    same(array, host)


def test_assignment_broadcasts_and_casts():
    host, array = numbered((3, 4))
    array[1:], host[1:] = cw.asarray([1.9, -2.9, 3, 4]), [1, -2, 3, 4]
    array[0, 1] = host[0, 1] = np.int8(-1)
    same(array, host)
    with refused(ValueError, "(3, 4)", "(3,)"):
        array[...] = array[:, 0]
    with refused(OverflowError):
        array[0] = 2**31
    same(array, host)


@pytest.mark.parametrize("rows", [65_535, 65_536, 2_100_000])
def test_very_many_short_rows_are_transposed(rows):
    host, array = noise((2, rows), "uint8")
    same(cw.ascontiguousarray(array.T), host.T)
    same(array.T + array[::-1].T, host.T + host[::-1].T)


@pytest.mark.parametrize("width", [64, 67])
def test_half_slices_are_read_and_written_at_every_offset(width):
    host, array = noise((5, width), "float16")
    for offset in range(8):
        window, other = np.s_[:, offset : offset + 48], np.s_[:, 7 - offset : 55 - offset]
        same(array[window] + array[other], host[window] + host[other])
        array[window] = array[other] * -1
        host[window] = host[other] * -1
        same(array, host)


@pytest.mark.parametrize("size", [100, 700])
def test_adding_a_transpose_in_place_reads_it_first(size):
    host, array = numbered((size, size))
    array += array.T
    same(array, host + host.T)


@pytest.mark.parametrize(
    ("target", "source"), [np.s_[1:, :-1], np.s_[:-1, 1:], np.s_[:, ::-1], np.s_[::2, :50_000], np.s_[:, 7]]
)
def test_an_overlapping_assignment_reads_its_source_first(target, source):
    host, array = numbered((100_000,))
    array[target] = array[source] + 1
    host[target] = host[source] + 1
    array[target] = array[source]
    host[target] = host[source].copy()
    same(array, host)


def test_copy2d_moves_a_block_between_two_pitches():
    (host, array), (values, source) = noise((200,), "int16"), numbered((300,), "int16")
    with counts(launches=1):
        cw.copy2d(array, source, 7, 9, dst_stride=20, src_stride=31, dst_offset=23, src_offset=5)
        array.eval()
    for row in range(7):
        host[23 + 20 * row :][:9] = values[5 + 31 * row :][:9]
    same(array, host)


def test_copy2d_refuses_a_block_that_does_not_suit():
    host, array = numbered((20,))
    strides = {"dst_stride": 5, "src_stride": 5}
    with refused(IndexError):
        cw.copy2d(array[:10], array, 3, 2, **strides)
    with refused(IndexError):
        cw.copy2d(array, array, 4, 5, src_offset=1, **strides)
    with refused(TypeError, "int32", "float32"):
        cw.copy2d(array, array.astype(cw.float32), 1, 1, **strides)
    with refused(ValueError):
        cw.copy2d(array, array[::2], 1, 1, **strides)
    with refused(ValueError):
        cw.copy2d(array, array, -1, 1, **strides)
    same(array, host)


@pytest.mark.parametrize("axis", [0, -1, None])
def test_concat_joins_views_expressions_and_types(axis):
    def join(xp, a, b):
        return xp.concat([a.T, a[:0] if axis == 0 else a[:, :0], b * 2, a[::-1]], axis=axis) + 1

    hosts, arrays = zip(numbered((9, 9), "int16"), noise((9, 9), "float32"), strict=True)
    same(join(cw, *arrays), join(np, *hosts))


def test_concat_joins_many_parts():
    host, array = numbered((300, 3))
    same(cw.concat([array[row : row + 1] for row in reversed(range(300))]), host[::-1])


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_stack_joins_along_a_new_axis(axis):
    host, array = numbered((3, 4))
    same(cw.stack((array, -array), axis=axis), np.stack((host, -host), axis=axis))


def test_joining_refuses_parts_that_do_not_suit():
    host, array = numbered((3, 4))
    for join in (cw.concat, cw.stack):
        with refused(ValueError, "(3, 4)", "(4, 3)"):
            join([array, array.T])
        with refused(ValueError):
            join([])
        with refused(TypeError, "host array"):
            join([array, host])
