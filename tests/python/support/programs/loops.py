"""Writes a loop that steps a few fields, as a simulation or an optimizer does.

A step adds to a field about `1 / steps` of a term that grows no faster than the fields. So neither values nor
their error bounds blow up, and nothing dies away: a step that is lost or run twice still shows at the end.
"""

import textwrap

import numpy as np


class Loop:
    def __init__(self, w, lines):
        """`lines` is about how many the loop runs in all."""
        self.w, self.shape, self.dtype = w, w.shape, np.dtype(w.dtype)
        self.is_real = self.dtype.kind == "f"
        self.fields = [self.start() for _ in range(w.weighted({1: 2, 2: 3, 3: 2}))]
        self.constant, self.log = self.start(), w.new_name("log")
        statements = len(self.fields) + w.choice(0, 1, 1, 2)
        self.steps = max(2, lines // statements)
        self.rate = round(w.random.uniform(0.5, 1) / max(self.steps, 3), 4) if self.is_real else 3
        self.body = [self.update(field) for field in self.fields]
        extras = {self.logged: 5, self.shared: 3, self.moving: 3, self.boundary: 1, self.exchange: 1}
        for _ in range(statements - len(self.fields)):
            self.insert(w.weighted(extras)())
        if w.chance(0.3):
            self.insert(self.branch())
        if w.chance(0.3) and not w.has_graph:
            self.insert(self.interruption())

    def insert(self, statement):
        self.body.insert(self.w.random.randint(0, len(self.body)), statement)

    def start(self):
        """A new array, or one that earlier statements made."""
        w = self.w
        fit = [
            name for name in w.names if (w.value(name).shape, w.value(name).dtype) == (self.shape, self.dtype)
        ]
        text = f"{w.choice(*fit)}.copy()" if fit and w.chance(0.4) else w.noise(self.shape, self.dtype)
        return w.define(text, among=[])

    def field(self):
        return self.w.choice(*self.fields)

    def axis(self):
        return self.w.random.randrange(len(self.shape))

    def reduction(self, field):
        axis = self.w.choice(None, self.axis())
        function = self.w.choice("mean", "mean", "max") if self.is_real else "max"
        return f"xp.{function}({field}, axis={axis}, keepdims=True)"

    def term(self):
        w, a, b, axis = self.w, self.field(), self.field(), self.axis()
        terms = {
            a: 4,
            f"({self.constant} - {a})": 4,
            f"xp.maximum({a}, {self.constant})": 1,
            f"(xp.roll({a}, 1, {axis}) - {b})": 2,
            f"(xp.roll({a}, {(-1,) * len(self.shape)}, {tuple(range(len(self.shape)))}) + {b})": 1,
            f"({a} - {self.reduction(b)})": 2,
            f"xp.sort({a}, axis={axis})": 0.3,
        }
        if self.is_real:
            terms |= {f"xp.tanh({a})": 1, f"xp.cumsum({a}, axis={axis}) / {self.shape[axis]}": 0.3}
        if self.is_real and len(self.shape) == 2:
            terms |= {f"({a} @ {self.constant}[0])[:, None] / {self.shape[1]}": 0.7}
        return w.weighted(terms)

    def update(self, field, term=None):
        rate = self.w.weighted({self.rate: 4, f"{self.rate} * (step % 3)": 1})
        change = f"{rate} * {term or self.term()}"
        inner = f"[{':, ' * self.axis()}"
        lines = {
            f"{field} = {field} + {change}": 5,
            f"{field} += {change}": 4,
            f"{field}[...] = {field} - {change}": 1,
            f"xp.add({field}, {change}, out={field})": 1,
        }
        if term is None:
            other = self.field()
            lines |= {f"{field}{inner}1:-1] += {rate} * ({other}{inner}2:] - {other}{inner}:-2])": 2}
        return self.w.weighted(lines)

    def logged(self):
        field = self.field()
        entries = {f"xp.sum({field} * {field})": 4, f"xp.max({field})": 1, self.w.element(field): 2, field: 1}
        return f"{self.log}.append({self.w.weighted(entries)})"

    def shared(self):
        """A reduction that the log and an update both read."""
        name = self.w.new_name("r")
        update = self.update(self.field(), f"({self.field()} - {name})")
        return f"{name} = {self.reduction(self.field())}\n{update}\n{self.log}.append({name})"

    def moving(self):
        """The same line at other places on each step, where it sometimes overlaps what it reads."""
        length, target, source = self.shape[0], self.field(), self.field()
        count = self.w.random.randint(1, (length + 1) // 2)
        room = length - count + 1
        return self.w.choice(
            f"{target}[step % {length}] += {self.rate} * {source}[3 * step % {length}]",
            f"{target}[step % {room} :][:{count}] += {self.rate} * {source}[{room // 2} :][:{count}]",
        )

    def boundary(self):
        field, inner = self.field(), ":, " * self.axis()
        source = self.w.choice(self.w.number(self.dtype), f"{self.field()}[{inner}-1, ...]")
        return f"{field}[{inner}0, ...] = {source}"

    def exchange(self):
        return f"{', '.join(self.fields)} = {', '.join(self.fields[1:] + self.fields[:1])}"

    def condition(self):
        period = self.w.random.randint(2, max(2, self.steps // 3))
        irregular = f"{self.w.random.getrandbits(60):#x} >> step % 60 & 1"
        return self.w.choice("step % 2", f"step % {period} == 1", f"step > {self.steps // 2}", irregular)

    def branch(self):
        text = f"if {self.condition()}:\n    {self.update(self.field())}"
        return text + f"\nelse:\n    {self.update(self.field())}" * self.w.chance(0.5)

    def interruption(self):
        field = self.field()
        lines = [f"see({field})", f"see(xp.max({field}))", f"{field}.eval()", "xp.synchronize()"]
        line = self.w.choice(*lines)
        period = self.w.random.randint(max(2, self.steps // 6), self.steps)
        return f"if step % {period} == {period - 1}:\n    {line}"


def loop(w, lines):
    """Returns the lines that read the log."""
    made = Loop(w, lines)
    body = textwrap.indent("\n".join(made.body), "    ")
    w.write(f"{made.log} = []\nfor step in range({made.steps}):\n{body}")
    w.names += made.fields
    log = made.log
    if not w.value(log):
        return []
    return [f"for entry in {w.choice(log, log, f'{log}[::-1]', f'{log}[::7]')}:\n    see(entry)"]
