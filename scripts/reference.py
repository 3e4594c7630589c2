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


def rows_of(owner: object, node: ast.stmt) -> Iterator[tuple[str, str, str]]:
    """The name, the form of its use and the description of what a statement of the stubs declares."""
    if isinstance(node, ast.FunctionDef) and node.name == "__init__":
        owner_name = getattr(owner, "__name__", "")
        text = description(getattr(owner, node.name), node.name) or "Makes one."
        yield "", signature(node).replace(node.name, owner_name), text
    elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
        is_property = any(ast.unparse(each).endswith(("property", "setter")) for each in node.decorator_list)
        text = description(getattr(owner, node.name), node.name)
        yield node.name, node.name if is_property else signature(node), text
    elif isinstance(node, ast.AnnAssign):
        member = getattr(owner, name := ast.unparse(node.target), None)
        if isinstance(member, cutwater.DType):
            yield name, name, f"A `DType` of {8 * member.itemsize} bits."
        else:
            has_text = inspect.isdatadescriptor(member) or callable(member)
            yield name, name, description(member, name) if has_text else ""
    elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Attribute):
        name = ast.unparse(node.targets[0])
        is_method = name == node.value.attr
        yield (
            name,
            name,
            "That of a shared `RandomState`." if is_method else f"Stands for `{node.value.attr}`.",
        )


def distinct(forms: list[str]) -> str:
    """Of overloads that name the same parameters, the one with the most defaults stands for all."""
    fullest = sorted(forms, key=lambda form: form.count("="))
    by_names = {tuple(re.findall(r"(?<=[( ])\w+", form)): form for form in fullest}
    return ", ".join(f"`{form}`" for form in dict.fromkeys(forms) if form in by_names.values())


def table(owner: object, nodes: list[ast.stmt]) -> Iterator[str]:
    forms: dict[str, list[str]] = {}
    texts = {}
    for name, form, text in (row for node in nodes for row in rows_of(owner, node)):
        forms.setdefault(name, []).append(form)
        texts[name] = text
    rows = [f"| {distinct(forms[name])} | {texts[name]} |" for name in sorted(forms) if name[:1] != "_"]
    if rows:
        yield "\n".join(["| Name | Description |", "|---|---|", *rows])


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
    sources = (package / name for name in ("_histogram.py", "_numpy_names.py", "_numpy_views.py"))
    yield from table(cutwater, [node for source in sources for node in ast.parse(source.read_text()).body])
    yield from sections("cutwater.cuda", cutwater.cuda, package / "cuda" / "__init__.py")
    for stubs in sorted(package.glob("[!_]*.pyi")):
        yield from sections(f"cutwater.{stubs.stem}", getattr(cutwater, stubs.stem), stubs)


if __name__ == "__main__":
    print("\n\n".join(page()))
