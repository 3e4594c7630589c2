"""More iterative programs, in the form of `simulations`: a check that what helps those helps their kinds."""

import math
from typing import Any

F32, F64 = "float32", "float64"
GRID = ((4096, 4096), F32)
DUCT = ((1024, 128, 128), F32)
PATHS = 1 << 23


def heat_3d(xp: Any, u: Any, conductivity: Any) -> Any:
    """Seven points by slices, between walls at zero."""
    padded = xp.pad(u, 1)
    around = (
        padded[2:, 1:-1, 1:-1]
        + padded[:-2, 1:-1, 1:-1]
        + padded[1:-1, 2:, 1:-1]
        + padded[1:-1, :-2, 1:-1]
        + padded[1:-1, 1:-1, 2:]
        + padded[1:-1, 1:-1, :-2]
    )
    return (u + 0.08 * conductivity * (around - 6.0 * u),)


def shallow_water(xp: Any, h: Any, hu: Any, hv: Any) -> Any:
    """Lax-Friedrichs in a channel: periodic along the rows, with the first and last rows held."""

    def advance(q: Any, flux_x: Any, flux_y: Any) -> Any:
        inner, across = q[1:-1], flux_x[1:-1]
        average = 0.25 * (q[2:] + q[:-2] + xp.roll(inner, 1, 1) + xp.roll(inner, -1, 1))
        outflow = xp.roll(across, -1, 1) - xp.roll(across, 1, 1) + flux_y[2:] - flux_y[:-2]
        return xp.concat([q[:1], average - 0.02 * outflow, q[-1:]], axis=0)

    u, v, pressure = hu / h, hv / h, 0.5 * 9.81 * h * h
    return advance(h, hu, hv), advance(hu, hu * u + pressure, hu * v), advance(hv, hv * u, hv * v + pressure)


def fdtd_3d(xp: Any, ex: Any, ey: Any, ez: Any, hx: Any, hy: Any, hz: Any, permittivity: Any) -> Any:
    """Maxwell's equations on a periodic Yee grid."""

    def forward(field: Any, axis: int) -> Any:
        return xp.roll(field, -1, axis) - field

    def backward(field: Any, axis: int) -> Any:
        return field - xp.roll(field, 1, axis)

    hx = hx - 0.3 * (forward(ez, 1) - forward(ey, 2))
    hy = hy - 0.3 * (forward(ex, 2) - forward(ez, 0))
    hz = hz - 0.3 * (forward(ey, 0) - forward(ex, 1))
    rate = 0.3 / permittivity
    ex = ex + rate * (backward(hz, 1) - backward(hy, 2))
    ey = ey + rate * (backward(hx, 2) - backward(hz, 0))
    ez = ez + rate * (backward(hy, 0) - backward(hx, 1))
    return ex, ey, ez, hx, hy, hz


def adafactor(xp: Any, p: Any, rows: Any, columns: Any, target: Any) -> Any:
    g = p - target
    squares = g * g + 1e-30
    rows = 0.9 * rows + 0.1 * xp.mean(squares, axis=1, keepdims=True)
    columns = 0.9 * columns + 0.1 * xp.mean(squares, axis=0, keepdims=True)
    update = g / xp.sqrt(rows * columns / xp.mean(rows))
    update = update / xp.clip(xp.sqrt(xp.mean(update * update)), 1.0, None)
    return p - 0.01 * update, rows, columns


def k_means(xp: Any, centres: Any, points: Any) -> Any:
    distance = xp.sum((points[:, None, :] - centres[None, :, :]) ** 2, axis=2)
    member = xp.astype(distance == xp.min(distance, axis=1, keepdims=True), xp.float32)
    # Each centre counts as a member of its own cluster, so that none is empty.
    return ((member.T @ points + centres) / (xp.sum(member, axis=0)[:, None] + 1.0),)


def power_iteration(xp: Any, v: Any, value: Any, a: Any) -> Any:
    """On a matrix so small that launches bound it. `value` is a running estimate of the eigenvalue."""
    w = a @ v
    value = 0.5 * value + 0.5 * xp.sum(v * w) / xp.sum(v * v)
    return w / xp.sqrt(xp.sum(w * w)), value


def heston_paths(xp: Any, seed: Any, price: Any, variance: Any, highest: Any) -> Any:
    """Monte Carlo for a lookback option. Each path has a Lehmer generator, which is exact in float64."""
    modulus, dt, correlation = 2147483647.0, 1e-3, -0.7

    def draw(u: Any) -> Any:
        return (xp.floor(u * modulus) * 48271.0 % modulus + 0.5) / modulus

    first = draw(seed)
    second = draw(first)
    radius = xp.sqrt(-2.0 * xp.log(xp.astype(first, xp.float32)))
    angle = 2.0 * math.pi * xp.astype(second, xp.float32)
    z1 = radius * xp.cos(angle)
    z2 = correlation * z1 + math.sqrt(1.0 - correlation**2) * radius * xp.sin(angle)
    spread = xp.sqrt(variance * dt)
    price = price * xp.exp((0.02 - 0.5 * variance) * dt + spread * z1)
    variance = xp.abs(variance + 1.5 * (0.04 - variance) * dt + 0.3 * spread * z2)
    return second, price, variance, xp.maximum(highest, price)


def batch_norm(xp: Any, gain: Any, bias: Any, running_mean: Any, running_variance: Any, x: Any) -> Any:
    """Fits an activation so that its normalized output follows the batch."""
    h = xp.tanh(gain * x - bias)
    mean, variance = xp.mean(h, axis=0), xp.var(h, axis=0)
    error = ((h - mean) / xp.sqrt(variance + 1e-5) - x) * (1.0 - h * h)
    return (
        gain - 0.01 * xp.mean(error * x, axis=0),
        bias + 0.01 * xp.mean(error, axis=0),
        0.9 * running_mean + 0.1 * mean,
        0.9 * running_variance + 0.1 * variance,
    )


def vortices(xp: Any, x: Any, y: Any, strength: Any) -> Any:
    """Each of many smoothed point vortices in a plane moves all the others."""
    dx, dy = x[:, None] - x[None, :], y[:, None] - y[None, :]
    squared = dx * dx + dy * dy + 1e-6
    weight = (strength - 1.1) * (1.0 - xp.exp(-squared / 0.01)) / squared
    return x - 1e-4 * xp.sum(weight * dy, axis=1), y + 1e-4 * xp.sum(weight * dx, axis=1)


PROGRAMS: dict[str, tuple[Any, list[Any], list[Any]]] = {
    "heat_3d": (heat_3d, [DUCT], [DUCT]),
    "shallow_water": (shallow_water, [GRID] * 3, []),
    "fdtd_3d": (fdtd_3d, [((1024, 96, 96), F32)] * 6, [((1024, 96, 96), F32)]),
    "adafactor": (
        adafactor,
        [((4096, 8192), F32), ((4096, 1), F32), ((1, 8192), F32)],
        [((4096, 8192), F32)],
    ),
    "k_means": (k_means, [((16, 8), F32)], [((1 << 20, 8), F32)]),
    "power_iteration": (power_iteration, [((1024,), F64), ((1,), F64)], [((1024, 1024), F64)]),
    "heston_paths": (heston_paths, [((PATHS,), F64), *[((PATHS,), F32)] * 3], []),
    "batch_norm": (batch_norm, [((1024,), F32)] * 4, [((32768, 1024), F32)]),
    "vortices": (vortices, [((8192,), F32)] * 2, [((8192,), F32)]),
}
