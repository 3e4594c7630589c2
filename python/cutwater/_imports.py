"""Introduces arrays to libraries that have no entry point for it, whichever of the two is imported first."""

import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

_actions: dict[str, Callable[[], object]] = {}


def _introduce(name: str, action: Callable[[], object]) -> None:
    """The actions use the libraries' internals. A version that lacks those must not break either import."""
    try:
        action()
    except (AttributeError, ImportError) as error:
        warnings.warn(f"This version of {name} will not know cutwater's arrays: {error}", stacklevel=1)


class _Watcher:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in _actions else None
        if spec is None or spec.loader is None:
            return None
        run = spec.loader.exec_module

        def run_and_act(module: ModuleType) -> None:
            run(module)
            if module.__name__ == name:
                _introduce(name, _actions[name])

        spec.loader.exec_module = run_and_act  # type: ignore[method-assign]
        return spec


def when_imported(name: str, action: Callable[[], object]) -> None:
    """Calls `action` once someone has imported the module, which may be at once."""
    if name in sys.modules:
        _introduce(name, action)
        return
    if not _actions:
        sys.meta_path.insert(0, _Watcher)
    _actions[name] = action
