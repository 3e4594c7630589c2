"""A pytest plugin: a test that takes `cutwater_device` runs once on each device, with the checks on."""

from __future__ import annotations

from collections.abc import Iterator

import pytest

import cutwater as cw

_FIXTURE = "cutwater_device"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("cutwater").addoption(
        "--cutwater-device",
        action="append",
        metavar="NAME",
        help="run only on this device, such as cpu or cuda:1, and fail if it is absent; may be repeated",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if _FIXTURE in metafunc.fixturenames:
        names = metafunc.config.getoption("--cutwater-device") or [device.name for device in cw.devices()]
        metafunc.parametrize(_FIXTURE, names, indirect=True)


@pytest.fixture
def cutwater_device(request: pytest.FixtureRequest) -> Iterator[cw.Device]:
    """Each device in turn, made current. The CPU device also finds races and reads of unwritten memory."""
    was_checking = cw.settings().check
    with cw.Device(request.param) as device:
        cw.configure(check=True)
        try:
            yield device
            device.synchronize()  # What a failed test left queued must not fail the next one.
        finally:
            cw.configure(check=was_checking)


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Waits once the test has returned, so that a fault which it never waited for fails it."""
    if device := getattr(item, "funcargs", {}).get(_FIXTURE):
        device.synchronize()
