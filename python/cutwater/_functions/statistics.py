"""Weighted means, quantiles and covariances."""

from __future__ import annotations

import math

from .. import _core, errors
from .._base.arguments import (
    array_of,
    arrays_of,
    as_rows,
    cast,
    complex_of,
    constant,
    deliver,
    host_of,
    one_of,
    widened_for,
)
from .._base.modules import warn
from .._base.types import (
    FLOAT64,
    INT64,
    ArrayLike,
    Axes,
    DTypeLike,
    Varied,
    inexact_type,
    is_complex,
    is_inexact,
    kind,
)
from .._core import Array
from .views import atleast_2d

# fmt: off
__all__ = [
    "average", "corrcoef", "cov", "median", "nanmedian", "nanpercentile", "nanquantile", "percentile",
    "quantile",
]
# fmt: on

# Hyndman and Fan's continuous methods put quantile q of n values at n q + alpha + q (1 - alpha - beta) - 1.
_ALPHA_AND_BETA = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (1 / 2, 1 / 2),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}
_PICKING = ("lower", "higher", "nearest", "inverted_cdf", "closest_observation")
_METHODS = ("linear", "midpoint", "averaged_inverted_cdf", *_PICKING, *_ALPHA_AND_BETA)


def average(
    a: ArrayLike,
    axis: Axes = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Varied:
    """The weighted mean, and if `returned`, the sum of the weights, which span the array or the axes."""
    array = array_of(a)
    if weights is None:
        result = _core.mean(array, axis, bool(keepdims))
        total = constant(array.size / max(result.size, 1), result.dtype, result)
    else:
        shares = array_of(weights, array)
        result = _core.average(array, axis, bool(keepdims), shares)
        total = _core.sum(
            shares, *((axis, bool(keepdims)) if shares.shape == array.shape else (None, False)), result.dtype
        )
    return (result, _core.copy(_core.broadcast_to(total, result.shape))) if returned else result


def _place_of(method: str, q: Array, count: Array | int) -> Array:
    """Where each quantile lies among the sorted values, from 0. A fraction is a share of the next value."""
    if method in _ALPHA_AND_BETA:
        alpha, beta = _ALPHA_AND_BETA[method]
        return count * q + (alpha + q * (1 - alpha - beta)) - 1
    if method == "inverted_cdf":
        return _core.ceil(count * q - 1)
    if method == "averaged_inverted_cdf":
        return (_core.ceil(count * q - 1) + _core.floor(count * q)) / 2
    if method == "closest_observation":
        return _core.round(count * q) - 1
    place = (count - 1) * q
    if method == "midpoint":
        return (_core.floor(place) + _core.ceil(place)) / 2
    return {"lower": _core.floor, "higher": _core.ceil, "nearest": _core.round}.get(method, _core.positive)(
        place
    )


def _quantiles(
    name: str, a: ArrayLike, q: Varied, axis: Axes, out: Array | None, method: str, keepdims: bool, whole: int
) -> Array:
    one_of(f"{name}: `method`", method, _METHODS)
    array, shares = array_of(a), host_of(q, FLOAT64) / whole
    if is_complex(array):
        raise errors.TypeError(f"{name}: complex numbers have no quantiles. Take `.real` or `abs`.")
    if shares.ndim > 2:
        raise errors.ValueError(f"{name}: `q` has the shape {shares.shape}. Give a number or a vector.")
    if not ((shares >= 0) & (shares <= 1)).all():
        raise errors.ValueError(f"{name}: `q` must lie from 0 to {whole}.")
    dtype = array.dtype
    if method not in _PICKING:
        dtype = inexact_type(
            dtype if type(q) in (int, float) else _core.result_type(dtype, host_of(q).dtype, 1.0)
        )
    rows, kept_shape = as_rows(name, array, axis)
    if rows.shape[-1] == 0:
        rows = constant(math.nan, inexact_type(dtype), rows, (*rows.shape[:-1], 1))
    skips_nan = name.startswith("nan") and is_inexact(rows)
    count = (~_core.isnan(rows)).sum(-1, keepdims=True) if skips_nan else rows.shape[-1]
    last = _core.maximum(count - 1, 0) if isinstance(count, Array) else count - 1
    place = _core.clip(_place_of(method, array_of(shares.reshape(-1), rows), count), 0, last, None)
    ends = [place] if method in _PICKING else [_core.floor(place), _core.ceil(place)]
    result = _core.select(rows, cast(_core.concat(ends, -1), INT64), not skips_nan)
    if method not in _PICKING:
        result, above = cast(result[..., : shares.size], FLOAT64), cast(result[..., shares.size :], FLOAT64)
        share = place - ends[0]
        between = _core.where(
            share < 0.5, result + (above - result) * share, above - (above - result) * (1 - share)
        )
        result = cast(_core.where(result == above, result, between), dtype)
    result = _core.copy(_core.moveaxis(result, -1, 0)).reshape(
        shares.shape + (kept_shape if keepdims else rows.shape[:-1])
    )
    return deliver(name, result, out)


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    interpolation: str | None = None,
) -> Array:
    """The values below which the shares `q` of the elements lie, by any of NumPy's methods. NaN wins."""
    return _quantiles("quantile", a, q, axis, out, interpolation or method, keepdims, 1)


def percentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    interpolation: str | None = None,
) -> Array:
    """As `quantile`, with `q` from 0 to 100."""
    return _quantiles("percentile", a, q, axis, out, interpolation or method, keepdims, 100)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """As `quantile`, leaving NaN out."""
    return _quantiles("nanquantile", a, q, axis, out, method, keepdims, 1)


def nanpercentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """As `percentile`, leaving NaN out."""
    return _quantiles("nanpercentile", a, q, axis, out, method, keepdims, 100)


def _middle(name: str, array: Array, axis: Axes, keepdims: bool) -> Array:
    """The median of what is not NaN, in the order of a sort, which complex numbers also have."""
    rows, kept_shape = as_rows(name, array, axis)
    if rows.shape[-1] == 0:
        return _core.mean(array, axis, keepdims)
    count = (~_core.isnan(rows)).sum(-1, keepdims=True)
    pair = _core.select(rows, _core.concat([(count - 1) // 2, count // 2], -1), False)
    result = _core.mean(pair, -1, False)
    return result.reshape(kept_shape) if keepdims else result


def median(
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """The middle element over the axes, or the mean of the middle two. NaN wins."""
    array = widened_for(out, array_of(a))
    if not is_complex(array):
        return deliver("median", _core.median(array, axis, bool(keepdims)), out)
    has_nan = _core.isnan(array).any(axis, keepdims=keepdims)
    return deliver(
        "median", _core.where(has_nan, math.nan, _middle("median", array, axis, bool(keepdims))), out
    )


def nanmedian(
    a: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """As `median`, leaving NaN out."""
    return deliver(
        "nanmedian", _middle("nanmedian", widened_for(out, array_of(a)), axis, bool(keepdims)), out
    )


class _WeightsError(errors.ValueError, RuntimeError):
    """NumPy raises a RuntimeError for weights of the wrong shape."""


def _observation_weights(name: str, given: ArrayLike | None, samples: Array) -> Array | None:
    if given is None:
        return None
    weights = array_of(given, samples)
    if name == "fweights" and kind(weights) not in "iu" and (weights != _core.round(weights)).any():
        raise errors.TypeError("cov: `fweights` counts observations, so it must hold whole numbers.")
    if weights.shape != samples.shape[1:]:
        raise _WeightsError(
            f"cov: `{name}` has the shape {weights.shape}. Give {samples.shape[1]}: one for each observation."
        )
    if not isinstance(given, Array) and (host_of(given) < 0).any():
        raise errors.ValueError(f"cov: `{name}` cannot be negative.")
    return cast(weights, samples.real.dtype)


def cov(
    a: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike = None,
) -> Array:
    """The covariance of each row with each other, or of the columns unless `rowvar`. `y` adds variables."""
    given = arrays_of([a] if y is None else [a, y])
    if any(each.ndim > 2 for each in given) or (ddof is not None and ddof != int(ddof)):
        raise errors.ValueError("cov takes vectors or matrices, and a whole `ddof`.")
    dtype = _core.result_type(*given, FLOAT64) if dtype is None else dtype
    variables = [atleast_2d(cast(each, dtype)) for each in given]
    if not rowvar and given[0].ndim == 2:
        variables[0] = variables[0].T
    if not rowvar and y is not None and len(variables[1]) != 1:
        variables[1] = variables[1].T
    if len(variables[0]) == 0:
        return constant(0, FLOAT64, given[0], (0, 0))
    samples = _core.concat(variables, 0)
    ddof = (0 if bias else 1) if ddof is None else ddof
    counts = _observation_weights("fweights", fweights, samples)
    trust = _observation_weights("aweights", aweights, samples)
    weights = counts if trust is None else trust if counts is None else counts * trust
    deviations = samples - average(samples, 1, weights, keepdims=True)
    freedom: Varied = max(samples.shape[1] - ddof, 0)
    if weights is None and freedom == 0:
        warn("cov: no degrees of freedom are left. Give more observations than `ddof`.", RuntimeWarning)
    if weights is not None:
        total = weights.sum()
        freedom = _core.maximum(total - ddof * (1 if trust is None else (weights * trust).sum() / total), 0)
    weighted = deviations if weights is None else deviations * weights
    return _core.squeeze(deviations @ _core.conj(weighted).T / freedom, None)


def corrcoef(
    a: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: None = None,
    ddof: None = None,
    *,
    dtype: DTypeLike = None,
) -> Array:
    """Pearson's correlation of each row with each other: `cov`, scaled to ones on its diagonal."""
    matrix = cov(a, y, rowvar, dtype=dtype)
    if matrix.ndim == 0:
        return matrix / matrix
    deviation = _core.sqrt(matrix.diagonal().real)
    matrix = matrix / deviation[:, None] / deviation
    parts = [_core.clip(each, -1, 1, None) for each in (matrix.real, matrix.imag)]
    return complex_of(*parts) if is_complex(matrix) else parts[0]
