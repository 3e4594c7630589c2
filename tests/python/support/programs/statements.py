"""The statements of a straight program. Each function writes one, of a few lines at most."""

import math

import numpy as np

from .writer import Unsuited


def has_axes(x):
    return x.ndim > 0


def is_ordered(x):
    return x.dtype.kind != "c"


def is_target(x):
    return x.is_writable


def both(first, second):
    return lambda x: first(x) and second(x)


def casts_to(dtype):
    return lambda x: np.can_cast(np.result_type(x.dtype, dtype), dtype, "same_kind")


def derive(w, text, source):
    """Often the source is dropped, so that it becomes a temporary."""
    name = w.define(text)
    if w.chance(0.4):
        w.drop(source)
    return name


# Arrays and views.


def upload(w):
    varied = w.chance(w.variety)
    w.define(w.noise(w.any_shape() if varied else w.shape, w.weighted(w.dtypes) if varied else w.dtype))


def view(w):
    name, x = w.pick()
    permuted = f"xp.permute_dims({name}, {tuple(w.random.sample(range(x.ndim), x.ndim))})"
    divisor = w.choice(*(n for n in range(1, 17) if x.size % n == 0))
    cut = w.random.randint(0, x.ndim)
    indices = [*map(w.index, x.shape), "..."]
    text = w.choice(
        w.part(name),
        f"{name}[{', '.join([*indices[:cut], 'None', *indices[cut:]])}]",
        permuted,
        permuted,
        f"xp.reshape({name}, {(*x.shape[:cut], -1)})",
        f"xp.reshape({name}, ({divisor}, -1))",
        f"xp.broadcast_to({name}, {(2, *x.shape) if x.size < w.most_elements else x.shape})",
    )
    derive(w, text, name)


def roll(w):
    name, x = w.pick(has_axes)

    def rolled():
        axes = w.axes(x)
        return f"xp.roll({name}, {tuple(w.choice(1, -1, w.random.randint(-9, 9)) for _ in axes)}, {axes})"

    derive(w, w.choice(rolled(), f"{rolled()} - {name}", f"{rolled()} + {rolled()}"), name)


def join(w):
    name, x = w.pick(lambda x: x.size <= w.most_elements)
    count = w.weighted({2: 6, 3: 2, w.random.randint(4, 10): 2})
    stacked = x.ndim == 0 or w.chance(0.5)
    axis = w.random.randrange(x.ndim + stacked)
    parts = [name]
    for _ in range(count - 1):
        shape = list(x.shape)
        if not stacked:
            shape[axis] = w.random.randint(1, shape[axis])
        part = w.operand(shape)
        part = part if w.value(part).shape == tuple(shape) else f"xp.broadcast_to({part}, {tuple(shape)})"
        parts.append(f"{part} * {w.number(w.value(part).dtype)}" if w.chance(0.5) else part)
    w.random.shuffle(parts)
    derive(w, f"xp.{'stack' if stacked else 'concat'}([{', '.join(parts)}], axis={axis})", name)


# Arithmetic and reductions.


def expression(w):
    name, x = w.pick()
    other, number = w.operand(x.shape), w.number(x.dtype)
    texts = {
        f"{name} + {other}": 4,
        f"{name} * {other}": 3,
        f"{name} * {number} - {other}": 3,
        f"{name}.copy()": 2,
    }
    if is_ordered(x) and is_ordered(w.value(other)):
        texts |= {f"xp.maximum({name}, {other})": 1, f"xp.where({name} > {other}, {name}, {number})": 1}
        texts |= {f"{name} / {number}": 1}
    if x.dtype.kind == "f":
        texts |= {f"xp.tanh({name})": 1, f"xp.sqrt(xp.abs({name}))": 0.5}
    if x.dtype.kind == "c":
        texts |= {f"xp.abs({name})": 2}
    dtype = w.choice(*w.dtypes)
    if casts_to(dtype)(x) or x.dtype.kind in "iu":
        texts |= {f"xp.astype({name}, '{dtype}')": 0.5 + 2 * w.variety}
    derive(w, w.weighted(texts), name)


def reduced(w, name, axes, keepdims):
    x = w.value(name)
    functions = {"sum": 7}
    if is_ordered(x):
        functions |= {"max": 2, "min": 1, "argmax": 1}
    if x.dtype.kind in "fc":
        functions |= {"mean": 2}
    if x.dtype.kind == "f":
        functions |= {"var": 1}
    if math.prod(x.shape[axis] for axis in axes) <= 16:
        functions |= {"prod": 1}
    function = w.weighted(functions)
    axis = None if len(axes) == x.ndim else axes[0] if function == "argmax" or len(axes) == 1 else axes
    return f"xp.{function}({name}, axis={axis}{', keepdims=True' * keepdims})"


def reduction(w):
    """One reduction, or two that could share a pass."""
    name, x = w.pick(has_axes)
    axes, keepdims = w.axes(x), w.chance(0.5)
    if w.chance(0.3):
        w.define(reduced(w, name, axes if w.chance(0.7) else w.axes(x), keepdims))
    derive(w, reduced(w, name, axes, keepdims), name)


