"""One adapter a library, so that every library runs the same workload text."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any


def same(x: Any) -> Any:
    return x


@dataclass
class Library:
    xp: Any  # Array API names
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]
    finish: Callable[[Any], Any]  # enqueue whatever makes a dense, row-major result
    wait: Callable[[Any], Any]
    prepare: Callable[[Any], Any] = same  # the library's opt-in compiler, if any
    launches: Callable[[], float] | None = None  # how many kernels it has enqueued, if it says
    compiles: Callable[[], float] | None = None  # how many it has compiled, likewise
    reserved: Callable[[], float] | None = (
        None  # the bytes of device memory that its pool has taken, likewise
    )


def cutwater() -> Library:
    if find_spec("cupy"):  # a GPU machine, where falling back to the CPU would mislead
        os.environ.setdefault("CUTWATER_DEVICE", "cuda")
    import cutwater as cw

    return Library(
        cw,
        upload=cw.asarray,
        download=lambda x: x.numpy(),
        finish=lambda x: cw.asarray(x, order="C").eval(),
        wait=lambda _: cw.synchronize(),
        launches=lambda: cw.stats().launches,
        compiles=lambda: cw.stats().compiles,
        reserved=lambda: cw.stats().bytes_reserved,
    )


def numpy() -> Library:
    import numpy as np

    return Library(np, np.array, np.array, lambda x: np.asarray(x, order="C"), same)


def cupy() -> Library:
    import cupy as cp

    names = vars(cp) | {
        "permute_dims": cp.transpose,
        "concat": cp.concatenate,
        "astype": lambda x, dtype: x.astype(dtype),
    }
    return Library(
        SimpleNamespace(**names),
        upload=cp.asarray,
        download=cp.asnumpy,
        finish=lambda x: cp.asarray(x, order="C"),
        wait=lambda _: cp.cuda.runtime.deviceSynchronize(),
        reserved=lambda: cp.get_default_memory_pool().total_bytes(),
    )


def torch() -> Library:
    import torch as t

    class Names:
        float32, uint8 = t.float32, t.uint8
        exp, log, sqrt, tanh, abs, where = t.exp, t.log, t.sqrt, t.tanh, t.abs, t.where
        sum, mean, max, argmax, permute_dims = t.sum, t.mean, t.amax, t.argmax, t.permute
        concat, reshape, roll, stack = t.cat, t.reshape, t.roll, t.stack
        sin, cos, floor, clip, min, maximum = t.sin, t.cos, t.floor, t.clamp, t.amin, t.maximum

        @staticmethod
        def var(x: Any, axis: int) -> Any:
            return t.var(x, axis, correction=0)

        @staticmethod
        def pad(x: Any, width: int) -> Any:
            return t.nn.functional.pad(x, (width, width) * x.ndim)

        @staticmethod
        def flip(x: Any, axis: int) -> Any:
            return t.flip(x, (axis,))

        @staticmethod
        def astype(x: Any, dtype: Any) -> Any:
            return x.to(dtype)

    return Library(
        Names,
        upload=lambda x: t.from_numpy(x).cuda(),
        download=lambda x: x.cpu().numpy(),
        finish=lambda x: x.contiguous(),
        wait=lambda _: t.cuda.synchronize(),
    )


def torch_compile() -> Library:
    import torch as t

    def prepare(f: Any) -> Any:
        t.compiler.reset()
        return t.compile(lambda *xs: dense(f(*xs)), dynamic=False)

    def dense(result: Any) -> Any:
        return tuple(x.contiguous() for x in result) if isinstance(result, tuple) else result.contiguous()

    library = torch()
    library.prepare = prepare
    return library


def jax_jit() -> Library:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax
    import numpy as np

    jax.config.update("jax_enable_x64", True)
    return Library(jax.numpy, jax.device_put, np.asarray, same, jax.block_until_ready, jax.jit)


LIBRARIES = {f.__name__: f for f in (cutwater, numpy, cupy, torch, torch_compile, jax_jit)}
