"""Mistakes that the CPU device finds with `check`, each beside the sound kernel that it must pass."""

import numpy as np
import pytest

import cutwater as cw

from expect import refused

pytestmark = pytest.mark.usefixtures("cpu")


def fault_of(body, *, grid=1, block=32, shared=0, x=None, before=""):
    """The fault of a kernel over `int* x`, which has 256 zeros by default, or None."""
    source = f"{before}\n__global__ void k(int* x) {{ const int t = threadIdx.x;\n{body} }}"
    kernel = cw.compile(source, name="k.cu").kernel("k")
    try:
        kernel(cw.zeros(256, cw.int32) if x is None else x, grid=grid, block=block, shared=shared)
        cw.synchronize()
    except cw.KernelFault as fault:
        return fault
    return None


def kind_of(body, **launch):
    return getattr(fault_of(body, **launch), "kind", None)


@pytest.fixture
def configure():
    before = cw.settings()
    yield cw.configure
    cw.configure(
        **{name: getattr(before, name) for name in ("check", "ignore", "suppressions", "keep_going")}
    )


def test_a_kernel_may_not_leave_the_view_that_it_was_given():
    rows = cw.zeros((4, 40), cw.int32)
    assert kind_of("x[t] = 1;", x=rows[1], block=40) is None
    assert "just past the end of `x` (160 bytes)" in str(fault_of("x[t] = 1;", x=rows[1], block=64))
    assert kind_of("x[t - 1] = 1;", x=cw.zeros((4, 40), cw.int32)[2]) == "out_of_bounds"


def test_naming_the_whole_array_lets_a_kernel_reach_beyond_its_view():
    whole = cw.arange(40, dtype=cw.int32)
    back = cw.compile("__global__ void back(int* x) { x[0] = x[-3]; }").kernel("back")
    back(whole[10:], threads=1, reads=[whole])
    assert whole[10].item() == 7


def test_a_value_from_an_absent_lane_is_reported_where_it_matters():
    total = """int v = t; for (int d = 16; d; d /= 2) {{ int o = __shfl_down_sync(~0u, v, d); {} }}
        if (t == 0) *x = v;"""
    assert kind_of(total.format("v += o;")) is None
    assert kind_of(total.format("v += o;"), block=20) == "absent_lane"
    assert kind_of(total.format("if (t + d < 20) v += o;"), block=20) is None
    assert kind_of("if (t < 16) x[t] = __shfl_sync(0xffff, t, t + 1);") == "absent_lane"


@pytest.mark.parametrize(
    ("between", "kind"),
    [
        ("__syncwarp()", None),
        ("x[64] = __shfl_sync(~0u, t, 0)", "race"),
        ("x[64] = __any_sync(~0u, t)", "race"),
    ],
)
def test_only_a_barrier_orders_a_warps_writes(between, kind):
    assert kind_of(f"__shared__ int s[32]; s[t] = t; {between}; x[t] = s[31 - t];") == kind


@pytest.mark.parametrize(("barrier", "kind"), [("__syncwarp()", None), ("", "race")])
def test_volatile_is_no_barrier_within_a_warp(barrier, kind):
    body = f"__shared__ volatile int s[32]; s[t] = t; {barrier}; x[t] = s[t ^ 1];"
    assert kind_of(body) == kind


def test_a_volatile_flag_between_warps_is_sound():
    body = """__shared__ volatile int flag; __shared__ int data;
        if (t == 0) flag = 0;
        __syncthreads();
        if (t == 0) { data = 7; __threadfence_block(); flag = 1; }
        if (t == 32) { while (!flag) {} __threadfence_block(); *x = data; }"""
    assert kind_of(body, block=64) is None


@pytest.mark.parametrize(
    ("add", "grid", "kind"),
    [("atomicAdd", 4, None), ("atomicAdd_block", 1, None), ("atomicAdd_block", 4, "race")],
)
def test_an_atomics_scope_must_hold_both_threads(add, grid, kind):
    assert kind_of(f"{add}(x, t);", grid=grid) == kind


