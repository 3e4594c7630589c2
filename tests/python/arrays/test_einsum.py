import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered, refused, same


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("ji", [(2, 3)]),
        ("ii", [(3, 3)]),
        ("iji->ji", [(3, 2, 3)]),
        ("ij,jk", [(2, 3), (3, 4)]),
        ("b i j, b k j -> k b i", [(2, 3, 4), (2, 5, 4)]),
        ("...ij,...j->...i", [(2, 1, 3, 4), (5, 4)]),
        ("i,j", [(2,), (3,)]),
        ("ij,jk->i", [(2, 1), (3, 4)]),
        ("ij,jk,k->i", [(2, 3), (3, 4), (4,)]),
        ("ij,jk", [(2, 0), (0, 3)]),
        (",a...B", [(), (1, 2, 3)]),
    ],
)
def test_einsum_sums_what_numpys_does(device, subscripts, shapes):
    hosts, arrays = zip(*(numbered(shape, "float64") for shape in shapes), strict=True)
    same(cw.einsum(subscripts, *arrays), np.einsum(subscripts, *hosts))


def test_row_by_row_products_fuse(device):
    host, x = numbered((3, 4))
    with counts(launches=1):
        same(cw.einsum("ij,ij->i", x + 1, x) * 2, np.einsum("ij,ij->i", host + 1, host) * 2)


@pytest.mark.parametrize(
    ("subscripts", "phrase"),
    [
        ("ij,jk", "2 array(s), got 1"),
        ("i", "does not name the axes"),
        ("ijk...", "does not name the axes"),
        ("i1", "only letters"),
        ("ii", "length 2"),
        ("ij->ii", "once each"),
        ("ij->k", "once each"),
        ("i...->i", "keep their ellipsis"),
    ],
)
def test_bad_subscripts_are_refused(device, subscripts, phrase):
    with refused(ValueError, phrase):
        cw.einsum(subscripts, cw.empty((2, 3)))
