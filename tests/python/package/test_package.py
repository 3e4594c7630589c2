"""The package as a whole: its names, its stubs and its errors."""

import ast
import importlib
import inspect
import pickle
import pkgutil
import re
import sys
from pathlib import Path
from typing import get_origin

import pytest

import cutwater as cw
from cutwater import _core, errors
from cutwater._array.methods import Methods

from expect import refused
from processes import ROOT, needs_linux, not_under_sanitizer, output_of, output_of_code, run


@not_under_sanitizer
@needs_linux("/proc")
def test_import_starts_nothing():
    printed = output_of_code("""
        import os, pathlib, sys
        libraries = pathlib.Path("/proc/self/maps").read_text()
        print("numpy" in sys.modules, "libcuda" in libraries, "libnvrtc" in libraries)
        print(len(os.listdir("/proc/self/task")))
    """)
    assert printed.split() == ["False", "False", "False", "1"]


@pytest.mark.skipif(sys.version_info < (3, 11), reason="it needs tomllib")
def test_the_extras_for_both_versions_of_cuda_bring_the_same_parts():
    project = importlib.import_module("tomllib").loads((ROOT / "pyproject.toml").read_text())["project"]

    def parts(wheels):
        return {re.match(r"nvidia-([a-z-]+?)(-cu12|>|$)", each)[1] for each in wheels if "nvidia" in each}

    extras = project["optional-dependencies"]
    for_13 = parts(project["dependencies"] + extras["cuda13"])
    assert for_13 >= {"cublas", "cufft", "cusolver", "cuda-nvrtc", "cuda-cccl", "nvjitlink"}
    assert parts(extras["cuda12"]) == for_13 - {"cuda-crt"} | {"cuda-nvcc"}


@pytest.mark.parametrize("manifest", ["pyproject.toml", "rust/Cargo.toml"])
def test_the_version_is_the_projects(manifest):
    assert f'version = "{cw.__version__}"' in (ROOT / manifest).read_text()


def public_names(owner):
    """Pytest rewrites an installed package as a plugin's, and adds names such as `@pytest_ar`."""
    return {name: value for name, value in vars(owner).items() if name.isidentifier() and name[0] != "_"}


def parameters(node):
    """The names by which a function's arguments can be given, with a star before those that must be."""
    names = [each.arg for each in node.args.args] + [f"*{each.arg}" for each in node.args.kwonlyargs]
    return [name for name in names if name != "self"]


def bound_parameters(member):
    """Those of each overload, from the signatures that nanobind keeps."""
    texts = (re.sub(r"\\=?\d+", "...", each[0]) for each in member.__nb_signature__)
    return [parameters(ast.parse(f"{text}: ...").body[0]) for text in texts]


def compare_with_stubs(owner, nodes, inherited=()):
    named = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    declared = {node.name for node in named}
    declared |= {node.target.id for node in nodes if isinstance(node, ast.AnnAssign)}
    assert {name for name in [*declared, *inherited] if name[0] != "_"} == public_names(owner).keys()
    for node in named:
        if isinstance(node, ast.ClassDef) and node.name[0] == "_":  # Only a type checker has it.
            continue
        member = getattr(owner, node.name)
        if isinstance(node, ast.ClassDef):
            compare_with_stubs(member, node.body, vars(Methods) if member is cw.Array else ())
        elif hasattr(member, "__nb_signature__") and node.name not in ("__enter__", "__exit__"):
            assert parameters(node) in bound_parameters(member), node.name


def test_the_stubs_have_the_extensions_names_and_parameters():
    compare_with_stubs(_core, ast.parse(Path(cw.__file__).with_name("_core.pyi").read_text()).body)


def test_the_reference_is_up_to_date():
    assert (
        output_of(ROOT / "scripts" / "reference.py") == (ROOT / "docs" / "reference.md").read_text().strip()
    ), "Run `python scripts/reference.py > docs/reference.md`."


# These need no `__all__`.
PLAIN_MODULES = [
    f"cutwater.{name}" for name in ("errors", "lib", "cuda.compiler", "cuda.driver", "pytest_plugin")
]
MODULES = [
    "cutwater",
    *(
        found.name
        for found in pkgutil.walk_packages(cw.__path__, "cutwater.")
        if "._" not in found.name and found.name not in PLAIN_MODULES
    ),
]


def home(value):
    if get_origin(value):  # A name for a union of types, which knows no module.
        return "cutwater"
    return value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None) or "cutwater"


def starred(name):
    """What `from name import *` gives."""
    names = {}
    exec(f"from {name} import *", names)
    del names["__builtins__"]
    return names


@pytest.mark.parametrize("module", MODULES)
def test_every_public_function_and_class_has_a_docstring(module):
    ours = {
        name: value
        for name, value in starred(module).items()
        if callable(value) and home(value).startswith("cutwater")
    }
    sentence = re.compile(r"[\w`'\")\]]\.$", re.MULTILINE)
    assert [name for name, value in ours.items() if not sentence.search(inspect.getdoc(value) or "")] == []


def is_numpys(value):
    """Types, warnings and functions that no array goes through are NumPy's own, as in CuPy."""
    return not inspect.ismodule(value) and home(value).split(".")[0] in ("numpy", "ml_dtypes")


