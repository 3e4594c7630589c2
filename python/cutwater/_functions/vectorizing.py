"""`vectorize`: a Python function of numbers, run for all elements at once.

The function's source is interpreted with arrays in place of its numbers, much as a GPU runs a warp. Both
sides of a branch run, each with a mask of the elements that took it, and an assignment changes only those. A
loop runs until no element is left in it, which is a wait in each turn. All else is deferred, and fuses.
"""

from __future__ import annotations

import ast
import dis
import functools
import inspect
import linecache
import math
import operator
from collections.abc import Callable, Sequence
from types import CodeType, FunctionType
from typing import NoReturn, TypeAlias

import numpy as np

from .. import _core, errors
from .._base.arguments import arrays_of, cast
from .._base.scopes import look_up
from .._base.types import ArrayLike, DTypeLike, Varied, is_inexact
from .._core import Array
from .._ufuncs import table
from .views import broadcast_shapes

__all__ = ["vectorize"]

_Mask: TypeAlias = Array | bool

_OPERATORS: dict[type[ast.AST], Callable[..., Varied]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.BitXor: operator.xor,
    ast.Invert: operator.invert,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: lambda x: _but_not(True, _truth(x)),
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
}
_TO_INTEGERS: dict[object, Callable[[Array], Array]] = {
    math.floor: table.floor,
    math.ceil: table.ceil,
    math.trunc: table.trunc,
}


def _truth(value: Varied) -> _Mask:
    return cast(value, bool) if isinstance(value, Array) else bool(value)


def _any(mask: _Mask) -> bool:
    """It waits for an array."""
    return bool(mask.any()) if isinstance(mask, Array) else mask


def _both(first: _Mask, second: _Mask) -> _Mask:
    if isinstance(first, Array) and isinstance(second, Array):
        return first & second
    return False if first is False or second is False else second if first is True else first


def _but_not(first: _Mask, second: _Mask) -> _Mask:
    return _both(first, ~second if isinstance(second, Array) else not second)


def _either(first: _Mask, second: _Mask) -> _Mask:
    return _but_not(True, _but_not(_but_not(True, first), second))


def _chosen(mask: _Mask, new: Varied, old: Varied) -> Varied:
    """None stands for a value that is not there yet."""
    if mask is False or new is None:
        return old
    if mask is True or old is None:
        return new
    if isinstance(new, tuple):
        return tuple(_chosen(mask, *pair) for pair in zip(new, old, strict=True))
    return _core.where(mask, new, old)


def _for_arrays(function: Varied) -> Varied:
    """What stands for a function of numbers."""
    if function in (min, max):
        return lambda *values: functools.reduce(table.minimum if function is min else table.maximum, values)
    if function in (bool, int, float, complex) or (
        isinstance(function, type) and issubclass(function, np.generic)
    ):
        return lambda value: cast(value, function)
    if function in _TO_INTEGERS:
        return lambda value: cast(_TO_INTEGERS[function](value), int) if is_inexact(value) else value
    name = getattr(function, "__name__", "")
    is_mathematics = isinstance(function, np.ufunc) or getattr(math, name, None) is function
    return getattr(table, name, function) if is_mathematics else function


def _is_source_of(node: ast.Lambda, code: CodeType) -> bool:
    """Whether the lambda compiles to the same steps, however its names are scoped."""
    twin = compile(ast.Expression(node), "", "eval")
    twin = next(each for each in twin.co_consts if isinstance(each, CodeType))
    return _steps_of(twin) == _steps_of(code)


def _steps_of(code: CodeType) -> list[object]:
    steps: list[object] = [code.co_varnames]
    for step in dis.get_instructions(code):
        if step.opcode in dis.hasjrel + dis.hasjabs:
            steps.append(step.opname)
        elif step.opname not in ("COPY_FREE_VARS", "PUSH_NULL", "EXTENDED_ARG"):
            is_load = step.opname.startswith("LOAD_")
            steps.append(repr(step.argval) if is_load else (step.opname, step.arg))
    return steps


