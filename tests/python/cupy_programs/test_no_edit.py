"""`python -m cutwater.cupy` and `install`."""

import os
import textwrap

import pytest

from processes import output_of, output_of_code, run

PROGRAM = """
import multiprocessing, subprocess, sys
import cupy as cp
import cupyx.scipy.ndimage
from cupy.cuda.stream import Stream
from cupy.typing import NDArray

def name(_: NDArray[cp.float32]):
    import cupy
    return cupy.__name__

if __name__ == "__main__":
    assert cp.get_array_module(cp.empty(1)) is cp and cp.cuda.is_available() and Stream is cp.cuda.Stream
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(*pool.map(name, [0]), cupyx.scipy.ndimage.__name__, *sys.argv[1:], *sys.warnoptions, flush=True)
    subprocess.run([sys.executable, "-c", "import cupyx; print(cupyx.__name__)"], check=True)
    sys.exit(3)
"""


@pytest.fixture
def with_cupy(tmp_path):
    """The variables of a process that has a CuPy of its own."""
    (package := tmp_path / "packages" / "cupy").mkdir(parents=True)
    (package / "__init__.py").write_text("")
    folders = [str(tmp_path), str(package.parent), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, folders))}


@pytest.mark.parametrize("as_module", [False, True])
def test_a_program_and_its_children_get_ours(tmp_path, with_cupy, as_module):
    (script := tmp_path / "program.py").write_text(PROGRAM)
    command = ["-mcutwater.cupy", "-m", "program"] if as_module else ["-m", "cutwater.cupy", script]
    result = run(*command, "--help", **with_cupy)
    assert (result.returncode, result.stderr) == (3, "")
    assert result.stdout.splitlines() == ["cutwater cutwater.scipy.ndimage --help error", "cutwater.cupyx"]


def test_nothing_shadows_cupy_unasked(with_cupy):
    code = """
        import cutwater.cupy, cutwater.cupyx, cupy
        print(cupy.__name__)
        try:
            cutwater.cupy.install()
        except ImportError as error:
            print(error)
    """
    assert output_of_code(code, **with_cupy).startswith("cupy\nCuPy itself has been imported")


def test_a_missing_name_says_so():
    code = """
        cw.cupy.install()
        import cupy, cupyx
        for line in ["import cupy.cuda.texture", "import cupy._core", "from cupyx.distributed import x",
                     "cupy.absent", "cupy.cuda.nccl", "cupyx.absent"]:
            try:
                exec(line)
            except (ImportError, AttributeError) as error:
                print("Coming from CuPy" in str(error))
    """
    assert output_of_code(code).split() == ["True"] * 6


def test_scipy_and_ours_do_not_call_each_other_in_a_circle():
    """SciPy hands what it takes for CuPy's arrays to `cupyx.scipy`."""
    code = """
        import cupy, cupyx.scipy.signal, numpy, scipy.signal
        x = numpy.sin(numpy.arange(32.0))
        for ours in (cupyx.scipy.signal, scipy.signal):
            cupy.testing.assert_allclose(
                ours.fftconvolve(cupy.asarray(x), cupy.asarray(x)), numpy.convolve(x, x), atol=1e-12
            )
        print("equal")
    """
    assert output_of("-m", "cutwater.cupy", "-c", textwrap.dedent(code)) == "equal"


@pytest.mark.parametrize("module", ["cuda.memory", "cupyx", "_kernels.raw", "_functions.vectorizing"])
def test_any_module_can_be_the_first_as_when_unpickling(module):
    assert output_of("-c", f"import cutwater.{module}; print(cutwater.ndarray.__name__)") == "Array"


def test_the_command_explains_itself():
    assert output_of("-m", "cutwater.cupy", "--help").startswith("usage:")
    assert run("-m", "cutwater.cupy").returncode == 2
