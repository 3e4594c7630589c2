"""Sends NumPy's calls on arrays to cutwater's function of that name, or else runs them on downloads."""

# ruff: noqa: ANN401

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

import cutwater
from cutwater import Array, errors

Function = Callable[..., Any]

_REDUCTIONS = {
    np.add: "sum",
    np.multiply: "prod",
    np.maximum: "max",
    np.minimum: "min",
    np.logical_or: "any",
    np.logical_and: "all",
}

# Functions that need only the types and shapes, and those that write their first argument.
_INSPECTING = {np.can_cast, np.iscomplexobj, np.isrealobj, np.ndim, np.result_type, np.shape, np.size}
_WRITING = {np.copyto, np.fill_diagonal, np.place, np.put, np.put_along_axis, np.putmask}
# Dask learns from their TypeError that an array cannot hold a type.
_NEVER_ON_HOST = {np.empty_like, np.full_like, np.ones_like, np.zeros_like}


def _clip(array: Array, *bounds: Any, **named: Any) -> Array:
    """NumPy's promotes with its bounds, where ours keeps the array's type."""
    dtype = cutwater.result_type(array, *(each for each in (*bounds, *named.values()) if each is not None))
    return cutwater.clip(cutwater.astype(array, dtype, copy=False), *bounds, **named)


def _find(function: Function) -> Function | None:
    if function is np.clip:
        return _clip
    package, *path = (getattr(function, "__module__", None) or "").split(".")
    if package != "numpy" and getattr(np, function.__name__, None) is not function:
        return None
    found: Any = cutwater
    for name in [*path, function.__name__]:
        found = getattr(found, name, None)
    return found if callable(found) else None


def _replace(value: Any, convert: Callable[[Array], Any]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_replace(item, convert) for item in value)
    if type(value) is dict:
        return {name: _replace(item, convert) for name, item in value.items()}
    return convert(value) if isinstance(value, Array) else value


def _on_host(
    function: Function, args: Sequence[Any], kwargs: Mapping[str, Any], written: Sequence[Any] = ()
) -> Any:
    """Calls NumPy on downloads, and copies back into those of the arguments that are `written`."""
    downloads: dict[int, Any] = {}

    def download(array: Array) -> Any:
        if id(array) not in downloads:
            downloads[id(array)] = array.numpy()
        return downloads[id(array)]

    result = function(*_replace(args, download), **_replace(kwargs, download))
    for target in written:
        if isinstance(target, Array):
            target[...] = cutwater.asarray(downloads[id(target)], device=target.device)
            result = target if result is downloads[id(target)] else result
    return result


def _into(out: Array | None, result: Array) -> Array:
    if out is None:
        return result
    if not np.can_cast(result.dtype.dtype, out.dtype.dtype, "same_kind"):
        raise errors.TypeError(
            f"A {result.dtype} result does not fit `out`, which is {out.dtype}. Use astype."
        )
    out[...] = result
    return out


def _apply(ours: Function, operands: Sequence[Any], dtype: Any = None, out: Array | None = None) -> Array:
    # NumPy makes a 0-d array of its scalar on the way to a comparison.
    operands = [each[()] if isinstance(each, np.ndarray) and each.ndim == 0 else each for each in operands]
    if dtype is not None:
        # It names the type to compute in, where the operands can be cast to that, and the result's type.
        castable = [
            hasattr(each, "dtype") and np.can_cast(each.dtype, dtype, "same_kind") for each in operands
        ]
        operands = [
            each.astype(dtype, copy=False) if casts else each
            for each, casts in zip(operands, castable, strict=True)
        ]
    result = ours(*operands)
    if dtype is not None and not np.can_cast(result.dtype, dtype, "same_kind"):
        raise errors.TypeError(f"A {result.dtype} result cannot be had as {np.dtype(dtype)}. Use astype.")
    return _into(out, result if dtype is None else result.astype(dtype, copy=False))


def call_ufunc(_array: Array, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    """`Array.__array_ufunc__`."""
    outputs = options.get("out", ())
    for each in inputs + outputs:
        if hasattr(each, "__array_ufunc__") and not isinstance(each, Array | np.ndarray):
            return NotImplemented
    if (
        method == "__call__"
        and options.keys() <= {"dtype", "out"}
        and ufunc.nout == 1
        and (ours := _find(ufunc))
    ):
        if outputs and not isinstance(outputs[0], Array):
            raise errors.TypeError(
                f"{ufunc.__name__}: the result cannot go into a host array. Download with .numpy()."
            )
        return _apply(ours, inputs, options.get("dtype"), *outputs)
    if method == "reduce" and ufunc in _REDUCTIONS:
        given = {name: value for name, value in options.items() if name == "axis" or value is not None}
        if given.keys() <= {"axis", "keepdims"}:
            return getattr(cutwater, _REDUCTIONS[ufunc])(*inputs, **{"axis": 0} | given)
    return _on_host(getattr(ufunc, method), inputs, options, inputs[:1] if method == "at" else outputs)


@functools.cache
def _signature(function: Function) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except ValueError:  # Before NumPy 2.4, its functions in C have none.
        return None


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
    except TypeError:  # An option, a type or a host array that ours does not take.
        return NotImplemented
    except errors.LinAlgError:  # The caller is ready for NumPy's own.
        return NotImplemented
    except errors.ValueError:
        if any(isinstance(value, str) for value in named.values()):  # It may be a mode that ours lacks.
            return NotImplemented
        raise


def call_function(
    array: Array, function: Function, types: Iterable[type], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    """`Array.__array_function__`."""
    if not all(issubclass(each, Array | np.ndarray) for each in types):
        return NotImplemented
    plain = getattr(function, "_implementation", None)
    if plain is None:  # A function that makes an array, which was called with `like=`.
        if function in (np.asarray, np.asanyarray) and isinstance(args[0], Array) and not args[1:]:
            return cutwater.asarray(args[0], kwargs.get("dtype"))
        return cutwater.asarray(_on_host(function, args, kwargs), device=array.device)
    if function in _INSPECTING:
        hollow = _replace((args, kwargs), lambda each: np.broadcast_to(np.empty((), each.dtype), each.shape))
        return plain(*hollow[0], **hollow[1])

    required, named = _by_name(function, args, kwargs)
    if function in _NEVER_ON_HOST:
        named.pop("subok", None)
        return getattr(cutwater, function.__name__)(*required, **named)
    out = named.pop("out", None)
    if (ours := _find(function)) and function not in _WRITING and isinstance(out, Array | None):
        result = _attempt(ours, required, named)
        if result is not NotImplemented and (out is None or out.shape == result.shape):
            return _into(out, result)
    return _on_host(plain, args, kwargs, required[:1] if function in _WRITING else [out])