@pytest.mark.parametrize(
    ("release", "kind"),
    [
        ("__syncthreads(); __threadfence()", None),
        ("__threadfence(); __syncthreads()", None),
        ("__threadfence()", "race"),
        ("__syncthreads()", "race"),
        ("__syncthreads(); __threadfence_block()", "race"),
    ],
)
def test_a_signal_releases_only_what_its_thread_has_seen_and_fenced(release, kind):
    body = f"""__shared__ bool last;
        x[2 + blockIdx.x * 64 + t] = 1;
        {release};
        if (t == 0) last = atomicAdd(x, 1) == gridDim.x - 1;
        __syncthreads();
        if (last) atomicAdd(x + 1, x[2 + t]);"""
    assert kind_of(body, grid=3, block=64) == kind


@pytest.mark.parametrize(("left", "kind"), [(0, None), (1, None), (2, "unwritten")])
def test_an_asynchronous_copy_must_be_waited_for(left, kind):
    body = f"""__shared__ int s[2][32];
        for (int i = 0; i < 2; ++i) {{
          asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;"
                       :: "r"((unsigned)__cvta_generic_to_shared(&s[i][t])), "l"(x + t) : "memory");
        }}
        asm volatile("cp.async.wait_group {left};" ::: "memory");
        x[32 + t] = s[0][t];"""
    assert kind_of(body) == kind


@pytest.mark.parametrize(("count", "kind"), [(32, None), (3, "unwritten")])
def test_a_local_array_must_be_written_before_it_is_used(count, kind):
    body = f"int a[32]; for (int i = 0; i < {count} + x[99]; ++i) a[i] = i; x[t] = a[t];"
    assert kind_of(body) == kind


def test_the_unused_element_of_a_wide_load_may_lie_anywhere(configure):
    wide = """int a, b, c, d;
        asm volatile("ld.v4.b32 {%0, %1, %2, %3}, [%4];" : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"(s));"""
    start = "extern __shared__ int s[]; if (t < 3) s[t] = t; __syncthreads();"
    assert kind_of(f"{start} if (t == 5) s[3] = 1; {wide} x[t] = a + b + c;", shared=16) is None
    for check in (True, False):
        configure(check=check)
        assert kind_of(f"{start} {wide} x[t] = a + b + c;", shared=12) is None
        assert kind_of(f"{start} {wide} x[t] = a + d;", shared=12) == "out_of_bounds"


def test_whole_warps_may_meet_at_a_barrier_from_different_lines(configure):
    roles = """__shared__ int s;
        if (t < {}) {{ if (t == 0) s = 7; asm volatile("bar.sync 0; // first" ::: "memory"); return; }}
        asm volatile("bar.sync 0;" ::: "memory");
        x[t] = s;"""
    assert kind_of(roles.format(32), block=64) == "divergent_barrier"
    configure(check=False)
    x = cw.zeros(64, cw.int32)
    assert kind_of(roles.format(32), block=64, x=x) is None
    assert x.tolist() == [0] * 32 + [7] * 32
    assert kind_of(roles.format(16), block=64) == "divergent_barrier"


def test_more_shared_or_constant_memory_than_a_gpu_has_is_refused():
    use = "s[t] = 1; __syncthreads(); *x = s[*x];"
    assert kind_of(f"__shared__ int s[12288]; {use}", block=1) is None
    with refused(cw.LoadError, "49152", "dynamic"):
        fault_of(f"__shared__ int s[12289]; {use}")
    with refused(cw.LoadError, "65536", "`table`"):
        fault_of("*x = table[t];", before="__constant__ int table[16385];")


THREE_MISTAKES = (
    "*x = t;\nx[300 + t] = 1;\n__shared__ int s[32]; s[*x % 2] = 0; x[1 + t] = s[8 + t % 8];\nx[100 + t] = 5;"
)


