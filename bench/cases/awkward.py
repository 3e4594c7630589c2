"""Shapes that are hard to run at the memory's limit, in the form of `workloads`."""

from typing import Any

from .workloads import F16, F32, SQUARE, U8, stencil


def stencil_3d(xp: Any, u: Any) -> Any:
    inner = slice(1, -1)
    return (
        u[:-2, inner, inner]
        + u[2:, inner, inner]
        + u[inner, :-2, inner]
        + u[inner, 2:, inner]
        + u[inner, inner, :-2]
        + u[inner, inner, 2:]
        - 4.0 * u[inner, inner, inner]
    )


def filter_7x7(xp: Any, image: Any) -> Any:
    padded = xp.pad(image, 3)
    rows, columns = image.shape
    return sum(
        padded[i : i + rows, j : j + columns] * (1 / (1 + i + 2 * j)) for i in range(7) for j in range(7)
    )


def softmax_columns(xp: Any, x: Any) -> Any:
    e = xp.exp(x - xp.max(x, axis=0, keepdims=True))
    return e / xp.sum(e, axis=0, keepdims=True)


def log_sum_exp(xp: Any, x: Any) -> Any:
    top = xp.max(x, axis=1, keepdims=True)
    return top + xp.log(xp.sum(xp.exp(x - top), axis=1, keepdims=True))


GROUPS: dict[str, dict[str, tuple[Any, list[Any]]]] = {
    "map": {
        "stencil_f16": (stencil, [((16384, 8192), F16)]),
        "stencil_3d": (stencil_3d, [((400, 400, 400), F32)]),
        "filter_7x7": (filter_7x7, [SQUARE]),
    },
    "copy": {
        "concat_three_u8": (
            lambda xp, *parts: xp.concat(parts, axis=1),
            [((1 << 18, columns), U8) for columns in (301, 350, 349)],
        ),
    },
    "reduce": {
        "sum_rows_of_17": (lambda xp, x: xp.sum(x, axis=1), [((1 << 22, 17), F32)]),
        "softmax_columns": (softmax_columns, [SQUARE]),
        "log_sum_exp": (log_sum_exp, [((1344, 50_000), F32)]),
    },
}
