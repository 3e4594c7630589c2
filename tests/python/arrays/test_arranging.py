"""Rolling, tiling, padding, grids and diagonals."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same


@pytest.mark.parametrize(
    ("shift", "axis"),
    [(1, 0), (-7, 1), (5, None), (0, 1), ((1, 2), (0, 1)), (2, (0, -1)), ((1, 2), 1), (2**62, 0)],
)
def test_roll_moves_elements_round(device, shift, axis):
    host, x = numbered((3, 5))
    same(cw.roll(x, shift, axis), np.roll(host, shift, axis))


def test_a_periodic_stencil_is_one_launch(device):
    host, x = numbered((6, 8))

    def laplacian(xp, u):
        return xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 4 * u

    with counts(launches=1):
        same(laplacian(cw, x), laplacian(np, host))


@pytest.mark.parametrize("reps", [2, (2, 3), (2, 1, 1), (), (0, 2)])
def test_tile_repeats_the_whole(device, reps):
    host, x = numbered((2, 3))
    same(cw.tile(x, reps), np.tile(host, reps))


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
@pytest.mark.parametrize("widths", [1, (2, 0), ((0, 0), (1, 2)), ((7, 8), (0, 0))])
def test_pad_continues_each_end_as_numpy_does(device, mode, widths):
    host, x = numbered((3, 4))
    same(cw.pad(x, widths, mode), np.pad(host, widths, mode))


def test_in_a_corner_the_later_axis_gives_the_constant(device):
    host, x = numbered((3, 4))
    values = ((-1, -2), (-3, -4))
    same(cw.pad(x, 1, constant_values=values), np.pad(host, 1, constant_values=values))


def test_an_empty_axis_can_be_padded_only_with_a_constant(device):
    same(cw.pad(cw.zeros(0, "int32"), 1, constant_values=7), np.int32([7, 7]))
    with refused(ValueError, "no elements"):
        cw.pad(cw.zeros(0), 1, "wrap")


def test_a_result_never_shares_its_arguments_memory(device):
    host, x = numbered((4,))
    for result in cw.roll(x, 0), cw.tile(x, 1), cw.pad(x, 0), cw.meshgrid(x)[0]:
        result[...] = 0
    same(x, host)


@pytest.mark.parametrize("options", [{}, {"indexing": "ij"}, {"sparse": True}])
def test_meshgrid_spans_the_vectors(device, options):
    hosts, vectors = zip(numbered((2,)), numbered((3,)), numbered((4,)), strict=True)
    for got, expected in zip(cw.meshgrid(*vectors, **options), np.meshgrid(*hosts, **options), strict=True):
        same(got, expected)


@pytest.mark.parametrize("k", [0, 1, -2, 9, -9])
def test_diagonals_are_counted_from_the_main_one(device, k):
    host, x = numbered((2, 3, 4))
    same(cw.eye(3, 4, k, "int32"), np.eye(3, 4, k, "int32"))
    same(cw.tril(x, k), np.tril(host, k))
    same(cw.triu(x, k), np.triu(host, k))
    same(x.diagonal(k, 2, 1), host.diagonal(k, 2, 1))
    same(cw.diag(x[0], k), np.diag(host[0], k))
    same(cw.diag(x[0, 0], k), np.diag(host[0, 0], k))


def test_an_identity_and_a_triangle_add_no_launch(device):
    host, x = numbered((4, 4))
    with counts(launches=1):
        same(cw.tril(x) + 2 * cw.identity(4, "int32"), np.tril(host) + 2 * np.identity(4, "int32"))


def test_a_diagonal_is_a_view(device):
    host, x = numbered((3, 4))
    x.diagonal()[...] = 0
    np.fill_diagonal(host, 0)
    same(x, host)


@pytest.mark.parametrize(
    ("call", "kind", "phrase"),
    [
        (lambda x: cw.roll(x, (1, 2, 3), (0, 1)), ValueError, "differ in number"),
        (lambda x: cw.roll(x, 1, 2), IndexError, "roll"),
        (lambda x: cw.tile(x, -1), ValueError, "negative"),
        (lambda x: cw.tile(x, 2**62), ValueError, ""),
        (lambda x: cw.pad(x, -1), ValueError, "negative"),
        (lambda x: cw.pad(x, 1.5), TypeError, "integer"),
        (lambda x: cw.pad(x, [(1, 1)] * 3), ValueError, "each of 2 axes"),
        (lambda x: cw.pad(x, 1, "mode"), ValueError, "'reflect'"),
        (lambda x: cw.meshgrid(x, indexing="yx"), ValueError, "'ij'"),
        (lambda x: cw.eye(-1), ValueError, "negative"),
        (lambda x: x.diagonal(0, 1, 1), ValueError, "diagonal"),
        (lambda x: cw.diag(x[None]), ValueError, "neither"),
    ],
)
def test_a_bad_argument_is_refused(device, call, kind, phrase):
    with refused(kind, phrase):
        call(cw.empty((2, 3)))
