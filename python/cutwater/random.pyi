from collections.abc import Sequence
from typing import SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._core import Array, _DTypeLike, _Shape

_Seed: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | np.random.SeedSequence | Generator | None
_Size: TypeAlias = _Shape | None
_Type: TypeAlias = _DTypeLike | None
_Values: TypeAlias = Array | ArrayLike

class Generator:
    def __init__(self, seed: _Seed = None) -> None: ...
    def spawn(self, n_children: int) -> list[Generator]: ...
    def random(self, size: _Size = None, dtype: _Type = None, out: Array | None = None) -> Array: ...
    def uniform(
        self, low: _Values = 0.0, high: _Values = 1.0, size: _Size = None, dtype: _Type = None
    ) -> Array: ...
    def integers(
        self,
        low: _Values,
        high: _Values | None = None,
        size: _Size = None,
        dtype: _Type = None,
        endpoint: bool = False,
    ) -> Array: ...
    def standard_normal(self, size: _Size = None, dtype: _Type = None, out: Array | None = None) -> Array: ...
    def normal(
        self, loc: _Values = 0.0, scale: _Values = 1.0, size: _Size = None, dtype: _Type = None
    ) -> Array: ...
    def lognormal(
        self, mean: _Values = 0.0, sigma: _Values = 1.0, size: _Size = None, dtype: _Type = None
    ) -> Array: ...
    def standard_exponential(
        self, size: _Size = None, dtype: _Type = None, method: str = "zig", out: Array | None = None
    ) -> Array: ...
    def exponential(self, scale: _Values = 1.0, size: _Size = None, dtype: _Type = None) -> Array: ...
    def standard_gamma(
        self, shape: _Values, size: _Size = None, dtype: _Type = None, out: Array | None = None
    ) -> Array: ...
    def gamma(
        self, shape: _Values, scale: _Values = 1.0, size: _Size = None, dtype: _Type = None
    ) -> Array: ...
    def beta(self, a: _Values, b: _Values, size: _Size = None, dtype: _Type = None) -> Array: ...
    def chisquare(self, df: _Values, size: _Size = None, dtype: _Type = None) -> Array: ...
    def poisson(self, lam: _Values = 1.0, size: _Size = None) -> Array: ...
    def binomial(self, n: _Values, p: _Values, size: _Size = None) -> Array: ...
    def choice(
        self,
        a: _Values,
        size: _Size = None,
        replace: bool = True,
        p: _Values | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Array: ...
    def permutation(self, x: _Values, axis: int = 0) -> Array: ...
    def shuffle(self, x: Array, axis: int = 0) -> None: ...

class RandomState(Generator):
    def __init__(self, seed: _Seed = None) -> None: ...
    def seed(self, seed: _Seed = None) -> None: ...
    def rand(self, *size: SupportsIndex, dtype: _Type = None) -> Array: ...
    def randn(self, *size: SupportsIndex, dtype: _Type = None) -> Array: ...
    def random_sample(self, size: _Size = None, dtype: _DTypeLike = ...) -> Array: ...
    def randint(
        self, low: _Values, high: _Values | None = None, size: _Size = None, dtype: _Type = None
    ) -> Array: ...

def default_rng(seed: _Seed = None) -> Generator: ...

_shared: RandomState

seed = _shared.seed
rand = _shared.rand
randn = _shared.randn
randint = _shared.randint
random = _shared.random
random_sample = _shared.random_sample
uniform = _shared.uniform
normal = _shared.normal
standard_normal = _shared.standard_normal
lognormal = _shared.lognormal
exponential = _shared.exponential
standard_exponential = _shared.standard_exponential
gamma = _shared.gamma
standard_gamma = _shared.standard_gamma
beta = _shared.beta
chisquare = _shared.chisquare
poisson = _shared.poisson
binomial = _shared.binomial
choice = _shared.choice
permutation = _shared.permutation
shuffle = _shared.shuffle
