import pytest
import scipy.fft

import cutwater as cw
from cutwater.scipy import fft, fftpack

from against_scipy import Call, agree, each_of, noise, untested

REAL, COMPLEX = noise(4, 6), noise(4, 6, dtype="complex128")
INPUTS = {"fft": COMPLEX, "ifft": COMPLEX, "rfft": REAL, "irfft": COMPLEX, "hfft": COMPLEX, "ihfft": REAL}

CALLS = [
    *(Call(name, x, 5, norm="ortho") for name, x in INPUTS.items()),
    *(Call(f"{name}2", x, norm="forward") for name, x in INPUTS.items()),
    *(Call(f"{name}n", x, (-1, 5)) for name, x in INPUTS.items()),
    *(
        Call(name, REAL, type, norm=norm)
        for name in ("dct", "idct", "dst", "idst")
        for type in (1, 2, 3, 4)
        for norm in (None, "ortho", "forward")
    ),
    *(Call(name, REAL, s=(5, 3)) for name in ("dctn", "idctn", "dstn", "idstn")),
    Call("dct", REAL.astype("float32"), norm="ortho", orthogonalize=False),
    *(Call(name, REAL, 0.1, 0.5, 0.2, bias) for name in ("fht", "ifht") for bias in (0, 0.3)),
    *(Call(name, 6, 0.5) for name in ("fftfreq", "rfftfreq")),
    *(Call(name, REAL[:3], 0) for name in ("fftshift", "ifftshift")),
]
OLDER = [
    *(Call(name, COMPLEX, 5) for name in ("fft", "ifft")),
    *(Call(name, COMPLEX, shape=(4, 5)) for name in ("fft2", "ifft2", "fftn", "ifftn")),
]
MISTAKES = [
    Call("fft", REAL, 0),
    Call("fftn", REAL, (4, 4), 0),
    Call("fftn", REAL, axes=(1, -1)),
    Call("hfftn", COMPLEX, norm="unit"),
    Call("dct", REAL, 5),
    Call("dctn", REAL, s=(2, 2, 2)),
    Call("dct", REAL, n=0),
    Call("next_fast_len", -1),
]


@each_of(CALLS)
def test_a_call_gives_what_scipy_gives(device, call):
    call.check("fft")


@each_of(OLDER)
def test_an_older_spelling_gives_what_scipy_gives(device, call):
    call.check("fftpack")


@each_of(MISTAKES)
def test_a_mistake_gets_scipys_kind_of_error(device, call):
    call.check_refusal("fft")


@pytest.mark.parametrize("module", [fft, fftpack])
def test_a_plan_is_accepted(device, module):
    x = cw.asarray(COMPLEX)
    agree(module.fftn(x, plan=module.get_fft_plan(x)), scipy.fft.fftn(COMPLEX))


def test_the_module_is_a_backend_of_scipys(device):
    with scipy.fft.set_backend(fft, only=True):
        got = scipy.fft.dct(cw.asarray(REAL))
    assert got.device == device
    agree(got, scipy.fft.dct(REAL))


def test_a_fast_length_is_the_next_with_no_prime_factor_above_7():
    fast = [length for length in range(1, 300) if 210**9 % length == 0]
    for target in range(1, fast[-1]):
        assert fft.next_fast_len(target) == min(length for length in fast if length >= target)


def test_every_function_is_tried():
    assert untested(fft, CALLS, MISTAKES) == untested(fftpack, OLDER) == {"get_fft_plan"}