@functools.lru_cache(maxsize=256)
def _body_of(code: Varied) -> Sequence[ast.stmt] | None:
    """None if the source is not at hand."""
    found = []
    for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if code.co_firstlineno == (node.decorator_list[0] if node.decorator_list else node).lineno:
                return node.body
        elif isinstance(node, ast.Lambda) and (code.co_name, code.co_firstlineno) == (
            "<lambda>",
            node.lineno,
        ):
            found.append(node)
    if len(found) > 1:
        found = [each for each in found if _is_source_of(each, code)]
    return [ast.Return(found[0].body)] if found else None


class _Run:
    """One call of a function, for the elements of a mask."""

    def __init__(
        self, function: FunctionType, arguments: dict[str, Varied], active: _Mask, callers: Sequence[object]
    ) -> None:
        self.callers = (*callers, function)
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        self.outside = {name: cell.cell_contents for name, cell in cells}
        self.function, self.names, self.active = function, arguments, active
        self.result: Varied = None
        self.broken: _Mask = False
        self.continued: _Mask = False

    def refuse(self, node: ast.AST) -> NoReturn:
        raise errors.TypeError(
            f"vectorize cannot run `{ast.unparse(node).splitlines()[0]}` in {self.function.__name__}. Use"
            " arithmetic, calls, assignments, `if`, `while` and `for` over a range, or an ElementwiseKernel."
        )

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if self.active is not False:
                self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Return(value=ast.expr() as value):
                self.result, self.active = _chosen(self.active, self.value(value), self.result), False
            case ast.Assign():
                assigned = self.value(node.value)
                for target in node.targets:
                    self.assign(target, assigned)
            case ast.AugAssign():
                self.assign(
                    node.target, _OPERATORS[type(node.op)](self.value(node.target), self.value(node.value))
                )
            case ast.If():
                test = _truth(self.value(node.test))
                others, self.active = _but_not(self.active, test), _both(self.active, test)
                self.block(node.body)
                survivors, self.active = self.active, others
                self.block(node.orelse)
                self.active = _either(survivors, self.active)
            case ast.While(orelse=[]):
                self.loop(node.body, lambda: _truth(self.value(node.test)))
            case ast.For(iter=ast.Call(func=ast.Name(id="range")) as call, orelse=[]):
                self.count(node, [self.value(each) for each in call.args])
            case ast.Break():
                self.broken, self.active = _either(self.broken, self.active), False
            case ast.Continue():
                self.continued, self.active = _either(self.continued, self.active), False
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                pass
            case _:
                self.refuse(node)

    def assign(self, target: ast.expr, value: Varied) -> None:
        if isinstance(target, ast.Tuple):
            for name, each in zip(target.elts, value, strict=True):
                self.assign(name, each)
        elif isinstance(target, ast.Name):
            self.names[target.id] = _chosen(self.active, value, self.names.get(target.id))
        else:
            self.refuse(target)

    def loop(self, body: Sequence[ast.stmt], goes_on: Callable[[], _Mask]) -> None:
        outer, self.broken = (self.broken, self.continued), False
        while True:
            test = goes_on()
            self.broken, self.active = (
                _either(self.broken, _but_not(self.active, test)),
                _both(self.active, test),
            )
            if not _any(self.active):
                break
            self.continued = False
            self.block(body)
            self.active = _either(self.active, self.continued)
        self.active, (self.broken, self.continued) = self.broken, outer

    def count(self, node: ast.For, bounds: list[Varied]) -> None:
        position, stop, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]

        def advance() -> _Mask:
            nonlocal position
            goes_on = _truth(((step > 0) & (position < stop)) | ((step < 0) & (position > stop)))
            active, self.active = self.active, _both(self.active, goes_on)
            self.assign(node.target, position)
            self.active, position = active, position + step
            return goes_on

        self.loop(node.body, advance)

    def value(self, node: ast.expr) -> Varied:
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return look_up(node.id, self.function, self.names, self.outside)
            case ast.Attribute():
                return getattr(self.value(node.value), node.attr)
            case ast.Tuple():
                return tuple(map(self.value, node.elts))
            case ast.BinOp() if type(node.op) in _OPERATORS:
                return _OPERATORS[type(node.op)](self.value(node.left), self.value(node.right))
            case ast.UnaryOp():
                return _OPERATORS[type(node.op)](self.value(node.operand))
            case ast.Compare() if all(type(each) in _OPERATORS for each in node.ops):
                sides = [self.value(each) for each in (node.left, *node.comparators)]
                tests = (_OPERATORS[type(each)](*sides[at : at + 2]) for at, each in enumerate(node.ops))
                return functools.reduce(_both, map(_truth, tests))
            case ast.IfExp():
                return self.either(self.value(node.test), node.body, node.orelse)
            case ast.BoolOp():
                first = self.value(node.values[0])
                rest = node.values[1] if len(node.values) == 2 else ast.BoolOp(node.op, node.values[1:])
                sides = [rest, ast.Constant(first)]
                return self.either(first, *(sides if isinstance(node.op, ast.And) else sides[::-1]))
            case ast.Call():
                named = {each.arg or self.refuse(node): self.value(each.value) for each in node.keywords}
                function, args = self.value(node.func), [self.value(each) for each in node.args]
                if function in self.callers and not _any(self.active):
                    return False  # A recursion has ended. No element reads this, and it widens no type.
                return _call(function, args, named, self.active, self.callers)
        return self.refuse(node)

    def either(self, test: Varied, then: ast.expr, otherwise: ast.expr) -> Varied:
        mask, active, sides = _truth(test), self.active, []
        for self.active, side in ((_both(active, mask), then), (_but_not(active, mask), otherwise)):
            sides.append(None if self.active is False else self.value(side))
        self.active = active
        return _chosen(mask, *sides)


