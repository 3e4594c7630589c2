"""A program that is being written, and the random choices that its statements share.

Each line is run on the model as it is written, so that the next one can be chosen to suit the shapes and
types.
"""

import math
import random
import textwrap
from contextlib import contextmanager

import numpy as np

from .checks import ModelRun

LENGTHS = [1, 2, 3, 4, 5, 8, 8, 16, 16, 33, 64, 64, 130]
LONG_LENGTHS = [1000, 2051, 4096, 30_000]  # Several blocks share a reduction of these.


class Writer:
    """Most of a program's arrays have one type and one shape, so that they fuse, and kernels recur."""

    def __init__(self, seed, dtypes, ranks, most_elements, lengths=LENGTHS):
        self.random = random.Random(seed)
        self.dtypes, self.ranks, self.most_elements, self.lengths = dtypes, ranks, most_elements, lengths
        self.run = ModelRun()
        self.lines = []
        self.names = []  # What later statements may use.
        self.results = []  # What is only to be read.
        self.count = 0
        self.variety = 0.0  # The chance that an upload has a type and a shape of its own.
        self.elsewhere = []  # Forms that put a line on another stream or thread.
        self.has_graph = False
        self.dtype, self.shape = self.weighted(dtypes), self.any_shape()

    def chance(self, probability):
        return self.random.random() < probability

    def choice(self, *options):
        return self.random.choice(options)

    def weighted(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def value(self, text):
        with np.errstate(all="ignore"):
            return eval(text, self.run.variables)

    def write(self, line):
        self.run.execute(line)
        if self.elsewhere and "\n" not in line and not line.startswith("with") and self.chance(0.35):
            line = self.choice(*self.elsewhere).format(line)
        self.lines.append(line)

    def new_name(self, letter="v"):
        self.count += 1
        return f"{letter}{self.count}"

    def define(self, text, among=None):
        name = self.new_name()
        self.write(f"{name} = {text}")
        (self.names if among is None else among).append(name)
        return name

    def drop(self, name):
        if name in self.names and len(self.names) > 1:
            self.names.remove(name)
            self.write(f"del {name}")

    @contextmanager
    def capturing(self):
        """The block's lines become a graph, which is replayed once."""
        start, self.has_graph = len(self.lines), True
        yield
        block = textwrap.indent("\n".join(self.lines[start:]), "    ")
        self.lines[start:] = [f'graph = capture("""\n{block}\n""")', "graph.replay()"]

    def pick(self, suits=lambda x: True):
        """Mostly a recent variable, so that chains form. If none suits, it raises `Unsuited`."""
        names = [name for name in self.names if suits(self.run.variables[name])]
        if not names:
            raise Unsuited
        name = self.random.choice(names[-2:] if self.chance(0.6) else names)
        return name, self.run.variables[name]

    def any_shape(self):
        while True:
            shape = tuple(self.random.choices(self.lengths, k=self.weighted(self.ranks)))
            if self.most_elements / 1000 < math.prod(shape) <= self.most_elements:
                return shape

    def noise(self, shape, dtype):
        return f"xp.asarray(noise({self.random.randrange(1000)}, {shape}, '{dtype}'))"

    def places(self, count, length):
        return f"xp.asarray(places({self.random.randrange(1000)}, {count}, {length}))"

    def number(self, dtype):
        return self.random.randint(2, 9) if dtype.kind in "iu" else self.random.randint(11, 199) / 100

    def axes(self, x):
        return tuple(sorted(self.random.sample(range(x.ndim), self.random.randint(1, x.ndim))))

    def window(self, length, count):
        """A slice that takes `count` of `length` elements."""
        step = self.choice(*(step for step in (1, 1, 1, 1, 1, 2, 3) if (count - 1) * step < length))
        first = self.random.randint(0, length - 1 - (count - 1) * step)
        last = first + (count - 1) * step
        if self.chance(0.12):
            return f"{last}:{first - 1 if first else ''}:{-step}"
        return ":" if count == length else f"{first}:{last + 1}" + (f":{step}" if step > 1 else "")

    def index(self, length):
        if self.chance(0.15):
            return str(self.random.randrange(-length, length))
        return (
            ":" if self.chance(0.45) else self.window(length, self.random.randint((length + 1) // 2, length))
        )

    def part(self, name):
        """A view: the ellipsis keeps it from being an element."""
        return f"{name}[{', '.join([*map(self.index, self.value(name).shape), '...'])}]"

    def element(self, name):
        return f"{name}[{', '.join(str(self.random.randrange(-n, n)) for n in self.value(name).shape)}]"

    def operand(self, shape, suits=lambda x: True):
        """A variable, or a view of one, that broadcasts to `shape`. Often it overlaps others."""
        name, x = self.pick(suits)
        fits = x.ndim <= len(shape) and all(
            n in (1, m) for n, m in zip(x.shape[::-1], shape[::-1], strict=False)
        )
        if x.ndim == 0 or (fits and self.chance(0.85)):
            return name
        axes = tuple(range(x.ndim))
        if x.ndim > 1 and self.chance(0.25):
            axes = tuple(self.random.sample(axes, x.ndim))
            name = f"xp.permute_dims({name}, {axes})"
        wanted = [None] * (x.ndim - len(shape)) + list(shape[max(len(shape) - x.ndim, 0) :])
        indices = [
            "0" if count is None else self.window(x.shape[axis], count if count <= x.shape[axis] else 1)
            for axis, count in zip(axes, wanted, strict=True)
        ]
        return f"{name}[{', '.join([*indices, '...'])}]"


class Unsuited(Exception):
    """No variable suits a statement, so another is tried."""
