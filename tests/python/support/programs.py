"""Writes random array programs that mean the same in cutwater and in NumPy, whose results are exact.

A program is lines of Python over `xp`, the library. Each line is run on NumPy as it is written, so that the
next one can be chosen to suit the shapes.
"""

import math
import random

import numpy as np

DTYPES = ["uint8", "int16", "int32", "int64", "float16", "float32", "float64"]
LENGTHS = [1, 2, 3, 4, 5, 8, 16, 33, 64, 130]
MOST_ELEMENTS = 20_000


def noise(seed, shape, dtype):
    return np.random.default_rng(seed).integers(-50, 50, shape).astype(dtype)


def namespace(xp):
    """`new` marks a fresh result, which is row-major in cutwater; `read`, a source that is read first."""
    if xp is np:
        return {"xp": np, "noise": noise, "new": lambda x: np.array(x, order="C"), "read": np.copy}
    return {"xp": xp, "noise": noise, "new": lambda x: x, "read": lambda x: x}


class Program:
    def __init__(self, seed, steps):
        self.random = random.Random(seed)
        self.lines = []
        self.variables = namespace(np)
        self.names = []
        self.upload()
        kinds = [self.upload, self.view, self.expression, self.reduction, self.join, self.write, self.observe]
        while len(self.lines) < steps:
            self.random.choices(kinds, weights=[1, 5, 6, 2, 1, 4, 2])[0]()

    def run(self, line):
        with np.errstate(all="ignore"):
            exec(line, self.variables)
        self.lines.append(line)

    def define(self, text):
        self.names.append(f"v{len(self.lines)}")
        self.run(f"{self.names[-1]} = {text}")

    def pick(self):
        """Mostly a recent variable, so that chains form."""
        name = self.random.choice(self.names[-2:] if self.random.random() < 0.6 else self.names)
        return name, self.variables[name]

    def shape(self):
        while True:
            shape = tuple(self.random.choices(LENGTHS, k=self.random.randint(1, 4)))
            if math.prod(shape) <= MOST_ELEMENTS:
                return shape

    def upload(self):
        self.define(f"xp.asarray(noise({len(self.lines)}, {self.shape()}, '{self.random.choice(DTYPES)}'))")

    def window(self, length, count):
        """A slice that takes `count` of `length` elements."""
        step = self.random.choice([step for step in (1, 1, 1, 2, 3) if (count - 1) * step < length])
        first = self.random.randint(0, length - 1 - (count - 1) * step)
        last = first + (count - 1) * step
        if self.random.random() < 0.2:
            return f"{last}:{first - 1 if first else ''}:{-step}"
        return f"{first}:{last + 1}:{step}"

    def index(self, length):
        kind = self.random.random()
        if kind < 0.15:
            return str(self.random.randrange(-length, length))
        return ":" if kind < 0.5 else self.window(length, self.random.randint((length + 1) // 2, length))

    def view(self):
        name, x = self.pick()
        axes = tuple(self.random.sample(range(x.ndim), x.ndim))
        divisor = self.random.choice([n for n in range(1, 17) if x.size % n == 0])
        cut = self.random.randint(0, x.ndim)
        indices = [*map(self.index, x.shape), "..."]
        self.define(
            self.random.choice(
                [
                    f"{name}[{', '.join(indices)}]",
                    f"{name}[{', '.join([*indices[:cut], 'None', *indices[cut:]])}]",
                    f"xp.permute_dims({name}, {axes})",
                    f"xp.permute_dims({name}, {axes})",
                    f"xp.reshape({name}, {(*x.shape[:cut], -1)})",
                    f"xp.reshape({name}, ({divisor}, -1))",
                    f"xp.broadcast_to({name}, {(2, *x.shape) if x.size < MOST_ELEMENTS else x.shape})",
                ]
            )
        )

    def operand(self, shape):
        """A view that broadcasts to `shape`, of a variable chosen at random; often it overlaps others."""
        name, x = self.pick()
        axes = (
            self.random.sample(range(x.ndim), x.ndim) if self.random.random() < 0.4 else list(range(x.ndim))
        )
        wanted = [None] * (x.ndim - len(shape)) + list(shape[max(len(shape) - x.ndim, 0) :])
        indices = [
            "0" if count is None else self.window(x.shape[axis], count if count <= x.shape[axis] else 1)
            for axis, count in zip(axes, wanted, strict=True)
        ]
        text = f"xp.permute_dims({name}, {tuple(axes)})[{', '.join([*indices, '...'])}]"
        return text, eval(text, self.variables)

    def expression(self):
        name, x = self.pick()
        other, _ = self.operand(x.shape)
        number = self.random.randint(1, 9)
        choices = [
            f"{name} + {other}",
            f"{other} - {name}",
            f"{name} * {other}",
            f"xp.maximum({name}, {other})",
            f"xp.where({name} > {other}, {name}, {number})",
            f"{name} * {number} - {name}",
            f"{name} / {number}",
            f"xp.copy({name})",
            f"xp.astype({name}, '{self.random.choice(DTYPES[4:] if x.dtype.kind == 'f' else DTYPES)}')",
        ]
        self.define(f"new({self.random.choice(choices)})")

    def reduction(self):
        name, x = self.pick()
        if x.ndim == 0:
            return
        function = self.random.choice(["min", "max", "argmax", *["sum"] * (2 if x.dtype.kind != "f" else 0)])
        axes = tuple(self.random.sample(range(x.ndim), self.random.randint(1, x.ndim)))
        axis = axes[0] if function == "argmax" else axes
        keepdims = self.random.random() < 0.6
        self.define(f"new(xp.{function}({name}, axis={axis}, keepdims={keepdims}))")
        if keepdims and self.random.random() < 0.7:
            self.define(f"new({name} - {self.names[-1]})")

    def join(self):
        name, x = self.pick()
        if x.ndim == 0 or x.size > MOST_ELEMENTS:
            return
        axis = self.random.randrange(x.ndim)
        shape = (*x.shape[:axis], self.random.randint(1, x.shape[axis]), *x.shape[axis + 1 :])
        parts = [name, f"xp.broadcast_to({self.operand(shape)[0]}, {shape})"]
        self.random.shuffle(parts)
        self.define(f"new(xp.concat([{', '.join(parts)}], axis={axis}))")

    def write(self):
        name, x = self.pick()
        if not x.flags.writeable:
            return
        target = f"{name}[{', '.join([*map(self.index, x.shape), '...'])}]"
        source, values = self.operand(eval(target, self.variables).shape)
        choices = [f"{target} = {self.random.randint(0, 9)}", f"{target} *= 3"]
        if np.can_cast(values.dtype, x.dtype, "same_kind"):
            choices += 2 * [
                f"{target} = read({source})",
                f"{target} = {source} + 1",
                f"{target} += read({source})",
            ]
        self.run(self.random.choice(choices))

    def observe(self):
        """Forces a value, or drops a variable so that its storage has fewer holders."""
        name, _ = self.pick()
        if len(self.names) > 2 and self.random.random() < 0.7:
            self.names.remove(name)
            self.run(f"del {name}")
        else:
            self.run(f"{name}.tolist()")
