"""Runs a program on cutwater and on the model, and compares what it downloads.

Besides `xp`, the library, a program's text has these names:

    noise(seed, shape, dtype)     Host data; real types get fractions that use every bit
    places(seed, count, length)   Host indices; they are distinct if `count <= length`
    see(*arrays)                  Downloads, to be checked; several arrays are read by as many threads at once
    streams                       Two more streams
    on_thread(text)               Runs lines on another thread, and waits for it
    capture(text)                 Captures lines, and gives the graph
    refused()                     A block that has to raise, since it writes through an element
"""

import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

import cutwater as cw

from .bounds import Ball
from .model import NO_ORIGIN, Model, allows


class Mismatch(AssertionError):
    """Its first line names the promise that was broken."""


class Download(NamedTuple):
    line: int
    array: np.ndarray


def noise(seed, shape, dtype):
    rng, kind = np.random.default_rng(seed), np.dtype(dtype).kind
    if kind in "iu":
        return rng.integers(-50, 50, shape).astype(dtype)
    real, imaginary = rng.uniform(-1.5, 2, (2, *shape))
    return np.asarray(real + 1j * imaginary if kind == "c" else real, dtype)


def places(seed, count, length):
    return np.random.default_rng(seed).choice(length, count, replace=count > length)


class Run:
    """The variables of one run, and what it has downloaded."""

    def __init__(self, xp):
        self.downloads = []
        self.variables = {"xp": xp, "noise": noise, "places": places, "streams": [xp.Stream(), xp.Stream()]}
        self.variables |= {name: getattr(self, name) for name in ("see", "on_thread", "capture", "refused")}

    def execute(self, text, variables=None, line=1):
        code = compile("\n" * (line - 1) + textwrap.dedent(text), "<program>", "exec")
        with np.errstate(all="ignore"):
            exec(code, self.variables if variables is None else variables)
        return self

    def see(self, *arrays):
        line = calling_line()
        self.downloads += [Download(line, array) for array in self.download(arrays)]


def calling_line():
    return sys._getframe(2).f_lineno


class DeviceRun(Run):
    def __init__(self):
        super().__init__(cw)

    def on_threads(self, function, arguments):
        device = cw.Device.current()

        def call(argument):
            with device:
                return function(argument)

        with ThreadPoolExecutor(len(arguments)) as pool:
            return list(pool.map(call, arguments))

    def download(self, arrays):
        return self.on_threads(cw.Array.numpy, arrays) if len(arrays) > 1 else [arrays[0].numpy()]

    def on_thread(self, text):
        self.on_threads(lambda line: self.execute(text, line=line), [calling_line()])

    def capture(self, text):
        with cw.capture() as graph:
            self.execute(text, line=calling_line())
        return graph

    @contextmanager
    def refused(self):
        try:
            yield
        except cw.Error:
            return
        raise Mismatch("A write through an element was not refused.")


class ModelRun(Run):
    def __init__(self, shown=None):
        self.model = Model(shown)
        super().__init__(self.model)

    def download(self, arrays):
        return [array.cells.copy() for array in arrays]

    def on_thread(self, text):
        self.execute(text, line=calling_line())

    def capture(self, text):
        """Each replay starts from the arrays that the names had at the capture."""
        outside = dict(self.variables)

        def replay():
            self.execute(text, inside := dict(outside))
            self.variables.update({name: x for name, x in inside.items() if x is not outside.get(name)})

        return SimpleNamespace(replay=replay)

    @contextmanager
    def refused(self):
        try:
            yield
        except ValueError:
            return
        raise AssertionError("The program writes through something that is no element.")


def compare(promise, downloads, expectations):
    for (line, got), (_, cells) in zip(downloads, expectations, strict=True):
        expected = Ball(cells["value"], cells["radius"])
        if (got.shape, got.dtype) != (cells.shape, expected.dtype):
            found = f"{got.dtype} {got.shape}, not {expected.dtype} {cells.shape}"
            raise Mismatch(f"{promise}\nLine {line} saw {found}.")
        wrong = np.argwhere(~allows(expected, got))
        if len(wrong):
            at = tuple(wrong[0].tolist())
            raise Mismatch(
                f"{promise}\nLine {line} saw {len(wrong)} of {got.size} elements wrong. At {at} it saw"
                f" {got[at]!s}, not {expected.value[at]!s} ± {expected.radius[at]:.2g}."
            )


def check_downloads(text, downloads):
    first = ModelRun().execute(text)
    compare("A result is not NumPy's.", downloads, first.downloads)
    shown = np.full(first.model.next_origin, np.nan, np.complex128)
    for (_, got), (_, cells) in zip(downloads, first.downloads, strict=True):
        shown[cells["origin"]] = got
    shown[NO_ORIGIN] = np.nan
    compare("An array shows two values.", downloads, ModelRun(shown).execute(text).downloads)


def check_repeat(downloads, again):
    for (line, first), (_, second) in zip(downloads, again, strict=True):
        if first.tobytes() != second.tobytes():
            raise Mismatch(f"Two runs differ.\nLine {line} saw other bits the second time.")


def downloads_on_device(text):
    """Leaves nothing pending, so that each run starts as the last one did."""
    run = DeviceRun()
    try:
        return run.execute(text).downloads
    finally:
        run.variables.clear()
        cw.synchronize()


def check_program(text):
    """On the current device."""
    downloads = downloads_on_device(text)
    check_repeat(downloads, downloads_on_device(text))
    check_downloads(text, downloads)


def numbered(text):
    return "\n".join(f"{line:90}  # {number}" for number, line in enumerate(text.splitlines(), 1))
