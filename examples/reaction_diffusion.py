"""Solve the Gray-Scott equations on a periodic grid. This is a CuPy program with another import.

Usage: reaction_diffusion.py [SIDE [STEPS]]
"""

import sys

import cutwater as cp

side = int(sys.argv[1]) if len(sys.argv) > 1 else 128
steps = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
feed, kill = 0.035, 0.06


def laplacian(field: cp.ndarray) -> cp.ndarray:
    vertical = cp.roll(field, 1, axis=0) + cp.roll(field, -1, axis=0)
    horizontal = cp.roll(field, 1, axis=1) + cp.roll(field, -1, axis=1)
    return vertical + horizontal - 4 * field


x, y = cp.meshgrid(cp.linspace(-1, 1, side), cp.linspace(-1, 1, side))
seed = cp.hypot(x, 2 * y) < 0.3
u = cp.ones((side, side), dtype=float, order="C")
v = cp.zeros_like(u)
u[seed] = 0.5
v[seed] = 0.25

start, end = cp.cuda.Event(), cp.cuda.Event()
start.record()
for _ in range(steps):
    reaction = u * v**2
    u += 0.16 * laplacian(u) - reaction + feed * (1 - u)
    v += 0.08 * laplacian(v) + reaction - (feed + kill) * v
end.record()
end.synchronize()

print(f"Mean of u: {float(u.mean()):.8f}; peak of v: {v.max():.8f}")
print(f"{steps} steps took {cp.cuda.get_elapsed_time(start, end):.1f} ms")
