"""SciPy's transforms. The module is also a backend for `scipy.fft.set_backend`.

`overwrite_x`, `workers` and `plan` are accepted, and change nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ... import _namespace as xp
from ... import errors
from ..._base.arguments import integer, one_of
from ..._base.modules import lacking
from ..._base.types import Axes, Varied
from ..._core import Array
from ...cuda.cufft import Plan
from ...fft import fftfreq, fftshift, ifftshift, rfftfreq
from ._cosines import dct, dctn, dst, dstn, idct, idctn, idst, idstn
from ._fourier import (
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from ._hankel import fht, ifht

# fmt: off
__all__ = [
    "dct", "dctn", "dst", "dstn", "fft", "fft2", "fftfreq", "fftn", "fftshift", "fht", "get_fft_plan", "hfft",
    "hfft2", "hfftn", "idct", "idctn", "idst", "idstn", "ifft", "ifft2", "ifftn", "ifftshift", "ifht",
    "ihfft", "ihfft2", "ihfftn", "irfft", "irfft2", "irfftn", "next_fast_len", "rfft", "rfft2", "rfftfreq",
    "rfftn",
]
# fmt: on
__getattr__ = lacking(__name__)

__ua_domain__ = "numpy.scipy.fft"


def __ua_convert__(dispatchables: Iterable[Varied], coerce: bool) -> Varied:
    values = [
        xp.asarray(each.value) if coerce and each.coercible and each.type is np.ndarray else each.value
        for each in dispatchables
    ]
    return values if all(isinstance(each, Array) for each in values) else NotImplemented


def __ua_function__(
    method: Callable[..., Varied], args: Sequence[Varied], kwargs: dict[str, Varied]
) -> Varied:
    return globals()[method.__name__](*args, **kwargs) if method.__name__ in __all__ else NotImplemented


def get_fft_plan(a: Array, shape: Axes = None, axes: Axes = None, value_type: str = "C2C") -> Plan:
    """A stand-in for a plan, which the transforms accept and do not need."""
    one_of("get_fft_plan: `value_type`", value_type, ("C2C", "R2C", "C2R"))
    return Plan()


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` up whose prime factors are 2, 3, 5 and 7."""
    if (least := integer("`target`", target)) < 0:
        raise errors.ValueError("next_fast_len: a length cannot be negative.")
    odd = [1]
    for prime in (3, 5, 7):
        odd = [
            each * prime**power
            for each in odd
            for power in range(least.bit_length() + 1)
            if each * prime**power < 2 * least + 2
        ]
    return least and min(each << ((least - 1) // each).bit_length() for each in odd)
