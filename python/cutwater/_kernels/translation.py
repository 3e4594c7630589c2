"""Writes a kernel's C++ from its Python, for one set of argument types.

A variable has the type of its first value, and is declared at the top of its function. A function that the
kernel calls becomes a lambda at the place of the call, so it is translated for its arguments there.
"""

from __future__ import annotations

import ast
import functools
import inspect
import itertools
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import NoReturn

from .. import errors
from .._base.scopes import look_up
from .._base.types import INT64, DType, Varied
from .expressions import (
    BOOL,
    Number,
    View,
    as_type,
    call_mathematics,
    checked_type,
    choose,
    common_type,
    is_known,
    operate,
    type_of,
)
from .parameters import cpp_name


@dataclass(frozen=True)
class Intrinsic:
    """One of CUDA's functions. `write` takes the kernel's `Unit`, and then the arguments."""

    write: Callable[..., Varied]

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise errors.TypeError("This can be called only inside a function that has `@jit.rawkernel()`.")


@dataclass
class Unit:
    """What the functions of one kernel share."""

    shared: list[str] = field(default_factory=list)
    callers: list[object] = field(default_factory=list)
    numbers: Iterator[int] = field(default_factory=itertools.count)

    def new_name(self) -> str:
        return f"_v{next(self.numbers)}"


class _Function:
    def __init__(self, function: FunctionType, unit: Unit) -> None:
        self.function, self.unit = function, unit
        self.outside = inspect.getclosurevars(function).nonlocals
        self.names: dict[str, Varied] = {}
        self.declarations: list[str] = []
        self.result: DType | None = None

    def body(self, args: Sequence[Varied], kwargs: dict[str, Varied]) -> str:
        if self.function in self.unit.callers:
            raise errors.TypeError(f"{self.function.__name__} calls itself. Write a loop instead.")
        definition = ast.parse(textwrap.dedent(inspect.getsource(self.function))).body[0]
        if not isinstance(definition, ast.FunctionDef):
            raise errors.TypeError("A kernel and the functions that it calls must be written with `def`.")
        arguments = inspect.signature(self.function).bind(*args, **kwargs)
        arguments.apply_defaults()
        self.unit.callers.append(self.function)
        code = "".join(self.bind(name, value) for name, value in arguments.arguments.items())
        code += self.block(definition.body)
        self.unit.callers.pop()
        return "".join(self.declarations) + code

    def block(self, statements: Sequence[ast.stmt]) -> str:
        code = ""
        for node in statements:
            try:
                code += self.statement(node)
            except (errors.TypeError, errors.IndexError) as error:
                if "\n" in str(error):  # An inner statement has been named.
                    raise
                line = ast.unparse(node).splitlines()[0]
                raise type(error)(f"{error}\n  in {self.function.__name__}: {line}") from None
        return code

    def statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Assign():
                code, value = self.held(self.value(node.value))
                return code + "".join(self.assign(target, value) for target in node.targets)
            case ast.AnnAssign(value=ast.expr() as given):
                return self.assign(node.target, self.value(given))
            case ast.AugAssign():
                return self.assign(
                    node.target, operate(node.op, self.value(node.target), self.value(node.value))
                )
            case ast.If():
                if is_known(test := self.value(node.test)):
                    return self.block(node.body if test else node.orelse)
                then, otherwise = self.block(node.body), self.block(node.orelse)
                return f"if ({as_type(test, BOOL)}) {{\n{then}}} else {{\n{otherwise}}}\n"
            case ast.While(orelse=[]):
                return f"while ({as_type(self.value(node.test), BOOL)}) {{\n{self.block(node.body)}}}\n"
            case ast.For(iter=ast.Call() as call, orelse=[]) if self.value(call.func) in (range, counted):
                return self.loop(node, [self.value(each) for each in call.args])
            case ast.Return(value=None):
                return "return;\n"
            case ast.Return(value=ast.expr() as given):
                value = self.value(given)
                self.result = type_of(value) if self.result is None else self.result
                return f"return {_converted('The result', value, self.result)};\n"
            case ast.Break() | ast.Continue():
                return f"{ast.unparse(node)};\n"
            case ast.Expr():
                value = self.value(node.value)
                return f"(void){value.code};\n" if isinstance(value, Number) else ""
            case ast.Pass():
                return ""
        return _refuse()

    def loop(self, node: ast.For, bounds: list[Varied]) -> str:
        start, stop, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]
        if (dtype := common_type(*bounds)).kind == "f":
            raise errors.TypeError("`range` takes integers. Convert the bounds with `int`.")
        at, end, by = (self.unit.new_name() for _ in range(3))
        firsts = (f"{name} = {as_type(each, INT64)}" for name, each in ((at, start), (end, stop), (by, step)))
        turn = self.assign(node.target, Number(at, dtype)) + self.block(node.body)
        goes_on = f"{by} > 0 ? {at} < {end} : {at} > {end}"
        return f"for (long long {', '.join(firsts)}; {goes_on}; {at} += {by}) {{\n{turn}}}\n"

    def held(self, value: Varied) -> tuple[str, Varied]:
        """Computes the value once, before any target changes."""
        if isinstance(value, tuple):
            parts = [self.held(each) for each in value]
            return "".join(code for code, _ in parts), tuple(each for _, each in parts)
        if is_known(value):
            return "", value
        name = self.unit.new_name()
        return f"const auto {name} = {value.code};\n", replace(value, code=name)

    def assign(self, target: ast.expr, value: Varied) -> str:
        match target:
            case ast.Name():
                return self.bind(target.id, value)
            case ast.Tuple() if isinstance(value, tuple) and len(value) == len(target.elts):
                return "".join(map(self.assign, target.elts, value))
            case ast.Subscript() if isinstance(array := self.value(target.value), View):
                if isinstance(element := array[self.value(target.slice)], Number):
                    return f"{element.code} = {as_type(value, element.dtype)};\n"
        return _refuse()

    def bind(self, name: str, value: Varied) -> str:
        if name not in self.names:
            code = self.unit.new_name()
            if isinstance(value, View):
                self.names[name] = replace(value, code=code)
                self.declarations.append(f"{cpp_name(value.dtype)}* {code} = nullptr;\n")
            elif isinstance(value, Number) or (hasattr(value, "__float__") and not isinstance(value, type)):
                self.names[name] = Number(code, type_of(value))
                self.declarations.append(f"{cpp_name(type_of(value))} {code} = 0;\n")
            elif isinstance(value, tuple):
                codes = [self.bind(f"{name}[{at}]", each) for at, each in enumerate(value)]
                self.names[name] = tuple(self.names[f"{name}[{at}]"] for at in range(len(value)))
                return "".join(codes)
            else:
                self.names[name] = value
                return ""
        variable = self.names[name]
        if isinstance(variable, Number):
            return f"{variable.code} = {_converted(f'`{name}`', value, variable.dtype)};\n"
        if isinstance(value, View) and replace(value, code=getattr(variable, "code", "")) == variable:
            return f"{variable.code} = {value.code};\n"
        raise errors.TypeError(f"`{name}` has held something else. Use another name.")

    def value(self, node: ast.expr) -> Varied:
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return look_up(node.id, self.function, self.names, self.outside)
            case ast.Attribute():
                return getattr(self.value(node.value), node.attr)
            case ast.Subscript() if not isinstance(whole := self.value(node.value), Number):
                key = self.value(node.slice)
                return whole[key] if isinstance(whole, View) or is_known(key) else _refuse()
            case ast.Tuple():
                return tuple(map(self.value, node.elts))
            case ast.BinOp():
                return operate(node.op, self.value(node.left), self.value(node.right))
            case ast.UnaryOp():
                return operate(node.op, self.value(node.operand))
            case ast.Compare():
                sides = [self.value(each) for each in (node.left, *node.comparators)]
                return functools.reduce(_and, map(operate, node.ops, sides, sides[1:]))
            case ast.BoolOp():
                combine = _and if isinstance(node.op, ast.And) else lambda a, b: choose(a, a, b)
                return functools.reduce(combine, map(self.value, node.values))
            case ast.IfExp():
                return choose(*map(self.value, (node.test, node.body, node.orelse)))
            case ast.Call():
                named = {each.arg or _refuse(): self.value(each.value) for each in node.keywords}
                return self.call(self.value(node.func), [self.value(each) for each in node.args], named)
        return _refuse()

    def call(self, function: Varied, args: Sequence[Varied], kwargs: dict[str, Varied]) -> Varied:
        if isinstance(function, Intrinsic):
            return function.write(self.unit, *args, **kwargs)
        function = getattr(function, "python_function", function)
        if not isinstance(function, FunctionType) or function.__module__.startswith(("cutwater.", "numpy")):
            return _refuse() if kwargs else call_mathematics(function, *args)
        callee = _Function(function, self.unit)
        body = callee.body(args, kwargs)
        return Number(f"[&] {{\n{body}}}()", BOOL if callee.result is None else callee.result)


