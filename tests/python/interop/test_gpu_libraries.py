"""Exchange on a GPU: the order between streams, and PyTorch, CuPy and JAX where they are installed."""

import os
from types import SimpleNamespace

import numpy as np
import pytest

import cutwater as cw

from expect import COMPLEX, DTYPES, numbered, refused, same
from kernels import kernel
from tensors import HandMade, Stranger, exported, with_interface

SLOW = 2_000_000  # About 10 ms.
BRIEF = 20_000  # Still longer than the host takes to enqueue what follows.
ROUNDS = 10_000


@pytest.fixture
def gpu(device):
    if device.kind != "cuda":
        pytest.skip("only a GPU has native streams")
    return device


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture
def jax(gpu):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return pytest.importorskip("jax")


def filled_late(value, steps=SLOW, size=4):
    array = cw.empty(size, cw.float32)
    kernel("slow_fill")(array, value, size, steps, threads=min(size, 1024))
    return array


def read_on(stream, address):
    """Twice the four numbers at the address, read on the stream with no order of ours."""
    out = cw.empty(4, cw.float32)
    kernel("twice")(out, cw.unchecked(address), 4, threads=4, stream=stream)
    return out


def foreign(stream):
    return SimpleNamespace(__cuda_stream__=stream.__cuda_stream__)


@pytest.mark.parametrize(("given", "meant"), [(None, 1), (0, 1), (1, 1), (2, 2), ("new", "new")])
def test_the_consumers_stream_waits_for_an_export(gpu, given, meant):
    own = cw.Stream()
    given, meant = (own.native_handle if each == "new" else each for each in (given, meant))
    consumer = cw.Stream.adopt(meant)
    read_on(consumer, exported(cw.zeros(4)).data).tolist()  # So that nothing below loads or allocates.
    tensor = exported(filled_late(7), stream=given)
    assert read_on(consumer, tensor.data).tolist() == [14] * 4


def test_nothing_waits_for_an_export_with_no_order_but_what_it_evaluates(gpu):
    array, end = filled_late(7, 50 * SLOW), cw.Event()
    end.record()
    exported(array, stream=-1)
    assert not end.done()
    tensor = exported(cw.asarray([1, 2, 3, 4], cw.float32) + filled_late(7), stream=-1)
    assert read_on(cw.Stream(), tensor.data).tolist() == [16, 18, 20, 22]


def test_a_producer_is_told_our_stream_which_is_never_zero(gpu):
    producer = HandMade(cw.zeros(4))
    with cw.Stream() as stream:
        cw.from_dlpack(producer)
    with cw.Stream.adopt(0):
        cw.from_dlpack(producer)
    cw.synchronize()
    assert producer.streams == [stream.native_handle, 1]


def test_our_next_write_waits_for_an_unknown_consumer_that_has_let_go(gpu):
    array, consumer, delay = filled_late(1, 0), cw.Stream(), cw.empty(4, cw.float32)
    read_on(consumer, exported(array).data).tolist()
    tensor = exported(array, stream=consumer.native_handle)
    kernel("slow_fill")(delay, 0, 4, SLOW, threads=4, stream=consumer)
    read = read_on(consumer, tensor.data)
    del tensor
    array[...] = 0
    assert read.tolist() == [2] * 4


