"""Prints docs/reference.md: cutwater's own names in full, and lists of those that mirror other libraries."""

import ast
import importlib
import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

import cutwater
from cutwater import _core, errors

INTRODUCTION = """# Reference

| Language | Built from the source by | Into |
|---|---|---|
| C++ and C | `doxygen docs/Doxyfile` | `build/reference` |
| Java | The CMake target `cutwater_javadoc` | `java/javadoc` of the build folder |
| Python | `python scripts/reference.py > docs/reference.md` | This page |

This page describes cutwater's own [functions](#functions), [classes](#classes) and [errors](#errors). It only
lists the names that mirror [NumPy's and CuPy's](#numpys-and-cupys-names), and those of the
[sub-packages](#sub-packages): `help()` gives the signature of each, and [coming from CuPy](from-cupy.md) the
differences."""

# These are written in Python, and do what NumPy's documents do not say.
OWN_IN_PYTHON = ("as_strided", "asarray", "fuse", "load", "save", "scatter_add")

Row = tuple[str, str]


def form_of(name: str, arguments: ast.arguments) -> str:
    for each in ast.walk(arguments):
        if isinstance(each, ast.arg):
            each.annotation = None
    return f"{name}({re.sub(r'^(self|cls)(, /)?(, )?', '', ast.unparse(arguments))})"


def description(member: object, name: str) -> str:
    """The docstring on one line, less the signatures that nanobind puts before it."""
    lines = inspect.cleandoc(member.__doc__ or "").splitlines()
    prose = (line for line in lines if not re.match(rf"(\d+\. ``)?{name}\(|Overloaded function", line))
    return " ".join(" ".join(prose).split()).replace("|", r"\|")


def row_of(owner: object, node: ast.stmt) -> Iterator[Row]:
    """The form of use and the description of what a statement declares, if that is public."""
    if isinstance(node, ast.AnnAssign):
        name = ast.unparse(node.target)
        if name[0] != "_":
            yield name, description(getattr(owner, name), name)
    elif isinstance(node, ast.FunctionDef) and node.name in ("__init__", "__new__"):
        made = vars(owner).get("__init__")
        text = description(made, "__init__") if hasattr(made, "__nb_signature__") else ""
        yield form_of(getattr(owner, "__name__", ""), node.args), text or "Makes one."
    elif isinstance(node, ast.FunctionDef) and node.name[0] != "_":
        is_property = any(ast.unparse(each).endswith(("property", "setter")) for each in node.decorator_list)
        form = node.name if is_property else form_of(node.name, node.args)
        yield form, description(getattr(owner, node.name), node.name)


def table(rows: Iterable[Row]) -> Iterator[str]:
    """Overloads share a row."""
    forms: dict[Row, dict[str, None]] = {}
    for form, text in rows:
        forms.setdefault((form.partition("(")[0], text), {})[f"`{form}`"] = None
    if lines := [f"| {', '.join(each)} | {text} |" for (_, text), each in sorted(forms.items())]:
        yield "\n".join(["| Name | Description |", "|---|---|", *lines])


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names, key=lambda name: (name.lower(), name)))


def wrapped(text: str) -> str:
    return textwrap.fill(text, 120, break_long_words=False, break_on_hyphens=False)


def own_declarations() -> dict[str, ast.FunctionDef | ast.ClassDef]:
    """Those of the extension's that the package shows as they are, and the few in Python."""
    nodes = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text()).body
    found = {
        node.name: node
        for node in nodes
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        and node.name in members(cutwater)
        and getattr(cutwater, node.name) is getattr(_core, node.name)
    }
    for name in OWN_IN_PYTHON:
        (node,) = ast.parse(inspect.getsource(getattr(cutwater, name))).body
        assert isinstance(node, ast.FunctionDef | ast.ClassDef)
        found[name] = node
    return found


def class_section(node: ast.ClassDef) -> Iterator[str]:
    owner = getattr(cutwater, node.name)
    rows = [row for each in node.body for row in row_of(owner, each)]
    yield f"### `{node.name}`"
    yield wrapped(description(owner, node.name))
    yield from table(rows)
    described = {form.partition("(")[0] for form, _ in rows}
    if others := [name for name in vars(owner) if name[0] != "_" and name not in described]:
        yield wrapped(f"It also has NumPy's and CuPy's {listed(others)}.")


def topics(names: Iterable[str]) -> dict[str, list[str]]:
    """The names by the file or the package that has them."""
    homes = {
        module.name: importlib.import_module(f"cutwater._functions.{module.name}").__all__
        for module in pkgutil.iter_modules(importlib.import_module("cutwater._functions").__path__)
    }
    homes["NumPy's own objects"] = homes.pop("numpys_own")
    topic_of = {name: topic[0].upper() + topic[1:] for topic, names in homes.items() for name in names}
    found: dict[str, list[str]] = {}
    for name in names:
        is_ufunc = isinstance(getattr(cutwater, name), cutwater.ufunc)
        found.setdefault("Ufuncs" if is_ufunc else topic_of.get(name, "Others"), []).append(name)
    return found


def sub_packages(package: ModuleType) -> Iterator[ModuleType]:
    """Those that state their names, and theirs in turn."""
    for found in pkgutil.iter_modules(package.__path__):
        if found.name[0] != "_" and found.name != "pytest_plugin":
            module = importlib.import_module(f"{package.__name__}.{found.name}")
            if "__all__" in vars(module):
                yield module
            if found.ispkg:
                yield from sub_packages(module)


def members(module: ModuleType) -> list[str]:
    return [name for name in module.__all__ if not inspect.ismodule(getattr(module, name))]


def page() -> Iterator[str]:
    yield INTRODUCTION
    own = own_declarations()
    yield "## Functions"
    yield from table(row for node in own.values() for row in row_of(cutwater, node))
    yield "## Classes"
    for name in sorted(own, key=str.lower):
        if isinstance(node := own[name], ast.ClassDef):
            yield from class_section(node)

    raised = {name: value for name, value in vars(errors).items() if inspect.isclass(value)}
    yield "## Errors"
    yield "They are in `cutwater.errors`."
    yield from table((name, description(value, name)) for name, value in raised.items())

    yield "## NumPy's and CuPy's names"
    others = topics(name for name in members(cutwater) if name not in own | raised)
    rows = (f"| {topic} | {listed(names)} |" for topic, names in sorted(others.items()))
    yield "\n".join(["| Topic | Names in `cutwater` |", "|---|---|", *rows])

    yield "## Sub-packages"
    rows = (
        f"| `{each.__name__}` | {listed(members(each))} |" for each in sub_packages(cutwater) if members(each)
    )
    yield "\n".join(["| Module | Names |", "|---|---|", *rows])


if __name__ == "__main__":
    print("\n\n".join(page()))