def readers(w, name, source):
    """Results of several shapes, so of several kernels, that read `name`. It broadcasts to `source`."""
    x = w.value(name)
    texts = [f"{source} - {name}", f"{source} * {name}", f"{name} * {w.number(x.dtype)}"]
    if is_ordered(x) and is_ordered(w.value(source)):
        texts += [f"xp.max({source} - {name}, axis={w.axes(w.value(source))})", f"xp.min({name})"]
    for text in w.random.sample(texts, w.choice(1, 2)):
        w.define(text)
    if is_ordered(x) and x.size > 1 and w.chance(0.3):
        w.define(f"{name} == xp.min({name}, axis={w.axes(x)}, keepdims=True)", w.results)
    if w.chance(0.3):
        if w.chance(0.6):  # Only a copy tells the checks which bits a dropped array had.
            w.define(
                w.choice(f"{name}.copy()", f"xp.broadcast_to({name}, {w.value(source).shape}).copy()"),
                w.results,
            )
        w.drop(name)


def broadcast_back(w):
    name, x = w.pick(lambda x: x.size > 4)  # The order of fewer terms seldom shows.
    axes = max(w.axes(x), w.axes(x), key=lambda axes: any(x.shape[axis] > 4 for axis in axes))
    readers(w, w.define(reduced(w, name, axes, keepdims=True)), name)


def softmax(w):
    name, x = w.pick(lambda x: x.ndim > 0 and x.dtype.kind == "f")
    along = f"axis={w.axes(x)}, keepdims=True"
    powers = w.define(f"xp.exp({name} - xp.max({name}, {along}))")
    derive(w, f"{powers} / xp.sum({powers}, {along})", powers)


def distances(w):
    """A short reduction of the differences between all pairs, as in k-means and n-body codes."""
    if np.dtype(w.dtype).kind == "c":
        raise Unsuited
    width = w.weighted({2: 1, 3: 3, 4: 2, w.choice(5, 16, 33, 64): 3})
    points = w.define(w.noise((w.choice(5, 33, 64, 130), width), w.dtype))
    others = points if w.chance(0.4) else w.define(w.noise((w.choice(2, 5, 16), width), w.dtype))
    apart = w.define(f"{points}[:, None] - {others}")
    squares = w.define(f"xp.sum({apart} * {apart}, axis=2)")
    texts = [
        f"xp.sum({apart} * {squares}[..., None], axis=1)",
        f"xp.argmax({squares}, axis=1)",
        f"xp.min({squares}, axis={w.choice(0, 1)})",
        f"xp.where({squares} == xp.min({squares}, axis=1, keepdims=True), {squares}, 0)",
    ]
    for text in w.random.sample(texts, w.choice(1, 1, 2)):
        w.define(text)
    for name, chance in ((apart, 0.85), (squares, 0.4)):
        if w.chance(chance):
            w.drop(name)


# Writes.


def assign(w, target):
    x = w.value(target)
    number, source = w.number(x.dtype), w.operand(x.shape, casts_to(x.dtype))
    whole = target if target.endswith("]") else f"{target}[...]"
    lines = {
        f"{whole} = {number}": 1,
        f"{whole} = {source}": 2,
        f"{whole} = {source} * {w.number(w.value(source).dtype)}": 2,
        f"{target} *= {number}": 1,
        f"{target} += {source}": 3,
        f"xp.add(xp.broadcast_to({source}, {x.shape}), {target}, out={target})": 1,
    }
    if x.ndim:
        along = f"axis={w.axes(x)}, keepdims=True"
        lines |= {f"{target} -= xp.{'mean' if x.dtype.kind in 'fc' else 'max'}({target}, {along})": 0.5}
    if x.ndim and is_ordered(x):
        lines |= {f"{target}[{target} > {number}] = 0": 0.5}
    w.write(w.weighted(lines))


def write(w):
    name, _ = w.pick(is_target)
    assign(w, name if w.chance(0.4) else w.part(name))


