"""Random numbers, under NumPy's names. The functions draw from a RandomState that the process shares."""

import os

from .. import errors
from .._base.modules import lacking
from .._base.types import Varied
from ._distributions import Generator, RandomState
from ._draws import BitGenerator

# fmt: off
__all__ = [
    "XORWOW",
    "BitGenerator",
    "Generator",
    "MRG32k3a",
    "Philox4x3210",
    "RandomState",
    "beta",
    "binomial",
    "bytes",
    "chisquare",
    "choice",
    "default_rng",
    "dirichlet",
    "exponential",
    "f",
    "gamma",
    "geometric",
    "get_random_state",
    "gumbel",
    "hypergeometric",
    "laplace",
    "logistic",
    "lognormal",
    "logseries",
    "multinomial",
    "multivariate_normal",
    "negative_binomial",
    "noncentral_chisquare",
    "noncentral_f",
    "normal",
    "pareto",
    "permutation",
    "poisson",
    "power",
    "rand",
    "randint",
    "randn",
    "random",
    "random_integers",
    "random_sample",
    "ranf",
    "rayleigh",
    "sample",
    "seed",
    "set_random_state",
    "shuffle",
    "standard_cauchy",
    "standard_exponential",
    "standard_gamma",
    "standard_normal",
    "standard_t",
    "triangular",
    "uniform",
    "vonmises",
    "wald",
    "weibull",
    "zipf",
]
# fmt: on
__getattr__ = lacking(__name__)

XORWOW = MRG32k3a = Philox4x3210 = BitGenerator

_current = RandomState(int(os.environ["CUPY_SEED"]) if os.environ.get("CUPY_SEED") else None)
_shared = RandomState(0)  # The functions stay bound to this one, which has the current one's very state.
_shared.__dict__ = _current.__dict__


def default_rng(seed: Varied = None) -> Generator:
    """A Generator from an integer, a sequence of them, or the system's entropy. One is returned as it is."""
    return seed if isinstance(seed, Generator) else Generator(seed)


def get_random_state() -> RandomState:
    """The one that the process shares."""
    return _current


def set_random_state(rs: RandomState) -> None:
    """Makes it the one that the process shares."""
    global _current
    if not isinstance(rs, RandomState):
        raise errors.TypeError(f"set_random_state wants a RandomState, got a {type(rs).__name__}.")
    _current, _shared.__dict__ = rs, rs.__dict__


beta = _shared.beta
binomial = _shared.binomial
bytes = _shared.bytes
chisquare = _shared.chisquare
choice = _shared.choice
dirichlet = _shared.dirichlet
exponential = _shared.exponential
f = _shared.f
gamma = _shared.gamma
geometric = _shared.geometric
gumbel = _shared.gumbel
hypergeometric = _shared.hypergeometric
laplace = _shared.laplace
logistic = _shared.logistic
lognormal = _shared.lognormal
logseries = _shared.logseries
multinomial = _shared.multinomial
multivariate_normal = _shared.multivariate_normal
negative_binomial = _shared.negative_binomial
noncentral_chisquare = _shared.noncentral_chisquare
noncentral_f = _shared.noncentral_f
normal = _shared.normal
pareto = _shared.pareto
permutation = _shared.permutation
poisson = _shared.poisson
power = _shared.power
rand = _shared.rand
randint = _shared.randint
randn = _shared.randn
random = _shared.random
random_integers = _shared.random_integers
random_sample = ranf = sample = _shared.random_sample
rayleigh = _shared.rayleigh
seed = _shared.seed
shuffle = _shared.shuffle
standard_cauchy = _shared.standard_cauchy
standard_exponential = _shared.standard_exponential
standard_gamma = _shared.standard_gamma
standard_normal = _shared.standard_normal
standard_t = _shared.standard_t
triangular = _shared.triangular
uniform = _shared.uniform
vonmises = _shared.vonmises
wald = _shared.wald
weibull = _shared.weibull
zipf = _shared.zipf
