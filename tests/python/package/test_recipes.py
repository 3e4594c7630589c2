"""The manual's recipes for Make and CMake, run as they are written on a project that knows nothing of us."""

import os
import re
import shutil
import subprocess

import pytest

from processes import BUILD, ROOT, needs_linux

PROJECT = {
    "fill.cu": """#include <cstdlib>
        __global__ void fill(int* out) { out[threadIdx.x] = 1; }
        int main() {
          int* out = nullptr;
          if (cudaMalloc(&out, 32 * sizeof(int)) == cudaSuccess) fill<<<1, atoi(getenv("THREADS"))>>>(out);
        }""",
    "Makefile": "fill: fill.cu\n\tnvcc -o $@ $<\ncheck: fill\n\t./fill\n",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
        project(fill CUDA)
        add_executable(fill fill.cu)
        enable_testing()
        add_test(NAME fill COMMAND fill)""",
}


@pytest.mark.parametrize("tool", ["Make", "CMake"])
@needs_linux("`cutwater exec`")
def test_a_recipe_passes_sound_code_and_fails_an_overrun(cpu, tool, tmp_path):
    if not (shutil.which("nvcc") and shutil.which("make") and shutil.which("cmake")):
        pytest.skip("it needs nvcc, make and CMake")
    for name, text in PROJECT.items():
        (tmp_path / name).write_text(text)
    recipe = re.search(
        rf"^## {tool}$.*?^```sh$(.*?)^```", (ROOT / "docs/recipes.md").read_text(), re.M | re.S
    )[1]

    def follow(threads):
        variables = {"PATH": f"{BUILD}/tools/command:{os.environ['PATH']}", "THREADS": str(threads)}
        return subprocess.run(
            ["sh", "-ec", recipe], cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        )

    sound, overrun = follow(32), follow(33)
    assert sound.returncode == 0, sound.stderr
    assert overrun.returncode == 5
    assert "fill (fill.cu:2) wrote 4 bytes" in overrun.stderr
