"""Prints docs/reference.md: the signatures of the package's stubs, with the extension's docstrings."""

import ast
import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import cutwater

INTRODUCTION = """# Reference

| Language | Built from the source by | Into |
|---|---|---|
| C++ and C | `doxygen docs/Doxyfile` | `build/reference` |
| Java | The CMake target `cutwater_javadoc` | `java/javadoc` of the build folder |
| Python | `python scripts/reference.py > docs/reference.md` | This page |"""


def signature(node: ast.FunctionDef) -> str:
    for each in ast.walk(node.args):
        if isinstance(each, ast.arg):
            each.annotation = None
    return f"{node.name}({re.sub(r'^self(, /)?(, )?', '', ast.unparse(node.args))})"


def description(member: object, name: str) -> str:
    """The docstring on one line, less the signatures that nanobind puts before it."""
    lines = inspect.cleandoc(member.__doc__ or "").splitlines()
    prose = (line for line in lines if not re.match(rf"(\d+\. ``)?{name}\(|Overloaded function", line))
    return " ".join(" ".join(prose).split()).replace("|", r"\|")


def table(owner: object, nodes: list[ast.stmt]) -> Iterator[str]:
    rows = {}
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and (node.name[0] != "_" or node.name == "__init__"):
            is_property = any(
                ast.unparse(each).endswith(("property", "setter")) for each in node.decorator_list
            )
            text = description(getattr(owner, node.name), node.name)
            rows[node.name] = f"| `{node.name if is_property else signature(node)}` | {text} |"
        elif isinstance(node, ast.AnnAssign) and (name := ast.unparse(node.target))[0] != "_":
            member = getattr(owner, name, None)
            text = description(member, name) if inspect.isdatadescriptor(member) else ""
            rows[name] = f"| `{name}` | {text} |"
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Attribute):
            name = ast.unparse(node.targets[0])
            rows[name] = f"| `{name}` | Stands for `{node.value.attr}`. |"
    if rows:
        yield "\n".join(["| Name | Description |", "|---|---|", *(rows[name] for name in sorted(rows))])


def sections(title: str, module: object, stubs: Path) -> Iterator[str]:
    nodes = ast.parse(stubs.read_text()).body
    yield f"## `{title}`"
    yield from table(module, nodes)
    classes = {node.name: node for node in nodes if isinstance(node, ast.ClassDef) and node.name[0] != "_"}
    for name, node in sorted(classes.items()):
        yield f"### `{title}.{name}`"
        yield description(getattr(module, name), name)
        yield from table(getattr(module, name), node.body)


def page() -> Iterator[str]:
    yield INTRODUCTION
    package = Path(cutwater.__file__).parent
    yield from sections("cutwater", cutwater, package / "_core.pyi")
    yield "## NumPy's names"
    yield from table(cutwater, ast.parse((package / "_numpy_names.py").read_text()).body)
    yield from sections("cutwater.cuda", cutwater.cuda, package / "cuda" / "__init__.py")
    for stubs in sorted(package.glob("[!_]*.pyi")):
        yield from sections(f"cutwater.{stubs.stem}", getattr(cutwater, stubs.stem), stubs)


if __name__ == "__main__":
    print("\n\n".join(page()))