def _call(
    function: Varied,
    args: Sequence[Varied],
    kwargs: dict[str, Varied],
    active: _Mask,
    callers: Sequence[object],
) -> Varied:
    if not any(isinstance(each, Array) for each in (*args, *kwargs.values())):
        return function(*args, **kwargs)
    is_users = isinstance(function, FunctionType) and not function.__module__.startswith(
        ("cutwater.", "numpy")
    )
    if not is_users:
        return _for_arrays(function)(*args, **kwargs)
    if (body := _body_of(function.__code__)) is None:
        try:
            return function(*args, **kwargs)  # That is right unless it branches.
        except errors.ValueError as error:
            raise errors.TypeError(
                f"vectorize cannot find the source of {function.__name__}, which it needs to run a branch."
                " Define the function in a file."
            ) from error
    arguments = inspect.signature(function, follow_wrapped=False).bind(*args, **kwargs)
    arguments.apply_defaults()
    run = _Run(function, dict(arguments.arguments), active, callers)
    run.block(body)
    if run.result is not None and _any(run.active):
        raise errors.TypeError(
            f"vectorize: {function.__name__} returns nothing for some elements. Return a number on each path."
        )
    return run.result


class vectorize:
    """A function of arrays from a Python function of numbers, which may branch and loop.

    `otypes` gives the results' types. Operands broadcast.
    """

    def __init__(
        self,
        pyfunc: Callable[..., Varied],
        otypes: str | Sequence[DTypeLike] | None = None,
        doc: str | None = None,
        excluded: None = None,
        cache: bool = False,
        signature: None = None,
    ) -> None:
        if excluded is not None or signature is not None:
            raise NotImplementedError(
                "vectorize takes no `excluded` or `signature`. Bind such arguments in a closure."
            )
        self.pyfunc, self.otypes, self.__doc__ = pyfunc, otypes, doc or pyfunc.__doc__

    def __call__(self, *args: ArrayLike) -> Varied:
        arrays = arrays_of(args)
        shape = broadcast_shapes(*(each.shape for each in arrays))
        given = _call(self.pyfunc, arrays, {}, True, ())
        if given is None:
            raise errors.TypeError("vectorize: the function returns nothing. Return a number.")
        values = arrays_of([*arrays, *(given if isinstance(given, tuple) else [given])])[len(arrays) :]
        types = self.otypes or [each.dtype for each in values]
        results = [
            _core.copy(_core.broadcast_to(cast(*pair), shape)) for pair in zip(values, types, strict=True)
        ]
        return tuple(results) if isinstance(given, tuple) else results[0]
