"""`benchmark`, `tune`, `profile` and ranges. A time is only held against a sleep, which it cannot beat."""

import json
import statistics
import time

import numpy as np
import pytest

import cutwater as cw

from expect import counts, refused
from kernels import kernel
from processes import BUILD, ON_WINDOWS, run

NAP = 0.002


def nap(stream=None):
    (stream or cw.Stream.current()).call(lambda: time.sleep(NAP))


def test_a_benchmark_evaluates_what_the_function_returns(device):
    x = cw.ones(100)

    def work():
        consumed = x + 1
        return {"results": [consumed, (consumed * 2,)], "other": None}

    with counts(launches=3 + 4):
        timing = cw.benchmark(work, warmup=3, repeat=4)
    quartiles = np.quantile(timing.samples, [0.25, 0.75])
    assert len(timing.samples) == 4
    assert (timing.minimum, timing.maximum) == (min(timing.samples), max(timing.samples))
    assert timing.median == pytest.approx(statistics.median(timing.samples))
    assert timing.spread == pytest.approx(quartiles[1] - quartiles[0])


def test_a_benchmark_times_the_work_of_every_stream(device):
    other = cw.Stream()
    for work in (nap, lambda: nap(other), lambda: (cw.ones(1).numpy(), nap())):
        timing = cw.benchmark(work, seconds=0)
        assert len(timing.samples) == 5
        assert timing.minimum >= 0.9 * NAP


def test_a_benchmark_refuses_bad_input_and_passes_errors_on(device):
    with refused(TypeError, "function"):
        cw.benchmark(cw.ones(1))
    for options in ({"repeat": 0}, {"warmup": -1}, {"seconds": float("nan")}):
        with refused(ValueError, "`repeat`"):
            cw.benchmark(print, **options)
    with pytest.raises(ZeroDivisionError):
        cw.benchmark(lambda: 1 / 0)


@pytest.fixture
def own_cache(tmp_path):
    before = cw.settings().cache_dir
    kernel("fill")
    cw.configure(cache_dir=tmp_path)
    yield
    cw.configure(cache_dir=before)


def test_tune_picks_the_least_time_passes_over_what_cannot_run_and_remembers(device, own_cache):
    out, prepared = cw.zeros(64, cw.float32), []

    def prepare(value, block):
        prepared.append((value, block))
        source = "__global__ void set(float* out) { out[threadIdx.x] = VALUE; }"
        launch = cw.compile(source, [f"-DVALUE={value}"]).kernel("set")
        return lambda: launch(out, grid=1, block=block)

    space = {"value": ["1.5f", "oops"], "block": (32, 64, 4096)}
    found = cw.tune(prepare, space, key="set", repeat=2)
    assert prepared == [(value, block) for value in space["value"] for block in space["block"]]
    results = [result for _, result in found.trials]
    assert found.trials[results.index(min(results[:2]))] == (found.best, found.seconds)
    assert "`block`" in results[2]
    assert all("oops" in result for result in results[3:])

    with counts(launches=0, compiles=0):
        again = cw.tune(prepare, space, key="set")
    assert (found.remembered, again.remembered, len(prepared)) == (False, True, 6)
    assert (again.best, again.trials) == (found.best, found.trials)
    assert not cw.tune(prepare, space, key="../other", repeat=1).remembered
    assert not cw.tune(prepare, {"value": ["1.5f"], "block": [32]}, key="set", repeat=1).remembered


def test_tune_times_a_function_that_does_the_work_itself(device, own_cache):
    out = cw.zeros(64, cw.float32)
    with counts(launches=2 * (1 + 2 + 3)):
        found = cw.tune(
            lambda block: kernel("fill")(out, 1, 64, threads=64, block=block),
            {"block": [32, 64]},
            key="",
            repeat=3,
        )
    assert found.best["block"] in (32, 64)


def test_tune_says_why_it_found_nothing(device, own_cache):
    out = cw.zeros(1, cw.float32)

    def launch(block):
        kernel("fill")(out, 1, 1, grid=1, block=block)

    with refused(ValueError, "None of the 2", "{'block': 0}", "at least 1 thread"):
        cw.tune(launch, {"block": [0, 4096]}, key="")
    with refused(ValueError, "no candidates"):
        cw.tune(launch, {"block": []}, key="")
    with refused(TypeError, "lists of values"):
        cw.tune(launch, {"block": 32}, key="")
    with pytest.raises(TypeError, match="grid"):
        cw.tune(launch, {"grid": [1]}, key="")