def overlap(w):
    """A write that reads its own target at other places."""
    name, x = w.pick(both(is_target, has_axes))
    axis = w.random.randrange(x.ndim)
    count = w.random.randint((x.shape[axis] + 1) // 2, x.shape[axis])
    target, source = (f"{name}[{':, ' * axis}{w.window(x.shape[axis], count)}, ...]" for _ in range(2))
    if w.chance(0.3):
        target, source = f"{name}[...]", f"xp.roll({name}, {w.choice(1, -1)}, {axis})"
    if x.shape == x.shape[::-1] and w.chance(0.5):
        target, source = f"{name}[...]", f"{name}.T"
    w.write(f"{target} {w.choice('=', '+=')} {source}{w.choice('', ' * 2')}")


def pieces(w):
    """Disjoint writes that cover an array, in any order."""
    name, x = w.pick(has_axes)
    axis = w.random.randrange(x.ndim)
    cut = w.random.randint(0, x.shape[axis])  # At either end, one piece is empty.
    slices = w.choice([f":{cut}", f"{cut}:"], ["::2", "1::2"], [":1", "1:-1", "-1:"])
    target = w.new_name()
    w.write(f"{target} = xp.{w.choice('empty', 'zeros')}({x.shape}, '{x.dtype}')")
    for part in w.random.sample(slices, len(slices)):
        key, number = f"[{':, ' * axis}{part}]", w.number(x.dtype)
        w.write(f"{target}{key} = {w.choice(number, f'{name}{key}', f'{name}{key} * {number}')}")
    w.names.append(target)


def element(w):
    """An element is a value, which outlives a write to its array."""
    name, x = w.pick(both(is_target, has_axes))
    first, second, number = w.element(name), w.element(name), w.number(x.dtype)
    if w.chance(0.3):
        w.write(w.choice(f"{first}, {second} = {second}, {first}", f"{first} += {second}"))
        return
    kept = w.define(first)
    lines = [f"{first} = {number}", f"{name} += {kept}", f"{kept} += {number}"]
    w.write(w.choice(*lines, *[f"with refused(): {kept}[...] = {number}"] * (not w.has_graph)))


# Operations that have kernels or libraries of their own.


def scan(w):
    name, x = w.pick(has_axes)
    derive(w, f"xp.cumsum({name}, axis={w.random.randrange(x.ndim)})", name)


def sort(w):
    name, x = w.pick(both(has_axes, is_ordered))
    axis = w.random.randrange(x.ndim)
    order = f"xp.argsort({name}, axis={axis})"
    texts = {
        f"xp.sort({name}, axis={axis})": 3,
        order: 1,
        f"xp.take_along_axis({name}, {order}, axis={axis})": 1,
    }
    derive(w, w.weighted(texts), name)


def gather(w):
    name, x = w.pick(lambda x: x.ndim > 0 and x.size <= w.most_elements)
    axis = w.random.randrange(x.ndim)
    length = x.shape[axis]
    if is_ordered(x) and w.chance(0.25):
        text = f"xp.take_along_axis({name}, xp.argmax({name}, axis={axis}, keepdims=True), axis={axis})"
    else:
        text = f"{name}[{':, ' * axis}{w.places(w.choice(length, w.random.randint(1, 2 * length)), length)}]"
    derive(w, text, name)


def scatter(w):
    name, x = w.pick(lambda x: x.is_writable and x.ndim > 0 and x.shape[0] <= 200)
    adds = w.chance(0.4)
    # The bits of a sum of reals over a repeated index do not repeat.
    count = w.random.randint(1, x.shape[0] * (1 if adds and x.dtype.kind in "fc" else 2))
    places, source = (
        w.places(count, x.shape[0]),
        w.operand((count, *x.shape[1:]), lambda y: y.dtype == x.dtype),
    )
    w.write(f"xp.scatter_add({name}, {places}, {source})" if adds else f"{name}[{places}] = {source}")


def product(w):
    name, x = w.pick(lambda x: x.ndim > 0 and x.size <= w.most_elements)
    inner = x.shape[-1]
    texts = [f"{name} @ {w.noise(shape, x.dtype)}" for shape in ((inner,), (inner, w.choice(2, 5, 16)))]
    if x.ndim == 1:
        texts += [f"{name} @ {name}"]
    if x.ndim == 2:
        texts += [
            f"{name}[:, 0] @ {name}",
            f"{name}.T @ {name}" if inner < x.shape[0] else f"{name} @ {name}.T",
        ]
    derive(w, w.choice(*texts), name)


def transform(w):
    name, x = w.pick(lambda x: x.size > 1 and x.dtype.kind in "fc" and x.dtype != "float16")
    axis = w.choice(*(axis for axis, length in enumerate(x.shape) if length > 1))
    if x.dtype.kind == "c":
        text = f"xp.fft.{w.choice('fft', 'ifft')}({name}, axis={axis})"
    else:
        spectrum = f"xp.fft.rfft({name}, axis={axis})"
        back = f"xp.fft.irfft({spectrum} * {w.number(x.dtype)}, n={x.shape[axis]}, axis={axis})"
        text = w.choice(spectrum, f"xp.abs({spectrum})", back)
    derive(w, text, name)


# What decides when work is done.


def read(w):
    name, x = w.pick()
    texts = {name: 6}
    if x.ndim:
        texts |= {w.part(name): 1, w.element(name): 1}
    if w.elsewhere:
        texts |= {f"{name}, {w.pick()[0]}": 4}
    if x.ndim and is_ordered(x) and not w.has_graph and not x.ball.radius.any():
        texts |= {f"{name}[{name} > 1]": 0.3}
    w.write(f"see({w.weighted(texts)})")


def evaluate(w):
    w.write(f"{w.pick()[0]}.eval()")


def synchronize(w):
    w.write("xp.synchronize()")


def drop(w):
    w.drop(w.pick()[0])
