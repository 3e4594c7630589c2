import copy
import itertools
import pickle

import numpy as np
import pytest

import cutwater as cw

from expect import DTYPES, refused
from extended import HAS_LONG_DOUBLE, LONG_TYPES

NUMPYS_OWN = [name for name in DTYPES if name != "bfloat16"]


@pytest.mark.parametrize("name", DTYPES)
def test_types_are_numpys_own(cpu, name):
    assert getattr(cw, name) is np.dtype(name).type
    assert cw.empty(1, name).dtype is np.dtype(name)


def test_a_dtype_stays_one_object_when_copied():
    assert pickle.loads(pickle.dumps(cw.float32)) is cw.float32
    assert copy.deepcopy(cw.bool) is cw.bool


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (cw.int16, "int16"),
        (np.float32, "float32"),
        (np.dtype("uint8"), "uint8"),
        (np.longlong, "int64"),
        ("bfloat16", "bfloat16"),
        ("f2", "float16"),
        (bool, "bool"),
        (int, "int64"),
        (float, "float64"),
        (complex, "complex128"),
        (None, "float64"),
    ],
)
def test_a_dtype_may_be_given_in_any_usual_way(cpu, given, name):
    assert cw.empty(1, dtype=given).dtype == getattr(cw, name)


@pytest.mark.parametrize("given", [*LONG_TYPES, "float99", np.dtype("U3"), 3, object])
def test_another_dtype_is_refused_with_the_choices(cpu, given):
    with refused(TypeError, "float32", "uint8"):
        cw.empty(1, dtype=given)


@pytest.mark.skipif(HAS_LONG_DOUBLE, reason="only on Windows is a long double a double")
def test_a_long_double_that_is_a_double_is_taken_as_one(cpu):
    assert cw.empty(1, np.longdouble).dtype == cw.float64
    assert (cw.asarray(np.ones(1, np.clongdouble)) * np.clongdouble(2j)).tolist() == [2j]


def test_types_promote_as_in_numpy():
    pairs = list(itertools.product(NUMPYS_OWN, [*NUMPYS_OWN, True, 1, 1.0, np.float32(1), np.int16(1)]))
    assert [cw.result_type(a, b).name for a, b in pairs] == [np.result_type(a, b).name for a, b in pairs]


def test_bfloat16_promotes_to_a_type_that_holds_both():
    others = ["bool", "int8", "int16", "int32", "float16", "float32", "float64", 1, 1.0]
    results = [cw.result_type(cw.bfloat16, other).name for other in others]
    assert " ".join(results) == "bfloat16 bfloat16 float32 float64 float32 float32 float64 bfloat16 bfloat16"
