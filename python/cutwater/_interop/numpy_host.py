"""Runs one of NumPy's functions on downloads of our arrays, where we have no function for the call."""

# ruff: noqa: ANN401

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._base.modules import warn
from .._core import Array
from .._functions.conversion import asarray
from ..errors import HostFallbackWarning

Function = Callable[..., Any]

# Taking values to the host is what these are for.
_EXPORTING = {"array2string", "array_repr", "array_str", "save", "savetxt", "savez", "savez_compressed"}

_announced: set[str] = set()


def replace_arrays(value: Any, convert: Callable[[Array], Any]) -> Any:
    """Converts each Array in nested lists, tuples and dicts."""
    if type(value) in (list, tuple):
        return type(value)(replace_arrays(item, convert) for item in value)
    if type(value) is dict:
        return {name: replace_arrays(item, convert) for name, item in value.items()}
    return convert(value) if isinstance(value, Array) else value


def _announce(name: str) -> None:
    if name in _announced or name.removeprefix("numpy.") in _EXPORTING:
        return
    _announced.add(name)
    warn(
        f"cutwater cannot run this call of {name} on the device, so NumPy ran it on a download. "
        "To choose that yourself, pass `x.numpy()`.",
        HostFallbackWarning,
    )


def run_on_host(
    name: str, function: Function, args: Sequence[Any], kwargs: Mapping[str, Any], written: Sequence[Any] = ()
) -> Any:
    """Calls NumPy on downloads, and copies back into those of the arguments that are `written`.

    The other downloads are read-only, and so is any view of them that NumPy returns: a write to one would be
    lost.
    """
    targets = {id(each): each for each in written if isinstance(each, Array)}
    downloads: dict[int, Any] = {}

    def download(array: Array) -> Any:
        if id(array) not in downloads:
            downloads[id(array)] = array.numpy()
            downloads[id(array)].flags.writeable = id(array) in targets
        return downloads[id(array)]

    def in_place_of(part: Any) -> Any:
        return next((target for key, target in targets.items() if part is downloads[key]), part)

    result = function(*replace_arrays(args, download), **replace_arrays(kwargs, download))
    if downloads:
        _announce(name)
    for key, target in targets.items():
        target[...] = asarray(downloads[key], device=target.device)
    return tuple(map(in_place_of, result)) if type(result) is tuple else in_place_of(result)
