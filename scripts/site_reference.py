"""Usage: python scripts/site_reference.py PAGES SITE

Writes the site's Python reference into the folder PAGES, as Markdown with Sphinx's directives. Its index also
links to the other languages' references that are in the folder SITE.

Sphinx's autodoc reads neither nanobind's functions nor ufuncs. So the extension's signatures come from its
stubs, the others from `inspect`, and every description from the object's own docstring.
"""

import ast
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import get_origin

from reference import members, own_declarations, sub_packages, topics

import cutwater
from cutwater import _core, errors

OTHER_LANGUAGES = {
    "C++": "cpp/namespacecutwater.html",
    "C": "cpp/cutwater_8h.html",
    "Java": "java/cutwater/package-summary.html",
    "Rust": "rust/cutwater/index.html",
}
CONSTRUCTORS = ("__init__", "__new__")
STUBS = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())


def declarations(scope: ast.Module | ast.ClassDef, name: str) -> list[ast.FunctionDef]:
    return [node for node in scope.body if isinstance(node, ast.FunctionDef) and node.name == name]


def stubs_of(owner: object, name: str) -> list[ast.FunctionDef]:
    """The overloads of a function or a method of the extension's."""
    if not inspect.isclass(owner):
        return declarations(STUBS, name)
    classes = {node.name: node for node in STUBS.body if isinstance(node, ast.ClassDef)}
    bases = (classes[base.__name__] for base in owner.__mro__ if base.__name__ in classes)
    return [node for base in bases for node in declarations(base, name)]


def signatures(owner: object, name: str) -> list[str]:
    """What follows the name, for each overload. Annotations are left out, since most name private aliases."""
    value = getattr(owner, name)
    if isinstance(value, cutwater.ufunc):
        operands = ", ".join(f"x{i + 1}" for i in range(value.nin)) if value.nin > 1 else "x"
        return [f"({operands}, /, out=None, **options)"]
    if hasattr(value, "__nb_signature__") or (name in CONSTRUCTORS and not inspect.isfunction(value)):
        stubs = stubs_of(owner, name)
        for argument in (node for stub in stubs for node in ast.walk(stub) if isinstance(node, ast.arg)):
            argument.annotation = None
        forms = [f"({ast.unparse(stub.args)})" for stub in stubs]
    else:
        parameters = inspect.signature(value).parameters.values()
        forms = [str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))]
    # A default such as a sentinel or a type has no useful text.
    forms = [re.sub(r"=<[^>]*>", "=...", re.sub(r"=<class '([\w.]+)'>", r"=\1", form)) for form in forms]
    return list(dict.fromkeys(re.sub(r"^\((self|_?cls)(, /)?(, )?", "(", form) for form in forms))


def docstring(value: object, name: str) -> str:
    """Without the signatures that nanobind puts before it."""
    lines = (inspect.getdoc(value) or "").splitlines()
    prose = (line for line in lines if not re.match(rf"(\d+\. ``)?{name}\(|Overloaded function", line))
    return "\n".join(prose).strip()


def entry(kind: str, name: str, forms: Iterable[str], body: Iterable[str]) -> str:
    fence = "`````" if kind in ("class", "exception") else "````"  # An outer fence must be the longer.
    first, *others = [name + form for form in forms] or [name]
    text = f"{fence}{{py:{kind}}} {first}\n\n" + "\n\n".join(body) + f"\n{fence}"
    overloads = (f"{fence}{{py:{kind}}} {other}\n:no-index:\n{fence}" for other in others)
    return "\n\n".join([*overloads, text])


def is_ours(value: object) -> bool:
    return (getattr(value, "__module__", None) or type(value).__module__).startswith("cutwater")


def class_members(owner: type) -> Iterator[str]:
    names = {name for base in owner.__mro__ if is_ours(base) for name in vars(base) if name[0] != "_"}
    for name in sorted(names, key=str.lower):
        value = inspect.getattr_static(owner, name)
        if inspect.isdatadescriptor(value):
            yield entry("property", name, [], [docstring(value, name)])
        elif callable(getattr(owner, name)):
            yield entry("method", name, signatures(owner, name), [docstring(getattr(owner, name), name)])


class Pages:
    """Describes each class once, under the first name that it is asked for. Later names refer to that."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: list[str] = []
        self.first_names: dict[type, str] = {}

    def describe(self, module: ModuleType, name: str) -> str:
        value = getattr(module, name)
        if get_origin(value):
            return entry("data", name, [], ["A type for annotations."])
        if not is_ours(value):
            origin = getattr(value, "__module__", type(value).__module__).partition(".")[0]
            return entry("data", name, [], [f"The object from `{origin}`."] if callable(value) else [])
        full_name = f"{module.__name__}.{name}"
        if inspect.isclass(value) and (first := self.first_names.setdefault(value, full_name)) != full_name:
            return entry("data", name, [], [f"Another name for {{py:obj}}`{first}`."])
        text = docstring(value, name)
        if inspect.isclass(value) and issubclass(value, BaseException):
            return entry("exception", name, [], [text])
        if inspect.isclass(value):
            forms = next(filter(None, (signatures(value, each) for each in CONSTRUCTORS)), [])
            return entry("class", name, forms, [text, *class_members(value)])
        if callable(value):
            return entry("function", name, signatures(module, name), [text])
        return entry("data", name, [], [text])

    def write(self, file: str, title: str, module: ModuleType, sections: dict[str, list[str]]) -> None:
        parts = [f"# {title}", f"```{{py:currentmodule}} {module.__name__}\n```"]
        if module is not cutwater:
            parts.append(inspect.getdoc(module) or "")
        for heading, names in sections.items():
            parts += [f"## {heading}"] if heading else []
            parts += [self.describe(module, name) for name in sorted(names, key=str.lower)]
        (self.folder / f"{file}.md").write_text("\n\n".join(parts) + "\n")
        self.files.append(file)


def other_references(site: Path) -> Iterator[str]:
    """Links to those that were built. Sphinx does not check links to pages that it did not make."""
    for name, page in OTHER_LANGUAGES.items():
        if (site / page).exists():
            yield f'- <a href="../../{page}">{name}</a>'
        elif (site / Path(page).parts[0]).exists():
            sys.exit(f"The {name} reference has no {page}. Name its first page in OTHER_LANGUAGES.")


def index(files: list[str], site: Path) -> str:
    links = other_references(site)
    contents = ["```{toctree}", ":titlesonly:", "", *files, "```"]
    return "\n".join(
        ["# API reference", "These pages are made from the source.", *links, "## Python", *contents]
    )


def main(folder: Path, site: Path) -> None:
    pages = Pages(folder)
    own = own_declarations()
    classes = [name for name, node in own.items() if isinstance(node, ast.ClassDef)]
    raised = [name for name in members(cutwater) if name in vars(errors)]
    sections = {
        "Functions": [name for name in own if name not in classes],
        **{name: [name] for name in sorted(classes, key=str.lower)},
        "Errors": raised,
    }
    pages.write("cutwater", "Arrays, devices and kernels", cutwater, sections)
    mirrored = topics(name for name in members(cutwater) if name not in [*own, *raised])
    pages.write("numpy", "NumPy's and CuPy's functions", cutwater, dict(sorted(mirrored.items())))
    for module in filter(members, sub_packages(cutwater)):
        pages.write(module.__name__, module.__name__, module, {"": members(module)})
    (folder / "index.md").write_text(index(pages.files, site))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
