"""Edge values, and a way to download many results for the price of few compiles."""

import itertools

import ml_dtypes
import numpy as np

import cutwater as cw

from expect import FLOATS

BATCH = 13


def edge_values(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype in FLOATS:
        limits = ml_dtypes.finfo(dtype)
        sizes = [0, limits.smallest_subnormal, limits.smallest_normal, limits.eps, 0.1, 0.5, 0.99, 1, 1.5, 2]
        sizes += [2.5, 3, np.pi / 2, 7.25, 88.5, 1000.3, limits.max, np.inf]
        positive = np.array(list(map(float, sizes)))
        return np.concatenate([positive, -positive, [np.nan]]).astype(dtype)
    limits = np.iinfo(dtype)
    values = [
        0,
        1,
        2,
        3,
        7,
        limits.bits - 1,
        limits.bits,
        100,
        limits.max // 2 + 1,
        limits.max - 1,
        limits.max,
    ]
    negatives = [-1, -2, -3, -7, -100, limits.min + 1, limits.min] if limits.min else []
    return np.array(values + negatives, dtype)


def edge_pairs(first, second):
    """Two 1-d arrays that pair each edge value of one type with each of the other."""
    x, y = edge_values(first), edge_values(second)
    return np.repeat(x, y.size), np.tile(y, x.size)


def download_together(results):
    """Downloads a dict of deferred 1-d arrays of one length, as the rows of one result for each type."""
    downloaded = {}
    by_type = sorted(results, key=lambda name: results[name].dtype.name)
    for _, group in itertools.groupby(by_type, key=lambda name: results[name].dtype.name):
        while names := list(itertools.islice(group, BATCH)):
            row = cw.asarray(np.arange(len(names), dtype=np.int32)[:, None])
            rows = results[names[0]][None]
            for number, name in enumerate(names[1:], start=1):
                rows = cw.where(row == number, results[name], rows)
            downloaded |= zip(names, rows.numpy(), strict=True)
    return downloaded