def test_a_profile_has_a_row_for_each_kernel_and_kind_of_copy(device):
    x = cw.zeros(1000, cw.float32)
    earlier = x + 5
    with cw.capture() as graph:
        x += 1
    with cw.profile() as profile:
        y = cw.asarray(np.ones(1000, np.float32))
        for _ in range(300):
            kernel("twice")(x, y, 1000, threads=1000)
        graph.replay()
        x.numpy()
        held = x.reshape(10, 100) + y[:100]
    (earlier + held.sum()).eval()
    rows = {row.name.split(" (")[0]: (row.calls, row.bytes) for row in profile.rows}
    assert rows == {
        "upload": (1, 4000),
        "twice": (300, 300 * 8000),
        "graph of 1 kernel": (1, 0),
        "download": (1, 4000),
        "cutwater_map": (1, 8400),
    }
    seconds = [row.seconds for row in profile.rows]
    assert seconds == sorted(seconds, reverse=True)
    twice = next(row for row in profile.rows if row.name == "twice")
    assert twice.bytes_per_second == twice.bytes / twice.seconds
    line = next(line for line in str(profile).splitlines() if line.endswith("twice"))
    assert line.split() == [
        "300",
        f"{twice.seconds * 1e3:.3f}",
        f"{twice.seconds * 1e6 / 300:.1f}",
        f"{twice.bytes_per_second / 1e9:.1f}",
        "twice",
    ]


def test_a_fused_kernel_is_named_for_its_operations(device):
    x = cw.ones(1000, cw.float32)
    with cw.profile() as profile:
        (cw.exp(x * x) * x).sum().eval()
    assert [row.name.partition(": ")[2] for row in profile.rows] == ["multiply, exp, sum"]


def test_a_timeline_keeps_the_order_of_the_work_and_the_text_of_ranges(device, tmp_path):
    name = 'a "range"\\\n}, é'
    x, y, fill, twice = cw.zeros(8, cw.float32), cw.zeros(8, cw.float32), kernel("fill"), kernel("twice")
    first, second = cw.Stream(), cw.Stream()
    with cw.profile() as profile, cw.Range(name):
        nap(first)
        fill(x, 1, 8, grid=2, block=4, stream=first)
        twice(y, x, 8, threads=8, stream=second)
        cw.synchronize()
    profile.save_timeline(tmp_path / "timeline.json")
    events = json.loads((tmp_path / "timeline.json").read_text("utf-8"))["traceEvents"]
    spans = {event["name"]: event for event in events if event["ph"] == "X"}
    assert list(spans) == [name, "fill", "twice"]
    assert spans["fill"]["args"] == {"bytes": 32, "grid": "(2, 1, 1)", "block": "(4, 1, 1)"}
    assert spans["fill"]["tid"] != spans["twice"]["tid"]
    assert min(spans["fill"]["ts"], spans[name]["dur"]) >= 0.9 * NAP * 1e6


def test_a_profile_is_read_after_its_block_and_is_one_at_a_time(device):
    profile = cw.profile()
    with refused(ValueError, "has not run"):
        profile.table()
    with profile:
        with refused(ValueError, "has not ended"):
            profile.table()
        with refused(ValueError, "already"), cw.profile():
            pass
    assert profile.rows == []


def test_ranges_reach_a_profiler_that_speaks_nvtx():
    profiler = BUILD / "tests/core" / ("libnvtx_profiler.dll" if ON_WINDOWS else "libnvtx_profiler.so")
    if not profiler.exists():
        pytest.skip("the build found no NVTX headers")
    code = "import cutwater as cw\nwith cw.Range('outer'), cw.Range('inner'): pass"
    assert run("-c", code, NVTX_INJECTION64_PATH=profiler).stderr == "push outer;push inner;pop;pop;"
    assert run("-c", code, NVTX_INJECTION64_PATH="missing.so").returncode == 0
