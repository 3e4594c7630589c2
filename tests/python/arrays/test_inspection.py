"""What a program can ask about types, functions and the namespace."""

import inspect
import itertools

import ml_dtypes
import numpy as np
import pytest

import cutwater as cw

from expect import COMPLEX, DTYPES, FLOATS, INTEGERS, refused

IN_NUMPY = [name for name in DTYPES + COMPLEX if name != "bfloat16"]


@pytest.mark.parametrize("name", FLOATS + COMPLEX)
def test_finfo_has_numpys_limits(name):
    ours, theirs = cw.finfo(name), ml_dtypes.finfo(name)
    assert (ours.dtype, ours.bits, ours.precision) == (theirs.dtype, theirs.bits, theirs.precision)
    for field in ["nmant", "eps", "max", "min", "smallest_normal", "tiny", "smallest_subnormal"]:
        assert getattr(ours, field) == float(getattr(theirs, field)), field


@pytest.mark.parametrize("name", INTEGERS)
def test_iinfo_has_numpys_limits(name):
    ours, theirs = cw.iinfo(cw.empty(0, name)), np.iinfo(name)
    assert (ours.dtype, ours.bits, ours.min, ours.max) == (theirs.dtype, theirs.bits, theirs.min, theirs.max)


def test_limits_of_the_other_kind_are_refused():
    with refused(ValueError, "Use iinfo"):
        cw.finfo(cw.int8)
    with refused(ValueError, "Use finfo"):
        cw.iinfo(cw.float32)


@pytest.mark.parametrize("casting", ["no", "equiv", "safe", "same_kind", "unsafe"])
def test_can_cast_has_numpys_rules(casting):
    for pair in itertools.product(IN_NUMPY, repeat=2):
        assert cw.can_cast(*pair, casting) == np.can_cast(*pair, casting), pair


def test_isdtype_has_the_standards_kinds():
    kinds = ["bool", "signed integer", "unsigned integer", "integral", "real floating", "complex floating"]
    for name, kind in itertools.product(IN_NUMPY, [*kinds, "numeric", ("bool", np.int8)]):
        assert cw.isdtype(getattr(cw, name), kind) == np.isdtype(np.dtype(name), kind), (name, kind)
    assert [name for name in IN_NUMPY if cw.isdtype(np.dtype(name), np.dtype("int8"))] == ["int8"]
    with refused(ValueError, "'real floating'"):
        cw.isdtype(cw.float32, "floating")


def test_an_array_names_its_namespace(device):
    assert cw.empty(1).__array_namespace__(api_version=cw.__array_api_version__) is cw
    with refused(ValueError, "2025.12"):
        cw.empty(1).__array_namespace__(api_version="2020.10")


def test_the_namespace_has_numpys_types_and_our_devices(device):
    ours, theirs = cw.__array_namespace_info__(), np.__array_namespace_info__()
    assert ours.default_dtypes() == theirs.default_dtypes()
    assert ours.dtypes() == theirs.dtypes()
    assert ours.dtypes(kind="integral") == theirs.dtypes(kind="integral")
    assert (ours.default_device(), ours.devices()) == (device, tuple(cw.devices()))


def test_every_function_and_method_has_a_signature():
    x = cw.empty(1)
    for owner in cw, x:
        for name in dir(owner):
            member = getattr(type(x), name) if owner is x else getattr(cw, name)
            if name[0] == "_" or not callable(member) or isinstance(member, type):
                continue
            if hasattr(member, "__nb_signature__"):  # The extension's own, which `help` shows.
                assert member.__doc__.startswith(f"{name}("), name
            else:
                assert "self" not in inspect.signature(getattr(owner, name)).parameters, name
    assert inspect.signature(cw.roll).bind(x, 1, axis=0).arguments.keys() == {"a", "shift", "axis"}
    assert inspect.signature(x.to_device).parameters["stream"].default is None
