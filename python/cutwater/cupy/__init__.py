"""Runs programs that import CuPy, with no edit: `python -m cutwater.cupy script.py`, or `install()`."""

import importlib
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

__all__ = ["install"]

# It holds a `cupy` and a `cupyx` that call `install`, for child processes.
_NAMES = os.path.join(os.path.dirname(__file__), "names")


# Each of CuPy's names, with all beneath it, and ours. The first that fits is taken.
_OURS = {
    "cupy.typing": "cutwater.cupy.typing",
    "cupy": "cutwater",
    "cupyx.scipy": "cutwater.scipy",
    "cupyx": "cutwater.cupyx",
}


def _ours(name: str) -> str | None:
    for theirs, ours in _OURS.items():
        if name == theirs or name.startswith(f"{theirs}."):
            return ours + name.removeprefix(theirs)
    return None


class _Aliases:
    """Gives our modules themselves, so that `get_array_module(x) is cupy` holds."""

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (ours := _ours(name)) is None:
            return None
        if "._" in name or not find_spec(ours):
            raise ModuleNotFoundError(
                f"No module named {name!r}. `import cupy` gives cutwater here, which lacks that: the"
                " manual's page 'Coming from CuPy' lists what is missing.",
                name=name,
            )
        return ModuleSpec(name, cls)  # type: ignore[arg-type]

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        return None

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_ours(module.__name__) or "")


def install() -> None:
    """Makes `import cupy` and `import cupyx` give cutwater's modules, here and in later child processes.

    Raises ImportError if the real CuPy has been imported, since its arrays and ours would then mix.
    """
    imported = getattr(sys.modules.get("cupy"), "__file__", None)
    if imported and not imported.startswith(os.path.dirname(os.path.dirname(_NAMES))):
        raise ImportError("CuPy itself has been imported already. Call cutwater.cupy.install() before that.")
    if _Aliases not in sys.meta_path:
        sys.meta_path.insert(0, _Aliases)
    if _NAMES not in sys.path:
        sys.path.insert(0, _NAMES)  # The children of `multiprocessing` take this for their own.
    if _NAMES not in (folders := os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_NAMES, *folders]))
