"""Sends NumPy's calls on arrays to cutwater's function of that name, or else runs them on downloads."""

# ruff: noqa: ANN401

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

import cutwater
from cutwater import Array, errors
from cutwater._base.arguments import deliver

from .numpy_host import replace_arrays, run_on_host
from .numpy_meanings import MEANINGS

Function = Callable[..., Any]

# Functions that need only the types and shapes, and that write their first argument.
_INSPECTING = {np.can_cast, np.iscomplexobj, np.isrealobj, np.ndim, np.result_type, np.shape, np.size}
_WRITING = {np.copyto, np.fill_diagonal, np.place, np.put, np.put_along_axis, np.putmask}
# Dask learns from their TypeError that an array cannot hold a type.
_NEVER_ON_HOST = {np.empty_like, np.full_like, np.ones_like, np.zeros_like}


def _find(function: Function) -> Function | None:
    if function in MEANINGS:
        return MEANINGS[function]
    package, *path = (getattr(function, "__module__", None) or "").split(".")
    if package != "numpy" and getattr(np, function.__name__, None) is not function:
        return None
    found: Any = cutwater
    for name in [*path, function.__name__]:
        found = getattr(found, name, None)
    return found if callable(found) and found is not function else None


def call_ufunc(ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    """`Array.__array_ufunc__`."""
    outputs = options.get("out", ())
    for each in inputs + outputs:
        if hasattr(each, "__array_ufunc__") and not isinstance(each, Array | np.ndarray):
            return NotImplemented
    written = inputs[:1] if method == "at" else outputs
    ours = _find(ufunc)
    if ours is not None and (method != "__call__" or options.keys() - {"out"}):
        if ufunc.signature is None:
            ours = getattr(getattr(cutwater, ufunc.__name__), method, None)
        elif method != "__call__" or not all(_takes(ours, name) for name in options):
            ours = None
    if ours is not None and method == "__call__":
        if any(isinstance(each, np.ndarray) for each in outputs):
            raise errors.TypeError(
                f"{ufunc.__name__}: the result cannot go into a host array. Download with .numpy()."
            )
        return ours(*inputs, **(options | {"out": outputs[0]} if len(outputs) == 1 else options))
    if ours is not None and all(isinstance(each, Array) for each in written):
        result = _attempt(ours, inputs, options | {"out": outputs[0]} if outputs else options)
        if result is not NotImplemented:
            return result
    name = f"numpy.{ufunc.__name__}" if hasattr(np, ufunc.__name__) else ufunc.__name__
    name += "" if method == "__call__" else f".{method}"
    return run_on_host(name, getattr(ufunc, method), inputs, options, written)


@functools.cache
def _signature(function: Function) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except ValueError:  # Before NumPy 2.4, its functions in C have none.
        return None


def _takes(ours: Function, name: str) -> bool:
    signature = _signature(ours)
    return signature is not None and name in signature.parameters


def _by_name(
    function: Function, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """The required arguments in order, and the others by name, since their order differs from NumPy's.

    Those that have NumPy's default are left out, apart from `axis`, whose default may differ too.
    """
    signature = _signature(function)
    if signature is None:
        return list(args), dict(kwargs)
    given = signature.bind(*args, **kwargs).arguments
    required, named = [], {}
    for name, parameter in signature.parameters.items():
        value = given.get(name, parameter.default)
        is_default = value is parameter.default or (
            isinstance(value, str | int) and value == parameter.default
        )
        if is_default and name != "axis":
            continue
        if parameter.kind is parameter.VAR_POSITIONAL:
            required.extend(value)
        elif parameter.kind is parameter.VAR_KEYWORD:
            named.update(value)
        elif parameter.default is parameter.empty or parameter.kind is parameter.POSITIONAL_ONLY:
            required.append(value)
        else:
            named[name] = value
    return required, named


def _attempt(ours: Function, required: Sequence[Any], named: Mapping[str, Any]) -> Any:
    """Our function's result, or NotImplemented where NumPy's must answer."""
    try:
        return ours(*required, **named)
    except (TypeError, errors.ValueError, errors.OverflowError, errors.AxisError):
        # An option, a type, a value or a host array that ours does not take. NumPy's may, and if not, the
        # caller is ready for NumPy's own error.
        return NotImplemented


def _on_device(ours: Function, required: Sequence[Any], named: Mapping[str, Any], out: Array | None) -> Any:
    if named.get("axis", 0) is None and not _takes(ours, "axis"):  # Ours always flattens.
        named = {name: value for name, value in named.items() if name != "axis"}
    if out is None:
        return _attempt(ours, required, named)
    if _takes(ours, "out"):
        return _attempt(ours, required, {**named, "out": out})
    result = _attempt(ours, required, named)
    fits = result is not NotImplemented and out.shape == result.shape
    return deliver(ours.__name__, result, out) if fits else NotImplemented


def call_function(
    array: Array, function: Function, types: Iterable[type], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    """`Array.__array_function__`."""
    if not all(issubclass(each, Array | np.ndarray) for each in types):
        return NotImplemented
    name = f"{function.__module__}.{function.__name__}"
    plain = getattr(function, "_implementation", None)
    if plain is None:  # A function that makes an array, which was called with `like=`.
        if function in (np.asarray, np.asanyarray) and isinstance(args[0], Array) and not args[1:]:
            return cutwater.asarray(args[0], kwargs.get("dtype"))
        return cutwater.asarray(run_on_host(name, function, args, kwargs), device=array.device)
    if function in _INSPECTING:
        hollow = replace_arrays(
            (args, kwargs), lambda each: np.broadcast_to(np.empty((), each.dtype), each.shape)
        )
        return plain(*hollow[0], **hollow[1])

    required, named = _by_name(function, args, kwargs)
    if function in _NEVER_ON_HOST:
        return getattr(cutwater, function.__name__)(*required, **named)
    out = named.pop("out", None)
    # This only allows NumPy to spoil the input, and a download is read-only.
    may_spoil = named.pop("overwrite_input", False)
    if (ours := _find(function)) and isinstance(out, Array | None):
        result = _on_device(ours, required, named, out)
        if result is not NotImplemented:
            return result
    if may_spoil:
        args, kwargs = required, {**named, "out": out}
    writes_first = function in _WRITING or (function is np.nan_to_num and not named.get("copy", True))
    return run_on_host(name, plain, args, kwargs, required[:1] if writes_first else [out])
