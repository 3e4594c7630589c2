"""A GPU's loops go on being recorded while their kernels compile, and nothing but the time shows that.

Each program has a process and an empty cache of its own. Without a GPU, the stand-in is its driver.
"""

import sys
import textwrap

import pytest

from processes import needs_linux, run

pytestmark = needs_linux("`cutwater exec`")

START = """
import numpy as np
import cutwater as cw

def loop(x, step, steps=300):
    for _ in range(steps):
        x = step(x)
    return x

host = np.arange(1000, dtype="int64")
x = cw.asarray(host)
"""


@pytest.fixture
def on_gpu(device, tmp_path):
    def output_of(code):
        driver = (
            ["-m", "cutwater", "exec", "--ignore", "misuse", sys.executable] if device.kind == "cpu" else []
        )
        script = START + textwrap.dedent(code)
        result = run(*driver, "-c", script, device="cuda", CUTWATER_CACHE_DIR=tmp_path)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    return output_of


def test_a_first_run_has_the_bits_and_the_launches_of_a_later_one(on_gpu):
    program = """
        def phases(xp, x):
            x = loop(xp.sqrt(x + 1.0), lambda x: x / xp.sum(x) + 0.5)
            x = loop(x, lambda x: xp.cumsum(x) / 1000 + xp.roll(x, 1), 100)
            for i in range(1, 300):
                x[i] += x[:i].mean()
            return x

        got = phases(cw, x).numpy()
        np.testing.assert_allclose(got, phases(np, host), rtol=1e-9)
        print(got.tobytes().hex(), cw.stats().launches)
    """
    assert on_gpu(program) == on_gpu(program)


def test_all_other_work_comes_after_it(on_gpu):
    on_gpu("""
        double = cw.compile("__global__ void f(long long* x) { x[threadIdx.x] *= 2; }").kernel("f")

        def by_kernel(y):
            double(y, threads=1000, block=1000)
            return y.numpy() // 2

        def on_new_stream(y):
            with cw.Stream():
                return (y + 0).numpy()

        def after_upload(y):
            y[:1] = cw.asarray(y[:1].numpy())
            return y.numpy()

        def in_thread(y):
            from concurrent.futures import ThreadPoolExecutor
            with ThreadPoolExecutor() as pool:
                return pool.submit(y.numpy).result()

        def after_trimming(y):
            cw.get_default_memory_pool().free_all_blocks()
            return y.numpy()

        uses = [by_kernel, after_upload, in_thread, after_trimming, on_new_stream]
        steps = [lambda x: x * 3 + 1, lambda x: x ^ x >> 1, lambda x: 7 - x]
        steps += [lambda x: ~x * 5, lambda x: x + x // 9]
        for use, step in zip(uses, steps, strict=True):
            np.testing.assert_array_equal(use(loop(x, step) >> 2), loop(host, step) >> 2)
    """)


def test_threads_share_it_and_each_gets_the_bits_that_it_would_alone(on_gpu):
    program = """
        from concurrent.futures import ThreadPoolExecutor

        def work(number):
            y = (x + 1).astype(["float32", "float64"][number % 2])
            for function in [cw.sqrt, cw.abs, cw.square][number % 3 :]:
                y = loop(y, lambda y: function(y) / cw.sum(function(y)) + number, 150)
            with cw.Stream() if number == 5 else cw.Stream.current():
                return (y + 1).numpy().tobytes().hex()

        with ThreadPoolExecutor(THREADS) as pool:
            print(*pool.map(work, range(6)))
    """
    assert on_gpu(program.replace("THREADS", "6")) == on_gpu(program.replace("THREADS", "1"))


@pytest.mark.parametrize("step", ["x + x // 9", "(x * 48271 + 11) % 2147483647"])
def test_a_chain_of_integer_divisions_compiles_for_a_gpu(on_gpu, step):
    on_gpu(f"""
        for steps in (12, 300):
            got = loop(x, lambda x: {step}, steps) >> 2
            np.testing.assert_array_equal(got.numpy(), loop(host, lambda x: {step}, steps) >> 2)
    """)


def test_a_compile_that_fails_is_raised_later_and_loses_nothing(on_gpu):
    on_gpu("""
        cw.configure(cache_only=True)
        y, steps = x, 0
        for _ in range(2):
            try:
                while cw.stats().launches == 0:
                    y, steps = y * 3 + 1, steps + 1
                cw.synchronize()
            except cw.CompileError as error:
                assert "cache_only" in str(error)
            else:
                raise AssertionError
        cw.configure(cache_only=False)
        np.testing.assert_array_equal(y.numpy(), loop(host, lambda x: x * 3 + 1, steps))
    """)


def test_a_program_may_fork_and_end_meanwhile(on_gpu):
    output = on_gpu("""
        import os, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        y = loop(x, lambda x: x * 3 + 1)
        if (child := os.fork()) == 0:
            try:
                y.numpy()
            except cw.Error:
                os._exit(7)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        y = loop(y, lambda x: x ^ x >> 1)
    """)
    assert output == "7\n"
