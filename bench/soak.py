"""Run millions of mixed operations, and fail if the host's or the device's memory grows."""

import argparse
import os
import random
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import cutwater as cw

SOURCE = """
__device__ int bumps;
extern "C" __global__ void bump(int* total) { ++*total; ++bumps; }
"""
SIDE = 96
SAMPLES = 20
WARM_UP = 6  # Samples, in which kernels are compiled and the pool fills.
ALLOWED_GROWTH = 8.0  # Megabytes. Two bytes lost in each of ten million operations would be more.


class Workload:
    """Each action makes a few calls of the library, and says how many."""

    def __init__(self) -> None:
        self.random = random.Random(0)
        self.field = cw.ones((SIDE, SIDE), cw.float32)
        self.total = cw.zeros(1, cw.int32)
        self.bumps = 0
        self.bump = cw.compile(SOURCE).kernel("bump")
        self.streams = [cw.Stream() for _ in range(4)]
        self.kept = [self.field] * 16
        self.capture()
        self.weights: dict[Callable[[], int], int] = {
            self.expression: 3000,
            self.reduction: 1000,
            self.launch: 3000,
            self.replay: 500,
            self.event: 1000,
            self.transfer: 500,
            self.stream: 200,
            self.callback: 20,
            self.capture: 20,
            self.module: 1,
        }

    def run(self, operations: int) -> int:
        done = 0
        while done < operations:
            with self.random.choice(self.streams):
                actions = self.random.choices(list(self.weights), list(self.weights.values()), k=20)
                done += sum(action() for action in actions)
        cw.synchronize()
        return done

    def window(self) -> cw.Array:
        return self.field[: self.random.randint(2, SIDE), : self.random.randint(2, SIDE)]

    def keep(self, array: cw.Array) -> None:
        self.kept[self.random.randrange(len(self.kept))] = array

    def expression(self) -> int:
        x = self.window()
        self.keep((x * self.random.random() + x).eval())
        return 4

    def reduction(self) -> int:
        self.keep(cw.sum(self.window().T, axis=self.random.randrange(2)).eval())
        return 4

    def launch(self) -> int:
        self.bump(self.total, threads=1)
        self.bumps += 1
        return 1

    def replay(self) -> int:
        self.graph.replay()
        self.bumps += 1
        return 1

    def event(self) -> int:
        event = cw.Event()
        event.record()
        self.random.choice(self.streams).wait(event)
        return 2

    def transfer(self) -> int:
        host = np.arange(self.random.randint(1, 30_000), dtype=np.int32)
        if not np.array_equal(cw.asarray(host).numpy(), host):
            sys.exit("A transfer changed the values.")
        return 2

    def stream(self) -> int:
        self.streams[self.random.randrange(len(self.streams))] = cw.Stream()
        return 1

    def callback(self) -> int:
        cw.Stream.current().call(lambda: None)
        return 1

    def capture(self) -> int:
        with cw.capture() as self.graph:
            self.bump(self.total, threads=1)
            (self.field + 1).eval()
        return 4

    def module(self) -> int:
        module = cw.compile(SOURCE)
        self.bump = module.kernel("bump")
        module.symbol("bumps", cw.int32).item()
        return 4


class Sample(NamedTuple):
    """In megabytes. The pool's part of the device's memory is left out of `driver`."""

    host: float
    pool: float
    driver: float


def take_sample() -> Sample:
    with open("/proc/self/statm") as pages:
        resident = int(pages.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    pool = cw.memory_pool()
    taken = cw.Device.current().total_memory - pool.free
    return Sample(resident / 1e6, pool.reserved / 1e6, (taken - pool.reserved) / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operations", nargs="?", type=int, default=10_000_000)
    operations = parser.parse_args().operations

    workload, samples, done, start = Workload(), [], 0, time.monotonic()
    print(f"On {cw.Device.current().model}, in megabytes:")
    print(f"{'operations':>12} {'seconds':>8} {'compiles':>8} {'host':>8} {'pool':>8} {'driver':>8}")
    for number in range(1, SAMPLES + 1):
        done += workload.run(operations * number // SAMPLES - done)
        samples.append(take_sample())
        figures = " ".join(f"{megabytes:8.1f}" for megabytes in samples[-1])
        print(f"{done:12} {time.monotonic() - start:8.1f} {cw.stats().compiles:8} {figures}", flush=True)

    if workload.total.item() != workload.bumps:
        sys.exit(f"Of {workload.bumps} launches, {workload.total.item()} were counted.")
    for name, *values in zip(Sample._fields, *samples, strict=True):
        growth = min(values[-3:]) - max(values[:WARM_UP])
        if growth > ALLOWED_GROWTH:
            sys.exit(f"The {name}'s memory grew by {growth:.1f} MB.")
    print("Memory is flat.")


if __name__ == "__main__":
    main()