def test_the_pool_waits_for_an_unknown_consumer_that_has_let_go(gpu):
    consumer, delay, reads = cw.Stream(), cw.empty(4, cw.float32), []
    for value in range(40):
        tensor = exported(filled_late(value, 0), stream=consumer.native_handle)
        kernel("slow_fill")(delay, 0, 4, SLOW // 4, threads=4, stream=consumer)
        reads.append(read_on(consumer, tensor.data))
        del tensor
        filled_late(-1, 0)
    assert [read.tolist() for read in reads] == [[2 * value] * 4 for value in range(40)]


@pytest.mark.parametrize("consumer", ["unknown", "default", "captured"])
def test_dropping_an_export_and_writing_it_leave_pytorchs_capture_whole(torch, consumer):
    array, counter = filled_late(1, 0), torch.zeros(4, device="cuda")
    unknown, side, graph = cw.Stream(), torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with torch.cuda.stream(side):
        handles = {"unknown": unknown.native_handle, "default": 1, "captured": side.cuda_stream}
        tensor = exported(array, stream=handles[consumer])
        counter += 1
    with torch.cuda.graph(graph, stream=side):
        counter += 1
        del tensor
        kernel("fill")(array, 2, 4, threads=4)
        counter += 1
    graph.replay()
    assert (counter.tolist(), array.tolist()) == ([3] * 4, [2] * 4)


def test_the_interface_is_absent_on_the_cpu_device(cpu):
    assert not hasattr(cw.empty(2), "__cuda_array_interface__")


def test_the_interface_describes_a_view_in_bytes(gpu):
    _, array = numbered((3, 4))
    start = exported(array).data
    assert array.__cuda_array_interface__ == {
        "version": 3,
        "data": (start, False),
        "shape": (3, 4),
        "strides": None,
        "typestr": "<i4",
        "stream": cw.Stream.current().native_handle,
    }
    flipped = array[::-1].__cuda_array_interface__
    assert (flipped["data"], flipped["strides"]) == ((start + 32, False), (-16, 4))
    assert array[:0].__cuda_array_interface__["data"] == (0, False)
    assert cw.broadcast_to(array, (2, 3, 4)).__cuda_array_interface__["data"] == (start, True)


@pytest.mark.parametrize("dtype", [each for each in [*DTYPES, *COMPLEX] if each != "bfloat16"])
def test_each_type_goes_through_the_interface(gpu, dtype):
    host, array = numbered((2, 3), dtype)
    assert array.__cuda_array_interface__["typestr"] == host.dtype.str
    same(cw.asarray(with_interface(array)), host)


def test_an_interface_is_shared_after_its_streams_work(gpu):
    with cw.Stream():
        array = filled_late(3)
        offered = with_interface(array[::-1])
    ours = cw.asarray(offered)
    assert ours.tolist() == [3] * 4
    kernel("slow_fill")(with_interface(array), 4, 1, SLOW, threads=1, stream=cw.Stream())
    assert array.tolist() == [4, 3, 3, 3]
    with refused(ValueError, "read-only"):
        cw.asarray(with_interface(array, data=(exported(array).data, True)))[0] = 1


@pytest.mark.parametrize(
    "fields",
    [
        {"typestr": ">f4"},
        {"typestr": "<V2"},
        {"mask": 1},
        {"strides": (4, 4)},
        {"data": None},
        {"data": (64, False)},
    ],
    ids=str,
)
def test_a_bad_interface_is_refused(gpu, fields):
    with refused(BufferError):
        cw.asarray(with_interface(cw.empty(4, cw.float32), **fields))


def test_a_foreign_stream_is_taken_wherever_one_of_ours_is(device):
    stream = foreign(cw.Stream())
    array = cw.zeros(4, cw.float32, stream=stream).eval(stream)
    kernel("fill")(array, 2, 4, threads=4, stream=stream)
    with array.read_access(stream), cw.Stream():
        cw.Event().record(stream)
    assert cw.asarray([1], stream=stream).to_device(device, stream=stream).tolist() == [1]
    assert array.tolist() == [2] * 4


@pytest.mark.parametrize(
    "stream", [5, SimpleNamespace(__cuda_stream__=lambda: (1, 0))], ids=["number", "version"]
)
def test_what_is_no_stream_is_refused(device, stream):
    with refused(TypeError, "__cuda_stream__"):
        cw.zeros(1, stream=stream)


def test_pytorchs_writes_on_a_side_stream_are_read_rightly(torch):
    side, wrong = torch.cuda.Stream(), cw.zeros((), cw.int64)
    for value in range(ROUNDS):
        with torch.cuda.stream(side):
            torch.cuda._sleep(BRIEF * (value % 3))
            theirs = torch.full((1024,), value, dtype=torch.float32, device="cuda")
            ours = cw.from_dlpack(theirs)
        if value % 2:
            del theirs
        filled_late(0, BRIEF * (value % 5 == 0))  # The block must not be reused while we have yet to read it.
        wrong += (ours != value).sum()
        del ours
    assert int(wrong) == 0


def test_our_writes_are_read_rightly_on_pytorchs_side_stream(torch):
    side, stream = torch.cuda.Stream(), cw.Stream()
    with torch.cuda.stream(side), stream:
        wrong = torch.zeros((), dtype=torch.int64, device="cuda")
        for value in range(ROUNDS):
            ours = filled_late(value, BRIEF * (value % 5 == 0), 1024)
            theirs = torch.from_dlpack(ours)
            if value % 2:
                del ours
            torch.cuda._sleep(10 * BRIEF * (value % 3))
            wrong += (theirs != value).sum()
            del theirs
        assert int(wrong) == 0


def test_a_kernel_is_ordered_both_ways_with_pytorchs_current_stream(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        wrong = torch.zeros((), dtype=torch.int64, device="cuda")
        for value in range(ROUNDS // 10):
            torch.cuda._sleep(10 * BRIEF * (value % 2))
            source = torch.full((4,), value, dtype=torch.float32, device="cuda")
            out = torch.empty_like(source)
            filled_late(0, BRIEF * (value % 3))
            kernel("twice")(out, source, 4, threads=4)
            source.zero_()
            wrong += (out != 2 * value).sum()
        assert int(wrong) == 0


@pytest.mark.parametrize("dtype", [*DTYPES, *COMPLEX])
def test_each_type_is_shared_with_pytorch(torch, dtype):
    host, array = numbered((2, 3), dtype)
    theirs = torch.from_dlpack(array.T)
    assert (theirs.dtype, theirs.stride()) == (getattr(torch, dtype), (1, 3))
    back = cw.asarray(theirs.T)
    assert exported(back).data == theirs.data_ptr() == exported(array).data
    same(back, host)


def test_pytorch_gets_what_it_can_take_of_a_flipped_pinned_or_managed_array(torch):
    host, array = numbered((4,))
    assert torch.from_dlpack(array[::-1]).tolist() == host[::-1].tolist()
    with refused(BufferError, "negative strides"):
        torch.from_dlpack(array[::-1], copy=False)
    for make, kind in [(cw.empty_pinned, "cpu"), (cw.empty_managed, "cuda")]:
        ours = make(4, cw.float32)
        kernel("slow_fill")(ours, 1, 4, SLOW, threads=4)
        theirs = torch.from_dlpack(ours)
        assert (theirs.device.type, theirs.data_ptr(), theirs.tolist()) == (
            kind,
            exported(ours).data,
            [1] * 4,
        )


def test_pytorchs_tensors_meet_our_checks(torch):
    parameter = torch.ones(4, device="cuda", requires_grad=True)
    out = torch.zeros(4, device="cuda")
    kernel("twice")(out, parameter, 4, threads=4)
    for tensor, phrase in [
        (parameter, "read-only"),
        (out.double(), "float64"),
        (out[::2], "dense"),
        (out.cpu(), "on cpu"),
    ]:
        with pytest.raises(cw.ArgumentError, match=phrase):
            kernel("fill")(tensor, 0, 2, threads=2)
    assert out.tolist() == [2] * 4
    with cw.Device("cpu"):
        kernel("fill")(host := out.cpu(), 3, 4, threads=4)
    assert host.tolist() == cw.asarray(host).tolist() == [3] * 4
    assert cw.asarray(host).device.kind == "cuda"


def test_a_copy_is_made_before_pytorchs_next_write(torch):
    theirs = torch.ones(4, device="cuda")
    for value in (1, 2, 3):
        filled_late(0)
        copied = cw.from_dlpack(theirs, copy=True)
        theirs += 1
        assert copied.tolist() == [value] * 4


def test_pytorch_reads_the_interface_after_our_work(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        for value in (1, 2):
            assert torch.as_tensor(filled_late(value), device="cuda").tolist() == [value] * 4


def test_pytorchs_stream_is_taken_as_a_stream(torch):
    side = torch.cuda.Stream()
    array = cw.zeros(4, cw.float32)
    theirs = torch.from_dlpack(array)
    kernel("slow_fill")(array, 5, 4, SLOW, threads=4, stream=side)
    with torch.cuda.stream(side):
        assert theirs.tolist() == [5] * 4


def test_pytorchs_graph_captures_our_work_on_its_adopted_stream(torch):
    source, ours = torch.ones(4, device="cuda"), cw.zeros(4, cw.float32).eval()
    twice, side, graph = kernel("twice"), torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with cw.Stream.adopt(side), torch.cuda.graph(graph, stream=side):
        for _ in range(40):
            twice(ours, source + 1, 4, threads=4)
        with cw.fuse():
            total = (ours + cw.from_dlpack(source)).sum()
        result = torch.from_dlpack(total) + 1
    for value in (2, 3):
        source.fill_(value)
        graph.replay()
        assert result.item() == 4 * (3 * value + 2) + 1


def test_a_launch_on_pytorchs_tensors_joins_its_capture(torch):
    source, twice, graph = torch.ones(4, device="cuda"), kernel("twice"), torch.cuda.CUDAGraph()
    dropped = torch.from_dlpack(cw.zeros(4))
    with torch.cuda.graph(graph):
        out = torch.empty_like(source)
        twice(out, source + 1, 4, threads=4)
        result = out + 1
        del dropped
        with refused(RuntimeError, "adopt"):
            cw.from_dlpack(source)
    for value in (2, 3):
        source.fill_(value)
        graph.replay()
        assert result.tolist() == [2 * value + 3] * 4


def test_our_graph_captures_a_launch_on_pytorchs_tensors(torch):
    source, out = torch.ones(4, device="cuda"), torch.zeros(4, device="cuda")
    with cw.capture() as graph:
        kernel("twice")(out, source, 4, threads=4)
    assert out.tolist() == [0] * 4
    graph.replay()
    cw.synchronize()
    assert out.tolist() == [2] * 4


def test_our_pool_takes_its_memory_from_pytorchs_allocator(torch):
    pool, before = cw.memory_pool(), torch.cuda.memory_allocated()
    pool.set_allocator(
        lambda size, stream: torch.cuda.caching_allocator_alloc(
            size, stream.device.index, stream.native_handle
        ),
        torch.cuda.caching_allocator_delete,
    )
    try:
        array = cw.ones(1 << 20, cw.float32).eval()
        assert torch.cuda.memory_allocated() >= before + array.nbytes
        with cw.Stream.adopt(torch.cuda.current_stream()):
            assert [float((array + step).eval().max()) for step in range(50)] == list(range(1, 51))
        with pytest.raises(torch.OutOfMemoryError):
            cw.empty(array.device.total_memory - 512, cw.uint8)
        del array
        cw.synchronize()
        assert torch.cuda.memory_allocated() <= before
    finally:
        pool.set_allocator()


def test_cupy_shares_memory_both_ways_on_a_stream_that_it_then_destroys(cupy):
    for take in (cupy.from_dlpack, cupy.asarray):
        with cupy.cuda.Stream(non_blocking=True):
            ours = filled_late(2)
            theirs = take(ours[::-1])
            assert theirs.data.ptr == exported(ours).data + 12
            theirs += 1
            assert cw.asarray(theirs).tolist() == [3] * 4
            out = cupy.zeros(4, "float32")
            kernel("slow_fill")(out, 5, 4, SLOW, threads=4)
            assert out.tolist() == [5] * 4
        del theirs
        assert ours.tolist() == [3] * 4


def test_cupys_stream_may_go_before_a_tensor_that_names_it(cupy):
    array, stream = filled_late(1), cupy.cuda.Stream(non_blocking=True)
    kernel("fill")(array, 2, 4, threads=4, stream=stream)
    tensor = exported(array, stream=stream.ptr)
    del stream, tensor
    assert array.tolist() == [2] * 4


def test_cupy_shares_managed_memory(cupy):
    ours = cw.empty_managed(4, cw.float32)
    ours[...] = 1
    assert cupy.from_dlpack(ours).tolist() == [1] * 4
    assert cw.from_dlpack(Stranger(ours)).memory_kind == "managed"


def test_a_jax_array_is_shared_and_read_only(jax):
    theirs = jax.numpy.arange(4, dtype="float32") + 1
    ours, out = cw.asarray(theirs), cw.empty(4, cw.float32)
    assert exported(ours).data == theirs.unsafe_buffer_pointer()
    kernel("twice")(out, theirs, 4, threads=4)
    assert out.tolist() == [2, 4, 6, 8]
    with pytest.raises(cw.ArgumentError, match="read-only"):
        kernel("fill")(theirs, 0, 4, threads=4)
    with refused(ValueError, "read-only"):
        ours[0] = 0
    for value in (1, 2):
        same(np.asarray(jax.numpy.from_dlpack(filled_late(value)) + 1), np.full(4, value + 1, np.float32))
