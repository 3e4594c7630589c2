"""Our arrays as Dask's chunks, and in MPI's messages."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cutwater as cw

from expect import counts, numbered
from processes import output_of

CALLS = {
    "element-wise": lambda x: np.sqrt(x * 2 + x),
    "cast": lambda x: x.astype("int32"),
    "slice": lambda x: x[1:, ::-2],
    "transpose": lambda x: x.T,
    "reshape": lambda x: x.reshape(24),
    "concatenate": lambda x: np.concatenate([x, x]),
    "stack": lambda x: np.stack([x, x]),
    "sum": lambda x: x.sum(),
    "max": lambda x: x.max(axis=0),
    "mean": lambda x: x.mean(axis=0),
    "std": lambda x: x.std(axis=0),
    "argmax": lambda x: x.argmax(axis=0),
    "cumsum": lambda x: np.cumsum(x, axis=0),
    "matmul": lambda x: x @ x.T,
    "tensordot": lambda x: np.tensordot(x, x, axes=(1, 1)),
}


@pytest.fixture
def da():
    dask = pytest.importorskip("dask")
    with dask.config.set(scheduler="synchronous"):  # Its own threads would not have the test's device.
        yield pytest.importorskip("dask.array")


def check(lazy, expected, device):
    assert type(lazy._meta) is cw.Array
    result = lazy.compute()
    assert (type(result), result.device, result.dtype) == (cw.Array, device, expected.dtype)
    np.testing.assert_allclose(result, expected)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_chunks_stay_our_arrays(device, da, call):
    host, array = numbered((4, 6), "float64")
    check(call(da.from_array(array, chunks=(2, 3), asarray=False)), call(host), device)


@pytest.mark.filterwarnings("ignore::cutwater.HostFallbackWarning")  # Dask joins our percentiles to its own.
def test_host_chunks_are_uploaded_rechunked_and_downloaded(device, da):
    host, array = numbered((4, 6), "float64")
    lazy = da.from_array(host, chunks=(2, 3)).map_blocks(cw.asarray)
    check(lazy.rechunk((3, 2)), host, device)
    check(lazy.rechunk("auto"), host, device)
    check(array + lazy + array, 3 * host, device)
    assert np.array_equal(lazy.map_blocks(np.asarray).compute(), host)
    assert da.percentile(lazy[0].rechunk(-1), 50).compute() == 3.5


def test_a_token_follows_the_contents(device, da):
    from dask.base import tokenize

    host, array = numbered((2, 3))
    first = tokenize(array)
    assert tokenize(cw.asarray(host)) == first
    assert first not in {tokenize(array.reshape(3, 2)), tokenize(cw.asarray(host.view(np.uint32)))}
    array[0, 0] = 0
    assert tokenize(array) != first


def test_weighing_a_chunk_enqueues_it(device, da):
    from dask.sizeof import sizeof

    chunk = cw.asarray(np.zeros(1000)) + 1
    with counts(launches=1):
        assert 8000 <= sizeof(chunk) < 8500


@pytest.mark.parametrize("imports", ["cutwater, dask.array", "dask.array, cutwater"])
def test_dask_knows_our_arrays_whichever_is_imported_first(da, imports):
    code = f"import {imports}; print(dask.array.chunk_types.is_valid_chunk_type(cutwater.Array))"
    assert output_of("-c", code) == "True"


RANKS = """
import cutwater as cw
from mpi4py import MPI

world = MPI.COMM_WORLD
if world.rank == 0:
    array = cw.arange(4)
    world.send({"values": array}, dest=1)
    # Only a CUDA-aware MPI reads device memory, but any reads pinned memory.
    staged = array if array.device.kind == "cpu" else cw.empty_pinned(4, cw.int64)
    staged[...] = array + 1
    cw.synchronize()
    world.Send(staged, dest=1)
else:
    pickled = world.recv(source=0)["values"]
    target = cw.empty(4, cw.int64) if pickled.device.kind == "cpu" else cw.empty_pinned(4, cw.int64)
    world.Recv(target, source=0)
    print(pickled.device.kind, pickled.tolist(), (target + 1).tolist())
"""


def test_mpi_sends_our_arrays_by_pickle_and_by_buffer(device):
    launcher = shutil.which("mpiexec", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    if launcher is None or importlib.util.find_spec("mpi4py") is None:
        pytest.skip("there is no MPI")
    # Open MPI refuses a root user, as in a container, unless told twice.
    variables = {
        "CUTWATER_DEVICE": str(device),
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    }
    result = subprocess.run(
        [launcher, "-n", "2", sys.executable, "-c", RANKS],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (result.returncode, result.stdout) == (0, f"{device.kind} [0, 1, 2, 3] [2, 3, 4, 5]\n"), (
        result.stderr
    )
