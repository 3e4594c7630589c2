"""Reduce an array that is larger than the memory limit of two worker processes, which each own a device.

Usage: dask_reduction.py [GIGABYTES]
"""

import sys

import dask.array as da
from distributed import Client, LocalCluster

import cutwater as cw

WORKERS = 2
MEMORY_LIMIT = 1_000_000_000  # Of each worker.
CHUNK = 5_000_000  # Elements.


def own_a_device(number: int) -> None:
    devices = [device for device in cw.devices() if device.kind == cw.Device.current().kind]
    cw.configure(device=devices[number % len(devices)].name)
    cw.memory_pool().limit = MEMORY_LIMIT  # Dask itself watches only the host's memory.


def make_chunk(block_id: tuple[int]) -> cw.Array:
    return cw.arange(block_id[0] * CHUNK, (block_id[0] + 1) * CHUNK)


def main() -> None:
    gigabytes = float(sys.argv[1]) if len(sys.argv) > 1 else 2.4
    chunks = round(gigabytes * 1e9 / (8 * CHUNK))
    numbers = da.map_blocks(make_chunk, chunks=((CHUNK,) * chunks,), meta=cw.empty(0, cw.int64))

    cluster = LocalCluster(
        n_workers=WORKERS,
        threads_per_worker=1,
        memory_limit=MEMORY_LIMIT,
        host="127.0.0.1",
        dashboard_address=None,
        # Even with no dashboard, the scheduler would claim port 8787.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        for number, worker in enumerate(client.nthreads()):
            client.run(own_a_device, number, workers=[worker])
        total = numbers.sum().compute()  # The partial sums travel between workers, and the last comes here.
        launches = client.run(lambda: cw.stats().launches)

    busy = sum(count > 0 for count in launches.values())
    print(f"{numbers.nbytes / 1e9:.1f} GB on {busy} workers of {MEMORY_LIMIT / 1e9} GB each")
    print(f"The sum is {total.item()}, on {total.device}")


if __name__ == "__main__":
    main()
