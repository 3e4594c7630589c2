"""Time a line of a program while few, and while many, arrays are alive or pending.

    python bench/scaling.py                               # with 10,000 and 100,000 arrays
    python bench/scaling.py --only chain --counts 100 1000

Work should be in proportion to the program, so the last column should be near 1. The clock runs while the
lines are recorded, while `synchronize` evaluates them and waits, and while their results are dropped. Arrays
are tiny, so that the host's time is what is measured. Of several runs the fastest counts, which leaves out
compiles.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np

import cutwater as cw

# A case is given its stored arrays. It runs about one line for each, and returns the results to hold.
Arrays = list[cw.Array]
Case = Callable[[Arrays], Arrays]

WIDTH = 8
LINES_BETWEEN_WAITS = 100


def live(stored: Arrays) -> Arrays:
    """Nothing stays pending. The waits would show a `synchronize` that visits every live array."""
    results = []
    for line, x in enumerate(stored):
        results.append((x * 2).eval())
        if line % LINES_BETWEEN_WAITS == 0:
            cw.synchronize()
    return results


def live_in_place(stored: Arrays) -> Arrays:
    for x in stored:
        x += 1
    return []


def independent(stored: Arrays) -> Arrays:
    return [x * 2 for x in stored]


def read_one_by_one(stored: Arrays) -> Arrays:
    results = independent(stored)
    for result in reversed(results):
        result.numpy()
    return results


def many_readers(stored: Arrays) -> Arrays:
    return [stored[0] + line for line in range(len(stored))]


def rows_of_one_array(stored: Arrays) -> Arrays:
    table = cw.ones((len(stored), WIDTH))
    return [table[line] * 2 for line in range(len(stored))]


def chain(stored: Arrays) -> Arrays:
    x = stored[0]
    for other in stored:
        x = x + other
    return [x]


def held_chain(stored: Arrays) -> Arrays:
    links = stored[:1]
    for _ in stored:
        links.append(links[-1] + 1)
    return links


def write_under_readers(stored: Arrays) -> Arrays:
    shared = stored[0] * 2
    results = [shared + line for line in range(len(stored))]
    del shared
    stored[0][0] = 1
    return results


def writes_to_rows(stored: Arrays) -> Arrays:
    table = cw.zeros((len(stored), WIDTH))
    for line, x in enumerate(stored):
        table[line] = x
    return [table]


CASES: list[Case] = [
    live,
    live_in_place,
    independent,
    read_one_by_one,
    many_readers,
    rows_of_one_array,
    chain,
    held_chain,
    write_under_readers,
    writes_to_rows,
]


def microseconds(case: Case, stored: Arrays) -> list[float]:
    """For each line: to record it, to evaluate it, and to drop its result."""
    cw.synchronize()
    times = [time.perf_counter()]
    results = case(stored)
    times.append(time.perf_counter())
    cw.synchronize()
    times.append(time.perf_counter())
    del results
    times.append(time.perf_counter())
    return list(np.diff(times) / len(stored) * 1e6)


def measure(case: Case, count: int, runs: int) -> list[float]:
    stored = [cw.asarray(row) for row in np.ones((count, WIDTH))]
    return min((microseconds(case, stored) for _ in range(runs)), key=sum)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--counts", type=int, nargs=2, default=[10_000, 100_000], metavar=("FEW", "MANY"))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="cases, comma-separated")
    args = parser.parse_args()

    print(f"Microseconds a line on {cw.Device.current().model}: in all (recording, evaluating, dropping)")
    print(f"{'arrays':20}", *(f"{count:>30,}" for count in args.counts), f"{'ratio':>7}")
    for case in CASES:
        if args.only and case.__name__ not in args.only.split(","):
            continue
        few, many = (measure(case, count, args.runs) for count in args.counts)
        cells = ("{:8.2f} ({:6.2f} {:6.2f} {:5.2f})".format(sum(parts), *parts) for parts in (few, many))
        print(f"{case.__name__:20}", *cells, f"{sum(many) / sum(few):7.2f}", flush=True)


if __name__ == "__main__":
    main()