def test_a_kernel_can_go_on_and_list_all_its_mistakes(configure):
    configure(keep_going=True)
    x = cw.zeros(256, cw.int32)
    fault = fault_of(THREE_MISTAKES, x=x)
    assert (fault.kind, fault.line) == ("race", 3)
    assert [f"k.cu:{line})" in str(fault) for line in (3, 4, 5, 6)] == [True, True, True, False]
    np.testing.assert_array_equal(x.numpy()[100:132], 5)


def test_kinds_of_report_can_be_switched_off(configure):
    configure(ignore="race")
    assert kind_of(THREE_MISTAKES) == "out_of_bounds"
    configure(ignore="race,out_of_bounds,unwritten")
    assert kind_of(THREE_MISTAKES) is None
    with refused(ValueError, '"races"', "unwritten"):
        configure(ignore="races")


def test_a_file_suppresses_known_reports(configure, tmp_path):
    known = tmp_path / "known.txt"
    known.write_text(
        "\ufeff# Known.\r\nrace k k.cu:3\r\n\r\n* other\r\nout_of_* * *.cu  # Any line.\r\n", "utf-8"
    )
    configure(suppressions=known)
    assert fault_of(THREE_MISTAKES).line == 5
    known.write_text("race\nrace scale<float, 4> k.cu\n")
    with refused(ValueError, "known.txt:2", "*"):
        configure(suppressions=known)
    with refused(ValueError, "missing.txt"):
        configure(suppressions=tmp_path / "missing.txt")
    known.write_text("")


REVERSAL = "__global__ void k(int* to, int* from) { to[threadIdx.x] = from[63 - threadIdx.x]; }"


def kind_when_launched(source, *arguments):
    try:
        cw.compile(source).kernel("k")(*arguments, grid=1, block=64)
        cw.synchronize()
    except cw.KernelFault as fault:
        return fault.kind
    return None


def test_an_input_races_only_where_it_is_also_the_output():
    x, y = cw.arange(64, dtype=cw.int32), cw.zeros(64, cw.int32)
    assert kind_when_launched(REVERSAL, y, x) is None
    assert kind_when_launched(REVERSAL, x, x) == "race"


def address_on_device(x):
    """Asking on the host would lend the memory, and the checker makes no assumption about what is lent."""
    address = cw.zeros(1, cw.int64)
    source = "__global__ void k(long long* out, int* x) { *out = (long long)x; }"
    assert kind_when_launched(source, address, x) is None
    return address


def test_an_input_races_with_a_write_through_a_pointer_from_memory():
    source = (
        "__global__ void k(long long* to, int* from) { ((int*)*to)[threadIdx.x] = from[63 - threadIdx.x]; }"
    )
    x = cw.arange(64, dtype=cw.int32)
    assert kind_when_launched(source, address_on_device(x), x) == "race"


def test_an_index_that_leads_into_an_input_is_reported():
    source = "__global__ void k(int* to, int* from, long long i) { to[i + threadIdx.x] = from[threadIdx.x]; }"
    x, y = cw.arange(64, dtype=cw.int32), cw.zeros(64, cw.int32)
    distance = (address_on_device(x) - address_on_device(y)).item() // 4
    assert kind_when_launched(source, y, x, distance) == "out_of_bounds"


def test_an_input_is_still_searched_for_unwritten_bytes():
    x = cw.empty(64, cw.int32)
    x[:63] = 1
    assert kind_when_launched(REVERSAL, cw.zeros(64, cw.int32), x) == "unwritten"


@pytest.mark.parametrize(
    ("between", "kind"),
    [("", "race"), ("__syncwarp()", "race"), ("__threadfence_block()", "race"), ("__syncthreads()", None)],
)
def test_scattered_reads_of_shared_memory_race_with_a_later_write(between, kind):
    body = f"""__shared__ int s[64]; s[t] = t; __syncthreads();
        int sum = 0; for (int i = 0; i <= x[255]; ++i) sum += s[63 - t] + s[(t * 3 + i) % 64];
        {between}; s[t] = sum; __syncthreads(); x[t] = s[t ^ 1];"""
    assert kind_of(body, block=64) == kind