counted = Intrinsic(lambda unit, *bounds, unroll=None: _refuse())


def _and(first: Varied, second: Varied) -> Varied:
    return choose(first, second, first if is_known(first) else False)


def _converted(name: str, value: Varied, dtype: DType) -> str:
    """A later value takes the type of the first, unless that would drop its fraction or leave one bit."""
    ranks = {"b": 0, "u": 1, "i": 1, "f": 2}
    if ranks[type_of(value).kind] > ranks[dtype.kind]:
        raise errors.TypeError(
            f"{name} is first a {dtype}, and then a {type_of(value)}. Convert one of them."
        )
    return as_type(value, dtype)


def _refuse() -> NoReturn:
    raise errors.TypeError(
        "A kernel in Python cannot do this. Use arithmetic, integer indices, calls, `if`, `while` and `for`"
        " over a range, or write a RawKernel."
    )


def translate(function: FunctionType, types: Sequence[tuple[DType, int | None]]) -> str:
    """The kernel `_kernel`. Each parameter has a type, and an array's number of axes."""
    parameters, args = [], list[Number | View]()
    for at, (dtype, ndim) in enumerate(types):
        name, element = f"_{at}", cpp_name(checked_type(dtype))
        if ndim is None:
            parameters.append(f"{element} {name}")
            args.append(Number(name, dtype))
        else:
            parameters.append(f"cutwater::View<{element}, {max(ndim, 1)}> {name}")
            shape = tuple(Number(f"{name}.shape({axis})", INT64) for axis in range(ndim))
            strides = tuple(f"{name}.stride({axis})" for axis in range(ndim))
            args.append(View(f"{name}.data()", dtype, shape, strides))
    kernel = _Function(function, Unit())
    body = kernel.body(args, {})
    if kernel.result is not None:
        raise errors.TypeError(
            f"The kernel {function.__name__} returns a value. Write it to an array instead."
        )
    return f"__global__ void _kernel({', '.join(parameters)}) {{\n{''.join(kernel.unit.shared)}{body}}}\n"
