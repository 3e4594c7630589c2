"""Makes `import cupy` give cutwater, with only `cupy.testing` from a checkout of CuPy.

While pytest collects, a name that cutwater lacks is an `Absent`, so that a test file can still be imported.
Once tests run, using one is an AttributeError. What the test framework itself needs of CuPy's insides is
supplied here, and none of it is counted as cutwater's.
"""

import contextlib
import importlib.abc
import importlib.util
import math
import os
import pkgutil
import random
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, NoReturn

import numpy as np

collecting = True
notes: dict[str, Any] = {}  # About the test that is running.
rng = random.Random()  # Draws its types.


class Absent:
    def __init__(self, name: str) -> None:
        self._name = name

    def _fail(self) -> NoReturn:
        raise AttributeError(f"absent name '{self._name}'")

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return self._name

    def __mro_entries__(self, bases: tuple[type, ...]) -> tuple[type]:
        return (type("Base", (), {"__new__": lambda *_, **__: self._fail()}),)

    def __iter__(self) -> Iterator[Any]:
        return iter(()) if collecting else self._fail()

    def __int__(self) -> int:
        return 0

    def __add__(self, other: object) -> "Absent":
        return self

    def __lt__(self, other: object) -> bool:
        return False

    def __gt__(self, other: object) -> bool:
        return True

    __le__, __ge__ = __lt__, __gt__

    def __getattr__(self, name: str) -> "Absent":
        if name.startswith(("__", "_pytest")) or name in ("pytestmark", "dtype"):
            raise AttributeError(name)
        return Absent(f"{self._name}.{name}")

    def __call__(self, *args: object, **keywords: object) -> object:
        if not collecting:
            self._fail()
        return args[0] if len(args) == 1 and isinstance(args[0], FunctionType) else Absent(self._name)


def make_lenient(module: Any, label: str, always: bool = False) -> None:
    own = vars(module).get("__getattr__")

    def look_up(name: str) -> object:
        if own is not None:
            with contextlib.suppress(AttributeError):
                return own(name)
        if name.startswith("__") or name in ("pytestmark", "pytest_plugins"):
            raise AttributeError(name)
        if collecting or always:
            return Absent(f"{label}.{name}")
        raise AttributeError(f"absent name '{label}.{name}'")

    module.__getattr__ = look_up