@pytest.mark.parametrize("module", MODULES)
def test_a_star_import_gives_nothing_that_the_module_only_imports(module):
    assert "__all__" in dir(importlib.import_module(module))
    foreign = {
        name: value for name, value in starred(module).items() if not home(value).startswith("cutwater")
    }
    assert [name for name, value in foreign.items() if not is_numpys(value)] == []


def test_the_package_and_its_errors_show_nothing_that_they_only_import():
    shown = {name for name in dir(cw) if name.isidentifier() and name[0] != "_"} - set(cw.__all__)
    assert [name for name in shown if home(getattr(cw, name)) != f"cutwater.{name}"] == []
    assert {home(value) for value in public_names(errors).values()} == {"cutwater.errors"}


@pytest.mark.parametrize("module", [name for name in MODULES + PLAIN_MODULES if name.count(".") == 1])
def test_any_sub_package_can_be_the_first_import(module):
    assert output_of("-c", f"import {module}, cutwater; print(cutwater.zeros(3).size)") == "3"


def test_sub_packages_load_when_they_are_named():
    printed = output_of_code("""
        import sys
        cw.zeros
        print([name for name in ("cutwater.random", "cutwater.scipy", "scipy") if name in sys.modules])
        cw.scipy.ndimage
        print([name for name in ("cutwater.scipy.ndimage", "cutwater.scipy.signal") if name in sys.modules])
    """)
    assert printed.splitlines() == ["[]", "['cutwater.scipy.ndimage']"]


def test_a_library_whose_internals_changed_breaks_no_import(tmp_path):
    (tmp_path / "einops").mkdir()
    (tmp_path / "einops" / "__init__.py").touch()
    (tmp_path / "einops" / "_backends.py").touch()
    for imports in ("cutwater, einops._backends", "einops._backends, cutwater"):
        code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import {imports}"
        result = run("-W", "default", "-c", code)
        assert (result.returncode, "will not know cutwater's arrays" in result.stderr) == (0, True)


def test_a_star_import_hides_no_builtin_exception():
    names = starred("cutwater")
    assert {"asarray", "Error"} <= names.keys()
    assert not {"ValueError", "TypeError", "IndexError", "OverflowError"} & names.keys()


@pytest.mark.parametrize(
    ("ours", "builtin"),
    [
        (cw.ArgumentError, TypeError),
        (cw.ArgumentError, ValueError),
        (cw.CaptureError, RuntimeError),
        (cw.ClosedError, ValueError),
        (cw.CompileError, RuntimeError),
        (cw.DeviceError, RuntimeError),
        (cw.KernelFault, RuntimeError),
        (cw.LoadError, RuntimeError),
        (cw.OutOfMemoryError, MemoryError),
        (errors.IndexError, IndexError),
        (errors.OverflowError, OverflowError),
        (errors.TypeError, TypeError),
        (errors.ValueError, ValueError),
    ],
)
def test_an_error_is_also_the_builtin_and_survives_pickling(ours, builtin):
    error = pickle.loads(pickle.dumps(ours("why")))
    assert isinstance(error, cw.Error)
    assert isinstance(error, builtin)
    assert str(error) == "why"
    assert type(ours.__new__(ours)) is ours  # As Dask rebuilds it.


@pytest.mark.parametrize(
    ("call", "phrase"),
    [
        (lambda: cw.zeros(), "'shape'"),
        (lambda: cw.zeros(2, colour="red"), "colour"),
        (lambda: cw.empty(2).swapaxes(0, 0.5), "float"),
        (lambda: cw.Stream(priority="high"), "priority: int"),
    ],
)
def test_a_call_that_fits_no_signature_is_a_type_error_that_says_why(call, phrase):
    with pytest.raises(TypeError, match=phrase):
        call()


@pytest.mark.parametrize(
    ("call", "phrase"),
    [
        (lambda: cw.sum(None), "None"),
        (lambda: cw.configure(cache_dir=3), "path"),
        (lambda: cw.zeros(2, "\udc80"), "Unicode"),
    ],
)
def test_an_argument_that_cannot_be_converted_raises_our_error(call, phrase):
    with refused(TypeError, phrase):
        call()


def test_more_pieces_than_the_host_can_hold_are_a_memory_error():
    with refused(MemoryError, "fewer"):
        cw.array_split(cw.empty(2), 2**62)


@pytest.mark.parametrize("kind", [cw.Array, cw.Kernel, cw.Module, cw.RawAccess])
def test_a_handle_cannot_be_made_empty(kind):
    with pytest.raises(TypeError):
        kind()


def test_settings_come_from_the_environment_and_can_be_changed(tmp_path):
    printed = output_of_code(
        """
        before = cw.settings()
        cw.configure(check=False, cpu_devices=3, device="cpu:2")
        after = cw.settings()
        print(before.cache_dir, before.check, after.check, after.cache_dir, cw.Device.current())
        """,
        CUTWATER_CACHE_DIR=tmp_path,
    )
    assert printed == f"{tmp_path} True False {tmp_path} cpu:2"


def test_a_bad_setting_changes_nothing():
    before = repr(cw.settings())
    with refused(ValueError, "nonsense"):
        cw.configure(check=False, log="nonsense")
    assert repr(cw.settings()) == before
