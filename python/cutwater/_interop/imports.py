"""Introduces arrays to libraries that have no entry point for it, whichever of the two is imported first."""

import importlib
import sys
import warnings
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

_adapters: dict[str, str] = {}


def _introduce(name: str, adapter: str) -> None:
    """The adapters use the libraries' internals. A version that lacks those must not break either import."""
    try:
        importlib.import_module(adapter).register()
    except (AttributeError, ImportError) as error:
        warnings.warn(f"This version of {name} will not know cutwater's arrays: {error}", stacklevel=1)


class _Watcher:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in _adapters else None
        if spec is None or spec.loader is None:
            return None
        run = spec.loader.exec_module

        def run_and_act(module: ModuleType) -> None:
            run(module)
            if module.__name__ == name:
                _introduce(name, _adapters[name])

        spec.loader.exec_module = run_and_act  # type: ignore[method-assign]
        return spec


def when_imported(name: str, adapter: str) -> None:
    """Calls `register` of the module `adapter` once someone has imported `name`, which may be at once."""
    if name in sys.modules:
        _introduce(name, adapter)
        return
    if not _adapters:
        sys.meta_path.insert(0, _Watcher)
    _adapters[name] = adapter
