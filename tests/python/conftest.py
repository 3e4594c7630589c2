"""Runs each test that asks for `device` once on each kind of device, with the CPU device's checks on."""

import os

import pytest

import cutwater as cw

KINDS = ("cpu", "cuda")


def pytest_addoption(parser):
    parser.addoption(
        "--device", choices=KINDS, help="test only this kind of device, and fail if there is none"
    )


def pytest_configure(config):
    # Child processes inherit the variables. They apply here too, since the import has read none.
    os.environ.update(CUTWATER_CHECK="1", CUTWATER_CPU_DEVICES="2")
    os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it once, as it is imported.
    os.environ.setdefault("CUTWATER_CACHE_DIR", str(config.rootpath / "build" / "kernel-cache"))
    cw.settings()  # Reads them now, before any test changes them for its children.


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        only = metafunc.config.getoption("device")
        metafunc.parametrize("device", [only] if only else KINDS, indirect=True)


@pytest.fixture
def device(request):
    """Makes the device current. Afterwards it waits, so that a fault belongs to the test that caused it."""
    if request.param not in {found.kind for found in cw.devices()} and not request.config.getoption("device"):
        pytest.skip("there is no GPU")
    with cw.Device(request.param) as current:
        yield current
        cw.synchronize()


@pytest.fixture
def cpu():
    """For what only the CPU device does."""
    with cw.Device("cpu") as current:
        yield current
        cw.synchronize()
