"""Which program a seed stands for.

Nearly all of a program's time goes on compiling its kernels. So most programs are short, and keep to a theme,
in which a few kinds of statement meet often. Long programs and long loops are rare.
"""

from contextlib import suppress

from . import statements as s
from .loops import loop
from .writer import LENGTHS, LONG_LENGTHS, Unsuited, Writer

# Each of these tables gives weights.
DTYPES = {"float32": 28, "float64": 5, "int32": 3, "float16": 1, "complex64": 1}
EVERY_DTYPE = dict.fromkeys(
    ["uint8", "int16", "int32", "int64", "float16", "float32", "float64", "complex64", "complex128"], 1
)
LOOP_DTYPES = {"float32": 7, "float64": 2, "int32": 1}
RANKS = {1: 2, 2: 7, 3: 2}

LAYOUTS = {s.upload: 2, s.view: 5, s.expression: 5, s.reduction: 2, s.roll: 1, s.join: 1, s.write: 4}
MOVES = {s.expression: 3, s.roll: 3, s.join: 3, s.view: 1, s.write: 1, s.reduction: 1}
REDUCTIONS = {s.expression: 3, s.reduction: 2, s.broadcast_back: 5, s.softmax: 0.5, s.view: 1, s.write: 1}
PAIRS = {s.expression: 2, s.write: 1, s.reduction: 1}
WRITES = {s.expression: 5, s.view: 2, s.write: 5, s.overlap: 2, s.pieces: 1, s.element: 2, s.reduction: 1}
ROUTINES = dict.fromkeys([s.scan, s.sort, s.gather, s.scatter, s.product, s.transform], 1)
ROUTINES |= {s.expression: 3, s.write: 2, s.view: 0.5}
EVERYTHING = LAYOUTS | MOVES | REDUCTIONS | WRITES | ROUTINES | {s.distances: 0.3}
DEMANDS = {s.read: 4, s.evaluate: 2, s.synchronize: 1, s.drop: 2}

OTHER_STREAMS = ["with streams[0]: {}", "with streams[1]: {}"]
OTHER_THREAD = ['on_thread("{}")']


def add(w, kinds, count, demands=DEMANDS):
    """Writes `count` statements, and between them some that read, evaluate or drop."""
    while count:
        with suppress(Unsuited):
            w.weighted(kinds)(w)
            count -= 1
            if w.chance(0.2):
                w.weighted(demands)(w)


def begin(seed, dtypes=DTYPES, ranks=RANKS, most_elements=10_000, lengths=LENGTHS):
    w = Writer(seed, dtypes, ranks, most_elements, lengths)
    for _ in range(w.choice(1, 2)):
        s.upload(w)
    if w.chance(0.15):
        w.elsewhere = OTHER_STREAMS + OTHER_THREAD
    return w


def end(w, reads=()):
    """Reads all that is still held. The order decides what is computed with what."""
    reads = [*reads, *(f"see({name})" for name in w.names + w.results)]
    for line in w.random.sample(reads, len(reads)):
        w.write(line)
    return "\n".join(w.lines)


def straight(kinds, fewest, most, **keywords):
    def write(seed):
        w = begin(seed, **keywords)
        add(w, kinds, w.random.randint(fewest, most))
        return end(w)

    return write


def layouts(seed):
    w = begin(seed, EVERY_DTYPE, dict.fromkeys([1, 2, 3, 4], 1), 20_000)
    w.variety = 1
    add(w, LAYOUTS, w.random.randint(5, 14))
    return end(w)


def pairs(seed):
    w = begin(seed)
    w.names.clear()
    w.dtype = w.weighted(LOOP_DTYPES)
    s.distances(w)
    add(w, PAIRS, w.choice(0, 0, 1))
    return end(w)


def looping(fewest, most):
    def write(seed):
        w = begin(seed, LOOP_DTYPES, most_elements=2000)
        add(w, WRITES, w.choice(0, 0, 1))
        reads = loop(w, w.random.randint(fewest, most))
        add(w, WRITES, w.choice(0, 0, 1))
        return end(w, reads)

    return write


def replayed(seed):
    """Work is pending at the capture, and between the replays."""
    w = begin(seed, most_elements=2000)
    add(w, WRITES, w.choice(0, 1))
    w.elsewhere, reads = w.elsewhere and OTHER_STREAMS, []
    with w.capturing():
        if w.dtype in LOOP_DTYPES and w.chance(0.1):
            reads = loop(w, w.choice(6, 12, 150))
        else:
            add(w, EVERYTHING, w.random.randint(2, 5), demands={s.evaluate: 1, s.drop: 2})
    # A view that was made here would see the next replay's values, which the model puts in new arrays.
    add(w, {s.expression: 1, s.write: 1, s.read: 2}, 1, demands={s.read: 1})
    w.lines.append("graph.replay()")
    return end(w, reads)


# Each with its number of seeds in every hundred.
THEMES = {
    straight(WRITES, 5, 12): 24,
    straight(REDUCTIONS, 2, 4): 20,
    straight(ROUTINES, 3, 8): 14,
    straight(MOVES, 2, 4): 8,
    replayed: 8,
    layouts: 8,
    pairs: 6,
    looping(4, 16): 4,
    looping(130, 500): 4,
    straight(EVERYTHING, 1, 3, most_elements=150_000, lengths=LENGTHS + LONG_LENGTHS): 3,
    straight(EVERYTHING, 12, 24): 1,
}
ROUND = [theme for theme, seeds in THEMES.items() for _ in range(seeds)]


def write_program(seed):
    # A stride that is prime to the round's length mixes the themes in any run of seeds.
    return ROUND[seed * 37 % len(ROUND)](seed)
