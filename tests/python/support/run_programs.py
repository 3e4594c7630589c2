"""Checks a range of random programs on every core, and prints each that fails.

    python tests/python/support/run_programs.py 0:5000 --seconds 240
    python tests/python/support/run_programs.py 17:18 --print > case.py    # To cut a failure down by hand,
    python tests/python/support/run_programs.py --file case.py             # and check what is left.

CUTWATER_DEVICE chooses the device.
"""

import argparse
import faulthandler
import multiprocessing
import os
import sys
import time
import traceback
from multiprocessing.connection import wait
from pathlib import Path

os.environ.setdefault("CUTWATER_CHECK", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cutwater as cw

from programs import Mismatch, check_program, numbered, write_program

HANG_SECONDS = 120


def serve(connection):
    """Answers each seed with what failed, if anything, and the kernels compiled. An error may be the device's
    last, so the process is then replaced."""
    faulthandler.enable()
    for seed in iter(connection.recv, None):
        before, failure, is_sound = cw.stats().compiles, None, True
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            check_program(write_program(seed))
        except Mismatch as mismatch:
            failure = str(mismatch)
        except Exception as error:
            failure, is_sound = f"{type(error).__name__} was raised.\n{traceback.format_exc()}", False
        faulthandler.cancel_dump_traceback_later()
        connection.send((failure, cw.stats().compiles - before, is_sound))


class Worker:
    def __init__(self):
        self.connection, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("spawn").Process(target=serve, args=[theirs], daemon=True)
        self.process.start()
        theirs.close()

    def answer(self):
        try:
            return self.connection.recv()
        except (EOFError, ConnectionError):
            self.process.join()
            return f"The process ended.\nIts status was {self.process.exitcode}.", 0, False


def outcomes(seeds, jobs, goes_on):
    """(seed, failure, compiles) of each seed that is started while `goes_on()`."""
    waiting, idle, busy = list(reversed(seeds)), [], {}
    while True:
        while waiting and len(busy) < jobs and goes_on():
            worker = idle.pop() if idle else Worker()
            worker.connection.send(waiting[-1])
            busy[worker.connection] = worker, waiting.pop()
        if not busy:
            break
        for connection in wait(list(busy)):
            worker, seed = busy.pop(connection)
            failure, compiles, is_sound = worker.answer()
            if is_sound:
                idle.append(worker)
            else:
                worker.process.kill()
            yield seed, failure, compiles
    for worker in idle:
        worker.connection.send(None)
    for worker in idle:
        worker.process.join()


def seed_range(text):
    first, end = map(int, text.split(":"))
    return range(first, end)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("seeds", nargs="?", type=seed_range, default="0:1000", help="FIRST:END")
    parser.add_argument(
        "--seconds", type=float, default=float("inf"), help="start no program after this long"
    )
    parser.add_argument("--failures", type=int, default=20, help="nor after this many have failed")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--print", action="store_true", help="only print the programs")
    parser.add_argument("--file", type=Path, help="check the program in this file instead")
    args = parser.parse_args()
    if args.file:
        return check_program(args.file.read_text())
    if args.print:
        return print(*map(write_program, args.seeds), sep="\n\n")

    start, ran, kernels, failed = time.monotonic(), 0, 0, {}

    def goes_on():
        return time.monotonic() - start < args.seconds and len(failed) < args.failures

    for seed, failure, compiles in outcomes(args.seeds, args.jobs, goes_on):
        ran, kernels = ran + 1, kernels + compiles
        if failure:
            failed[seed] = failure.splitlines()[0]
            print(f"# Seed {seed}: {failure}", numbered(write_program(seed)), "", sep="\n", flush=True)
    for kind in sorted(set(failed.values())):
        print(kind, "Seeds:", *sorted(seed for seed in failed if failed[seed] == kind))
    print(
        f"{ran} of {len(args.seeds)} programs ran (seeds {args.seeds.start}:{args.seeds.start + ran}) in"
        f" {time.monotonic() - start:.0f} s, and compiled {kernels} kernels. {len(failed)} failed."
    )
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
