"""The plugin, as the tests of a user's project meet it."""

import re

import pytest

import cutwater as cw

from processes import run

USERS_TESTS = '''
import cutwater as cw

SOURCE = """
__global__ void count_up(int* out) { out[threadIdx.x] = threadIdx.x; }
__global__ void count(int* out) { *out += 1; }
"""

def test_right(cutwater_device):
    out = cw.zeros(4, dtype=cw.int32)
    cw.compile(SOURCE).kernel("count_up")(out, grid=1, block=4)
    assert (out.device, out.tolist()) == (cutwater_device, [0, 1, 2, 3])

def test_race(cutwater_device):
    cw.compile(SOURCE).kernel("count")(cw.zeros(1, dtype=cw.int32), grid=1, block=64)

def test_other():
    assert not cw.settings().check
'''


@pytest.fixture
def users_pytest(tmp_path):
    (tmp_path / "test_user.py").write_text(USERS_TESTS)

    def run_with(*options):
        plugin = ("-p", "cutwater.pytest_plugin")
        result = run(
            "-m", "pytest", *plugin, "-v", "--rootdir", tmp_path, tmp_path, *options, CUTWATER_CHECK=0
        )
        return dict(re.findall(r"::(test_\S+) ([A-Z]+)", result.stdout)), result.stdout

    return run_with


def test_a_test_runs_on_each_device_and_a_race_fails_it(users_pytest):
    outcomes, printed = users_pytest()
    expected = {"test_other": "PASSED"}
    for device in cw.devices():
        expected[f"test_right[{device}]"] = "PASSED"
        expected[f"test_race[{device}]"] = "FAILED" if device.kind == "cpu" else "PASSED"
    assert outcomes == expected
    assert "count (kernel.cu:3)" in printed


def test_a_device_that_is_asked_for_must_be_there(users_pytest):
    outcomes, printed = users_pytest("-k", "test_right", "--cutwater-device=cpu:1", "--cutwater-device=cpu:9")
    assert outcomes == {"test_right[cpu:1]": "PASSED", "test_right[cpu:9]": "ERROR"}
    assert "DeviceError" in printed
