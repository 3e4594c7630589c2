"""The package as a whole: its names, its stubs and its errors."""

import ast
import importlib
import inspect
import pickle
import re
import sys
from pathlib import Path

import pytest

import cutwater as cw
from cutwater import errors

from expect import refused
from processes import ROOT, not_under_sanitizer, output_of, output_of_code, run


@not_under_sanitizer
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


def test_the_version_is_the_projects():
    assert f'version = "{cw.__version__}"' in (ROOT / "pyproject.toml").read_text()


def public_names(owner):
    """Pytest rewrites an installed package as a plugin's, and adds names such as `@pytest_ar`."""
    return {name: value for name, value in vars(owner).items() if name.isidentifier() and name[0] != "_"}


def parameters(node):
    """The names by which a function's arguments can be given, with a star before those that must be."""
    names = [each.arg for each in node.args.args] + [f"*{each.arg}" for each in node.args.kwonlyargs]
    return [name for name in names if name != "self"]


def compare_with_stubs(owner, nodes):
    named = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    values = {node.target.id for node in nodes if isinstance(node, ast.AnnAssign)}
    values |= {node.targets[0].id for node in nodes if isinstance(node, ast.Assign)}
    values |= {
        each.name
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for each in node.names
        if each.asname == each.name
    }
    assert {name for name in [*named, *values] if name[0] != "_"} == {
        name for name, value in public_names(owner).items() if not inspect.ismodule(value)
    }
    for name, node in named.items():
        if isinstance(node, ast.ClassDef) and name[0] == "_":  # Only a type checker has it.
            continue
        member = getattr(owner, name)
        if isinstance(node, ast.ClassDef):
            compare_with_stubs(member, node.body)
        elif name[0] != "_" and (member.__doc__ or "").startswith(f"{name}("):
            bound = parameters(ast.parse(f"def {member.__doc__.splitlines()[0]}: ...").body[0])
            is_shared_with_the_module = isinstance(owner, type) and member.__doc__.startswith(f"{name}(x:")
            assert parameters(node) == bound[is_shared_with_the_module:], name


@pytest.mark.parametrize("name", ["_core", "fft", "linalg", "random"])
def test_the_stubs_have_the_extensions_names_and_parameters(name):
    compare_with_stubs(
        getattr(cw, name), ast.parse(Path(cw.__file__).with_name(f"{name}.pyi").read_text()).body
    )


def test_the_reference_is_up_to_date():
    assert (
        output_of(ROOT / "scripts" / "reference.py") == (ROOT / "docs" / "reference.md").read_text().strip()
    )


def test_every_public_function_and_class_has_a_docstring():
    public = {name: value for name, value in vars(cw).items() if callable(value) and name[0] != "_"}
    sentence = re.compile(r"[\w`]\.$", re.MULTILINE)
    bare = [name for name, value in public.items() if not sentence.search(inspect.getdoc(value) or "")]
    assert bare == []


@pytest.mark.parametrize("module", [cw, cw.cuda, cw.cuda.runtime, cw.lib.stride_tricks, errors])
def test_a_module_shows_nothing_that_it_only_imports(module):
    def home(value):
        return value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", "cutwater")

    shown = {name: home(value) for name, value in public_names(module).items()}
    assert [name for name, where in shown.items() if not where.startswith("cutwater")] == []


def test_a_library_whose_internals_changed_breaks_no_import(tmp_path):
    (tmp_path / "einops").mkdir()
    (tmp_path / "einops" / "__init__.py").touch()
    (tmp_path / "einops" / "_backends.py").touch()
    for imports in ("cutwater, einops._backends", "einops._backends, cutwater"):
        code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import {imports}"
        result = run("-W", "default", "-c", code)
        assert (result.returncode, "will not know cutwater's arrays" in result.stderr) == (0, True)


def test_a_star_import_hides_no_builtin_exception():
    names = {}
    exec("from cutwater import *", names)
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
    ("call", "builtin", "phrase"),
    [
        (lambda: cw.zeros(), TypeError, "zeros(shape"),
        (lambda: cw.zeros(2, colour="red"), TypeError, "colour"),
        (lambda: cw.sum(None), TypeError, "NoneType"),
        (lambda: cw.empty(2).swapaxes(0, 0.5), TypeError, "axis2: int"),
        (lambda: cw.Stream(priority="high"), TypeError, "priority: int"),
        (lambda: cw.configure(cache_dir=3), TypeError, "path"),
        (lambda: cw.dtype("\udc80"), TypeError, "Unicode"),
        (lambda: cw.array_split(cw.empty(2), 2**62), MemoryError, "fewer"),
    ],
)
def test_a_call_that_fits_no_signature_raises_our_error(call, builtin, phrase):
    with refused(builtin, phrase):
        call()


@pytest.mark.parametrize("kind", [cw.Array, cw.Kernel, cw.Module, cw.DType, cw.RawAccess])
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
