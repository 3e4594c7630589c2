"""Cluster points by k-means. This is a CuPy program with another import.

Usage: k_means.py [POINTS]
"""

import sys

import numpy as np

import cutwater as cp


def k_means(points: cp.ndarray, clusters: int, most_steps: int = 50) -> tuple[cp.ndarray, cp.ndarray]:
    centres = points[np.linspace(0, len(points) - 1, clusters).astype(int)]
    labels = cp.full(len(points), -1)
    for _ in range(most_steps):
        distances = cp.linalg.norm(points[:, None, :] - centres[None, :, :], axis=2)
        nearest = cp.argmin(distances, axis=1)
        if cp.all(nearest == labels):
            break
        labels = nearest
        centres = cp.array([points[labels == cluster].mean(axis=0) for cluster in range(clusters)])
    return centres, labels


count = int(sys.argv[1]) if len(sys.argv) > 1 else 30_000
generator = np.random.default_rng(0)
blobs = [generator.normal(centre, 1.5, (count // 3, 2)) for centre in [(0, 0), (6, 1), (2, 7)]]
points = cp.asarray(np.concatenate(blobs), dtype=cp.float32)

centres, labels = k_means(points, 3)
cp.cuda.Stream.null.synchronize()

for (x, y), size in zip(cp.asnumpy(centres), cp.bincount(labels).tolist(), strict=True):
    print(f"{size} points around ({x:.2f}, {y:.2f})")
print(f"Mean squared distance: {((points - centres[labels]) ** 2).sum(axis=1).mean():.3f}")
