"""Occupancy, attributes, and launches whose blocks work together."""

import numpy as np
import pytest

import cutwater as cw

from expect import counts, refused, same
from kernels import kernel

ROTATE = """
#include <cooperative_groups.h>
extern "C" __global__ void rotate(int* out, int* scratch) {
  if (threadIdx.x == 0) scratch[blockIdx.x] = blockIdx.x;
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 0) out[blockIdx.x] = scratch[(blockIdx.x + 1) % gridDim.x];
}
"""

CLUSTERS = """
__device__ void report(unsigned* out) { asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(out[blockIdx.x])); }
extern "C" __global__ void chosen(unsigned* out) { report(out); }
extern "C" __global__ void __cluster_dims__(2, 1, 1) declared(unsigned* out) { report(out); }
"""

TILED = """
extern "C" __global__ void __launch_bounds__(128) tiled(int* out, int index) {
  __shared__ int tile[1000];
  volatile int own[50];
  own[index] = tile[threadIdx.x] = index;
  __syncthreads();
  *out = tile[index] + own[index];
}
"""


def test_a_cooperative_grid_synchronizes_and_can_be_captured(device):
    rotate = cw.compile(ROTATE).kernel("rotate")
    out, scratch = cw.zeros(20, cw.int32), cw.empty(20, cw.int32)
    expected = np.roll(np.arange(20, dtype=np.int32), -1)
    rotate(out, scratch, grid=20, block=64, cooperative=True)
    same(out, expected)
    out[...] = 0
    with cw.capture() as graph:
        rotate(out, scratch, grid=20, block=64, cooperative=True)
    graph.replay()
    same(out, expected)


def test_a_cooperative_grid_must_fit_on_the_device(device):
    fill, out = kernel("fill"), cw.zeros(4, cw.float32)
    most = fill.occupancy(1024).grid
    fill(out, 1, 4, grid=most, block=1024, cooperative=True)
    with counts(launches=0), refused(cw.ArgumentError, "cooperative", f"holds {most} blocks"):
        fill(out, 2, 4, grid=most + 1, block=1024, cooperative=True)
    with refused(cw.ArgumentError, "`cooperative`", "True or False"):
        fill(out, 2, 4, threads=4, cooperative="no")
    assert out.tolist() == [1] * 4


def test_clusters_group_blocks(device):
    if device.architecture < 90:
        pytest.skip("clusters need compute capability 9.0")
    module, out = cw.compile(CLUSTERS), cw.zeros(8, cw.uint32)
    chosen, declared = module.kernel("chosen"), module.kernel("declared")
    chosen(out, grid=8, block=1, cluster=4)
    assert out.tolist() == [0, 1, 2, 3] * 2
    declared(out, threads=7, block=1)
    assert out.tolist() == [0, 1] * 4
    assert (chosen.attributes.cluster, declared.attributes.cluster) == (None, (2, 1, 1))
    for launched, options, phrase in [
        (chosen, {"grid": 6, "cluster": 4}, "whole number of clusters"),
        (chosen, {"grid": 8, "cluster": 0}, "from 1 to"),
        (chosen, {"grid": 32, "cluster": 32}, "from 1 to"),
        (declared, {"grid": 3}, "whole number of clusters"),
        (declared, {"grid": 4, "cluster": 4}, "as the kernel declares"),
    ]:
        with refused(cw.ArgumentError, phrase):
            launched(out, block=1, **options)


def test_the_cpu_device_has_only_clusters_of_one_block(cpu):
    out = cw.zeros(4, cw.float32)
    kernel("fill")(out, 1, 4, threads=4, cluster=1)
    with refused(cw.ArgumentError, "`cluster`", "9.0"):
        kernel("fill")(out, 2, 4, grid=2, block=2, cluster=2)
    assert out.tolist() == [1] * 4


def test_attributes_say_what_the_source_does(device):
    tiled = cw.compile(TILED).kernel("tiled")
    known = tiled.attributes
    assert (known.max_threads, known.static_shared) == (128, 4000)
    assert known.local_bytes >= 200
    assert known.registers > 0
    tiled.prefer_shared(100)
    out = cw.zeros(1, cw.int32)
    tiled(out, 0, threads=1, shared=known.max_dynamic_shared)
    with refused(cw.ArgumentError, "`shared`"):
        tiled(out, 0, threads=1, shared=known.max_dynamic_shared + 1)
    with refused(ValueError, "0 to 100"):
        tiled.prefer_shared(101)


def test_occupancy_follows_the_block_and_its_shared_memory(device):
    fill = kernel("fill")
    best = fill.occupancy()
    assert best.fraction == max(fill.occupancy(block).fraction for block in range(32, 1025, 32)) == 1
    assert fill.occupancy((16, 16)).block == 256
    assert fill.occupancy(32).fraction < 1
    crowded = fill.occupancy(shared=fill.attributes.max_dynamic_shared)
    assert (crowded.block, crowded.blocks_per_multiprocessor) == (1024, 1)
    assert crowded.grid >= device.multiprocessors
    with refused(cw.ArgumentError, "`block`"):
        fill.occupancy(2048)
    with refused(cw.ArgumentError, "`shared`"):
        fill.occupancy(shared=-1)