class Stubs(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Gives an empty module for any other part of CuPy."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.split(".")[0] in ("cupy", "cupyx", "cupy_backends") and not name.startswith("cupy.testing"):
            return importlib.util.spec_from_loader(name, self, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        make_lenient(module, module.__name__, always=True)


def alias_modules(cw: Any) -> None:
    for each in pkgutil.walk_packages(cw.__path__, "cutwater."):
        if "._" not in each.name and not each.name.endswith((".testing", "plugin")):
            importlib.import_module(each.name)
    dir(cw)
    for name, module in list(sys.modules.items()):
        if name.split(".")[0] == "cutwater" and "._" not in name and not name.startswith("cutwater.cupy."):
            theirs = re.sub(r"^cutwater(\.cupyx|(?=\.scipy))", "cupyx", name).replace("cutwater", "cupy")
            sys.modules[theirs] = module
            make_lenient(module, theirs)
            vars(module).setdefault("__path__", [])
    vars(cw.cupyx)["scipy"] = cw.scipy
    sys.meta_path.insert(0, Stubs())
    folders = [os.path.join(cw.cupy.__path__[0], "names"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))  # For a test's child processes.


def supply_insides(cw: Any) -> None:
    import cupy._core.core
    import cupy._core.internal
    import cupy.random._bit_generator
    import cupy.random._distributions
    import cupy.random._generator
    import cupy.random._generator_api

    cupy._core.internal.prod = math.prod
    cupy._core.get_size = lambda size: () if size is None else tuple(np.atleast_1d(size).tolist())
    cupy._core.ndarray = cupy._core.core.ndarray = cw.ndarray
    for public in (cupy._core, cupy._core.core):
        vars(public).update({name: getattr(cw, name) for name in ("ElementwiseKernel", "array", "ufunc")})
    for private in (cupy.random._distributions, cupy.random._generator):
        private.__getattr__ = lambda name: getattr(cw.random, name)
    for name in ("MRG32k3a", "Philox4x3210", "XORWOW"):
        setattr(cupy.random._bit_generator, name, getattr(cw.random, name))
    cupy.random._generator_api.Generator = cw.random.Generator
    cupy.random._generator._random_states = {}
    cupy.random.reset_states = lambda: setattr(cupy.random._generator, "_random_states", {})


def supply_test_conditions(cw: Any) -> None:
    """What tests ask, or switch, before they reach the function that they test."""
    import cupy._core._accelerator
    import cupy._util
    import cupy.cublas
    import cupy.cuda._compiler_cache
    import cupy.cuda.compiler
    import cupyx.cusolver

    cupyx.cusolver.check_availability = lambda name: True  # So that no test is skipped.
    cupy.cublas.get_batched_gesv_limit = cupy.cublas.set_batched_gesv_limit = lambda *_: None
    vars(cw.cupyx).setdefault("allow_synchronize", contextlib.nullcontext)
    # test_raw.py reads nvcc's version as it is imported. NVRTC compiles for both backends.
    release = cw.cuda.runtime.runtimeGetVersion()
    cupy.cuda.compiler._run_cc = lambda *_: f"release {release // 1000}.{release % 1000 // 10}"
    # Its fixture replaces CuPy's cache of kernels.
    for name in ("_get_bool_env_variable", "_kernel_cache_backend", "_empty_file_preprocess_cache"):
        setattr(cupy.cuda.compiler, name, None)
    cupy.cuda._compiler_cache.DiskKernelCacheBackend = type("Cache", (), {"__init__": lambda *_: None})
    cupy._core._accelerator.get_reduction_accelerators = list
    cupy._core._accelerator.ACCELERATOR_CUB = "cub"
    cupy._util.clear_memo = cw.clear_memo


def load_testing(checkout: str) -> Any:
    folder = os.path.join(checkout, "cupy", "testing")
    spec = importlib.util.spec_from_file_location(
        "cupy.testing", folder + "/__init__.py", submodule_search_locations=[folder]
    )
    assert spec
    assert spec.loader
    testing = sys.modules["cupy.testing"] = importlib.util.module_from_spec(spec)
    vars(sys.modules["cupy"])["testing"] = testing
    spec.loader.exec_module(testing)
    return testing


def draw_one_dtype(testing: Any) -> None:
    """A loop over types runs once, with a type that `rng` draws."""
    loops = testing._loops

    def one_of(choices: list[Any], names: Sequence[str]) -> Callable[[Any], Any]:
        def decorate(test: Any) -> Any:
            def run(*args: Any, **keywords: Any) -> None:
                drawn = {name: rng.choice(choices) for name in names}
                notes.setdefault("dtypes", []).extend(getattr(d, "__name__", str(d)) for d in drawn.values())
                test(*args, **(keywords | drawn))

            return loops._wraps_partial(test, *names)(run)

        return decorate

    testing.for_dtypes = loops.for_dtypes = lambda dtypes, name="dtype": one_of(list(dtypes), [name])
    testing.for_dtypes_combination = loops.for_dtypes_combination = (
        lambda types, names=("dtype",), full=None: one_of(list(types), names)
    )


def remember_errors(testing: Any) -> None:
    """Where the two libraries raise different errors, the verdict needs both."""
    check = testing._loops._check_cupy_numpy_error

    def remember(ours: Any, numpys: Any, accept_error: Any = False) -> None:
        try:
            check(ours, numpys, accept_error)
        except AssertionError:
            notes["errors"] = ours, numpys
            raise

    testing._loops._check_cupy_numpy_error = remember


def install(checkout: str) -> None:
    cw = importlib.import_module("cutwater")
    alias_modules(cw)
    supply_insides(cw)
    supply_test_conditions(cw)
    testing = load_testing(checkout)
    draw_one_dtype(testing)
    remember_errors(testing)
