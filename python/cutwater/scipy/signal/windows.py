"""Windows. SciPy computes each on the host."""

from ..._base.modules import lacking
from .._host import on_the_host

# fmt: off
__all__ = [
    "barthann", "bartlett", "blackman", "blackmanharris", "bohman", "boxcar", "chebwin", "cosine", "dpss",
    "exponential", "flattop", "gaussian", "general_cosine", "general_gaussian", "general_hamming",
    "get_window", "hamming", "hann", "kaiser", "kaiser_bessel_derived", "lanczos", "nuttall", "parzen",
    "taylor", "triang", "tukey",
]
# fmt: on
__getattr__ = lacking(__name__)

barthann = on_the_host("signal.windows", "barthann")
bartlett = on_the_host("signal.windows", "bartlett")
blackman = on_the_host("signal.windows", "blackman")
blackmanharris = on_the_host("signal.windows", "blackmanharris")
bohman = on_the_host("signal.windows", "bohman")
boxcar = on_the_host("signal.windows", "boxcar")
chebwin = on_the_host("signal.windows", "chebwin")
cosine = on_the_host("signal.windows", "cosine")
dpss = on_the_host("signal.windows", "dpss")
exponential = on_the_host("signal.windows", "exponential")
flattop = on_the_host("signal.windows", "flattop")
gaussian = on_the_host("signal.windows", "gaussian")
general_cosine = on_the_host("signal.windows", "general_cosine")
general_gaussian = on_the_host("signal.windows", "general_gaussian")
general_hamming = on_the_host("signal.windows", "general_hamming")
get_window = on_the_host("signal.windows", "get_window")
hamming = on_the_host("signal.windows", "hamming")
hann = on_the_host("signal.windows", "hann")
kaiser = on_the_host("signal.windows", "kaiser")
kaiser_bessel_derived = on_the_host("signal.windows", "kaiser_bessel_derived")
lanczos = on_the_host("signal.windows", "lanczos")
nuttall = on_the_host("signal.windows", "nuttall")
parzen = on_the_host("signal.windows", "parzen")
taylor = on_the_host("signal.windows", "taylor")
triang = on_the_host("signal.windows", "triang")
tukey = on_the_host("signal.windows", "tukey")
