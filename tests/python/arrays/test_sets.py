"""Distinct elements, and membership."""

import pickle

import numpy as np
import pytest

import cutwater as cw

from expect import refused, same

pytestmark = pytest.mark.usefixtures("device")

NAN = np.nan
SAMPLES = {
    "labels": np.random.default_rng(5).integers(-40, 40, (50, 100)),
    "reals": np.float32([2, NAN, 0, -0.0, NAN, -np.inf, 2]),
    "complex": np.complex64([1j, 1, complex(NAN, 1), 1j, complex(1, NAN), 1 + 1j, 1, complex(NAN, 1)]),
    "one": np.array(7),
    "none": np.zeros((2, 0), np.int64),
}


def same_parts(got, expected):
    for part, expected_part in zip(got, expected, strict=True):
        same(part, expected_part)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_standards_functions_keep_nans_apart(name):
    x, expected = cw.asarray(SAMPLES[name]), np.unique_all(SAMPLES[name])
    for found in (cw.unique_all(x), cw.unique_counts(x), cw.unique_inverse(x)):
        same_parts(found, [getattr(expected, field) for field in found._fields])
    assert cw.unique_all(x)._fields == expected._fields
    same(cw.unique_values(x), expected.values)


@pytest.mark.parametrize("name", ["reals", "complex"])
def test_numpys_function_takes_nans_as_one(name):
    host = SAMPLES[name]
    same_parts(cw.unique(cw.asarray(host), True, True, True), np.unique(host, True, True, True))
    same(cw.unique(cw.asarray(host)), np.unique(host, return_index=True)[0])


def test_a_results_type_survives_pickling():
    assert pickle.loads(pickle.dumps(cw.UniqueCountsResult(1, 2))).counts == 2


def test_unique_cannot_be_captured():
    x = cw.ones(3)
    with cw.capture(), refused(cw.CaptureError, "unique", "size of its result"):
        cw.unique_values(x)


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize("name", SAMPLES)
def test_an_element_is_in_an_array_that_has_its_equal(name, invert):
    host = SAMPLES[name]
    for among in (host.ravel()[1:5], host.ravel()[:0]):
        same(cw.isin(cw.asarray(host), cw.asarray(among), invert=invert), np.isin(host, among, invert=invert))


def test_either_operand_of_isin_may_be_a_number():
    x = cw.asarray([1, 44, 3], dtype=cw.int8)
    same(cw.isin(x, 3), [False, False, True])
    same(cw.isin(x, 300), [False, False, False])
    same(cw.isin(44, x), True)
    same(cw.isin(1.5, x), False)


def test_signed_and_unsigned_integers_are_compared_exactly():
    signed, unsigned = cw.asarray([-1, 2**62, 2**62 + 1]), cw.asarray(np.uint64([2**64 - 1, 2**62]))
    same(cw.isin(signed, unsigned), [False, True, False])
    same(cw.isin(unsigned, signed, invert=True), [True, False])
